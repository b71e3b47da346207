"""How one photograph's votes become its reference grade."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

Grade = TypeVar("Grade", bound=Hashable)


class Rule(StrEnum):
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"


class Basis(StrEnum):
    """What settled a grade, or why nothing did."""

    UNANIMOUS = "unanimous"
    MAJORITY = "majority"
    ARBITRATED = "arbitrated"
    TOO_FEW = "fewer than two gradings"
    NEEDS_SENIOR = "the graders differ, and no senior has graded it"
    SENIORS_DIFFER = "the seniors differ"


@dataclass(frozen=True, slots=True)
class Resolution(Generic[Grade]):
    grade: Grade | None
    """None while it is unresolved."""
    basis: Basis


def resolve(
    votes: Sequence[Grade], *, rule: Rule = Rule.UNANIMOUS, seniors: Sequence[Grade] = ()
) -> Resolution[Grade]:
    """Resolve one vote from each grader; the clinical examination, if any, is one more.

    Seniors are heard only where the rule leaves the votes unsettled (Lu et al. 2021).
    """
    if len(votes) + len(seniors) < 2:
        return Resolution(None, Basis.TOO_FEW)
    if len(votes) >= 2:
        [(leader, count)] = Counter(votes).most_common(1)
        if count == len(votes):
            return Resolution(leader, Basis.UNANIMOUS)
        if rule == Rule.MAJORITY and 2 * count > len(votes):
            return Resolution(leader, Basis.MAJORITY)
    if not seniors:
        return Resolution(None, Basis.NEEDS_SENIOR)
    if len(set(seniors)) > 1:
        return Resolution(None, Basis.SENIORS_DIFFER)
    return Resolution(seniors[0], Basis.ARBITRATED)
