import pytest

from fundoscope import InputError
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.studies.catalogue import load_study
from fundoscope.studies.marks import read_marks
from tests.phantoms import marked_phantom, save, write_table

EYE = marked_phantom(0)


@pytest.fixture
def marks(tmp_path):
    save(EYE.pixels, tmp_path / "eye.png")
    save(EYE.disc_mask, tmp_path / "masks/disc.png")
    save(EYE.disc_mask[:200], tmp_path / "masks/small.png")

    def marks(cells):
        table = write_table(tmp_path / "t.csv", [{"image": "eye.png", **cells}])
        return read_marks(read_cohort([table]), load_study("anatomy"))[0]

    return marks


@pytest.mark.parametrize(
    ("cells", "points"),
    [
        ({"fovea_x": "120.5", "fovea_y": "200"}, {"fovea": (120.5, 200)}),
        ({"Fovea X": " 120,5", "FOVEA-Y": "2.0e2"}, {"fovea": (120.5, 200)}),
        ({"fovea_x": "Not in view", "fovea_y": ""}, {"fovea": None}),
        ({"fovea_x": "", "fovea_y": "NA", "disc_mask": ""}, {}),
        ({"disc_mask": "none"}, {"disc": None}),
    ],
)
def test_a_point_is_a_place_or_out_of_view_or_unknown(marks, cells, points):
    assert marks(cells).points == points


@pytest.mark.parametrize("path", ["masks/disc.png", "masks\\disc.png", "C:\\old\\masks\\Disc.PNG"])
def test_a_mask_gives_the_point_of_the_same_name(marks, path):
    own = marks({"Disc mask": path})
    assert (own.mask("disc") == EYE.disc_mask).all()
    assert own.points["disc"] == pytest.approx(EYE.disc, abs=0.5)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"disc_x": "120", "disc_y": ""}, "both disc_x and disc_y"),
        ({"disc_x": "120 px", "disc_y": "3"}, "not a number"),
        ({"disc_x": "0.3", "disc_y": "0.5"}, "Give pixels"),
        ({"disc_x": "-1", "disc_y": "-1"}, "not in view"),
        ({"disc_x": "2800", "disc_y": "1400"}, "400 x 400"),
        ({"vessel_mask": "masks/lost.png"}, "no mask 'masks/lost.png'"),
        ({"vessel_mask": "masks/small.png"}, "400 x 200"),
        ({"vessel_mask": "eye.png"}, "more than two"),
    ],
)
def test_a_wrong_mark_is_refused_with_its_row(marks, cells, message):
    with pytest.raises(InputError, match=f"row 2.*{message}"):
        marks(cells)
