"""The words that results are made of."""

from enum import StrEnum


class Eye(StrEnum):
    RIGHT = "right"
    LEFT = "left"


class Part(StrEnum):
    DISC = "disc"
    MACULA = "macula"


class Population(StrEnum):
    ADULT = "adult"
    INFANT = "infant"


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


class Status(StrEnum):
    GRADED = "graded"
    UNGRADABLE = "ungradable"
    NOT_FUNDUS = "not_fundus"
    UNREADABLE = "unreadable"


class Triage(StrEnum):
    """From the most pressing to the least."""

    URGENT = "urgent"
    REFER = "refer"
    RETAKE = "retake"
    ROUTINE = "routine"

    @property
    def rank(self) -> int:
        return list(Triage).index(self)


NOTICE = "fundoscope is research software and not a medical device."
