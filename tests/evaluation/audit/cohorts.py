"""Cohorts to audit: on paper alone, and as phantoms with planted faults."""

from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from fundoscope.cohorts.entry import Entry
from fundoscope.evaluation.audit.subject import Subject
from fundoscope.studies.schema import Finding, View
from tests.phantoms import phantom, save, write_table

SIZE = 256


def entry(number=0, **cells):
    return Entry(path=Path(f"{number}.jpg"), image=f"{number}.jpg", cells=cells)


def subject_of(labels, patients, finding=None):
    return Subject(
        entries=[entry(number) for number in range(len(labels))],
        groups=np.array(patients, str),
        findings={"ill": finding or Finding()},
        labels={"ill": np.array(labels, np.int64)},
    )


class PaleEncoder:
    """Sees a pale patch at once, so that no test rests on the bundled model's skill."""

    view = View(size=64)

    def encode(self, crop):
        shares = (crop[..., 2, None] > np.arange(60, 180, 10)).mean(axis=(0, 1))
        return SimpleNamespace(features=shares.astype(np.float32))


def eye(number, *, ill):
    return phantom(number, SIZE, patch=0.15 * ill)


def clean_rows(folder):
    """Two sites, with 30 patients each. Every other one has pathologic myopia."""
    rows = []
    for number in range(60):
        ill = number % 2
        save(eye(number, ill=ill), folder / f"{number}.jpg", quality=92)
        rows.append(
            {
                "image": f"{number}.jpg",
                "site": "north" if number < 30 else "south",
                "patient": str(number % 30),
                "split": "test" if number % 30 >= 24 else "train",
                "pathologic_myopia": ill,
                "dr_grade": "",
                "any_dr": "",
            }
        )
    return rows


def faulty_table(folder, clean):
    rows = [dict(row) for row in clean]
    for number, row in enumerate(rows):
        row["any_dr"] = int(row["site"] == "south")
        if number in (10, 13, 41):
            row["pathologic_myopia"] ^= 1
    rows[24]["patient"] = "4"
    rows[5]["dr_grade"] = 3
    rows[6]["dr_grade"] = "<b>7"
    small = cv2.resize(eye(0, ill=0), (200, 200), interpolation=cv2.INTER_AREA)
    save(small, folder / "resized.png")
    save(eye(1, ill=1), folder / "saved again.jpg", quality=60)
    save(eye(2, ill=0)[:, ::-1], folder / "=mirrored.jpg")
    (folder / "broken.jpg").write_bytes((folder / "3.jpg").read_bytes()[:900])
    rows += [
        rows[0] | {"image": "resized.png", "patient": "=1+1", "split": "test"},
        rows[1] | {"image": "saved again.jpg", "any_dr": 1},
        rows[2] | {"image": "=mirrored.jpg", "patient": "<img src=x>"},
        rows[3] | {"image": "broken.jpg"},
        rows[3] | {"image": "missing.jpg"},
    ]
    return write_table(folder / "faulty.csv", rows)
