"""Built-in studies, and the user's own."""

from functools import cache
from pathlib import Path
from typing import Any

from fundoscope.errors import InputError
from fundoscope.studies.schema import Finding, Study
from fundoscope.tomlfile import checked, read_toml

FOLDER = Path(__file__).parent


def built_in_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


@cache
def built_in_findings() -> dict[str, Finding]:
    return {n: f for study in built_in_names() for n, f in load_study(study).findings.items()}


def load_study(study: str) -> Study:
    """`study` is a built-in name or the path of a TOML file."""
    path = Path(study) if study.lower().endswith(".toml") else _built_in(study)
    values = read_toml(path)
    included = values.pop("include", [])
    findings: dict[str, Any] = {}
    for name in included if isinstance(included, list) else [included]:
        findings |= read_toml(_built_in(name))["findings"]
    own = values.get("findings", {})
    if isinstance(own, dict) and all(isinstance(finding, dict) for finding in own.values()):
        # A study may change single settings of a finding that it includes.
        values["findings"] = findings | {name: findings.get(name, {}) | own[name] for name in own}
    return checked(Study, {"name": "_".join(path.stem.replace("-", " ").split()), **values}, path)


def _built_in(name: str) -> Path:
    if name not in built_in_names():
        raise InputError(
            f"There is no study {name!r}. Give one of {', '.join(built_in_names())} or a .toml"
            " file; or, for classes of your own, add --label COLUMN or give class folders."
        )
    return FOLDER / f"{name}.toml"
