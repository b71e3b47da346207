"""A trial of models on labelled photographs."""

from collections.abc import Sequence
from dataclasses import replace

from fundoscope.cohorts.entry import Entry
from fundoscope.errors import InputError
from fundoscope.evaluation.cases import Cases
from fundoscope.evaluation.embedding import embed, rows_to_map
from fundoscope.evaluation.groups import read_groupings
from fundoscope.evaluation.leaks import Leak, find_leaks, leak_warning, shared_sites
from fundoscope.evaluation.placement import keys_of
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.runs import Candidate, Run, run
from fundoscope.evaluation.task import Answers, Task
from fundoscope.evaluation.trial import Trial
from fundoscope.evaluation.truths import Truths, read_truths
from fundoscope.models.file import ANATOMY, DISC_MODEL, SCREENING, bundled_model
from fundoscope.screening.tables import answer_cells, point_cells, probability_columns
from fundoscope.studies.labels import UNKNOWN

FOLD = "fold"
DAYS_IN_A_YEAR = 365.25


def model_trial(
    entries: Sequence[Entry],
    candidates: Sequence[Candidate],
    *,
    rows_given: int,
    label: str | None,
    readers: Sequence[str],
    by: Sequence[str],
    remarks: Remarks,
) -> Trial:
    models = [model for candidate in candidates for model in candidate.models.values()]
    programme = candidates[0].screeners[0].programme
    # Whatever is wrong with the tables is refused before the screening, which takes longest.
    truths = read_truths(entries, models, programme, label=label, readers=readers, remarks=remarks)
    candidates = [replace(one, labelled=truths.labelled) for one in candidates]
    if idle := [one.name for one in candidates if not one.models]:
        raise InputError(f"{idle[0]} gives none of the findings that have labels.")
    first = candidates[0]
    _cases(entries, first.folds, by, notes=[])
    if repeats := len(entries) - len({entry.path for entry in entries}):
        remarks.warnings.append(f"{repeats:,} rows repeat another's photograph, and count again.")

    # Features of different encoders cannot share a map.
    one_encoder = len({first.scored(row)[0].encoder.identity for row in range(len(entries))}) == 1
    mapped = rows_to_map(len(entries)) if one_encoder else set()
    runs = [
        run(one, entries, truths.marks, mapped=mapped if one is first else ()) for one in candidates
    ]
    entries = [result.entry for result in runs[0].results]  # With what DICOM headers add.
    features = {r: o.features for r, o in enumerate(runs[0].outcomes) if o.features is not None}
    tasks = _tasks(truths, runs)
    return Trial(
        cases=_cases(entries, first.folds, by, notes=remarks.notes),
        tasks=tasks,
        rows_given=rows_given,
        remarks=remarks,
        predictions=_predictions(truths, tasks, runs),
        runs=runs,
        needs=truths.needs,
        marks=truths.marks,
        leaks=_check_independence(runs, entries, remarks, triaged=bool(truths.needs)),
        embedding=embed(first.name, features),
    )


def _cases(
    entries: Sequence[Entry], folds: Sequence[str], by: Sequence[str], *, notes: list[str]
) -> Cases:
    known: dict[str, Sequence[str]] = {
        "site": [entry.site for entry in entries],
        "eye": [entry.eye or "" for entry in entries],
        "split": [entry.split or "" for entry in entries],
        "age": [
            f"{(e.date - e.birth_date).days / DAYS_IN_A_YEAR:.2f}"
            if e.date and e.birth_date
            else ""
            for e in entries
        ],
        FOLD: folds,
    }
    return Cases(
        names=[entry.image for entry in entries],
        sites=known["site"],
        ids=[entry.patient for entry in entries],
        eyes=known["eye"],
        dates=[str(entry.date or "") for entry in entries],
        groupings=read_groupings(
            dict.fromkeys(column for entry in entries for column in entry.cells),
            lambda column: [entry.cells.get(column, "") for entry in entries],
            known=known,
            by=[FOLD, *by] if folds else by,
            notes=notes,
        ),
    )


def _tasks(truths: Truths, runs: Sequence[Run]) -> list[Task]:
    tasks = []
    for name, finding in truths.findings.items():
        classes = len(finding.classes)
        answers = {
            one.name: one.answers(name, classes)
            for one in runs
            if any(name in model.findings for model in one.candidate.models.values())
        }
        for reader, labels in truths.readers.items():
            if (answered := labels[name] != UNKNOWN).any():
                key = f"{reader} (reader)" if reader in answers else reader
                answers[key] = Answers(answered=answered, calls=labels[name], reader=True)
        words = tuple(map(finding.in_words, range(classes)))
        task = Task(
            name=name,
            title=finding.title or name,
            classes=finding.classes,
            words=("no", "yes") if finding.kind == "binary" else words,
            ordinal=finding.kind == "ordinal",
            first_positive=finding.first_positive,
            truth=truths.labels[name],
            answers=answers,
        )
        tasks.append(task)
        if task.ordinal and not task.binary and task.first_positive:
            tasks.append(task.from_first_positive())
    return tasks


def _predictions(
    truths: Truths, tasks: Sequence[Task], runs: Sequence[Run]
) -> dict[str, Sequence[object]]:
    """The columns of results.csv. Where there are several models, each has its name in front."""
    whole = [task for task in tasks if not task.part_of]
    columns: dict[str, Sequence[object]] = {}
    for task in whole:
        spelled = [*task.classes, ""]  # UNKNOWN is the last.
        columns[f"true_{task.name}"] = [spelled[k] for k in task.truth]
        for name, said in task.answers.items():
            if said.reader and said.calls is not None:
                columns[f"{name}_{task.name}"] = [spelled[k] for k in said.calls]
    for one in runs:
        prefix = f"{one.name}_" if len(runs) > 1 else ""
        columns[f"{prefix}status"] = [result.status for result in one.results]
        columns[f"{prefix}triage"] = [result.triage for result in one.results]
        for task in (task for task in whole if one.name in task.answers):
            name, finding = task.name, truths.findings[task.name]
            cells = [
                answer_cells(name, finding, result.answers[name]) if answered else {}
                for result, answered in zip(
                    one.results, task.answers[one.name].answered, strict=True
                )
            ]
            for column in (*probability_columns(name, finding), name):
                columns[prefix + column] = [row.get(column) for row in cells]
        for name in dict.fromkeys(name for own in one.placements for name in own.points):
            cells = [point_cells(name, own.points.get(name)) for own in one.placements]
            for column in cells[0]:
                columns[prefix + column] = [row[column] for row in cells]
        for key in keys_of(one.placements):
            if key[1] in ("dice", "cldice", "distance", "accuracy"):
                columns[prefix + "_".join(key)] = [own.value(key) for own in one.placements]
    return columns


def _check_independence(
    runs: Sequence[Run], entries: Sequence[Entry], remarks: Remarks, *, triaged: bool
) -> list[Leak]:
    leaks = []
    # Folds are independent of each other, but not of a model that they all started from.
    for one in (one for one in runs if one.candidate.record or not one.candidate.folds):
        record = one.candidate.record
        if record is None:
            remarks.notes.append(
                f"There is no training record for {one.name}, so it could not be checked whether"
                " these photographs or patients helped to make it."
            )
        elif found := find_leaks(one.name, record, entries, [o.likeness for o in one.outcomes]):
            leaks += found
            remarks.warnings.insert(0, leak_warning(found, len(entries)))
        else:
            remarks.notes.append(
                f"No photograph, copy or patient is in the training record of {one.name}."
            )
        # The record of a model that was only recalibrated does not tell what trained it.
        sites = shared_sites([model.card for model in one.candidate.scored(0)], entries)
        if sites and not any(seen.use == "training" for seen in record or ()):
            remarks.warnings.append(
                f"The model {one.name} was trained on photographs from {', '.join(sites)}, and rows"
                " from there that are not test rows were scored. They may be the same ones."
            )
    own = [model for one in runs for model in one.candidate.screeners[0].panel.own]
    involved = {
        SCREENING: own and triaged,
        DISC_MODEL: any(model.views_disc for model in own),
        ANATOMY: any(model.card.study.structures for model in own),
    }
    for name in (name for name in involved if involved[name]):
        if sites := shared_sites([bundled_model(name).card], entries):
            remarks.warnings.append(
                f"The bundled model '{name}' was trained on photographs from {', '.join(sites)},"
                " and rows from there that are not test rows were scored. It takes part in the"
                " triage, and a model that started from its encoder has learned from them too."
            )
    return leaks
