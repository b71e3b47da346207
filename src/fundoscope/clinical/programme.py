"""A programme turns a finding into a triage, a time frame and words."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from fundoscope.clinical.terms import Triage
from fundoscope.tomlfile import Settings, checked, read_toml

DEFAULT_PROGRAMME = Path(__file__).with_suffix(".toml")

Days = Annotated[int, Field(ge=0, le=3650)]
Words = Annotated[str, Field(min_length=1)]


@dataclass(frozen=True, kw_only=True, slots=True)
class Sign:
    """Something found in a photograph, and what it calls for."""

    finding: str
    triage: Triage
    within_days: int | None
    says: str
    topic: str
    both_eyes: str = ""
    """What to say of the patient if the other eye has such a sign too."""

    @property
    def urgency(self) -> tuple[int, int]:
        """Smaller is more pressing."""
        return self.triage.rank, self.within_days or 0


class Rule(Settings):
    triage: Literal["urgent", "refer", "routine"] | None = None
    within_days: Days | None = None
    says: Words | None = None
    both_eyes: Words | None = None


class FindingRule(Rule):
    topic: str | None = None
    classes: dict[str, Rule] = {}


class Programme(Settings):
    name: Words
    recall_months: int = Field(ge=1, le=120)
    routine: Words
    retake: Words
    within_days: dict[Literal["urgent", "refer"], Days]
    infant: Rule
    findings: dict[str, FindingRule]

    def sign(
        self, finding: str, label: str, *, study_triage: Triage | None, words: str
    ) -> Sign | None:
        """What the class `label` calls for. `study_triage` is None for a normal class."""
        general = self.findings.get(finding, FindingRule())
        rules = [general.classes[label]] if label in general.classes else []
        if study_triage:
            rules.append(general)
        elif not rules:
            return None
        fallback = study_triage or Triage.ROUTINE
        return self._apply(rules, finding, fallback, words, general.topic or finding)

    def infant_sign(self, *, graded: bool) -> Sign:
        """No programme can clear an infant whom no infant model has graded."""
        rules = [self.infant] if graded or self.infant.triage != "routine" else []
        return self._apply(rules, "infant", Triage.REFER, "An infant", "infant")

    def _apply(
        self, rules: list[Rule], finding: str, triage: Triage, says: str, topic: str
    ) -> Sign:
        said = {k: v for rule in reversed(rules) for k, v in rule if v is not None}
        if triage is Triage.URGENT and "triage" not in said:  # The study's, and not to be slowed.
            said.pop("within_days", None)
        triage = Triage(said.get("triage", triage))
        usual = self.within_days["urgent" if triage is Triage.URGENT else "refer"]
        says = said.get("says", says).rstrip(". ")
        routine = triage is Triage.ROUTINE
        return Sign(
            finding=finding,
            triage=triage,
            within_days=None if routine else said.get("within_days", usual),
            says=f"{says}, which alone needs no referral" if routine else says,
            topic=topic,
            both_eyes=said.get("both_eyes", "").rstrip(". "),
        )

    def next_step(self, triage: Triage, within_days: int | None) -> str:
        if triage is Triage.RETAKE:
            return f"Take the photograph again. {self.retake}"
        if within_days is None:
            return f"Screen again in {_count(self.recall_months, 'month')}. {self.routine}"
        return f"See an eye doctor {time_frame(within_days)}."


def leading(signs: Iterable[Sign]) -> tuple[Sign, ...]:
    """The most pressing sign of each topic, most pressing first."""
    topics: dict[str, Sign] = {}
    for sign in sorted(signs, key=lambda sign: sign.urgency):
        topics.setdefault(sign.topic, sign)
    return tuple(topics.values())


def time_frame(days: int) -> str:
    if days == 0:
        return "the same day"
    for length, unit in ((7, "week"), (30, "month")):
        if days % length == 0:
            return f"within {_count(days // length, unit)}"
    return f"within {_count(days, 'day')}"


def _count(number: int, unit: str) -> str:
    return f"{number} {unit}{'' if number == 1 else 's'}"


def load_programme(path: Path | None = None) -> Programme:
    values = read_toml(DEFAULT_PROGRAMME)
    if path:
        values = _laid_over(values, {"name": path.stem} | read_toml(path))
    return checked(Programme, values, path or DEFAULT_PROGRAMME)


def _laid_over(default: Any, own: Any) -> Any:
    if not (isinstance(default, dict) and isinstance(own, dict)):
        return own
    if "triage" in own and own["triage"] != default.get("triage", "refer"):
        # The time frame that suited one triage would not suit another.
        default = {key: value for key, value in default.items() if key != "within_days"}
    return default | {key: _laid_over(default.get(key), value) for key, value in own.items()}
