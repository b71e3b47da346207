"""The audit's report: the first few of all that each check found, with pictures."""

from functools import cache
from pathlib import Path

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.entry import Entry
from fundoscope.evaluation.audit.balance import thin_classes
from fundoscope.evaluation.audit.checks import Checks
from fundoscope.evaluation.audit.overlap import Leak
from fundoscope.evaluation.audit.shortcuts import ALARMING_AUC
from fundoscope.evaluation.audit.subject import side_of
from fundoscope.photos.crop import read_crop
from fundoscope.reports.pages import render
from fundoscope.reports.pictures import PictureFolder
from fundoscope.studies.schema import Finding

TITLE = "Cohort audit"
SHOWN = 12
"""Of each list. The CSV files hold the rest."""
PICTURE_SIZE = 512


def audit_page(checks: Checks, pictures: PictureFolder) -> str:
    @cache
    def picture(path: Path) -> str:
        return pictures.add(read_crop(path, size=PICTURE_SIZE).pixels)

    return render(
        "audit.html",
        title=TITLE,
        shown=SHOWN,
        checks=checks,
        subject=checks.subject,
        outcomes={outcome.check: outcome for outcome in checks.outcomes},
        alarming_auc=ALARMING_AUC,
        picture=picture,
        side_of=side_of,
        one_of_each_split=_one_of_each_split,
        thin_classes=thin_classes,
        colours=_colours,
    )


def _one_of_each_split(leak: Leak) -> list[Entry]:
    of_split = {side_of(entry): entry for entry in leak.entries}
    return [of_split[split] for split in Split if split in of_split]


def _colours(finding: Finding) -> dict[str | None, str]:
    """Ordered classes run from light to dark, and others round the hues. Unknown is hatched."""
    last = len(finding.classes) - 1
    colours: dict[str | None, str] = {
        label: f"hsl({(210 + 137 * number) % 360} 55% {42 + 22 * (number % 2)}%)"
        if finding.kind == "nominal"
        else f"hsl(210 65% {82 - 58 * number // last}%)"
        for number, label in enumerate(finding.classes)
    }
    return colours | {None: "repeating-linear-gradient(135deg, #b9c1c9 0 2px, #fff 2px 5px)"}
