"""`fundoscope screen`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fundoscope.clinical.programme import load_programme
from fundoscope.clinical.terms import Population
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.inputs import gather
from fundoscope.cohorts.values import parse_population
from fundoscope.files import (
    OneOrMore,
    StrPath,
    as_paths,
    write_text,
)
from fundoscope.models.file import ANATOMY, bundled_model, load_model
from fundoscope.output import REPORT, OutputFolder, Writer
from fundoscope.reports.pictures import PictureFolder
from fundoscope.reports.screening import Illustration, illustrate, lesions_to_draw, screening_page
from fundoscope.screening.coverage import taken_together
from fundoscope.screening.masks import MaskFolder
from fundoscope.screening.panel import Panel
from fundoscope.screening.result import Result
from fundoscope.screening.screener import Screener
from fundoscope.screening.tables import (
    result_columns,
    write_patients,
    write_results,
)
from fundoscope.screening.visits import Visit, visits_of
from fundoscope.workers import in_parallel

RESULTS, PATIENTS = "results.csv", "patients.csv"


@dataclass(frozen=True, kw_only=True)
class Screening:
    results: Sequence[Result]
    """One for each photograph, in the order given."""
    patients: Sequence[Visit]
    """One for each patient and date, most pressing first."""
    out: Path
    report: Path | None


def screen(
    paths: OneOrMore,
    *,
    out: StrPath,
    model: OneOrMore = (),
    programme: StrPath | None = None,
    population: Population | str | None = None,
    pattern: str | None = None,
    masks: bool = False,
    report: bool = True,
) -> Screening:
    """Screen photographs, folders or tables. Write results.csv, patients.csv and report.html.

    Each `model` replaces the bundled findings of the same name and adds its others. `pattern`,
    such as "{patient}_{eye}", reads what the file names say. `masks` also writes masks of the
    vessels, the disc and whatever your own models outline.
    """
    given, models = as_paths(paths), as_paths(model)
    screener = Screener(
        panel=Panel([load_model(path) for path in models]),
        programme=load_programme(Path(programme) if programme else None),
        population=parse_population(population or ""),
    )
    screener.check_programme()
    panel = screener.panel
    outlining = (bundled_model(ANATOMY), *panel.own) if masks else ()
    wanted = list(dict.fromkeys(name for one in outlining for name in one.card.study.masks))
    columns = result_columns(panel.findings, panel.points, wanted)
    entries = gather(given, pattern=pattern)
    inputs = [*given, *models, *(entry.path for entry in entries)]
    folder = OutputFolder(
        Path(out), command="screen", names=(RESULTS, PATIENTS, REPORT), inputs=inputs
    )
    mask_folder = MaskFolder(folder) if masks else None
    pictures = PictureFolder(folder)

    def work(entry: Entry) -> tuple[Result, Illustration | None]:
        examination = screener.examine(entry)
        result = examination.result
        drawn = lesions_to_draw(result) if report else []
        outlines = screener.outlines(examination, dict.fromkeys((*wanted, *drawn)))
        if mask_folder:
            kept = {name: outlines[name] for name in wanted if name in outlines}
            result = replace(result, masks=mask_folder.add(entry.path, kept))
        return result, illustrate(examination, outlines, pictures) if report else None

    done = list(in_parallel(work, entries, "Screening"))
    results = taken_together([result for result, _ in done])
    visits = visits_of(results)
    findings, rules = panel.findings, screener.programme
    files: dict[str, Writer] = {
        RESULTS: partial(
            write_results, results=results, columns=columns, findings=findings, programme=rules
        ),
        PATIENTS: partial(write_patients, visits=visits, programme=rules),
    }
    if report:
        shown = {id(result): picture for result, (_, picture) in zip(results, done, strict=True)}
        page = screening_page(visits, shown, screener)
        files[REPORT] = partial(write_text, text=page)
    folder.write(files)
    pictures.remove_stale()
    if mask_folder:
        mask_folder.remove_stale()
    page_path = folder.path / REPORT if report else None
    return Screening(results=results, patients=visits, out=folder.path, report=page_path)
