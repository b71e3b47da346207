"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fundoscope.clinical.terms import Population

Tables = Annotated[
    list[Path], typer.Argument(help="CSV or Excel tables, or folders of class folders.")
]
ModelOut = Annotated[Path, typer.Option("--out", "-o", help="The model file to write.")]
Label = Annotated[str | None, typer.Option(help="The column that holds the labels.")]
Out = Annotated[Path, typer.Option("--out", "-o", help="The folder for the results.")]
ProgrammeFile = Annotated[Path | None, typer.Option(help="A TOML file of your own referral rules.")]
Whom = Annotated[
    Population | None, typer.Option(help="Whom the photographs are of, if no column says.")
]
