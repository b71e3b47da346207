"""The command line. Each command imports its API only when it runs, to start quickly."""

import logging
import sys
import warnings

import typer

from fundoscope import __version__
from fundoscope.cli import audit, consensus, evaluate, listing, screen, train
from fundoscope.errors import InputError

app = typer.Typer(
    help=f"fundoscope {__version__}: screen fundus photographs, and train and validate models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    screen.demo,
    screen.screen,
    train.train,
    train.calibrate,
    evaluate.evaluate,
    audit.audit,
    consensus.consensus,
    listing.studies,
    listing.models,
):
    app.command()(command)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    log = logging.getLogger("fundoscope")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    # What is wrong with a photograph goes in its row.
    warnings.filterwarnings("ignore", module="PIL|pydicom")
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:  # A full disk, or a result that is open in Excel.
        sys.exit(f"Error: {error}")
