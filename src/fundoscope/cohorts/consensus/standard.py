"""The reference standard: every photograph's votes, resolved."""

from collections.abc import Collection
from dataclasses import dataclass

from fundoscope.cohorts.consensus.gradings import Gradings
from fundoscope.cohorts.consensus.layout import Voice
from fundoscope.cohorts.consensus.photographs import Graded
from fundoscope.cohorts.consensus.rule import Basis, Rule, resolve


@dataclass(frozen=True, kw_only=True)
class Verdict:
    photograph: Graded
    label: str
    grade: str | None
    """None if it is unresolved, or agreed to be ungradable."""
    basis: Basis
    ungradable: bool
    votes: dict[str, str]
    """By grader, of those who were heard."""

    @property
    def resolved(self) -> bool:
        return self.grade is not None or self.ungradable


def reference_standard(
    gradings: Gradings, label: str, *, rule: Rule, unheard: Collection[str] = ()
) -> list[Verdict]:
    """A verdict for each photograph, in order."""
    scale = gradings.scales[label]
    seniors = {name for name, voice in gradings.voices.items() if voice == Voice.SENIOR}
    verdicts = []
    for number, photograph in enumerate(gradings.photographs):
        # A grader's first reading is the blind one; a senior's last is the ruling.
        votes = {
            name: own[number][-1 if name in seniors else 0]
            for name, own in gradings.readings[label].items()
            if number in own and name not in unheard
        }
        resolution = resolve(
            [vote for name, vote in votes.items() if name not in seniors],
            rule=rule,
            seniors=[vote for name, vote in votes.items() if name in seniors],
        )
        grade = resolution.grade
        verdicts.append(
            Verdict(
                photograph=photograph,
                label=label,
                grade=None if grade is None or grade == scale.ungradable else scale.name(grade),
                basis=resolution.basis,
                ungradable=grade == scale.ungradable,
                votes={name: scale.name(vote) for name, vote in votes.items()},
            )
        )
    return verdicts
