"""Which rows are scored, where tables have a split column."""

from collections import Counter
from collections.abc import Sequence

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.values import SPLITS, plain
from fundoscope.errors import InputError
from fundoscope.evaluation.remarks import Remarks


def select_rows(
    splits: Sequence[Split | None], sites: Sequence[str], wanted: str | None, remarks: Remarks
) -> list[int]:
    """Unless told otherwise: the test rows, and the whole of any site that has no splits."""
    everything = list(range(len(splits)))
    if wanted is None:
        if Split.TEST not in splits:
            if any(splits):
                remarks.warnings.append(
                    "The split column marks no row as test, so all rows were scored. If they"
                    " helped to make the model, these figures flatter it."
                )
            return everything
        divided = {site for site, split in zip(sites, splits, strict=True) if split}
        rows = [r for r in everything if splits[r] is Split.TEST or sites[r] not in divided]
        chosen = Split.TEST
    elif plain(wanted) == "all":
        return everything
    elif plain(wanted) in SPLITS:
        chosen = SPLITS[plain(wanted)]
        rows = [row for row in everything if splits[row] is chosen]
    else:
        raise InputError(f"The split is {wanted!r}. Give train, validation, test or all.")
    if not rows:
        counts = Counter(split or "no split" for split in splits)
        have = ", ".join(f"{count:,} {split}" for split, count in counts.items())
        raise InputError(f"No row is in the {chosen} split. The tables have: {have}.")
    if left := len(splits) - len(rows):
        note = f"Left out {left:,} rows that are not in the {chosen} split"
        if lost := sorted(set(sites) - {sites[row] for row in rows} - {""}):
            note += f", among them all of {', '.join(lost)}"
        remarks.notes.append(f"{note}. --split all scores every row.")
    return rows
