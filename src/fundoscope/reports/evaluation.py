"""Writing an evaluation: its report, its figures and its tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path

from fundoscope.cohorts.sheet import column_name
from fundoscope.evaluation.leaks import Leak
from fundoscope.evaluation.triage import TRIAGE
from fundoscope.evaluation.trial import Trial
from fundoscope.files import OUTPUT_MARKER, write_csv, write_text
from fundoscope.output import PICTURES, REPORT, OutputFolder, Writer
from fundoscope.reports import evaluation_tables as tables
from fundoscope.reports.evaluation_errors import errors_table, shown_errors
from fundoscope.reports.evaluation_figures import (
    Drawing,
    confusions,
    finding_figures,
    model_figures,
    triage_figures,
)
from fundoscope.reports.evaluation_placement import placement_tables, worst_placed
from fundoscope.reports.evaluation_scores import Scores
from fundoscope.reports.pages import render
from fundoscope.reports.pictures import PictureFolder

METRICS, PREDICTIONS = "metrics.csv", "predictions.csv"
FIGURES, TABLES = "figures", "tables"

METRIC_COLUMNS = ("model", "finding", "level", "group", "metric", "value", "low", "high", "n")
COMPARISON_COLUMNS = (
    *("first", "second", "finding", "level", "metric"),
    *("value", "low", "high", "p_value", "n"),
)
LONGEST_NAME = 60


class _Files:
    """What is to be written, by its address from the report."""

    def __init__(self) -> None:
        self.writers: dict[str, Writer] = {}

    def csv(self, name: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
        self.writers[name] = partial(write_csv, columns=columns, rows=rows)
        return name

    def tables(self, *given: tables.Table) -> list[tuple[tables.Table, str]]:
        def add(table: tables.Table) -> str:
            columns = _distinct(table.columns)
            rows = (dict(zip(columns, row, strict=True)) for row in table.rows)
            return self.csv(self._free_name(TABLES, table.name, "csv"), columns, rows)

        return [(table, add(table)) for table in given if table.rows]

    def figures(self, drawings: Iterable[Drawing]) -> list[tuple[Drawing, str]]:
        def add(drawing: Drawing) -> str:
            name = self._free_name(FIGURES, drawing.name, "svg")
            self.writers[name] = partial(write_text, text=drawing.svg)
            return name

        return [(drawing, add(drawing)) for drawing in drawings]

    def _free_name(self, folder: str, words: str, suffix: str) -> str:
        stem = column_name(words.replace(">=", " from "))[-LONGEST_NAME:]
        while (name := f"{folder}/{stem}.{suffix}") in self.writers:
            stem += "_"
        return name


def _distinct(names: Iterable[str]) -> list[str]:
    """A user's name may be one of ours."""
    taken: list[str] = []
    for name in names:
        while name in taken:
            name += "_2"
        taken.append(name)
    return taken


def evaluation_folder(path: Path, *, inputs: Iterable[Path] = ()) -> OutputFolder:
    return OutputFolder(
        path, command="evaluate", names=(REPORT, METRICS, PREDICTIONS), inputs=inputs
    )


def write_evaluation(trial: Trial, scores: Scores, methods: str, folder: OutputFolder) -> None:
    files = _Files()
    _add_data(files, trial, scores)
    pictures = None
    if trial.runs or (folder.path / PICTURES / OUTPUT_MARKER).exists():
        pictures = PictureFolder(folder)
    errors = shown_errors(trial, pictures if trial.runs else None)
    sections = []
    for task in trial.tasks:
        counts = confusions(trial, task).items()
        files.tables(*(tables.confusion_table(task, model, matrix) for model, matrix in counts))
        sections.append(
            {
                "task": task,
                "tables": files.tables(*tables.finding_tables(trial, task, scores)),
                "figures": files.figures(finding_figures(trial, task, scores)),
                "errors": [error for error in errors if error.finding == task.name],
            }
        )
    triage = (*tables.triage_tables(trial, scores), tables.differences_table(TRIAGE, scores))
    page = render(
        "evaluation.html",
        trial=trial,
        methods=methods,
        summary=files.tables(*tables.summary_tables(trial, scores)),
        cohort=files.tables(tables.flow_table(trial), tables.cohort_table(trial)),
        triage=files.tables(*triage) if trial.runs else [],
        triage_figures=files.figures(triage_figures(trial, scores)),
        sections=sections,
        placement=files.tables(*placement_tables(trial, scores)),
        misplaced=list(worst_placed(trial, pictures)) if pictures else [],
        errors=files.tables(errors_table(errors)),
        model_figures=files.figures(model_figures(trial)),
        undefined=files.tables(tables.undefined_table(scores)),
        cards={run.name: next(iter(run.candidate.models.values())).card for run in trial.runs},
    )
    # First in is last into place, so a report never points at a figure that is not there.
    folder.write({REPORT: partial(write_text, text=page), **files.writers})
    if pictures:
        pictures.remove_stale()


def _add_data(files: _Files, trial: Trial, scores: Scores) -> None:
    def cells(row: object, columns: Sequence[str], estimate: object) -> dict[str, object]:
        return {c: getattr(row if hasattr(row, c) else estimate, c) for c in columns}

    metrics = (cells(row, METRIC_COLUMNS, row.estimate) for row in scores.metrics)
    files.csv(METRICS, METRIC_COLUMNS, metrics)
    files.writers[PREDICTIONS] = partial(_write_predictions, trial=trial)
    if scores.comparisons:
        pairs = (cells(row, COMPARISON_COLUMNS, row.difference) for row in scores.comparisons)
        files.csv(f"{TABLES}/comparisons.csv", COMPARISON_COLUMNS, pairs)
    if trial.leaks:
        files.csv(f"{TABLES}/leaks.csv", [f.name for f in fields(Leak)], map(asdict, trial.leaks))


def _write_predictions(path: Path, *, trial: Trial) -> None:
    cases = trial.cases
    about = {"image": cases.names, "patient": cases.ids, "eye": cases.eyes, "date": cases.dates}
    about |= {"site": cases.sites} if any(cases.sites) else {}
    about |= {name: texts for name, texts in cases.groupings.items() if name not in about}
    about = {name: texts for name, texts in about.items() if name not in trial.predictions}
    columns: dict[str, Sequence[object]] = {**about, **trial.predictions}

    def rows() -> Iterator[dict[str, object]]:
        for row in zip(*columns.values(), strict=True):
            yield dict(zip(columns, row, strict=True))

    write_csv(path, list(columns), rows())
