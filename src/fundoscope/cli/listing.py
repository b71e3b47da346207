"""The `studies` and `models` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fundoscope

if TYPE_CHECKING:
    from fundoscope.models.card import Card


def studies() -> None:
    """List the built-in studies, and the columns that they train from."""
    for study in fundoscope.list_studies():
        typer.echo(f"{study.name}: {study.title}")
        for name, finding in study.findings.items():
            typer.echo(f"  {name:<20}{finding.title} ({', '.join(finding.classes)})")
        for name, mask in study.masks.items():
            typer.echo(f"  {name + '_mask':<20}{mask.title} (the path of a mask)")
        for name, point in study.points.items():
            typer.echo(f"  {f'{name}_x, {name}_y':<20}{point.title} (pixels)")


def models(
    paths: Annotated[list[Path] | None, typer.Argument(help="Model files of your own.")] = None,
) -> None:
    """Describe the bundled models, or your own."""
    for card in fundoscope.list_models(paths or ()):
        describe(card)


def describe(card: "Card") -> None:
    study, training = card.study, card.training
    typer.echo(f"{study.name}: {study.title}" if study.title else study.name)
    typer.echo(
        f"Method: {training.method} at {study.view.size} px, from {training.start}.\n"
        f"Photographs: {training.photographs['training']} for training and"
        f" {training.photographs['validation']} for validation, from {', '.join(training.sites)}."
    )
    typer.echo("On the photographs that set its thresholds (`evaluate` gives unbiased figures):")
    if card.scores:
        typer.echo(f"  {'finding':<22}{'n':>6}{'AUC':>8}{'sensitivity':>13}{'specificity':>13}")
    for name, score in card.scores.items():
        auc, sensitivity, specificity = (
            "-" if value is None else f"{value:.3f}"
            for value in (score.auc, score.sensitivity, score.specificity)
        )
        typer.echo(f"  {name:<22}{score.photographs:>6}{auc:>8}{sensitivity:>13}{specificity:>13}")
    for name, mask in card.masks.items():
        dice = "-" if mask.dice is None else f"{mask.dice:.3f}"
        typer.echo(f"  {name + '_mask':<22}{mask.photographs:>6}   Dice {dice}")
    for name, point in card.points.items():
        error = "-" if point.distance is None else f"{point.distance:.2%} of the field"
        typer.echo(f"  {name:<22}{point.photographs:>6}   off by {error}")
    if card.terms:
        typer.echo(f"Terms: {' '.join(card.terms)}")
