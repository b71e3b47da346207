"""The photographs that a model may learn from, with their labels and their split."""

import logging
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.copies import find_copies_between
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.splits import hold_out
from fundoscope.cohorts.survey import survey
from fundoscope.errors import InputError
from fundoscope.models.anatomy import anatomy_by, disc_crop
from fundoscope.models.file import ANATOMY, bundled_model
from fundoscope.models.record import Recorded
from fundoscope.models.structures import rim_for
from fundoscope.photos.crop import Crop, Fundus
from fundoscope.photos.field import RIM, Square
from fundoscope.studies.labels import UNKNOWN, Labels, read_labels
from fundoscope.studies.marks import Marks, read_marks
from fundoscope.studies.schema import Study, mask_head, point_head
from fundoscope.workers import in_parallel

log = logging.getLogger(__name__)

Rows = NDArray[np.int64]


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """In an order that does not depend on the tables' order. It holds no `test` row."""

    entries: list[Entry]
    labels: Labels
    groups: list[str]
    digests: list[str]
    fingerprints: NDArray[np.int8]
    field_widths: NDArray[np.float64]
    validation: NDArray[np.bool_]
    marks: list[Marks]
    discs: list[Square | None]
    """Where the study views the disc: each photograph's square about it."""
    rim: float = RIM

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def sites(self) -> NDArray[np.str_]:
        return np.array([entry.site for entry in self.entries])

    def identities(self) -> list[str]:
        """For each photograph, equal only if its crops, masks and points are."""
        parts = zip(self.digests, self.marks, self.discs, strict=True)
        return [repr((digest, marks.identity, disc)) for digest, marks, disc in parts]

    def crop(self, row: int, size: int) -> Crop:
        """As screening cuts it."""
        fundus, disc = Fundus(self.entries[row].path), self.discs[row]
        return disc_crop(fundus, disc, size) if disc else fundus.crop(size, rim=self.rim)

    def viewable(self) -> "Dataset":
        """Without the photographs in which a study of the disc has nothing to look at."""
        found = np.flatnonzero(list(map(bool, self.discs)))
        return self.take(found) if len(found) else self

    def take(self, rows: Rows) -> "Dataset":
        return Dataset(
            entries=[self.entries[row] for row in rows],
            labels={name: labels[rows] for name, labels in self.labels.items()},
            groups=[self.groups[row] for row in rows],
            digests=[self.digests[row] for row in rows],
            fingerprints=self.fingerprints[rows],
            field_widths=self.field_widths[rows],
            validation=self.validation[rows],
            marks=[self.marks[row] for row in rows],
            discs=[self.discs[row] for row in rows],
            rim=self.rim,
        )

    def record(self, use: str) -> list[Recorded]:
        """`use` is what the rows outside the validation split are for."""
        return [
            Recorded(
                image=str(entry.path),
                site=entry.site,
                patient=entry.patient,
                use="validation" if self.validation[row] else use,
                sha256=self.digests[row],
                fingerprint=self.fingerprints[row],
            )
            for row, entry in enumerate(self.entries)
        ]

    def strata(self) -> list[Hashable]:
        """Each photograph's site and the rarest of its labels there."""
        own = [
            [(entry.site, name, int(labels[row])) for name, labels in self.labels.items()]
            + [(entry.site, mask_head(name), 0) for name in self.marks[row].masks]
            + [(entry.site, point_head(name), 0) for name in self.marks[row].points]
            for row, entry in enumerate(self.entries)
        ]
        counts = Counter(label for labels in own for label in labels)
        return [
            min(labels, key=lambda label: (label[2] == UNKNOWN, counts[label], label))
            for labels in own
        ]

    def learned_by(self, record: Sequence[Recorded]) -> NDArray[np.bool_]:
        """The photographs of patients that the recorded model was trained on."""
        learned = [row for row in record if row.use == "training"]
        if not learned:
            return np.zeros(len(self), bool)
        patients = {(row.site, row.patient) for row in learned if row.patient}
        copies = find_copies_between(self.fingerprints, [row.fingerprint for row in learned])
        rows = [row for row, _ in copies]
        rows += [row for row, e in enumerate(self.entries) if (e.site, e.patient) in patients]
        return np.isin(self.groups, [self.groups[row] for row in rows])

    def with_validation(
        self, *, share: float, seed: int, inherited: Sequence[Recorded] = ()
    ) -> "Dataset":
        """Keep a site's own validation rows, if it has any; else hold patients out.

        `inherited` is the record of the model that training starts from.
        """
        groups, sites = np.array(self.groups), self.sites
        named = np.array([entry.split is Split.VALIDATION for entry in self.entries])
        named &= not named.all()
        validation = np.isin(groups, groups[named])
        if moved := int((validation & ~named).sum()):
            log.warning(
                "%d training photographs share a patient with, or are copies of, validation"
                " photographs. They were moved to validation.",
                moved,
            )
        free, learned = ~np.isin(sites, sites[named]), self.learned_by(inherited)
        barred = set(groups[learned]) if len(set(groups[free & ~learned])) >= 2 else set()
        pool = self.take(np.flatnonzero(free))
        held = hold_out(pool.groups, pool.strata(), share=share, seed=seed, barred=barred)
        validation |= np.isin(groups, groups[free][held])
        if seen := int((validation & learned).sum()):
            log.warning(
                "The backbone learned from %d validation photographs: scores flatter.", seen
            )
        if validation.all() or not validation.any():
            raise InputError(
                f"{len(set(self.groups))} patients are too few to hold some out for validation."
                " Give at least two of each class, and preferably dozens."
            )
        return replace(self, validation=validation)


def gather_dataset(entries: Sequence[Entry], study: Study) -> Dataset:
    """Leave out `test` rows, all that is linked to them, and rows with no label."""
    labels, marks = read_labels(entries, study.labelled), read_marks(entries, study)
    known = [values != UNKNOWN for values in labels.values()]
    labelled = np.any([*known, list(map(bool, marks))], axis=0)
    test = np.array([entry.split is Split.TEST for entry in entries])
    columns = ", ".join(dict.fromkeys(column for entry in entries for column in entry.cells))
    if study.structures and not any(own for own, out in zip(marks, test, strict=True) if not out):
        wanted = [*map(mask_head, study.masks), *(f"{n}_x with {n}_y" for n in study.points)]
        raise InputError(
            f"No row outside the test split has a mask or a point. Give any of {', '.join(wanted)}."
            f" The columns are {columns}."
        )
    if not (labelled & ~test).any():
        raise InputError(
            f"No row outside the test split has a label for {', '.join(study.labelled)}. The"
            f" columns are {columns}. Name the one with the labels with --label."
        )
    seen = survey(entries)
    leaking = ~test & np.isin(seen.groups, np.array(seen.groups)[test])
    usable = labelled & ~test & ~leaking
    if not usable.any():
        raise InputError("Every labelled training photograph shares a patient with a test row.")

    if any(not entry.patient for entry in seen.entries):
        sites = ", ".join(dict.fromkeys(e.site for e in seen.entries if not e.patient))
        log.warning("No patient id in %s: splitting by photograph, keeping copies together.", sites)
    if seen.copies:
        first, second = (seen.entries[row].image for row in seen.copies[0])
        conflicts = sum(
            any(UNKNOWN != v[a] != v[b] != UNKNOWN for v in labels.values()) for a, b in seen.copies
        )
        log.warning(
            "%d pairs of photographs are copies, such as %s and %s; %d have conflicting labels."
            " Each pair stays on one side of the split. `fundoscope audit` shows them.",
            *(len(seen.copies), first, second, conflicts),
        )
    for count, what in (
        (test.sum(), "are test rows"),
        (leaking.sum(), "share a patient with, or are copies of, test rows"),
        ((~labelled & ~test & ~leaking).sum(), "have no label"),
    ):
        if count:
            log.info("Left out %d photographs that %s.", count, what)

    def order(row: int) -> tuple[object, ...]:
        return seen.digests[row], seen.groups[row], *(values[row] for values in labels.values())

    everything = Dataset(
        entries=seen.entries,
        labels=labels,
        groups=seen.groups,
        digests=seen.digests,
        fingerprints=seen.fingerprints,
        field_widths=seen.field_widths,
        validation=np.zeros(len(entries), bool),
        marks=marks,
        discs=[None] * len(entries),
        rim=rim_for(study),
    )
    dataset = everything.take(np.array(sorted(np.flatnonzero(usable).tolist(), key=order)))
    return _with_discs(dataset) if study.view.region == "disc" else dataset


def _with_discs(dataset: Dataset) -> Dataset:
    anatomy = bundled_model(ANATOMY)
    discs = list(
        in_parallel(
            lambda entry: anatomy_by(anatomy, Fundus(entry.path)).likely_disc_square,
            dataset.entries,
            "Finding discs",
        )
    )
    if lost := [e.image for e, disc in zip(dataset.entries, discs, strict=True) if not disc]:
        problem = f"No disc was found in {len(lost)} photographs, such as {', '.join(lost[:3])}"
        if len(lost) > len(discs) / 2:
            raise InputError(
                f"{problem}. If they are close-ups of another kind, give a study file whose view"
                ' has region = "field".'
            )
        log.warning("%s. They teach nothing, and in a fold count as not graded.", problem)
    return replace(dataset, discs=discs)
