"""The files that `consensus` writes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os.path import relpath
from pathlib import Path

from fundoscope.cohorts.columns import DETAILS
from fundoscope.cohorts.consensus.kappas import Agreement, Standing
from fundoscope.cohorts.consensus.photographs import Graded
from fundoscope.cohorts.consensus.scale import UNGRADABLE
from fundoscope.cohorts.consensus.standard import Verdict
from fundoscope.files import write_csv

REFERENCE = "consensus.csv"
UNRESOLVED = "unresolved.csv"
AGREEMENT = "agreement.csv"
GRADERS = "graders.csv"
FILES = (REFERENCE, UNRESOLVED, AGREEMENT, GRADERS)


def write_reference(path: Path, verdicts: Mapping[str, Sequence[Verdict]]) -> None:
    home = path.parent.resolve()
    rows = []
    for same in zip(*verdicts.values(), strict=True):
        photograph = same[0].photograph
        row: dict[str, str | None] = {"image": _image(photograph, home)}
        for name, value in photograph.cells.items():
            row[name] = _seen_from(home, value) if isinstance(value, Path) else value
        for verdict in same:
            basis = verdict.basis if verdict.resolved else "unresolved"
            row[verdict.label] = verdict.grade
            row[f"{verdict.label}_basis"] = UNGRADABLE if verdict.ungradable else basis
        rows.append(row)
    used = dict.fromkeys(name for row in rows for name in row)
    details = [role.name for role in DETAILS if role.name in used]
    write_csv(path, list(dict.fromkeys(["image", *details, *verdicts, *used])), rows)


def write_unresolved(path: Path, verdicts: Sequence[Verdict]) -> None:
    home = path.parent.resolve()
    rows = (
        {
            "image": _image(verdict.photograph, home),
            "finding": verdict.label,
            "reason": verdict.basis,
            "votes": "; ".join(f"{name}: {vote}" for name, vote in verdict.votes.items()),
        }
        for verdict in verdicts
    )
    write_csv(path, ("image", "finding", "reason", "votes"), rows)


def write_agreement(path: Path, agreements: Sequence[Agreement]) -> None:
    columns = ("finding", "comparison", "grader", "other", "metric")
    rows = (vars(one) | asdict(one.estimate) | {"finding": one.label} for one in agreements)
    write_csv(path, (*columns, "value", "low", "high", "n", "reason"), rows)


def write_graders(path: Path, standings: Sequence[Standing]) -> None:
    rows = [
        {
            "finding": one.label,
            "grader": one.grader,
            "role": one.voice,
            "photographs": one.photographs,
            "kappa_others": one.kappa_others and one.kappa_others.value,
            "kappa_within": one.kappa_within and one.kappa_within.value,
            "qualified": None if one.qualified is None else int(one.qualified),
        }
        for one in standings
    ]
    write_csv(path, list(rows[0]), rows)


def _image(photograph: Graded, home: Path) -> str:
    return _seen_from(home, photograph.path) if photograph.path else photograph.image


def _seen_from(home: Path, path: Path) -> str:
    path = path.parent.resolve() / path.name
    # No relative path leads from one Windows drive to another.
    return Path(relpath(path, home) if path.drive == home.drive else path).as_posix()
