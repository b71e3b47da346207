"""A trial of scores and calls that a table already holds."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import parse_yes_no, plain
from fundoscope.errors import InputError, refuse_if_any
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.scale import Scale, read_scale
from fundoscope.evaluation.score_table import ScoreTable, chosen_rows, read_cases, read_score_table
from fundoscope.evaluation.task import Answers, Task
from fundoscope.evaluation.trial import Trial
from fundoscope.stats.arrays import Ints, are_probabilities
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import MOST_CLASSES

USUAL_THRESHOLD = 0.5


def score_trial(
    paths: Sequence[Path],
    *,
    truth: str,
    scores: Sequence[str],
    readers: Sequence[str],
    positive: Sequence[str],
    threshold: float | None,
    split: str | None,
    by: Sequence[str],
) -> Trial:
    truth, remarks, problems = column_name(truth), Remarks(), list[str]()
    scores, readers = (list(dict.fromkeys(map(column_name, given))) for given in (scores, readers))
    if twice := [c for c, count in Counter([truth, *scores, *readers]).items() if count > 1]:
        raise InputError(f"{twice[0]} is named twice. A column is a truth, a score or a reader.")
    whole = read_score_table(paths, expected=[truth])
    for column in (truth, *readers):
        whole.require(column)
    table = chosen_rows(whole, split, remarks)
    cases = read_cases(table, problems, by=by, remarks=remarks)

    truths = _values(table, truth)
    _refuse_strays(table, truth, truths, positive)
    families = _families(table, scores, truths)
    spelled: list[str] = []
    for column in (c for c in (*scores, *readers) if c in table.columns):
        values = _values(table, column)
        if set(map(plain, values)) & set(map(plain, truths)) and not _has_fractions(values):
            spelled += values
    called = [*spelled, *(label for family in families.values() for label in family)]
    scale = read_scale(truth, truths, called, positive=positive)
    binary = len(scale.classes) == 2
    if binary and not scale.first_positive:
        raise InputError(
            f"{truth} has the classes {' and '.join(scale.classes)}. Say which is positive with"
            " --positive."
        )
    if threshold is not None and not binary:
        raise InputError(f"--threshold needs two classes. {_too_many(table, truth, scale)}")
    actual = _classes(table, truth, scale.class_of, scale, problems)

    answers, decisions = {}, list[str]()
    for name, family in families.items():
        answers[name] = _per_class(table, name, family, scale, problems)
        decisions.append(f"The call of {name} was its likeliest class.")
    taken = {*families, *(column for family in families.values() for column in family.values())}
    for name in (name for name in (*scores, *readers) if name not in taken):
        values = _values(table, name)
        if not binary and _has_fractions(values):
            raise InputError(f"{name} is one score. {_too_many(table, truth, scale)}")
        class_of = _reading_of_calls(values, truths, scale)
        if name in readers or not binary or _are_calls(values, class_of, threshold):
            calls = _classes(table, name, class_of, scale, problems)
            answers[name] = Answers(answered=calls != UNKNOWN, calls=calls, reader=name in readers)
            decisions.append(f"The values of {name} were taken as calls.")
        else:
            answers[name], decision = _thresholded(table, name, threshold, problems, remarks)
            decisions.append(decision)
    refuse_if_any(problems)

    task = Task(
        name=truth,
        title=truth,
        classes=scale.classes,
        words=("no", "yes") if scale.classes == ("0", "1") else scale.classes,
        ordinal=scale.ordinal,
        first_positive=scale.first_positive,
        truth=actual,
        answers=answers,
    )
    remarks.notes.extend([_in_words(truth, truths, scale), *decisions])
    known = {scale.class_of(value) for value in truths}
    if not binary and (odd := [c for c in spelled if scale.class_of(c) not in known]):
        remarks.warnings.append(
            f"{', '.join(dict.fromkeys(odd))} is called, but is never the truth. It was scored as"
            " a class: if it is a slip or means ungradable, leave those cells empty."
        )
    return Trial(
        cases=cases,
        tasks=[task],
        rows_given=len(whole),
        remarks=remarks,
        predictions=_predictions(task),
        decisions=decisions,
    )


def _values(table: ScoreTable, column: str) -> list[str]:
    """Its different values. Once they are too many to be classes, the rest do not matter."""
    values: dict[str, str] = {}
    for text, _ in Counter(table.cells(column)).most_common():
        if plain(text):
            values.setdefault(plain(text), text)
        if len(values) > MOST_CLASSES:
            break
    return [values[key] for key in sorted(values)]


def _has_fractions(values: Sequence[str]) -> bool:
    return any(re.fullmatch(r"-?\d*\.\d+", plain(value)) for value in values)


def _refuse_strays(
    table: ScoreTable, truth: str, values: Sequence[str], positive: Sequence[str]
) -> None:
    """Among grades or yes and no, a -1 or a "maybe" is a mistake and not one more class."""

    def usual(text: str) -> bool:
        return plain(text).isdecimal() or parse_yes_no(text) is not None

    def check(text: str) -> None:
        if plain(text) and not usual(text):
            raise InputError(
                f"{text!r} is neither a grade nor yes or no. Leave the cell empty if the truth is"
                " unknown, or name the positive values with --positive."
            )

    if positive or all(map(usual, values)):
        return
    if sum(map(usual, values)) >= 2 or _has_fractions(values):
        problems: list[str] = []
        table.parsed(truth, table.cells(truth), check, problems)
        refuse_if_any(problems)


def _families(
    table: ScoreTable, scores: Sequence[str], truths: Sequence[str]
) -> dict[str, dict[str, str]]:
    """Scores with a column for each class: named by their common start, or one by one."""
    families = {}
    for name in (name for name in scores if name not in table.columns):
        start = f"{name}_"
        family = {c.removeprefix(start): c for c in table.columns if c.startswith(start)}
        family.pop("call", None)  # As in predictions.csv.
        if len(family) < 2:
            table.require(name)
        spelled = {column_name(value): value for value in truths}
        families[name] = {spelled.get(label, label): column for label, column in family.items()}
    if not families and len(scores) >= len(truths) > 2:
        for start in {scores[0].removesuffix(column_name(value)) for value in truths}:
            spelled = {start + column_name(value): value for value in truths}
            if set(spelled) <= set(scores) and all(name.startswith(start) for name in scores):
                family = {spelled.get(name, name.removeprefix(start)): name for name in scores}
                families[start.rstrip("_") or "scores"] = family
    for name in (name for name in scores if name not in families):
        table.require(name)
    return families


def _reading_of_calls(
    values: Sequence[str], truths: Sequence[str], scale: Scale
) -> Callable[[str], int | None]:
    """Calls are spelled as the truth is. Bare yes and no say whether it is positive."""
    as_truth = len(truths) <= 2 and all(scale.class_of(value) is not None for value in values)
    if len(scale.classes) > 2 or as_truth or any(parse_yes_no(value) is None for value in values):
        return scale.class_of
    return lambda text: int(bool(parse_yes_no(text)))


def _are_calls(
    values: Sequence[str], class_of: Callable[[str], int | None], threshold: float | None
) -> bool:
    """Words are, even if some are misspelt. Grades are, unless a threshold is to divide them."""
    known = [value for value in values if class_of(value) is not None]
    if any(letter.isalpha() for value in known for letter in plain(value)):
        return True
    return len(known) == len(values) and (threshold is None or len(values) <= 2)


def _classes(
    table: ScoreTable,
    column: str,
    class_of: Callable[[str], int | None],
    scale: Scale,
    problems: list[str],
) -> Ints:
    accepted = "0, 1, no, yes" if scale.classes == ("0", "1") else ", ".join(scale.classes)

    def parse(text: str) -> int:
        if (number := class_of(text) if plain(text) else UNKNOWN) is None:
            raise InputError(f"{text!r} is not a class. Accepted: {accepted}, or an empty cell.")
        return number

    numbers = table.parsed(column, table.cells(column), parse, problems)
    return np.array([UNKNOWN if number is None else number for number in numbers])


def _per_class(
    table: ScoreTable, name: str, family: dict[str, str], scale: Scale, problems: list[str]
) -> Answers:
    columns = {scale.class_of(label): column for label, column in family.items()}
    if len(family) != len(scale.classes) or set(columns) != set(range(len(scale.classes))):
        raise InputError(
            f"{name} needs one column for each of the classes {', '.join(scale.classes)}. It has"
            f" {', '.join(family.values())}."
        )
    scores = np.column_stack([table.numbers(columns[k], problems) for k in range(len(columns))])
    given = np.isfinite(scores)
    problems += [
        f"{table.origin(row)}: {name} has scores for only some classes. Give all or none."
        for row in np.flatnonzero(given.any(axis=1) & ~given.all(axis=1)).tolist()
    ]
    answered = given[:, 0]
    said = Answers(answered=answered, calls=np.where(answered, scores.argmax(axis=1), UNKNOWN))
    return replace(said, scores=scores[:, 1] if len(columns) == 2 else scores)


def _thresholded(
    table: ScoreTable, name: str, threshold: float | None, problems: list[str], remarks: Remarks
) -> tuple[Answers, str]:
    scores = table.numbers(name, problems)
    answered = np.isfinite(scores)
    probabilities = are_probabilities(scores[answered])
    why = ""
    if threshold is None and not probabilities:
        decision = (
            f"The scores of {name} are not probabilities and no threshold was given, so only their"
            " ranking was measured."
        )
        return Answers(answered=answered, scores=scores), decision
    if threshold is None:
        threshold, why = USUAL_THRESHOLD, ", since no threshold was given"
        if name.startswith("p_") and {name[2:], "status", "triage"} <= set(table.columns):
            remarks.notes.append(f"For the calls at the model's own threshold: --score {name[2:]}.")
    elif probabilities and not 0 <= threshold <= 1:
        remarks.warnings.append(f"The threshold is {threshold:g}, but {name} lies from 0 to 1.")
    calls = np.where(answered, scores >= threshold, UNKNOWN)
    decision = f"A score of {threshold:g} or more in {name} was called positive{why}."
    return Answers(answered=answered, scores=scores, calls=calls), decision


def _too_many(table: ScoreTable, truth: str, scale: Scale) -> str:
    cells = table.cells(truth)
    rarest = min(filter(plain, counts := Counter(cells)), key=counts.__getitem__)
    return (
        f"{truth} has the classes {', '.join(scale.classes)}; the rarest, {rarest!r}, is first in"
        f" {table.origin(cells.index(rarest))}. Name the positive ones with --positive, or give"
        " graded calls or a column of scores for each class."
    )


def _in_words(truth: str, values: Sequence[str], scale: Scale) -> str:
    if len(scale.classes) == 2:
        positive = " or ".join(value for value in values if scale.class_of(value)) or "no value"
        return f"In {truth}, {positive} was read as positive."
    kind = "ordered" if scale.ordinal else "unordered"
    return f"{truth} was read as the {kind} classes {', '.join(scale.classes)}."


def _predictions(task: Task) -> dict[str, Sequence[object]]:
    spelled = [*(("0", "1") if task.binary else task.classes), ""]  # UNKNOWN is the last.
    columns: dict[str, Sequence[object]] = {task.name: [spelled[k] for k in task.truth.tolist()]}
    for name, said in task.answers.items():
        if said.scores is not None and task.binary:
            columns[name] = said.scores.tolist()
        elif said.scores is not None:
            for label, scores in zip(task.classes, said.scores.T, strict=True):
                columns[f"{name}_{label}"] = scores.tolist()
        if said.calls is not None:
            column = name if said.scores is None else f"{name}_call"
            columns[column] = [spelled[k] for k in said.calls.tolist()]
    return columns
