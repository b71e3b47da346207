"""The `train` and `calibrate` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import fundoscope
from fundoscope.cli.evaluate import summarise
from fundoscope.cli.listing import describe
from fundoscope.cli.options import Label, ModelOut, Tables
from fundoscope.clinical.terms import Population


def train(
    study: Annotated[
        str, typer.Argument(help="A built-in study, a TOML file, or a name for your own classes.")
    ],
    tables: Tables,
    out: ModelOut,
    label: Label = None,
    method: Annotated[
        Literal["probe", "finetune"] | None,
        typer.Option(
            help="Fit heads on a frozen encoder, or train the whole network.",
            show_default="the study's own",
        ),
    ] = None,
    backbone: Annotated[
        list[str] | None,
        typer.Option(help="A timm name, a model file or 'bundled'. Of several, the best is kept."),
    ] = None,
    folds: Annotated[
        str | None,
        typer.Option(metavar="K|site", help="Cross-validate first: in K folds, or by site."),
    ] = None,
    population: Annotated[
        Population | None, typer.Option(help="Whom the model is to grade.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(help="At most this many, to fine-tune.")] = None,
    size: Annotated[int | None, typer.Option(help="The network's input, in pixels.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
) -> None:
    """Train a model on your own labelled photographs."""
    if folds is not None and folds != "site" and not folds.isdecimal():
        raise typer.BadParameter(f"--folds is {folds!r}. Give a number, or site.")
    trained = fundoscope.train(
        study,
        tables,
        out=out,
        label=label,
        method=method,
        backbone=backbone or (),
        folds=None if folds is None else "site" if folds == "site" else int(folds),
        population=population,
        epochs=epochs,
        size=size,
        seed=seed,
    )
    describe(trained.card)
    if trained.cross_validation:
        typer.echo("\nOut of fold:")
        summarise(trained.cross_validation)
    typer.echo(f"Model: {out.resolve()}")


def calibrate(
    tables: Tables,
    out: ModelOut,
    model: Annotated[
        Path | None, typer.Option(help="A model file, or the bundled screening (default) or disc.")
    ] = None,
    sensitivity: Annotated[
        float | None, typer.Option(help="The share of diseased eyes to catch, such as 0.95.")
    ] = None,
    label: Label = None,
) -> None:
    """Refit a model's calibration and thresholds on your own labels."""
    describe(
        fundoscope.calibrate(tables, out=out, model=model, sensitivity=sensitivity, label=label)
    )
    typer.echo(f"Model: {out.resolve()}")
