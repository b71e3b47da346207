"""The errors that a user can put right."""

from collections.abc import Sequence

PROBLEMS_SHOWN = 50


class InputError(ValueError):
    """Something that the user gave is wrong. The message says what, where and what is accepted."""


def refuse_if_any(problems: Sequence[str]) -> None:
    """Report all problems at once, so that a table is mended in one sitting."""
    if len(problems) == 1:
        raise InputError(problems[0])
    if problems:
        lines = [f"{len(problems)} problems:", *problems[:PROBLEMS_SHOWN]]
        if len(problems) > PROBLEMS_SHOWN:
            lines.append(f"... and {len(problems) - PROBLEMS_SHOWN} more")
        raise InputError("\n  ".join(lines))
