"""Small tables of scores, measured without the report."""

from fundoscope.evaluation.score_trial import score_trial
from fundoscope.reports.evaluation_scores import Scores

DEFAULTS = {"truth": "truth", "scores": ["score"], "threshold": None, "split": None}


def trial_of(folder, text, **options):
    (folder / "t.csv").write_text(text, encoding="utf-8")
    empty = {"readers": [], "positive": [], "by": []}
    return score_trial([folder / "t.csv"], **(DEFAULTS | empty | options))


def scores_of(folder, text, **options):
    trial = trial_of(folder, text, **options)
    return Scores(trial.metrics(prevalence=None), trial.comparisons(), None)


def as_text(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, row)) for row in rows)
