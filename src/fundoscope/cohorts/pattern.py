"""The patient, eye and date in a file's name, by a pattern such as `{patient}_{eye}`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fundoscope.cohorts.dates import date_parser
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.values import EYES, parse_eye
from fundoscope.errors import InputError, refuse_if_any

FIELDS = {
    "patient": ".+?",
    "eye": "|".join(re.escape(word) for word in sorted(EYES, key=len, reverse=True)),
    "date": r"\d{8}|\d{4}[-_.]\d\d?[-_.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4}|\d\d?-?[a-z]{3}-?\d{4}",
}
IGNORED = ("", "_")
ADVICE = (
    "Write the file's name without its extension, with {patient}, {eye} and {date} for those "
    "parts and {} for a part to ignore, such as '{patient}_{eye}'."
)


def compile_pattern(pattern: str) -> re.Pattern[str]:
    pieces = re.split(r"\{([^{}]*)\}", pattern)
    literals, fields = pieces[::2], pieces[1::2]
    if fault := _fault(literals, fields):
        raise InputError(f"The pattern {pattern!r} {fault}. {ADVICE}")
    groups = [".*?" if name in IGNORED else f"(?P<{name}>{FIELDS[name]})" for name in fields]
    joined = (
        re.escape(literal) + group for literal, group in zip(literals, [*groups, ""], strict=True)
    )
    return re.compile("".join(joined), re.IGNORECASE)


def _fault(literals: Sequence[str], fields: Sequence[str]) -> str | None:
    named = [name for name in fields if name not in IGNORED]
    if any("{" in literal or "}" in literal for literal in literals):
        return "has a brace without its partner"
    if unknown := [name for name in named if name not in FIELDS]:
        return f"has the unknown part {{{unknown[0]}}}"
    if not named:
        return "takes nothing from a name"
    if len(set(named)) < len(named):
        return "has one part twice"
    for before, between, after in zip(fields, literals[1:], fields[1:], strict=False):
        if not between and not {before, after} & {"eye", "date"}:
            return f"has nothing to show where {{{before}}} ends and {{{after}}} begins"
    return None


def fill_from_names(entries: Sequence[Entry], pattern: str) -> list[Entry]:
    """Fill what is empty. An entry whose name does not match stays as it is."""
    compiled = compile_pattern(pattern)
    matches = [compiled.fullmatch(entry.path.stem) for entry in entries]
    if not any(matches):
        examples = ", ".join(repr(entry.path.stem) for entry in entries[:3])
        raise InputError(f"The pattern {pattern!r} matches no name, such as {examples}. {ADVICE}")
    parts = [match.groupdict() if match else {} for match in matches]
    parse_date = date_parser(part.get("date", "") for part in parts)
    filled, problems = [], []
    for entry, part in zip(entries, parts, strict=True):
        try:
            filled.append(
                replace(
                    entry,
                    patient=entry.patient or part.get("patient", "").strip(),
                    eye=entry.eye or parse_eye(part.get("eye", "")),
                    date=entry.date or parse_date(part.get("date", "")),
                )
            )
        except InputError as error:
            problems.append(f"{entry.path}: {error}")
    refuse_if_any(problems)
    return filled
