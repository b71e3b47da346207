"""`fundoscope screen`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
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
    refuse_to_overwrite,
    replacing,
    write_text,
)
from fundoscope.models.file import load_model
from fundoscope.reports.pictures import PictureFolder
from fundoscope.reports.screening import Illustration, illustrate, screening_page
from fundoscope.screening.panel import Panel
from fundoscope.screening.result import Result
from fundoscope.screening.screener import Screener
from fundoscope.screening.tables import (
    check_replaceable,
    result_columns,
    write_patients,
    write_results,
)
from fundoscope.screening.visits import Visit, visits_of
from fundoscope.workers import in_parallel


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
    report: bool = True,
) -> Screening:
    """Screen photographs, folders or tables. Write results.csv, patients.csv and report.html.

    Each `model` replaces the bundled findings of the same name and adds its others. `pattern`,
    such as "{patient}_{eye}", reads what the file names say.
    """
    folder, given, models = Path(out), as_paths(paths), as_paths(model)
    screener = Screener(
        panel=Panel([load_model(path) for path in models]),
        programme=load_programme(Path(programme) if programme else None),
        population=parse_population(population or ""),
    )
    screener.check_programme()
    result_columns(screener.panel.findings)
    entries = gather(given, pattern=pattern)
    targets = [folder / name for name in ("results.csv", "patients.csv", "report.html")]
    refuse_to_overwrite(targets, [*given, *models, *(entry.path for entry in entries)])
    check_replaceable(folder)
    pictures = PictureFolder(folder, inputs=[entry.path for entry in entries])

    def work(entry: Entry) -> tuple[Result, Illustration | None]:
        examination = screener.examine(entry)
        return examination.result, illustrate(examination, pictures) if report else None

    done = list(in_parallel(work, entries, "Screening"))
    results = [result for result, _ in done]
    visits = visits_of(results)
    # All are written in full before any replaces an earlier run's.
    with ExitStack() as stack:
        drafts = [stack.enter_context(replacing(path)) for path in targets[: 3 if report else 2]]
        write_results(drafts[0], results, screener.panel.findings, screener.programme)
        write_patients(drafts[1], visits, screener.programme)
        if report:
            page = screening_page(visits, {id(r): picture for r, picture in done}, screener)
            write_text(drafts[2], page)
        for path in targets:
            path.unlink(missing_ok=True)
    pictures.remove_stale()
    return Screening(
        results=results, patients=visits, out=folder, report=targets[2] if report else None
    )
