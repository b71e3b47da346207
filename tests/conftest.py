import os
import shutil
from pathlib import Path

import pytest
import skimage.data
from hypothesis import settings
from playwright.sync_api import sync_playwright

import fundoscope
from tests.phantoms import phantom, save, write_table

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("FUNDOSCOPE_DATA")):
        pytest.skip("set FUNDOSCOPE_DATA to the folder of real photographs")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def retina():
    """scikit-image's public-domain photograph of a healthy left eye."""
    return skimage.data.retina()


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("install Chromium to test the reports in a browser")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="session")
def spotted(tmp_path_factory):
    """A table of 36 phantom patients. Every other one has yellow spots in both eyes."""
    folder = tmp_path_factory.mktemp("spotted")
    rows = [
        {
            "image": save(phantom(n, eye=eye, spots=6 * (n // 2 % 2)), folder / f"{n}.png").name,
            "patient": f"p{n // 2}",
            "eye": eye,
            "split": "test" if n >= 60 else "train",
            "spots": ("no", "yes")[n // 2 % 2],
        }
        for n, eye in enumerate(("right", "left") * 36)
    ]
    return write_table(folder / "labels.csv", rows)


@pytest.fixture(scope="session")
def spots_model(spotted, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "spots.fundoscope"
    fundoscope.train("spots", spotted, label="spots", out=path)
    return path
