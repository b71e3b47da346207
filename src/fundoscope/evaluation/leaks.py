"""Whether a model is being scored on what it learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.copies import Fingerprint, find_copies_between
from fundoscope.cohorts.entry import Entry
from fundoscope.models.card import Card
from fundoscope.models.record import Recorded


@dataclass(frozen=True, slots=True)
class Likeness:
    sha256: str
    fingerprint: Fingerprint


@dataclass(frozen=True, kw_only=True)
class Leak:
    model: str
    image: str
    kind: str
    """`photograph`, `copy` or `patient`: the closest link that was found."""
    recorded: str
    """The photograph in the training record."""
    use: str


def find_leaks(
    model: str,
    record: Sequence[Recorded],
    entries: Sequence[Entry],
    likenesses: Sequence[Likeness | None],
) -> list[Leak]:
    read = [(row, likeness) for row, likeness in enumerate(likenesses) if likeness]
    pairs = find_copies_between(
        [likeness.fingerprint for _, likeness in read], [seen.fingerprint for seen in record]
    )
    copies = {read[i][0]: record[j] for i, j in pairs}
    files = {seen.sha256: seen for seen in record}
    patients = {(seen.site, seen.patient): seen for seen in record if seen.patient}
    leaks = []
    for row, (entry, likeness) in enumerate(zip(entries, likenesses, strict=True)):
        links = {
            "photograph": files.get(likeness.sha256) if likeness else None,
            "copy": copies.get(row),
            "patient": patients.get((entry.site, entry.patient)),
        }
        leaks += [
            Leak(model=model, image=entry.image, kind=kind, recorded=seen.image, use=seen.use)
            for kind, seen in links.items()
            if seen
        ][:1]
    return leaks


def leak_warning(leaks: Sequence[Leak], photographs: int) -> str:
    same, copies, patients = (
        sum(leak.kind == kind for leak in leaks) for kind in ("photograph", "copy", "patient")
    )
    return (
        f"NOT AN INDEPENDENT TEST: {len(leaks):,} of the {photographs:,} photographs overlap the"
        f" training record of {leaks[0].model} ({same:,} the same file, {copies:,} copies,"
        f" {patients:,} others of the same patients). The figures flatter the model."
        " tables/leaks.csv lists them: leave them out and run again."
    )


def shared_sites(cards: Sequence[Card], entries: Sequence[Entry]) -> list[str]:
    """With no record, all there is to go by: sites that it trained on, outside their test rows."""
    scored = {entry.site for entry in entries if entry.split is not Split.TEST}
    return sorted(scored & {site for card in cards for site in card.training.sites})
