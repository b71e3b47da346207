"""A first look at every photograph of a cohort, to learn which belong together."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.copies import FINGERPRINT_SIZE, find_copies, fingerprint
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.splits import group_names
from fundoscope.errors import refuse_if_any
from fundoscope.photos.field import read_crop
from fundoscope.photos.photograph import UnreadableError
from fundoscope.workers import in_parallel


@dataclass(frozen=True, kw_only=True)
class Survey:
    entries: list[Entry]
    """With what their DICOM headers add."""
    digests: list[str]
    fingerprints: NDArray[np.int8]
    field_widths: NDArray[np.float64]
    copies: list[tuple[int, int]]
    groups: list[str]
    """Photographs of one patient, and their copies, share a name."""


def survey(entries: Sequence[Entry]) -> Survey:
    """Refuse the cohort, with all causes at once, if any photograph cannot be read."""
    problems: list[str] = []

    def look(entry: Entry) -> tuple[Entry, str, NDArray[np.int8], float] | None:
        try:
            crop = read_crop(entry.path, size=FINGERPRINT_SIZE)
        except UnreadableError as error:
            problems.append(f"{entry.origin}: cannot read {entry.image}: {error}")
            return None
        digest = hashlib.sha256(entry.path.read_bytes()).hexdigest()
        return entry.with_header(crop.header), digest, fingerprint(crop.pixels), crop.field.width

    seen = [found for found in in_parallel(look, entries, "Reading photographs") if found]
    refuse_if_any(sorted(problems))
    entries, digests = [found[0] for found in seen], [found[1] for found in seen]
    fingerprints = np.stack([found[2] for found in seen])
    copies = find_copies(fingerprints)
    return Survey(
        entries=entries,
        digests=digests,
        fingerprints=fingerprints,
        field_widths=np.array([found[3] for found in seen]),
        copies=copies,
        groups=group_names(entries, digests, copies),
    )
