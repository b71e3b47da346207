"""The `evaluate` command."""

from typing import TYPE_CHECKING, Annotated

import typer

import fundoscope
from fundoscope.cli.options import Label, Out, ProgrammeFile, Tables, Whom

if TYPE_CHECKING:
    from fundoscope.api.evaluate import Evaluation


def evaluate(
    tables: Tables,
    out: Out,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A model file, or 'bundled'. Several are compared in pairs."),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(help="train, validation, test or all. By default, the test rows if any."),
    ] = None,
    label: Label = None,
    truth: Annotated[
        str | None, typer.Option(help="The column of truths, in a table that has scores.")
    ] = None,
    score: Annotated[
        list[str] | None,
        typer.Option(help="A column of scores or calls, or the start of a column for each class."),
    ] = None,
    positive: Annotated[
        list[str] | None, typer.Option(help="A value of --truth that counts as positive.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="A --score from this on is positive. By default, 0.5.")
    ] = None,
    prevalence: Annotated[
        float | None, typer.Option(help="Give PPV and NPV at this prevalence too, such as 0.095.")
    ] = None,
    by: Annotated[list[str] | None, typer.Option(help="One more column to group by.")] = None,
    reader: Annotated[
        list[str] | None, typer.Option(help="A column of a human reader's grades.")
    ] = None,
    programme: ProgrammeFile = None,
    population: Whom = None,
) -> None:
    """Score a model on labelled photographs, or any table of truths and scores."""
    summarise(
        fundoscope.evaluate(
            tables,
            out=out,
            model=model or (),
            split=split,
            label=label,
            truth=truth,
            score=score or (),
            positive=positive or (),
            threshold=threshold,
            prevalence=prevalence,
            by=by or (),
            reader=reader or (),
            programme=programme,
            population=population,
        )
    )


def summarise(evaluation: "Evaluation") -> None:
    for line in (*evaluation.notes, "", *evaluation.summary):
        typer.echo(line)
    typer.echo(f"Metrics: {(evaluation.out / 'metrics.csv').resolve()}")
    typer.echo(f"Report: {evaluation.report.resolve()}")
