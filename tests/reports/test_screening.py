import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import fundoscope
from fundoscope.clinical.programme import load_programme
from fundoscope.reports.screening import screening_page
from fundoscope.screening.panel import Panel
from fundoscope.screening.screener import Screener
from fundoscope.screening.visits import visits_of
from tests.phantoms import save, write_table
from tests.pictures import DEGRADED

HOSTILE = "</script><b>Ann</b> & <img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def screening(tmp_path_factory, retina, spotted, spots_model):
    folder = tmp_path_factory.mktemp("clinic")
    eye = cv2.resize(retina, (500, 500), interpolation=cv2.INTER_AREA)
    rows = [
        (save(DEGRADED["dark"](eye), folder / "dark.jpg"), HOSTILE, "left"),
        (folder / "missing.jpg", HOSTILE, "right"),
        (spotted.parent / "62.png", "Spotted", "right"),
    ]
    table = write_table(
        folder / "t.csv", [{"image": i, "patient": p, "eye": e} for i, p, e in rows]
    )
    return fundoscope.screen(table, model=spots_model, out=folder / "out")


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    yield page
    page.close()
    assert not problems


@pytest.mark.parametrize("width", [1280, 360])
def test_it_shows_patients_by_urgency_with_pictures_and_a_next_step(page, screening, width):
    page.set_viewport_size({"width": width, "height": 2400})
    page.goto(screening.report.as_uri())
    assert page.locator(".patient h2").all_inner_texts() == ["Spotted", HOSTILE]
    first, second = page.locator(".patient").all()
    assert "See an eye doctor" in first.inner_text()
    assert "no photograph of the left eye" in first.inner_text()
    assert "Too dark" in second.inner_text()
    assert (first.locator(".heat").count(), second.locator(".heat").count()) == (1, 0)
    for image in page.locator(".patient img").all():
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.inner_text("body").count("not a medical device") == 1


def test_filters_search_heatmaps_and_zoom_work(page, screening):
    page.goto(screening.report.as_uri())
    page.uncheck("#heatmaps")
    assert not page.is_visible(".heat")
    page.click("button.photo")
    assert page.is_visible("#zoom img")
    page.keyboard.press("Escape")
    page.click(".tile.retake")
    assert page.locator(".patient h2").all_inner_texts() == [HOSTILE]
    page.click(".tile.retake")
    page.fill("#search", "spotted")
    assert page.locator(".patient h2").all_inner_texts() == ["Spotted"]


def test_it_draws_outlines_and_tells_of_a_wrong_side(page, retina, tmp_path):
    save(cv2.resize(retina, (500, 500), interpolation=cv2.INTER_AREA), tmp_path / "in/1_right.png")
    screening = fundoscope.screen(
        tmp_path / "in", out=tmp_path / "out", pattern="{patient}_{eye}", masks=True
    )
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(screening.report.as_uri())
    assert "Given as a right eye, but it looks like a left eye" in page.inner_text(".mix-up")
    assert set(page.locator(".key span").all_inner_texts()) == {"Vessels", "Optic disc", "Fovea"}

    def green():
        shot = np.asarray(Image.open(io.BytesIO(page.locator(".photo").screenshot())), int)
        return shot[..., 1] - np.maximum(shot[..., 0], shot[..., 2]) > 40

    page.locator(".drawing").evaluate("image => image.decode()")
    drawn = green()
    side = len(drawn)
    # This eye's disc is at the left, and its fovea in the middle.
    assert drawn[:, : side // 4].any()
    assert drawn[:, 2 * side // 5 : 3 * side // 5].any()
    assert not drawn[:, 2 * side // 3 :].any()
    page.uncheck("#outlines")
    assert not green().any()


def test_ten_thousand_patients_are_drawn_a_page_at_a_time(page, screening, tmp_path):
    one = screening.results[1]
    results = [replace(one, entry=replace(one.entry, patient=f"n{n}")) for n in range(10_000)]
    screener = Screener(panel=Panel(), programme=load_programme())
    html = screening_page(visits_of(results), dict.fromkeys(map(id, results)), screener)
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    page.click("#more")
    assert page.locator(".patient").count() == 80
    page.fill("#search", "n9999")
    assert page.locator(".patient h2").all_inner_texts() == ["n9999"]
