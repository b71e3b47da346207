"""A first look at every photograph of a cohort, to learn which belong together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.copies import FINGERPRINT_LENGTH, FINGERPRINT_SIZE, find_copies, fingerprint
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.splits import group_names
from fundoscope.errors import refuse_if_any
from fundoscope.files import file_digest
from fundoscope.photos.crop import read_crop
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
    seen, unreadable = survey_readable(entries)
    refuse_if_any(sorted(f"{e.origin}: cannot read {e.image}: {cause}" for e, cause in unreadable))
    return seen


def survey_readable(entries: Sequence[Entry]) -> tuple[Survey, list[tuple[Entry, str]]]:
    """A survey of the photographs that can be read, and the others, each with its cause."""

    def look(entry: Entry) -> tuple[Entry, str, NDArray[np.int8], float] | str:
        try:
            crop = read_crop(entry.path, size=FINGERPRINT_SIZE)
        except UnreadableError as error:
            return str(error)
        digest = file_digest(entry.path)
        return entry.with_header(crop.header), digest, fingerprint(crop.pixels), crop.field.width

    looks = list(in_parallel(look, entries, "Reading photographs"))
    unreadable = [(e, why) for e, why in zip(entries, looks, strict=True) if isinstance(why, str)]
    seen = [found for found in looks if not isinstance(found, str)]
    entries, digests = [found[0] for found in seen], [found[1] for found in seen]
    fingerprints = np.array([found[2] for found in seen], np.int8).reshape(-1, FINGERPRINT_LENGTH)
    copies = find_copies(fingerprints)
    readable = Survey(
        entries=entries,
        digests=digests,
        fingerprints=fingerprints,
        field_widths=np.array([found[3] for found in seen]),
        copies=copies,
        groups=group_names(entries, digests, copies),
    )
    return readable, unreadable
