"""The caller's columns, checked and turned into arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fundoscope.errors import InputError

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def check_shape(name: str, array: NDArray[Any], shape: tuple[int, ...] | None) -> None:
    """No `shape` means one column of any length."""
    if shape is None and array.ndim != 1:
        raise InputError(f"{name} has the shape {array.shape}. Give one value for each row.")
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} has the shape {array.shape}, and should have {shape}.")


def as_numbers(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> Floats:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers: {error}") from error
    check_shape(name, numbers, shape)
    if missing := np.count_nonzero(~np.isfinite(numbers)):
        raise InputError(f"{name} has {missing} missing or infinite values. Leave those rows out.")
    return numbers


def as_classes(
    name: str, values: ArrayLike, classes: int, shape: tuple[int, ...] | None = None
) -> Ints:
    if classes < 2:
        raise InputError(f"classes is {classes}, and must be 2 or more.")
    numbers = as_numbers(name, values, shape)
    strays = numbers[~np.isin(numbers, np.arange(classes))]
    if strays.size:
        raise InputError(f"{name} holds {strays[0]:g}. Give whole numbers, 0 to {classes - 1}.")
    return numbers.astype(np.intp)


def as_flags(name: str, values: ArrayLike, shape: tuple[int, ...] | None = None) -> Bools:
    return as_classes(name, values, 2, shape).astype(np.bool_)


def are_probabilities(scores: Floats) -> bool:
    return bool(np.all((scores >= 0) & (scores <= 1)))


def divide(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """0/0 is NaN and x/0 is infinite, without a warning: small resamples meet both."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(top, bottom), dtype=np.float64)
