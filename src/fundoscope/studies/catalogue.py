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
def grading_studies() -> list[Study]:
    """Those whose scales a bare column can be known by. The disc's studies share their words."""
    studies = map(load_study, built_in_names())
    return [study for study in studies if study.view.region == "field" and not study.structures]


def built_in_findings() -> dict[str, Finding]:
    return {
        name: finding for study in grading_studies() for name, finding in study.findings.items()
    }


def load_study(study: str) -> Study:
    """`study` is a built-in name or the path of a TOML file."""
    path = Path(study) if study.lower().endswith(".toml") else _built_in(study)
    values = read_toml(path)
    included = values.pop("include", [])
    names = included if isinstance(included, list) else [included]
    others = [read_toml(_built_in(name)) for name in names]
    for part in ("findings", "sources", "masks", "points"):
        theirs: dict[str, Any] = {n: f for other in others for n, f in other.get(part, {}).items()}
        own = values.get(part, {})
        if isinstance(own, dict) and all(isinstance(finding, dict) for finding in own.values()):
            # A study may change single settings of a finding that it includes.
            values[part] = theirs | {name: theirs.get(name, {}) | own[name] for name in own}
    return checked(Study, {"name": "_".join(path.stem.replace("-", " ").split()), **values}, path)


def _built_in(name: str) -> Path:
    if name not in built_in_names():
        raise InputError(
            f"There is no study {name!r}. Give one of {', '.join(built_in_names())} or a .toml"
            " file; or, for classes of your own, add --label COLUMN or give class folders."
        )
    return FOLDER / f"{name}.toml"
