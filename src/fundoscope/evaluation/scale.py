"""The classes of a column of truths, told from its name and its values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fundoscope.cohorts.values import parse_yes_no, plain
from fundoscope.errors import InputError
from fundoscope.studies.catalogue import built_in_findings
from fundoscope.studies.label_column import finding_in, says_healthy
from fundoscope.studies.schema import MOST_CLASSES


@dataclass(frozen=True, kw_only=True)
class Scale:
    classes: tuple[str, ...]
    class_of: Callable[[str], int | None]
    ordinal: bool = False
    first_positive: int = 1


def read_scale(
    column: str, truths: Sequence[str], called: Sequence[str], *, positive: Sequence[str]
) -> Scale:
    """`truths` and `called` are different values: a class may occur in the calls alone."""
    if not truths:
        raise InputError(f"{column} is empty in every row to be scored.")
    if positive:
        return _stated(column, truths, positive)
    findings = built_in_findings()
    name = finding_in(column.removeprefix("true_"), truths, findings)
    numeric = all(plain(value).isdecimal() for value in truths)
    # Bare grades could be of any disease, unless the column says which.
    if name and (not numeric or name in column):
        finding = findings[name]
        if all(finding.class_of(value) is not None for value in truths):
            return Scale(
                classes=finding.classes,
                class_of=finding.class_of,
                ordinal=finding.kind == "ordinal",
                first_positive=finding.first_positive,
            )
    if all(parse_yes_no(value) is not None for value in truths):
        return Scale(classes=("0", "1"), class_of=_yes_no)
    if numeric:
        grades = [int(plain(value)) for value in (*truths, *called) if plain(value).isdecimal()]
        return _grades(column, range(min(grades), max(grades) + 1))
    return _named(column, truths, called)


def _yes_no(text: str) -> int | None:
    return None if (yes := parse_yes_no(text)) is None else int(yes)


def _stated(column: str, truths: Sequence[str], positive: Sequence[str]) -> Scale:
    wanted = set(map(plain, positive))
    numbers = {plain(value): int(plain(value) in wanted) for value in truths}
    if not wanted & set(numbers):
        raise InputError(
            f"{column} is never {' or '.join(positive)}. Its values are {', '.join(truths[:20])}."
        )
    numbers |= dict.fromkeys(wanted, 1)
    sides = [[value for value in truths if numbers[plain(value)] == side] for side in (0, 1)]
    return Scale(
        classes=(" or ".join(sides[0]) or "other", " or ".join(sides[1])),
        class_of=lambda text: numbers.get(plain(text)),
    )


def _grades(column: str, grades: range) -> Scale:
    """Every grade between the least and the greatest keeps its place, so distances hold."""
    _check_count(column, len(grades))
    numbers = {str(grade): number for number, grade in enumerate(grades)}
    return Scale(
        classes=tuple(numbers),
        class_of=lambda text: numbers.get(plain(text).lstrip("0") or "0"),
        ordinal=True,
        first_positive=int(grades[0] == 0),
    )


def _named(column: str, truths: Sequence[str], called: Sequence[str]) -> Scale:
    values = {plain(value): value for value in (*called, *truths)}
    _check_count(column, len(values))
    normal = [key for key in sorted(values) if says_healthy(key, {plain(column), *values})]
    keys = [*normal, *sorted(set(values) - set(normal))]
    numbers = {key: number for number, key in enumerate(keys)}
    return Scale(
        classes=tuple(values[key] for key in keys),
        class_of=lambda text: numbers.get(plain(text)),
        first_positive=len(normal) if len(normal) < len(keys) else 0,
    )


def _check_count(column: str, count: int) -> None:
    if not 2 <= count <= MOST_CLASSES:
        raise InputError(
            f"{column} makes {count:,} classes, and a truth has 2 to {MOST_CLASSES}. If it is the"
            " right column, say which of its values are positive with --positive."
        )
