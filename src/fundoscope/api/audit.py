"""`fundoscope audit`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from fundoscope.cohorts.cohort import read_cohort
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.values import split_named_in
from fundoscope.errors import InputError
from fundoscope.evaluation.audit.checks import Checks, run_checks
from fundoscope.evaluation.audit.labelling import choose_labels, merged_findings
from fundoscope.evaluation.audit.tables import TABLES
from fundoscope.files import (
    OneOrMore,
    StrPath,
    as_paths,
    refuse_to_overwrite,
    replacing,
    write_csv,
    write_text,
)
from fundoscope.models.file import bundled_model
from fundoscope.reports.audit import audit_page, is_audit_page
from fundoscope.reports.pictures import PictureFolder
from fundoscope.studies.catalogue import built_in_names, load_study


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
    folder, given = Path(out), as_paths(tables)
    if not given:
        raise InputError("Give at least one table, or a folder of class folders.")
    entries = _with_named_splits(read_cohort(given, must_exist=False), given)
    report, photographs = folder / "report.html", [entry.path for entry in entries]
    targets = [*(folder / name for name in TABLES), report]
    refuse_to_overwrite(targets, [*given, *photographs])
    _refuse_to_replace_others(targets, report)

    bundled = bundled_model()
    labelling = choose_labels(
        entries,
        merged_findings([*map(load_study, built_in_names()), bundled.card.study]),
        columns=[label] if isinstance(label, str) else label,
        study=None if study is None else load_study(str(study)),
    )
    pictures = PictureFolder(folder, inputs=photographs)
    checks = run_checks(labelling, encoder=bundled.encoder if label_errors else None)

    # All are written in full before any replaces an earlier run's.
    with ExitStack() as stack:
        for name, table in TABLES.items():
            draft = stack.enter_context(replacing(folder / name))
            write_csv(draft, table.columns.split(), table.rows(checks))
        write_text(stack.enter_context(replacing(report)), audit_page(checks, pictures))
        for name in TABLES:
            (folder / name).unlink(missing_ok=True)
    pictures.remove_stale()
    return Audit(checks=checks, out=folder, report=report)


def _with_named_splits(entries: list[Entry], tables: Sequence[Path]) -> list[Entry]:
    """Given train.csv and test.csv with no split column, their names say what may not leak."""
    named = {table: split for table in tables if (split := split_named_in(table.stem))}
    if len(tables) < 2 or not named or any(entry.split for entry in entries):
        return entries

    def comes_from(entry: Entry, table: Path) -> bool:
        if table.is_dir():
            return entry.path.is_relative_to(table)
        return entry.origin.startswith(str(table))

    return [
        replace(entry, split=next((s for t, s in named.items() if comes_from(entry, t)), None))
        for entry in entries
    ]


def _refuse_to_replace_others(targets: Sequence[Path], report: Path) -> None:
    if report.parent.is_file():
        raise InputError(f"{report.parent} is a file. Give a folder for the output.")
    existing = [path for path in targets if path.exists()]
    if existing and not is_audit_page(report):
        raise InputError(
            f"{existing[0]} is not from an earlier audit, and would be overwritten. Choose another"
            " place for the output."
        )
