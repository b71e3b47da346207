"""The rows of results.csv and patients.csv."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fundoscope.clinical.programme import Programme
from fundoscope.clinical.terms import Eye
from fundoscope.cohorts.sheet import column_name
from fundoscope.errors import InputError
from fundoscope.files import write_csv
from fundoscope.screening.result import Answer, Result
from fundoscope.screening.visits import Visit
from fundoscope.studies.marks import Point
from fundoscope.studies.schema import INFANT, Finding, mask_head

FIXED_COLUMNS = ("image", "patient", "eye", "date", "status", "triage", "reason", "population")
PATIENT_COLUMNS = ("patient", "date", "triage", "reason", "right_eye", "left_eye")


def probability_columns(name: str, finding: Finding) -> dict[str, int]:
    """Each column, and the number of the class whose probability it holds."""
    if finding.kind == "binary":
        return {f"p_{name}": 1}
    labels = [column_name(label) for label in finding.classes]
    if len(set(labels)) < len(labels) or not all(labels):  # As with the classes "+" and "++".
        labels = list(finding.classes)
    return {f"p_{name}_{label}": number for number, label in enumerate(labels)}


def answer_cells(name: str, finding: Finding, answer: Answer) -> dict[str, object]:
    columns = probability_columns(name, finding)
    cells = {column: answer.probabilities[number] for column, number in columns.items()}
    return {**cells, name: finding.classes[answer.call]}


def point_cells(name: str, point: Point | None) -> dict[str, object]:
    x, y = (round(point[0], 1), round(point[1], 1)) if point else (None, None)
    return {f"{name}_x": x, f"{name}_y": y}


def result_columns(
    findings: Mapping[str, Finding], points: Iterable[str] = (), masks: Iterable[str] = ()
) -> list[str]:
    columns = list(FIXED_COLUMNS)
    for name, finding in findings.items():
        if name != INFANT:  # `population` says it.
            columns += [*probability_columns(name, finding), name]
    columns += [column for name in points for column in point_cells(name, None)]
    columns += map(mask_head, masks)
    if twice := {column for column in (*columns, "site") if [*columns, "site"].count(column) > 1}:
        raise InputError(
            f"A finding cannot be named {', '.join(sorted(twice))}: the results have such a column."
        )
    return columns


def write_results(
    path: Path,
    results: Sequence[Result],
    columns: Sequence[str],
    findings: Mapping[str, Finding],
    programme: Programme,
) -> None:
    def row(result: Result) -> dict[str, object]:
        entry = result.entry
        cells: dict[str, object] = {
            "image": entry.image,
            "patient": entry.patient,
            "eye": entry.eye,
            "date": entry.date,
            "status": result.status,
            "triage": result.triage,
            "reason": result.reason(programme),
            "population": result.population,
            "site": entry.site,
        }
        for name, answer in result.answers.items():
            cells |= answer_cells(name, findings[name], answer)
        for name, point in result.points.items():
            cells |= point_cells(name, point)
        return cells | {mask_head(name): path for name, path in result.masks.items()}

    write_csv(path, [*columns, *_site_column(results)], map(row, results))


def write_patients(path: Path, visits: Sequence[Visit], programme: Programme) -> None:
    rows = (
        {
            "patient": visit.patient,
            "date": visit.results[0].entry.date,
            "triage": visit.triage,
            "reason": visit.reason(programme),
            "right_eye": visit.eye_triage(Eye.RIGHT),
            "left_eye": visit.eye_triage(Eye.LEFT),
            "site": visit.results[0].entry.site,
        }
        for visit in visits
    )
    write_csv(path, [*PATIENT_COLUMNS, *_site_column([v.results[0] for v in visits])], rows)


def _site_column(results: Sequence[Result]) -> list[str]:
    """The same id at two sites is two patients, whom only the site tells apart."""
    return ["site"] if len({result.entry.site for result in results}) > 1 else []
