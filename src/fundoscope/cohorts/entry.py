"""One photograph of a cohort."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fundoscope.clinical.terms import Eye, Population, Split
from fundoscope.cohorts.values import is_unknown
from fundoscope.photos.photograph import Header


@dataclass(frozen=True, kw_only=True, slots=True)
class Entry:
    path: Path
    """Where the file is."""
    image: str
    """The path as the user gave it, or as it was found."""
    origin: str = ""
    """Where to send the user to mend it: "labels.csv, row 12"."""
    table: Path | None = None
    """Paths in its cells are relative to this."""
    site: str = ""
    patient: str = ""
    """Empty if unknown. It identifies a patient only within a site."""
    eye: Eye | None = None
    date: datetime.date | None = None
    birth_date: datetime.date | None = None
    population: Population | None = None
    split: Split | None = None
    cells: Mapping[str, str] = field(default_factory=dict)
    """Every cell of the table's row, by `column_name`. An empty string is unknown."""

    def with_header(self, header: Header) -> "Entry":
        """The table wins; the DICOM header fills its gaps."""
        return replace(
            self,
            patient=self.patient or ("" if is_unknown(header.patient) else header.patient),
            eye=self.eye or header.eye,
            date=self.date or header.date,
            birth_date=self.birth_date or header.birth_date,
        )
