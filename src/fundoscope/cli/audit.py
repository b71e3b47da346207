"""The `audit` command."""

from typing import Annotated

import typer

import fundoscope
from fundoscope.cli.options import Out, Tables


def audit(
    tables: Tables,
    out: Out,
    label: Annotated[
        list[str] | None, typer.Option(help="A column of labels that no study names. Repeatable.")
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="Read this study's labels: a built-in name or a TOML file.")
    ] = None,
    label_errors: Annotated[
        bool, typer.Option(help="Rank likely label errors, which takes most of the time.")
    ] = True,
) -> None:
    """Check a cohort for copies, leaks, shortcuts and wrong labels, before training."""
    done = fundoscope.audit(
        tables, out=out, label=label or (), study=study, label_errors=label_errors
    )
    subject = done.checks.subject
    typer.echo(f"Photographs read: {len(subject.entries)}")
    typer.echo(f"Labels: {', '.join(subject.findings) or 'none'}")
    for outcome in done.checks.outcomes:
        count = "not checked" if outcome.count is None else outcome.count
        where = f" ({outcome.check}.csv)" if outcome.count else ""
        typer.echo(f"{outcome.title}: {count}{where}")
    for note in done.checks.notes:
        typer.echo(f"Note: {note}")
    typer.echo(f"Report: {done.report.resolve()}")
