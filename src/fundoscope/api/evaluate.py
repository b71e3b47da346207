"""`fundoscope evaluate`."""

import logging
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fundoscope.clinical.programme import Programme, load_programme
from fundoscope.clinical.terms import Population
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.values import parse_population
from fundoscope.errors import InputError
from fundoscope.evaluation.cases import ALL, Level
from fundoscope.evaluation.comparisons import Comparison
from fundoscope.evaluation.leaks import Leak
from fundoscope.evaluation.metrics import Metric
from fundoscope.evaluation.model_trial import model_trial
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.runs import Candidate, screener_for
from fundoscope.evaluation.score_trial import score_trial
from fundoscope.evaluation.selection import select_rows
from fundoscope.evaluation.trial import Trial
from fundoscope.files import OneOrMore, StrPath, as_paths
from fundoscope.models.file import load_model
from fundoscope.models.model import Model
from fundoscope.models.record import Recorded, read_record
from fundoscope.output import REPORT, OutputFolder
from fundoscope.reports.evaluation import evaluation_folder, write_evaluation
from fundoscope.reports.evaluation_methods import methods_paragraph
from fundoscope.reports.evaluation_scores import Scores
from fundoscope.reports.evaluation_tables import summary_lines
from fundoscope.studies.schema import BUNDLED

log = logging.getLogger(__name__)

Names = str | Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    metrics: Sequence[Metric]
    """The rows of metrics.csv. An undefined estimate has its reason."""
    comparisons: Sequence[Comparison]
    leaks: Sequence[Leak]
    """Photographs that are in a model's training record, or whose copies or patients are."""
    warnings: Sequence[str]
    """Reasons to distrust the figures."""
    notes: Sequence[str]
    summary: Sequence[str]
    methods: str
    out: Path
    report: Path

    def find(
        self,
        finding: str,
        metric: str,
        *,
        model: str | None = None,
        level: Level | str = Level.PHOTOGRAPH,
        group: str = ALL,
    ) -> Metric:
        """One row of metrics.csv: of the first model, unless another is named."""
        wanted = (finding, metric, level, group)
        for row in self.metrics:
            if (row.finding, row.metric, row.level, row.group) == wanted and model in (
                None,
                row.model,
            ):
                return row
        raise KeyError(f"There is no {metric} of {finding} by {level} in the group {group}.")


def evaluate(
    tables: OneOrMore,
    *,
    out: StrPath,
    model: OneOrMore = (),
    split: str | None = None,
    label: str | None = None,
    truth: str | None = None,
    score: Names = (),
    positive: Names = (),
    threshold: float | None = None,
    prevalence: float | None = None,
    by: Names = (),
    reader: Names = (),
    programme: StrPath | None = None,
    population: Population | str | None = None,
) -> Evaluation:
    """Score models, or a table's own scores. Write metrics.csv, predictions.csv and report.html.

    Args:
        tables: Labelled photographs or, with `truth` and `score`, any CSV or Excel tables.
        out: The folder for the results.
        model: Model files, or "bundled", which is the default. Several are compared in pairs.
        split: train, validation, test or all. By default, the test rows if there are any.
        label: The column of labels, where it is not named after a finding.
        truth: The column of truths.
        score: Columns of scores or calls, or the common start of a column for each class.
        positive: The values of `truth` that count as positive.
        threshold: A `score` from this on is positive. By default 0.5, for probabilities.
        prevalence: Give PPV and NPV at this prevalence too.
        by: Columns to group by, besides site, camera, sex and age.
        reader: Columns of human readers' grades.
        programme: A TOML file of referral rules, as for `screen`.
        population: Whom the photographs are of, as for `screen`.
    """
    paths = as_paths(tables)
    models = [os.fspath(m) for m in ([model] if isinstance(model, str | os.PathLike) else model)]
    _check_numbers(prevalence=prevalence, threshold=threshold)
    if not paths:
        raise InputError("Give a table to evaluate.")
    inputs = [*paths, *map(Path, models), *as_paths(programme or ())]
    folder = evaluation_folder(Path(out), inputs=inputs)

    if truth or score:
        if not truth or not (score or reader):
            raise InputError("Give --truth and --score together, or neither to run a model.")
        given = {"model": models, "label": label, "programme": programme, "population": population}
        _refuse(given, "is for running a model, and --truth is for a table that has scores.")
        trial = score_trial(
            paths,
            truth=truth,
            scores=_names(score),
            readers=_names(reader),
            positive=_names(positive),
            threshold=threshold,
            split=split,
            by=_names(by),
        )
        return _finish(trial, folder, prevalence)

    _refuse(
        {"threshold": threshold is not None, "positive": positive},
        "goes with --truth and --score. A model is scored on its own findings, at its stored"
        " thresholds; `fundoscope calibrate` refits them.",
    )
    everything, remarks = read_cohort(paths), Remarks()
    splits, sites = [e.split for e in everything], [e.site for e in everything]
    entries = [everything[row] for row in select_rows(splits, sites, split, remarks)]
    folder.spare(entry.path for entry in everything)
    rules = load_programme(Path(programme) if programme else None)
    whom = parse_population(population or "")
    trial = model_trial(
        entries,
        _candidates(models or [BUNDLED], rules, whom, rows=len(entries)),
        rows_given=len(everything),
        label=label,
        readers=_names(reader),
        by=_names(by),
        remarks=remarks,
    )
    return _finish(trial, folder, prevalence)


def evaluate_folds(
    folds: Sequence[tuple[str, Model, Sequence[Entry]]],
    *,
    out: StrPath,
    prevalence: float | None = None,
    by: Names = (),
    inherited: Sequence[Recorded] = (),
) -> Evaluation:
    """Pool a cross-validation, and write what `evaluate` writes, with a `fold` group and column.

    Each fold is its name, its model, and the entries that were held out from that model.
    `inherited` is the training record of the encoder that they all started from.
    """
    _check_numbers(prevalence=prevalence, threshold=None)
    if len({name for name, _, held_out in folds if held_out}) != len(folds) or not folds:
        raise InputError("Each fold needs a name of its own, and photographs that it held out.")
    entries = [entry for _, _, held_out in folds for entry in held_out]
    folder = evaluation_folder(Path(out), inputs=[entry.path for entry in entries])
    screeners = {name: screener_for(model, load_programme(), None) for name, model, _ in folds}
    names = [name for name, _, held_out in folds for _ in held_out]
    candidate = Candidate(
        name=folds[0][1].name,
        screeners=[screeners[name] for name in names],
        folds=names,
        record=inherited or None,
    )
    trial = model_trial(
        entries,
        [candidate],
        rows_given=len(entries),
        label=None,
        readers=(),
        by=_names(by),
        remarks=Remarks(),
    )
    return _finish(trial, folder, prevalence)


def _candidates(
    models: Sequence[str], programme: Programme, population: Population | None, *, rows: int
) -> list[Candidate]:
    if len(set(models)) < len(models):
        raise InputError("A model is named twice. Give each once.")
    stems = [Path(given).stem for given in models]
    candidates = []
    for given, stem in zip(models, stems, strict=True):
        bundled = given == BUNDLED
        model = None if bundled else load_model(Path(given))
        screener = screener_for(model, programme, population)
        screener.check_programme()
        candidates.append(
            Candidate(
                name=stem if stems.count(stem) == 1 else given,
                screeners=[screener] * rows,
                record=None if bundled else read_record(Path(given)),
            )
        )
    return candidates


def _finish(trial: Trial, folder: OutputFolder, prevalence: float | None) -> Evaluation:
    scores = Scores(trial.metrics(prevalence=prevalence), trial.comparisons(), prevalence)
    methods = methods_paragraph(trial, scores)
    write_evaluation(trial, scores, methods, folder)
    for warning in trial.remarks.warnings:
        log.warning("WARNING: %s", warning)
    return Evaluation(
        metrics=scores.metrics,
        comparisons=scores.comparisons,
        leaks=trial.leaks,
        warnings=trial.remarks.warnings,
        notes=trial.remarks.notes,
        summary=summary_lines(trial, scores),
        methods=methods,
        out=folder.path,
        report=folder.path / REPORT,
    )


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _refuse(options: Mapping[str, object], why: str) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"--{given[0]} {why}")


def _check_numbers(*, prevalence: float | None, threshold: float | None) -> None:
    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(
            f"The prevalence is {prevalence:g}. Give a fraction over 0 and under 1, such as 0.095."
        )
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(f"The threshold is {threshold}. Give a number.")
