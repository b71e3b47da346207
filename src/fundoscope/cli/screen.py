"""The `screen` and `demo` commands."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fundoscope
from fundoscope.cli.options import Out, ProgrammeFile, Whom
from fundoscope.clinical.terms import Status, Triage

if TYPE_CHECKING:
    from fundoscope.api.screen import Screening


def screen(
    paths: Annotated[list[Path], typer.Argument(help="Photographs, folders or tables.")],
    out: Out,
    model: Annotated[
        list[Path] | None, typer.Option(help="A model of your own, used with the bundled ones.")
    ] = None,
    programme: ProgrammeFile = None,
    population: Whom = None,
    pattern: Annotated[
        str | None, typer.Option(help="What file names say, such as '{patient}_{eye}'.")
    ] = None,
    masks: Annotated[
        bool, typer.Option("--masks", help="Write masks of the vessels and the disc too.")
    ] = False,
    report: Annotated[bool, typer.Option(help="Write report.html too.")] = True,
) -> None:
    """Find who needs a doctor, and why."""
    _summarise(
        fundoscope.screen(
            paths,
            out=out,
            model=model or (),
            programme=programme,
            population=population,
            pattern=pattern,
            masks=masks,
            report=report,
        )
    )


def demo(out: Out = Path("fundoscope-demo")) -> None:
    """Screen a public-domain photograph and a few spoiled copies of it."""
    _summarise(fundoscope.demo(out=out))


def _summarise(screening: "Screening") -> None:
    statuses = Counter(result.status for result in screening.results)
    triages = Counter(visit.triage for visit in screening.patients)
    typer.echo("Photographs: " + ", ".join(f"{statuses[s]} {s}" for s in Status if statuses[s]))
    typer.echo("Patients: " + ", ".join(f"{triages[t]} {t}" for t in Triage))
    typer.echo(f"Results: {(screening.out / 'results.csv').resolve()}")
    if screening.report:
        typer.echo(f"Report: {screening.report.resolve()}")
