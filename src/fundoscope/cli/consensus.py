"""The `consensus` command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fundoscope.cohorts.consensus.rule import Rule

if TYPE_CHECKING:
    from fundoscope.api.consensus import Consensus
    from fundoscope.stats.estimate import Estimate


def consensus(
    grades: Annotated[
        list[Path], typer.Argument(help="CSV or Excel sheets: long, wide, or one for each grader.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder for the tables.")],
    rule: Annotated[
        Rule, typer.Option(help="What settles a grade. A senior arbitrates the rest.")
    ] = Rule.UNANIMOUS,
    label: Annotated[
        list[str] | None,
        typer.Option(help="A column of grades or, for a wide sheet, the name to give them."),
    ] = None,
    grader: Annotated[
        list[str] | None,
        typer.Option(help="A grader to hear, or a grader's column. By default, all."),
    ] = None,
    senior: Annotated[list[str] | None, typer.Option(help="A grader who arbitrates.")] = None,
    exam: Annotated[
        str | None,
        typer.Option(help="The column or grader that holds the clinical examination: one vote."),
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="A study that says how its grades may be spelled.")
    ] = None,
    qualified_only: Annotated[
        bool, typer.Option("--qualified-only", help="Leave out graders with a kappa under 0.81.")
    ] = False,
) -> None:
    """Measure graders' agreement, and make a reference standard that trains as it is."""
    from fundoscope.api.consensus import consensus as run

    result = run(
        grades,
        out=out,
        rule=rule,
        labels=label or (),
        graders=grader or (),
        seniors=senior or (),
        exam=exam,
        study=study,
        qualified_only=qualified_only,
    )
    for finding in result.verdicts:
        _summarise(result, finding, qualified_only)
    for note in result.notes:
        typer.echo(note)
    if result.unresolved:
        typer.echo(f"What is unresolved is listed in {out / 'unresolved.csv'}.")
    typer.echo(f"The reference standard is {result.table}.")


def _summarise(result: "Consensus", finding: str, qualified_only: bool) -> None:
    verdicts = result.verdicts[finding]
    bases = Counter(one.basis if one.resolved else "unresolved" for one in verdicts)
    counts = ", ".join(f"{count} {basis}" for basis, count in bases.most_common())
    typer.echo(f"{finding}: {len(verdicts)} photographs; {counts}")
    for one in result.agreement:
        if one.label == finding and one.comparison == "all":
            typer.echo(f"  Fleiss' kappa {_kappa(one.estimate)}")
    failed = f"does not qualify, and was {'left out' if qualified_only else 'still heard'}"
    for grader in result.graders:
        if grader.label == finding:
            parts = [f"{grader.photographs} graded"]
            if grader.kappa_others:
                parts.append(f"kappa with the others {_kappa(grader.kappa_others)}")
            if grader.kappa_within:
                parts.append(f"on repeats {_kappa(grader.kappa_within)}")
            if grader.qualified is not None:
                parts.append("qualifies" if grader.qualified else failed)
            typer.echo(f"  {grader.grader} ({grader.voice}): {'; '.join(parts)}")


def _kappa(kappa: "Estimate") -> str:
    if not kappa.defined:
        return f"is undefined ({kappa.reason})"
    return f"{kappa.value:.3f} (95% CI {kappa.low:.3f} to {kappa.high:.3f})"
