"""What a study's TOML file may say."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from fundoscope.clinical.terms import Population, Triage
from fundoscope.cohorts.values import parse_yes_no, plain
from fundoscope.tomlfile import Settings

GRADABLE = "gradable"
FULL_VIEW = "full_view"
INFANT = "infant"
ABOUT_THE_PHOTOGRAPH = (GRADABLE, FULL_VIEW, INFANT)
"""These findings decide whether and how a photograph is graded. All others are about the eye."""

BUNDLED = "bundled"
MOST_CLASSES = 100

Share = Annotated[float, Field(gt=0, le=1)]
Name = Annotated[str, StringConstraints(pattern=r"^\w+$")]


class Finding(Settings):
    kind: Literal["binary", "nominal", "ordinal"] = "binary"
    title: str = ""
    classes: tuple[str, ...] = ("0", "1")
    words: dict[str, tuple[str, ...]] = {}
    """Other spellings of a class. Reports use the first."""
    columns: tuple[str, ...] = ()
    """Other names of the finding's column."""
    derive: dict[str, dict[str, tuple[str, ...]]] = {}
    """For each class, the classes of other findings that imply it. The first match wins."""
    normal: tuple[str, ...] = ()
    """The leading classes that need no doctor. The first class, unless the kind is nominal."""
    ungradable: str | None = None
    """The class that means "cannot tell", if there is one."""
    triage: Literal["urgent", "refer", "routine"] = "refer"
    routine_needs: Name | None = None
    """Without an answer for that finding, nothing says that this one is mild: it is referred."""
    sensitivity: dict[str, Share] = {}
    """For a class, the share of eyes of that class or worse that must be caught, on every site."""
    specificity: dict[str, Share] = {}
    """The reverse, which wins where both cannot be had: for findings that are urgent."""
    catch_all: bool = False
    """Eyes that the findings above it refer count towards its sensitivity."""
    strong: Share | None = 0.9
    """From this probability on, it counts even in an ungradable photograph."""
    weight: float = Field(default=1, gt=0)
    auxiliary: bool = False
    """Only there to teach the encoder; left out of the model."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = dict(values)
        classes = values.get("classes", ("0", "1"))
        if not all(isinstance(v, list | tuple) for v in (classes, values.get("normal", ()))):
            return values
        if values.get("kind") != "nominal":
            values.setdefault("normal", classes[:1])
        harmless = len(values.get("normal", ())) + bool(values.get("ungradable"))
        for target in ("sensitivity", "specificity"):
            if isinstance(values.get(target), int | float) and harmless < len(classes):
                values[target] = {classes[harmless]: values[target]}
        if values.get("strong") is False:
            values["strong"] = None
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= len(set(map(plain, self.classes))) == len(self.classes) <= MOST_CLASSES:
            raise ValueError(f"give 2 to {MOST_CLASSES} different classes, not {self.classes}")
        if self.kind == "binary" and self.classes != ("0", "1"):
            raise ValueError('with classes of its own, its kind is "nominal" or "ordinal"')
        leading = (*([self.ungradable] if self.ungradable else []), *self.normal)
        if leading != self.classes[: len(leading)] or len(leading) == len(self.classes):
            raise ValueError(f"list the classes {leading} first, and at least one other after")
        for name in (*self.words, *self.derive):
            if name not in self.classes:
                raise ValueError(f"{name!r} is not among the classes {self.classes}")
        for name in (*self.sensitivity, *self.specificity):
            if name not in (steps := [self.classes[step] for step in self.steps]):
                raise ValueError(f"{name!r} has no threshold; the classes with one are {steps}")
        return self

    @property
    def first_positive(self) -> int:
        return len(self.normal) + bool(self.ungradable)

    @property
    def steps(self) -> tuple[int, ...]:
        """Each has a threshold, on the probability of that class or a later one."""
        if self.kind == "nominal":
            return (self.first_positive,) if self.first_positive else ()
        return tuple(range(1, len(self.classes)))

    def triage_of(self, number: int, *, graded: Collection[str]) -> Triage | None:
        """None for a normal class. `graded` names the findings that have an answer."""
        if number < self.first_positive:
            return None
        if self.triage == "routine" and self.routine_needs and self.routine_needs not in graded:
            return Triage.REFER
        return Triage(self.triage)

    def class_of(self, text: str) -> int | None:
        """The number of the class that `text` spells, if any."""
        spelling = plain(text)
        for number, name in enumerate(self.classes):
            if spelling in map(plain, (name, *self.words.get(name, ()))):
                return number
        if self.kind == "binary" and (yes := parse_yes_no(text)) is not None:
            return int(yes)
        return None

    def in_words(self, number: int) -> str:
        name = self.classes[number]
        return (self.words.get(name) or (name,))[0]


class View(Settings):
    size: int = Field(default=448, ge=32, le=2048)
    contrast: Literal["none", "local", "clahe"] = "local"


class Schedule(Settings):
    epochs: int = Field(default=10, ge=1)
    head_epochs: float = Field(default=0.5, ge=0)
    """The encoder stays frozen for this long at the start."""
    frozen_stages: int = Field(default=0, ge=0)
    start_scale: Share = 1
    """Views grow from this share of their size to all of it: early epochs cost less."""
    batch: int = Field(default=16, ge=2)
    learning_rate: float = Field(default=5e-4, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    patience: int = Field(default=4, ge=0)
    """0 turns early stopping off: all epochs run, and the last is kept."""
    balance: float = Field(default=0.5, ge=0, le=1)
    """0 draws photographs as they come; 1 draws every class equally often."""
    spoil: float = Field(default=0, ge=0, lt=1)
    """The share of photographs that are spoiled to teach `gradable` and `full_view`."""
    validation: float = Field(default=0.2, gt=0, lt=1)


class Study(Settings):
    name: Name
    title: str = ""
    population: Population | None = None
    """Whom its models grade. If not given, it is told from the training photographs."""
    backbone: str = BUNDLED
    pretrained: bool = True
    terms: str = ""
    yes_no: Name | None = None
    """The finding that a --label column of bare yes and no holds."""
    view: View = View()
    schedule: Schedule = Schedule()
    findings: dict[Name, Finding] = {}
    sources: dict[Name, Finding] = {}
    """Findings with no head, whose columns are read because others are derived from them."""

    @property
    def labelled(self) -> dict[str, Finding]:
        """All that a table's labels are read for."""
        return self.sources | self.findings

    def keeping(self, names: Collection[str]) -> Self:
        """With heads for these findings only. Oedema with no head still makes an eye referable."""
        everything, needed = self.labelled, list(names)
        for name in needed:  # It grows as sources are found.
            for rule in everything[name].derive.values():
                needed += [source for source in rule if source not in needed]
        findings = {name: everything[name] for name in names}
        sources = {name: everything[name] for name in needed if name not in names}
        return self.model_copy(update={"findings": findings, "sources": sources})

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, finding in self.labelled.items():
            if name in ABOUT_THE_PHOTOGRAPH and finding.kind != "binary":
                raise ValueError(f"the finding {name!r} must be binary")
            for source, classes in (
                pair for rule in finding.derive.values() for pair in rule.items()
            ):
                if source not in self.labelled:
                    raise ValueError(f"{name} is derived from {source!r}, which is not a finding")
                if not set(classes) <= set(accepted := self.labelled[source].classes):
                    raise ValueError(f"{name}: {classes} are not all among {source}'s {accepted}")
        return self
