"""A methods paragraph, from the model's card and from what was run."""

from collections.abc import Iterator, Sequence

import numpy as np

from fundoscope import __version__
from fundoscope.clinical.terms import Status
from fundoscope.evaluation.cases import NONE, Level
from fundoscope.evaluation.runs import Run
from fundoscope.evaluation.trial import Trial
from fundoscope.models.card import Card
from fundoscope.reports.evaluation_scores import Scores
from fundoscope.stats.bootstrap import RESAMPLES


def methods_paragraph(trial: Trial, scores: Scores) -> str:
    sentences = [_cohort(trial), *trial.decisions]
    for run in trial.runs:
        sentences += _model(trial, run)
    if any(trial.marks):
        sentences.append(
            "Masks and points were scored in the pixels of the original, on every marked"
            " photograph. Dice is the mean over photographs in which the truth or the model marked"
            " anything, and a point's error is a share of the field's width."
        )
    if trial.needs:
        programme = trial.runs[0].candidate.screeners[0].programme.name
        sentences.append(
            "Findings were scored on the labelled photographs that were graded, and the AUC also"
            f" on all that could be read. The triage ({programme}) was scored with ungraded"
            " photographs included: any result but routine counted as positive."
        )
    return " ".join([*sentences, *_statistics(trial, scores)])


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _cohort(trial: Trial) -> str:
    cases = trial.cases
    text = f"We evaluated {len(cases):,} {'photographs' if trial.runs else 'rows'}"
    alone = int((cases.patients == NONE).sum())
    if patients := len(np.setdiff1d(cases.patients, [NONE])):
        text += f" ({patients:,} patients" + (f", and {alone:,} with no id)" if alone else ")")
    if sites := sorted(set(cases.sites) - {""}):
        text += f" from {_listed(sites) if len(sites) <= 10 else f'{len(sites):,} sites'}"
    if left := trial.rows_given - len(cases):
        text += f", after leaving out {left:,} rows of other splits"
    return f"{text}, with fundoscope {__version__}."


def _model(trial: Trial, run: Run) -> Iterator[str]:
    candidate = run.candidate
    cards = [model.card for model in candidate.models.values()]
    if candidate.folds:
        yield (
            f"This was a cross-validation in {len(cards)} folds"
            f" ({_listed(list(candidate.models))}):"
            " each photograph was screened by the model that had held it out, and these"
            " out-of-fold results were pooled."
        )
        yield f"Each fold's model {_training(cards)}."
        yield "Each kept the calibration and thresholds of its own validation patients."
    else:
        for name, card in zip(candidate.models, cards, strict=True):
            called = name if name == run.name else f"{run.name} ({name})"
            yield f"The model {called} {_training([card])}."
            fitted = "fixed on its validation patients"
            if card.recalibrated_on:
                fitted = f"refitted on {card.recalibrated_on:,} photographs after training"
            thresholds = _thresholds(trial, card)
            yield f"Its calibration and thresholds, {fitted}, were used unchanged{thresholds}."
        if leaks := sum(leak.model == run.name for leak in trial.leaks):
            yield (
                f"{leaks:,} of the photographs, or their copies or patients, were in its training"
                " record, so this is not an independent test."
            )
        elif candidate.record is None:
            yield "Overlap with its training photographs could not be checked."
        else:
            yield "No photograph, copy or patient was in its training record."
    failed = sum(result.status is not Status.GRADED for result in run.results)
    yield f"{failed:,} photographs ({failed / len(run.results):.1%}) could not be graded."


def _training(cards: Sequence[Card]) -> str:
    def span(counts: Sequence[int]) -> str:
        return " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))

    def split(name: str) -> str:
        photographs = span([card.training.photographs[name] for card in cards])
        patients = span([card.training.patients[name] for card in cards])
        return f"{photographs} photographs of {patients} patients"

    study, training = cards[0].study, cards[0].training
    backbones = " or ".join(dict.fromkeys(card.study.backbone for card in cards))
    how = "linear heads were fitted on the frozen encoder"
    if training.method == "finetune":
        epochs = [len(card.training.epochs) for card in cards]
        how = "it was fine-tuned" + (f" for {span(epochs)} epochs" if any(epochs) else "")
    contrast = {"none": "", "local": " with local contrast", "clahe": " with CLAHE"}
    chosen = f", the best of {len(training.compared)} on validation" if training.compared else ""
    region = (
        "the optic disc, as a U-Net finds it,"
        if study.view.region == "disc"
        else "the field of view"
    )
    if study.structures:
        backbones += " in a U-Net"
    return (
        f"reads {region} at {study.view.size} pixels{contrast[study.view.contrast]},"
        f" with the backbone {backbones}{chosen} (starting point: {training.start}); {how} with"
        f" {split('training')}, and {split('validation')} were kept for validation"
    )


def _thresholds(trial: Trial, card: Card) -> str:
    scored = [task.name for task in trial.tasks if task.name in card.operating_points]
    parts = [
        f"{name} {', '.join(f'{threshold:.3g}' for threshold in thresholds)}"
        for name in scored
        if (thresholds := card.operating_points[name].thresholds)
    ]
    outlined = {name for marks in trial.marks for name in marks.masks}
    parts += [f"{name} {m.threshold:.3g}" for name, m in card.masks.items() if name in outlined]
    return f" ({'; '.join(parts)})" if parts else ""


def _statistics(trial: Trial, scores: Scores) -> Iterator[str]:
    cases = trial.cases
    if levels := [f"{level}s" for level in cases.units if level is not Level.PHOTOGRAPH]:
        yield (
            f"{_listed(levels).capitalize()} took the worst truth, score and call of their scored"
            " photographs at a visit."
        )
    drawn = "patients" if levels else "rows, taken as independent since no patient ids were given"
    yield (
        f"The 95% confidence intervals rest on {RESAMPLES:,} bootstrap resamples of {drawn};"
        " proportions with one row per patient, or with a count of none or all, have"
        " Clopper-Pearson intervals."
    )
    if cases.groupings:
        yield f"Results were also broken down by {_listed(list(cases.groupings))}."
    if scores.prevalence:
        yield (
            f"Predictive values at a prevalence of {100 * scores.prevalence:g}% follow from"
            " sensitivity and specificity by Bayes' rule."
        )
    if scores.comparisons:
        yield (
            "Pairs were compared on the rows that both answered, with the same resamples; p-values"
            " are two-sided and not adjusted for multiple comparisons."
        )
