"""The tables of an evaluation, as a paper would print them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fundoscope.clinical.terms import Status, Triage
from fundoscope.evaluation.cases import ALL, NONE, Level
from fundoscope.evaluation.placement import keys_of
from fundoscope.evaluation.task import Task
from fundoscope.evaluation.triage import TRIAGE
from fundoscope.evaluation.trial import Trial
from fundoscope.reports.evaluation_scores import TITLES, UNDEFINED, Scores, in_words
from fundoscope.stats import Estimate
from fundoscope.stats.arrays import Bools, Ints

HEADLINE = ("auc", "auc_all", "macro_auc", "qwk", "sensitivity", "specificity", "ungradable")
AGAINST_REST = ("auc", "sensitivity", "specificity", "accuracy", "ppv", "npv")
OF_TRIAGE = ("sensitivity", "specificity", "referred", "healthy_urgent", "graded")
OF_PLACEMENT = ("dice", "cldice", "distance", "found", "not_in_view", "accuracy")
MOST_SITE_COLUMNS = 15


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    naming: int = 1
    """How many of the columns name the row."""


def filled_table(
    name: str, title: str, keys: Sequence[str], values: Sequence[str], rows: Iterable[Sequence[str]]
) -> Table:
    """Without the rows and columns that have no values."""
    filled = [row for row in rows if any(row[len(keys) :])]
    columns = [*keys, *values]
    kept = [k for k in range(len(columns)) if k < len(keys) or any(row[k] for row in filled)]
    cells = [[row[k] for k in kept] for row in filled]
    return Table(name, title, [columns[k] for k in kept], cells, len(keys))


def count_of(estimate: Estimate | None) -> str:
    return f"{estimate.n:,}" if estimate else ""


def _size(scores: Scores, model: str, finding: str, level: Level, group: str = ALL) -> str:
    found = (scores.get(model, finding, m, level=level, group=group) for m in ("accuracy", "auc"))
    return count_of(next(filter(None, found), None))


def _headlines(trial: Trial, scores: Scores) -> Iterable[tuple[Task, str, str, dict[str, str]]]:
    for task in trial.tasks:
        for model in task.answers:
            wanted = HEADLINE if task.binary else ("accuracy", *HEADLINE)
            found = {m: in_words(m, scores.get(model, task.name, m)) for m in wanted}
            yield task, model, _size(scores, model, task.name, Level.PHOTOGRAPH), found


def summary_lines(trial: Trial, scores: Scores) -> list[str]:
    def line(finding: str, model: str, size: str, found: dict[str, str]) -> str:
        figures = "; ".join(f"{metric} {text}" for metric, text in found.items() if text)
        plain = figures.replace("\N{MINUS SIGN}", "-").replace(UNDEFINED, "undefined")
        return f"{finding} ({model}, n = {size}): {plain}"

    lines = [line(task.name, by, n, found) for task, by, n, found in _headlines(trial, scores)]
    for run in trial.runs:
        for name in dict.fromkeys(name for name, _ in keys_of(run.placements)):
            estimates = {m: e for m in OF_PLACEMENT if (e := scores.get(run.name, name, m))}
            size = count_of(max(estimates.values(), key=lambda estimate: estimate.n))
            lines.append(
                line(name, run.name, size, {m: in_words(m, e) for m, e in estimates.items()})
            )
        if trial.needs:
            found = {m: in_words(m, scores.get(run.name, TRIAGE, m)) for m in OF_TRIAGE}
            lines.append(line(TRIAGE, run.name, f"{len(trial.cases):,}", found))
    return lines


def summary_tables(trial: Trial, scores: Scores) -> list[Table]:
    def table(name: str, title: str, *, binary: bool) -> Table:
        metrics = HEADLINE if binary else ("accuracy", *HEADLINE)
        rows = (
            [task.title, model, size, *(found[metric] for metric in metrics)]
            for task, model, size, found in _headlines(trial, scores)
            if task.binary == binary
        )
        return filled_table(
            name, title, ["Finding", "By"], ["n", *map(scores.title, metrics)], rows
        )

    return [
        table("summary", "Findings with two classes, per photograph", binary=True),
        table("summary_classes", "Findings with several classes, per photograph", binary=False),
    ]


def flow_table(trial: Trial) -> Table:
    rows = [["Rows in the tables", trial.rows_given]]
    if left := trial.rows_given - len(trial.cases):
        rows += [["Left out: in another split", left], ["Rows evaluated", len(trial.cases)]]
    for run in trial.runs:
        statuses = Counter(result.status for result in run.results)
        by = f", by {run.name}" if len(trial.runs) > 1 else ""
        rows += [[f"{s.replace('_', ' ').capitalize()}{by}", statuses[s]] for s in Status]
    for task in () if trial.runs else trial.tasks:
        rows.append(["Left out: no truth", int((~task.labelled).sum())])
        for name, said in task.answers.items():
            rows.append([f"No answer from {name}", int((task.labelled & ~said.answered).sum())])
            rows.append([f"Scored for {name}", int((task.labelled & said.answered).sum())])
    return Table("flow", "Flow", ["Step", "Rows"], [[f"{step}", f"{n:,}"] for step, n in rows])


def cohort_table(trial: Trial) -> Table:
    cases = trial.cases
    sites = {g: rows for g, rows in cases.groups.items() if g.startswith("site=")}
    shown = {"All": cases.groups[ALL]} | (sites if 1 < len(sites) <= MOST_SITE_COLUMNS else {})

    def distinct(numbers: Ints) -> list[str]:
        counts = [len(np.setdiff1d(numbers[rows], [NONE])) for rows in shown.values()]
        return [f"{count:,}" if count else "" for count in counts]

    def portion(flags: Bools) -> list[str]:
        return [
            f"{flags[rows].sum():,} ({flags[rows].mean():.1%})" if flags[rows].any() else "0"
            for rows in shown.values()
        ]

    rows = [["Photographs", *(f"{len(rows):,}" for rows in shown.values())]]
    if Level.EYE in cases.units:
        rows.append(["Eyes, at each visit", *distinct(cases.units[Level.EYE])])
    rows.append(["Patients", *distinct(cases.patients)])
    if (cases.patients == NONE).any():
        rows.append(["No patient id", *portion(cases.patients == NONE)])
    for group, members in cases.groups.items():
        if group != ALL and group not in shown:
            flags = np.zeros(len(cases), bool)
            flags[members] = True
            rows.append([group.replace("=", ": ", 1), *portion(flags)])
    for task in (task for task in trial.tasks if not task.part_of):
        rows += [
            [f"{task.title}: {w}", *portion(task.truth == k)] for k, w in enumerate(task.words)
        ]
        if not task.labelled.all():
            rows.append([f"{task.title}: unknown", *portion(~task.labelled)])
    names = [name.removeprefix("site=") for name in shown]
    return filled_table("cohort", "Cohort", ["Characteristic"], names, rows)


def triage_tables(trial: Trial, scores: Scores) -> list[Table]:
    if not (needs := trial.needs):
        return []
    cases = trial.cases
    sites = [group for group in cases.groups if group.startswith(("site=", "fold="))]
    slices = [(level, ALL) for level in cases.units]
    slices += [(Level.PHOTOGRAPH, site) for site in sites if len(sites) > 1]
    decisions = (
        [
            *(run.name, level, group),
            count_of(scores.get(run.name, TRIAGE, "graded", level=level, group=group)),
            *(
                in_words(m, scores.get(run.name, TRIAGE, m, level=level, group=group))
                for m in OF_TRIAGE
            ),
        ]
        for run in trial.runs
        for level, group in slices
    )
    kinds = {
        "Needs a doctor": needs.ill,
        "Healthy": needs.healthy,
        "Neither, or not known": ~needs.ill & ~needs.healthy,
    }
    # A grade's positives go under the title of its two-class view, which follows it.
    titles = {task.part_of or task.name: task.title for task in trial.tasks}
    kinds |= {titles[name]: flags for name, flags in needs.positives.items()}
    counts = []
    for run in trial.runs:
        given = np.array([result.triage.rank for result in run.results])
        for kind, flags in kinds.items():
            found = np.bincount(given[flags], minlength=len(Triage))
            counts.append([run.name, kind, *(f"{count:,}" for count in found)])
    return [
        filled_table(
            "triage",
            "The decision",
            ["By", "Level", "Group"],
            ["n", *map(scores.title, OF_TRIAGE)],
            decisions,
        ),
        filled_table(
            "triage_counts",
            "Photographs by label and triage",
            ["By", "Labelled"],
            [triage.capitalize() for triage in Triage],
            counts,
        ),
    ]


def finding_tables(trial: Trial, task: Task, scores: Scores) -> list[Table]:
    """The metrics by level, each class against the rest, and the paired differences."""
    columns = [(model, level) for model in task.answers for level in trial.cases.units]
    names = [
        f"{model}, per {level}" if len(task.answers) > 1 else f"Per {level}"
        for model, level in columns
    ]
    rows = [["n", *(_size(scores, model, task.name, level) for model, level in columns)]]
    rows += [
        [
            scores.title(m),
            *(in_words(m, scores.get(by, task.name, m, level=at)) for by, at in columns),
        ]
        for m in TITLES
    ]
    metrics = (*AGAINST_REST, "ppv_at_prevalence", "npv_at_prevalence")
    against_rest = (
        [
            *(word, model, count_of(scores.get(model, task.class_name(k), "sensitivity"))),
            *(in_words(m, scores.get(model, task.class_name(k), m)) for m in metrics),
        ]
        for model in task.answers
        for k, word in enumerate(task.words)
    )
    return [
        filled_table(f"{task.name} metrics", "Metrics", ["Metric"], names, rows),
        filled_table(
            f"{task.name} classes",
            "Each class against the rest, per photograph",
            ["Class", "By"],
            ["Cases", *map(scores.title, metrics)],
            against_rest,
        ),
        differences_table(task.name, scores),
    ]


def differences_table(finding: str, scores: Scores, *, about: str = "") -> Table:
    def p_value(p: float) -> str:
        return UNDEFINED if np.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"

    rows = (
        [
            *(f"{c.first} less {c.second}", c.level, scores.title(c.metric)),
            *(in_words(c.metric, c.difference), p_value(c.difference.p_value)),
            count_of(c.difference),
        ]
        for c in scores.comparisons
        if c.finding == finding
    )
    return filled_table(
        f"{finding} differences",
        f"Paired differences{about and f' ({about})'}, on the rows that both answered",
        ["Pair", "Level", "Metric"],
        ["Difference", "p", "n"],
        rows,
    )


def confusion_table(task: Task, model: str, counts: Ints) -> Table:
    rows = [[word, *map(str, row)] for word, row in zip(task.words, counts, strict=True)]
    columns = ["Truth", *(f"Called {word}" for word in task.words)]
    return Table(f"{task.name} confusion {model}", "Confusion matrix", columns, rows)


def undefined_table(scores: Scores) -> Table:
    """A row for each cause, since one absent class empties many metrics."""
    places = defaultdict(list)
    for m in scores.metrics:
        if not m.estimate.defined:
            places[m.finding, m.model, m.estimate.reason, m.level, m.group].append(m.metric)
    causes = defaultdict(list)
    for (finding, model, reason, level, group), metrics in places.items():
        causes[finding, model, reason, ", ".join(metrics), level].append(group)
    rows = [
        [finding, model, metrics, f"Per {level}: {', '.join(groups)}", reason]
        for (finding, model, reason, metrics, level), groups in causes.items()
    ]
    columns = ["Finding", "By", "Metrics", "Where", "Reason"]
    return Table("undefined", "Why a metric is empty", columns, rows, naming=len(columns))
