"""Time screening and probing beside their alternatives, in one run. Prints Markdown. POSIX only.

Usage: python benchmarks/screening.py [decode] [start] [disc] [batch] [probe]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PIL import Image

from fundoscope.clinical.programme import load_programme
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.cohorts.entry import Entry
from fundoscope.files import write_csv
from fundoscope.models.file import bundled_model
from fundoscope.models.views import network_input
from fundoscope.photos.crop import read_crop
from fundoscope.screening.panel import Panel
from fundoscope.screening.screener import Screener

FUNDOSCOPE = [sys.executable, "-m", "fundoscope"]


def camera_file(path, *, quality=90, noise=1.5, width=4000):
    """The public-domain retina photograph on a 4:3 sensor, with noise, which a decoder pays for."""
    height = width * 3 // 4
    eye = cv2.resize(skimage.data.retina(), (height, height), interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(0).standard_normal((height, height, 1), np.float32) * noise
    eye = np.clip(eye + grain * (eye[..., :1] > 20), 0, 255).astype(np.uint8)
    margin = (width - height) // 2
    Image.fromarray(np.pad(eye, ((0, 0), (margin, margin), (0, 0)))).save(path, quality=quality)
    return path


def medians(*works, repeats):
    """In turns, so that all meet the same conditions."""
    seconds = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, seconds, strict=True):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in seconds]


# A child's peak starts from its parent's memory, so a small process stands between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments):
    """Seconds, and peak megabytes."""
    said = subprocess.check_output([sys.executable, "-c", MEASURE, *arguments])
    seconds, peak = map(float, said.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def decode(folder):
    view = bundled_model().encoder.view
    print("| 12-megapixel JPEG | Full Pillow decode to an array | To the network's input | Ratio |")
    print("|---|---|---|---|")
    for quality, noise in ((85, 1.5), (92, 1.5), (95, 2.5)):
        path = camera_file(folder / "one.jpg", quality=quality, noise=noise)
        plain, ours = medians(
            lambda path=path: np.asarray(Image.open(path).convert("RGB")),
            lambda path=path: network_input(read_crop(path, size=view.size).pixels, view),
            repeats=25,
        )
        print(
            f"| quality {quality}, {path.stat().st_size / 1e6:.1f} MB | {plain * 1e3:.0f} ms"
            f" | {ours * 1e3:.0f} ms | {plain / ours:.1f}x |"
        )


def start(folder):
    path = camera_file(folder / "one.jpg")
    ours, theirs = medians(
        lambda: command(*FUNDOSCOPE, "screen", path, "-o", folder / "out"),
        lambda: command(sys.executable, "-c", "import torch, timm"),
        repeats=5,
    )
    print("| Command | Seconds |\n|---|---|")
    print(f"| `fundoscope screen one.jpg`, 12 megapixels, with its report | {ours:.2f} |")
    print(f'| `python -c "import torch, timm"` | {theirs:.2f} |')


def papers_way():
    """From a full decode: a ResNet-18 U-Net at 512 px, then DenseNet-121 at 224, in PyTorch."""
    import segmentation_models_pytorch as smp
    import timm
    import torch

    torch.set_num_threads(1)
    unet = smp.Unet("resnet18", encoder_weights=None).eval()
    densenet = timm.create_model("densenet121", num_classes=3).eval()

    def tensor(image, size):
        return torch.tensor(np.asarray(image.resize((size, size)))).permute(2, 0, 1)[None] / 255

    @torch.inference_mode()
    def read(path):
        image = Image.open(path).convert("RGB")
        unet(tensor(image, 512))
        densenet(tensor(image.crop((0, 0, image.height // 3, image.height // 3)), 224))

    return read


def disc(folder):
    screener, encoder = Screener(panel=Panel(), programme=load_programme()), bundled_model().encoder
    paper = papers_way()
    print(
        "| One photograph, one core | Whole-field findings | With anatomy and disc findings"
        " | Added | The paper's networks, for the disc alone |\n|---|---|---|---|---|"
    )
    for width in (800, 4000):
        path = camera_file(folder / "one.jpg", width=width)
        alone, together, theirs = medians(
            lambda path=path: encoder.encode(read_crop(path, size=encoder.view.size).pixels),
            lambda path=path: screener.examine(Entry(path=path, image="")),
            lambda path=path: paper(path),
            repeats=11,
        )
        print(
            f"| {0.75 * width**2 / 1e6:.2g} megapixels | {alone * 1e3:.0f} ms"
            f" | {together * 1e3:.0f} ms | {together / alone - 1:.0%} | {theirs * 1e3:.0f} ms |"
        )


def batch(folder):
    print("| `screen`, with its report | Seconds | Photographs a second | Peak memory |")
    print("|---|---|---|---|")
    for count, width, *options in (
        (100, 800),
        (100, 4000),
        (20, 800, "--masks"),
        (20, 4000, "--masks"),
    ):
        first = camera_file(folder / f"{width}.jpg", width=width)
        (photographs := folder / f"{count}-{width}-{len(options)}").mkdir()
        for number in range(count):
            os.link(first, photographs / f"{number}.jpg")
        seconds, peak = command(*FUNDOSCOPE, "screen", photographs, *options, "-o", folder / "out")
        print(
            f"| {count:,} photographs of {0.75 * width**2 / 1e6:.2g} megapixels"
            f"{''.join(f', `{option}`' for option in options)} | {seconds:.1f}"
            f" | {count / seconds:.1f} | {peak:.0f} MB |"
        )


def probe(folder):
    """On real photographs: copies of one would all fall on one side of the split."""
    if not (data := os.environ.get("FUNDOSCOPE_DATA")):
        print("Set FUNDOSCOPE_DATA to time `train --method probe`.")
        return
    entries = read_cohort([Path(data, "odir", "labels.csv")])
    chosen = [e for e in entries if e.split == "train" and e.cells["dr_grade"]][:1000]
    rows = [{**e.cells, "image": str(e.path.resolve())} for e in chosen]
    write_csv(folder / "odir.csv", ["image", "patient", "dr_grade"], rows)
    seconds, peak = command(*FUNDOSCOPE, "train", "dr", folder / "odir.csv", "-o", folder / "m")
    print("| Command | Seconds | Peak memory |\n|---|---|---|")
    print(f"| `train dr`, a probe on 1,000 photographs of 512 px | {seconds:.0f} | {peak:.0f} MB |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (decode, start, disc, batch, probe)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
        print(flush=True)
