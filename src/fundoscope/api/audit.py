"""`fundoscope audit`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fundoscope.cohorts.cohort import read_cohort
from fundoscope.errors import InputError
from fundoscope.evaluation.audit.checks import Checks, run_checks
from fundoscope.evaluation.audit.labelling import choose_labels, merged_findings
from fundoscope.evaluation.audit.tables import TABLES
from fundoscope.files import (
    OneOrMore,
    StrPath,
    as_paths,
    write_csv,
    write_text,
)
from fundoscope.models.file import bundled_model
from fundoscope.output import REPORT, OutputFolder
from fundoscope.reports.audit import audit_page
from fundoscope.reports.pictures import PictureFolder
from fundoscope.studies.catalogue import grading_studies, load_study


@dataclass(frozen=True, kw_only=True)
class Audit:
    checks: Checks
    out: Path
    report: Path


def audit(
    tables: OneOrMore,
    *,
    out: StrPath,
    label: str | Sequence[str] = (),
    study: StrPath | None = None,
    label_errors: bool = True,
) -> Audit:
    """Check a cohort before training. Write report.html, and a CSV file for each check.

    The columns of `study`, or else of the built-in studies and the bundled model, are read as
    labels, and so is each column in `label`. Looking for `label_errors` takes most of the time.
    """
    given = as_paths(tables)
    if not given:
        raise InputError("Give at least one table, or a folder of class folders.")
    entries = read_cohort(given, must_exist=False)
    inputs = [*given, *(entry.path for entry in entries)]
    folder = OutputFolder(Path(out), command="audit", names=(*TABLES, REPORT), inputs=inputs)

    bundled = bundled_model()
    labelling = choose_labels(
        entries,
        merged_findings([*grading_studies(), bundled.card.study]),
        columns=[label] if isinstance(label, str) else label,
        study=None if study is None else load_study(str(study)),
    )
    pictures = PictureFolder(folder)
    checks = run_checks(labelling, encoder=bundled.encoder if label_errors else None)

    files = {
        name: partial(write_csv, columns=table.columns.split(), rows=table.rows(checks))
        for name, table in TABLES.items()
    }
    folder.write({**files, REPORT: partial(write_text, text=audit_page(checks, pictures))})
    pictures.remove_stale()
    return Audit(checks=checks, out=folder.path, report=folder.path / REPORT)
