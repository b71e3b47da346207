"""Parts of one real photograph, as a narrow camera would take them."""

import cv2
import numpy as np
import pytest

import fundoscope
from tests.phantoms import read_table, save, write_table
from tests.pictures import DEGRADED, DISC, FOVEA


def aimed(retina, centre, radius):
    x, y = centre
    part = np.pad(retina, ((radius,), (radius,), (0,)))[y : y + 2 * radius, x : x + 2 * radius]
    circle = cv2.circle(np.zeros(part.shape[:2], np.uint8), (radius, radius), radius - 2, 1, -1)
    return part * circle[..., None]


@pytest.fixture(scope="module")
def folder(retina, tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    macula = aimed(retina, (FOVEA[0] + 110, FOVEA[1]), 450)
    views = {
        "disc": aimed(retina, (DISC[0] + 60, DISC[1]), 270),
        "macula": macula,
        "blurred": DEGRADED["blurred"](macula),
        "periphery": aimed(retina, (1100, 620), 260),
        "right": retina[::2, ::-2],
    }
    for name, pixels in views.items():
        save(np.ascontiguousarray(pixels), folder / f"{name}.jpg", quality=95)
    return folder


def screened(folder, out, photographs):
    """Each is a view, a patient and a date of the left eye. The patient's right eye is clear."""
    rows = [("right", "1", "2025-01-01", "right"), *((*own, "left") for own in photographs)]
    cells = [{"image": f"{v}.jpg", "patient": p, "date": d, "eye": e} for v, p, d, e in rows]
    screening = fundoscope.screen(write_table(folder / "t.csv", cells), out=out, report=False)
    visit = next(v for v in screening.patients if v.of_eye(screening.results[0].entry.eye))
    return visit.triage, read_table(out / "results.csv")[1:]


def of_one_visit(*views):
    return [(view, "1", "2025-01-01") for view in views]


def test_a_view_of_the_disc_and_one_of_the_macula_clear_an_eye_together(folder, tmp_path):
    triage, (disc, macula) = screened(folder, tmp_path, of_one_visit("disc", "macula"))
    assert (triage, disc["triage"], macula["triage"]) == ("routine",) * 3
    assert "Another photograph of this eye shows the macula" in disc["reason"]
    columns = "disc_swollen", "referable_dr", "disc_x", "fovea_x"
    assert [bool(disc[column]) for column in columns] == [True, False, True, False]
    assert [bool(macula[column]) for column in columns] == [False, True, False, True]


@pytest.mark.parametrize(
    "photographs",
    [
        of_one_visit("disc", "disc"),
        of_one_visit("macula"),
        of_one_visit("disc", "blurred"),
        of_one_visit("macula", "periphery"),
        [*of_one_visit("disc"), ("macula", "2", "2025-01-01")],
        [*of_one_visit("disc"), ("macula", "1", "2024-01-01")],
    ],
)
def test_anything_less_is_a_retake(folder, tmp_path, photographs):
    triage, rows = screened(folder, tmp_path, photographs)
    assert {triage, *(row["triage"] for row in rows)} == {"retake"}
    assert "in view" in rows[0]["reason"]
