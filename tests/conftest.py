import os
import shutil
from pathlib import Path

import pytest
import skimage.data
from hypothesis import settings
from playwright.sync_api import sync_playwright

import fundoscope  # noqa: F401  It turns the libraries' telemetry off before any test loads them.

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
