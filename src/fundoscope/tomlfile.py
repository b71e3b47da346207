"""Settings that users write by hand: studies and programmes."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from fundoscope.errors import InputError, refuse_if_any


class Settings(BaseModel):
    """A misspelt key is refused: ignoring it would quietly change what the user meant."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


Kind = TypeVar("Kind", bound=Settings)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a TOML file in UTF-8: {error}") from error


def checked(kind: type[Kind], values: dict[str, Any], origin: object) -> Kind:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            place = ".".join(map(str, problem["loc"]))
            value = "" if isinstance(problem["input"], dict) else f" = {problem['input']!r}"
            message = problem["msg"].removeprefix("Value error, ")
            problems.append(f"{origin}: {place}{value}: {message}".replace(": : ", ": "))
        refuse_if_any(problems)
        raise
