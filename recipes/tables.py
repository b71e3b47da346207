"""Write the bundled models' tables: the makers' labels, and those that follow from them by rule.

Usage: python recipes/tables.py DATA OUT
"""

import csv
import hashlib
import re
import sys
from functools import cache
from pathlib import Path

from fundoscope.files import write_csv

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
KIM_CENTRE = 119.5

Row = dict[str, str]


def screening(source: str, row: Row) -> dict[str, object] | None:
    labels: dict[str, object] = {"infant": int(source == "hvdropdb"), **_gradable(row)}
    finding = row.get("finding", "")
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


def anatomy(source: str, row: Row) -> dict[str, object] | None:
    if source == "idrid":
        return {"eye": "right" if float(row["disc_x"]) > float(row["fovea_x"]) else "left"}
    if source == "kim_discs":
        # The only swollen discs there are to learn from. Each lies near its close-up's centre.
        centred = {"disc_x": KIM_CENTRE, "disc_y": KIM_CENTRE, "fovea_x": "not in view"}
        return centred if _sampled(row, 0.45 if row["disc"] == "swollen" else 0.06) else None
    if source == "hvdropdb":  # Its vessel masks are loose sketches, and many would blur the rest.
        return {} if _sampled(row, 0.13) else {"vessel_mask": ""}
    if source == "odir" and (points := _myopic_landmarks().get(Path(row["image"]).name)):
        return dict(points)
    hard = re.search("cataract|opacity|myopi|image quality|atrophy", row.get("finding", ""))
    share = {"odir": 0.7 if hard else 0.12, "rahim": 0.15, "mexico": 0.15}.get(source, 1)
    return {} if _sampled(row, share) else None


@cache
def _myopic_landmarks() -> dict[str, Row]:
    """Model-labelled and rough, on `train` rows of odir: no source marks a myopic eye's fovea."""
    with Path(__file__).with_name("myopic_landmarks.csv").open(encoding="utf-8") as file:
        return {row.pop("name"): row for row in csv.DictReader(file)}


def disc(source: str, row: Row) -> dict[str, object] | None:
    labels = _disc_class(source, row)
    return labels if labels is None else labels | _gradable(row)


def _gradable(row: Row) -> dict[str, object]:
    hazy = re.search("cataract|opacity|Blur|image quality", row.get("finding", ""))
    return {} if hazy else {"gradable": 1}


def _disc_class(source: str, row: Row) -> dict[str, object] | None:
    finding = row.get("finding", "")
    if row.get("disc"):
        return {}
    if source == "odir" and row["normal"] == "1":
        return {"disc": "normal"} if _sampled(row, 0.4) else None
    if re.search("optic disc edema", finding):
        return {"disc": "swollen"}
    if re.search("myelinated|optic nerve atrophy|Dragged Disc", finding, re.IGNORECASE):
        return {"disc": "other"}
    # These can swell the disc or hide it, and their labels do not say whether they did.
    if re.search(
        "hypertensive|central retinal|CRVO|RAO|VKH|suspected PDR|Massive|Fibrosis", finding
    ):
        return None
    if row.get("dr_grade") == "4" or row.get("emergency") == "1":
        return None
    if row.get("dr_grade") == "0" and source in ("idrid", "rahim"):
        return {"disc": "normal"}
    # Other disease must not look like swelling. Whether the disc is normal stays unknown.
    return {"disc_swollen": 0} if _sampled(row, 0.6 if source == "jsiec" else 0.25) else None


def _sampled(row: Row, share: float) -> bool:
    """More of a large source would only lengthen each epoch."""
    name = row.get("patient") or f"images/{Path(row['image']).name}"
    return hashlib.sha256(name.encode()).digest()[0] < 256 * share


RECIPES = {
    # The last five have no disease labels. They widen the gate, and show what gradable looks like.
    screening: "odir idrid rahim mexico jsiec hvdropdb heimed hrf stare chase drishti",
    anatomy: "idrid idrid_lesions heimed hvdropdb hrf chase stare drishti"
    " kim_discs odir rahim mexico",
    disc: "kim_discs odir idrid rahim jsiec",
}


def read_source(data: Path, source: str) -> list[Row]:
    """With absolute paths, so that its rows can go in a table anywhere."""
    with (data / source / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        for column, text in row.items():
            if text and (column == "image" or column.endswith("_mask")):
                row[column] = str((data / source / text).resolve())
    return rows


def write_table(path: Path, rows: list) -> Path:
    write_csv(path, list(dict.fromkeys(column for row in rows for column in row)), rows)
    return path


def main(data: Path, out: Path) -> None:
    for recipe, sources in RECIPES.items():
        for source in sources.split():
            labelled = ((row, recipe(source, row)) for row in read_source(data, source))
            rows = [row | labels for row, labels in labelled if labels is not None]
            write_table(out / recipe.__name__ / f"{source}.csv", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
