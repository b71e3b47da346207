"""Graders' agreement, and a reference standard to train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fundoscope.cohorts.consensus import tables
from fundoscope.cohorts.consensus.gradings import Gradings, read_gradings
from fundoscope.cohorts.consensus.kappas import Agreement, Standing, measure_agreement
from fundoscope.cohorts.consensus.layout import Panel
from fundoscope.cohorts.consensus.rule import Rule
from fundoscope.cohorts.consensus.scale import Scale
from fundoscope.cohorts.consensus.standard import Verdict, reference_standard
from fundoscope.cohorts.sheet import column_name
from fundoscope.errors import InputError
from fundoscope.files import OneOrMore, StrPath, as_paths
from fundoscope.output import OutputFolder
from fundoscope.studies.catalogue import grading_studies, load_study
from fundoscope.studies.labels import column_names


@dataclass(frozen=True, kw_only=True)
class Consensus:
    table: Path
    """The reference standard, which `train` reads as it is."""
    verdicts: dict[str, list[Verdict]]
    """For each finding, one for each photograph."""
    unresolved: list[Verdict]
    agreement: list[Agreement]
    graders: list[Standing]
    notes: list[str]


def consensus(
    grades: OneOrMore,
    *,
    out: StrPath,
    rule: Rule | str = Rule.UNANIMOUS,
    labels: Sequence[str] = (),
    graders: Sequence[str] = (),
    seniors: Sequence[str] = (),
    exam: str | None = None,
    study: StrPath | None = None,
    qualified_only: bool = False,
) -> Consensus:
    """Measure graders' agreement, resolve their grades, and write both to the folder `out`.

    Args:
        grades: CSV or Excel sheets: long, wide, or one for each grader.
        out: The folder for the tables.
        rule: `unanimous` or `majority`. A senior arbitrates what the rule does not settle.
        labels: The columns of grades or, for a wide sheet, the name to give them.
        graders: The graders to hear, where not all: their columns, in a wide sheet.
        seniors: The graders who arbitrate.
        exam: The column or grader that holds the clinical examination, which is one more vote.
        study: A study whose findings say how grades may be spelled. By default, the built-in ones.
        qualified_only: Leave out the votes of graders with a kappa under 0.81.
    """
    if rule not in list(Rule):
        raise InputError(f"There is no rule {rule!r}. Give {' or '.join(Rule)}.")
    paths = as_paths(grades)
    folder = OutputFolder(Path(out), command="consensus", names=tables.FILES, inputs=paths)
    panel = Panel(
        labels=_names(labels),
        graders=_names(graders),
        seniors=_names(seniors),
        exam=column_name(exam) if exam else None,
    )
    gradings = read_gradings(paths, panel=panel, known=_scales(study))

    agreement, standings, verdicts = [], [], {}
    for label in gradings.scales:
        measured, own = measure_agreement(gradings, label)
        agreement += measured
        standings += own
        unheard = {one.grader for one in own if qualified_only and one.qualified is False}
        verdicts[label] = reference_standard(gradings, label, rule=Rule(rule), unheard=unheard)
    if not any(one.estimate.n for one in agreement):
        raise InputError(
            f"No photograph was graded twice; there are grades by "
            f"{', '.join(gradings.voices) or 'nobody'}. Give the sheets of two or more graders, "
            "with the photographs named alike in each."
        )
    unresolved = [one for some in verdicts.values() for one in some if not one.resolved]

    folder.write(
        {
            tables.REFERENCE: partial(tables.write_reference, verdicts=verdicts),
            tables.UNRESOLVED: partial(tables.write_unresolved, verdicts=unresolved),
            tables.AGREEMENT: partial(tables.write_agreement, agreements=agreement),
            tables.GRADERS: partial(tables.write_graders, standings=standings),
        }
    )
    return Consensus(
        table=folder.path / tables.REFERENCE,
        verdicts=verdicts,
        unresolved=unresolved,
        agreement=agreement,
        graders=standings,
        notes=[*_scale_notes(gradings), *gradings.notes],
    )


def _names(given: Sequence[str]) -> list[str]:
    return [column_name(name) for name in ([given] if isinstance(given, str) else given)]


def _scales(study: StrPath | None) -> list[Scale]:
    return [
        Scale(
            classes=finding.classes,
            ordinal=finding.kind == "ordinal",
            class_of=finding.class_of,
            columns=tuple(column_names(name, finding)),
        )
        for source in (grading_studies() if study is None else [load_study(str(study))])
        for name, finding in source.labelled.items()
        if not finding.auxiliary
    ]


def _scale_notes(gradings: Gradings) -> list[str]:
    """A scale that was told from the values is stated, for the user to check."""
    notes = []
    for label, scale in gradings.scales.items():
        if label not in scale.columns:
            like = f", spelled as for {scale.columns[0]}" if scale.columns else ""
            notes.append(
                f"{label} was read as the {'ordered ' if scale.ordinal else ''}classes "
                f"{', '.join(scale.classes)}{like}. Train on it with --label {label}."
            )
    return notes
