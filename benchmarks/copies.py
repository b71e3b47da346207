"""How well copies are found among real photographs.

FUNDOSCOPE_DATA=path/to/data python benchmarks/copies.py [--split test] [--pairs pairs.csv]
"""

import argparse
import csv
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from fundoscope.cohorts.copies import (
    FINGERPRINT_LENGTH,
    FINGERPRINT_SIZE,
    Fingerprint,
    find_copies,
    find_copies_between,
    fingerprint,
)
from fundoscope.files import write_csv
from fundoscope.photos.crop import read_crop

Change = Callable[[Image.Image, np.random.Generator], Image.Image]


def resized(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return ImageOps.scale(image, rng.uniform(0.4, 1.5))


def flipped(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    flips = ["FLIP_LEFT_RIGHT", "FLIP_TOP_BOTTOM", "ROTATE_180"]
    return image.transpose(Image.Transpose[rng.choice(flips)])


def padded(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return ImageOps.expand(image, tuple(rng.integers(image.width // 4, size=4).tolist()))


def brightened(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(rng.uniform(0.8, 1.2))


# Every copy is also saved again, at a JPEG quality from 60 to 95.
CHANGES: dict[str, list[Change]] = {
    "saved again": [],
    "resized": [resized],
    "flipped": [flipped],
    "other margins": [padded],
    "other brightness": [brightened],
    "all at once": [resized, flipped, padded, brightened],
}


def photographs(data: Path, split: str) -> list[Path]:
    paths = []
    for table in sorted(data.glob("*/labels.csv")):
        with table.open(encoding="utf-8") as file:
            rows = csv.DictReader(file)
            paths += [table.parent / row["image"] for row in rows if row["split"] == split]
    return paths


def plant(original: Path, copy: Path, changes: list[Change], rng: np.random.Generator) -> Path:
    image = Image.open(original).convert("RGB")
    for change in changes:
        image = change(image, rng)
    image.save(copy, quality=int(rng.integers(60, 96)))
    return copy


def fingerprint_of(path: Path) -> Fingerprint:
    return fingerprint(read_crop(path, size=FINGERPRINT_SIZE).pixels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--planted", type=int, default=200, help="copies of each kind")
    parser.add_argument("--pairs", type=Path, help="list the pairs found here, to look at")
    options = parser.parse_args()
    data = Path(os.environ["FUNDOSCOPE_DATA"])
    paths = photographs(data, options.split)
    originals = [fingerprint_of(path) for path in paths]
    rng = np.random.default_rng(0)

    with tempfile.TemporaryDirectory() as folder:
        for kind, changes in CHANGES.items():
            chosen = rng.choice(len(paths), options.planted, replace=False).tolist()
            copy = Path(folder) / "copy.jpg"
            copies = [fingerprint_of(plant(paths[i], copy, changes, rng)) for i in chosen]
            found = set(find_copies_between(copies, originals)) & set(enumerate(chosen))
            print(f"Planted, {kind}: {len(found)} of {len(chosen)} found")

    pairs = find_copies(originals)
    sources = [path.relative_to(data).parts[0] for path in paths]
    print(f"Among {len(paths)} photographs as they are: {len(pairs)} pairs")
    for (first, second), count in Counter((sources[i], sources[j]) for i, j in pairs).items():
        print(f"  {first} and {second} ({sources.count(second)} photographs): {count}")
    if options.pairs:
        write_csv(options.pairs, ["a", "b"], ({"a": paths[i], "b": paths[j]} for i, j in pairs))

    many = rng.integers(-127, 128, (50_000, FINGERPRINT_LENGTH), np.int8)
    start = time.perf_counter()
    find_copies(many)
    print(f"Comparing {len(many)} random fingerprints: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
