"""Write the bundled model's tables: the makers' labels, and those that follow from them by rule.

Usage: python recipes/tables.py DATA OUT
"""

import csv
import re
import sys
from pathlib import Path

from fundoscope.files import write_csv

SOURCES = ["odir", "idrid", "rahim", "mexico", "jsiec", "hvdropdb"]
# These have no disease labels. They widen the gate, and show what gradable looks like elsewhere.
OTHER_CAMERAS = ["heimed", "hrf", "stare", "chase", "drishti"]

NAMED_IN_FINDING = {
    "cataract": "cataract|media opacity",
    "glaucoma": "glaucoma|optic atrophy",
    "membrane": "epiretinal membrane|^ERM",
    "hypertensive": "hypertensive",
    "myelinated": "myelinated",
    "vein_occlusion": "vein occlusion|RVO",
    "laser": "laser",
    "detachment": "detachment|RD$",
}


def derived(source: str, row: dict[str, str]) -> dict[str, object]:
    labels: dict[str, object] = {"infant": int(source == "hvdropdb")}
    finding = row.get("finding", "")
    hazy = re.search("cataract|opacity|Blur|image quality", finding)
    if not hazy:
        labels["gradable"] = 1
    if source in ("chase", "drishti"):  # 30 degrees about the disc: the macula is at the rim.
        labels["full_view"] = 0
    elif not hazy and source not in ("hvdropdb", "stare") and not _may_be_peripheral(finding):
        labels["full_view"] = 1
    if source in ("odir", "jsiec") and "Blur" not in finding:
        for name, pattern in NAMED_IN_FINDING.items():
            labels[name] = int(bool(re.search(pattern, finding, re.IGNORECASE)))
    if source == "mexico" and finding != "NPDR":
        labels |= {"dr_grade": 4 * (finding == "PDR"), "referable_dr": int(finding == "PDR")}
    if source in ("idrid", "rahim", "mexico"):
        # These were graded for DR alone. Both answers must come from each camera, or the model
        # learns the camera; so an eye without referable DR is taken to have nothing else either.
        known = row | labels
        labels["abnormal"] = known.get("referable_dr", "")
        if str(known.get("dr_grade", "4")) != "4":
            labels |= {"emergency": 0, "pathologic_myopia": 0}
        if str(known.get("any_dr")) == "0":
            labels["exudates"] = 0
    if source == "idrid":
        labels["exudates"] = int(row["edema_risk"] != "0")
    if source == "rahim" and "with maculopathy" in finding:
        labels["exudates"] = 1
    if row.get("normal") == "1":
        labels["exudates"] = 0
    return labels


def _may_be_peripheral(finding: str) -> bool:
    return bool(
        re.search("Peripheral|RD$|neoplasm|Silicon|coloboma|Fibrosis|Laser|Vitreous", finding)
    )


def main(data: Path, out: Path) -> None:
    for source in SOURCES + OTHER_CAMERAS:
        with (data / source / "labels.csv").open(encoding="utf-8") as file:
            rows = [
                row
                | derived(source, row)
                | {"image": str((data / source / row["image"]).resolve())}
                for row in csv.DictReader(file)
            ]
        write_csv(out / f"{source}.csv", list(dict.fromkeys(c for row in rows for c in row)), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
