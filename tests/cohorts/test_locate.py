import pytest

from fundoscope.cohorts.locate import locate

IDRID = ["1. Original Images/a. Training Set/I_1.jpg", "1. Original Images/b. Testing Set/I_1.jpg"]


@pytest.mark.parametrize(
    ("table", "name", "files", "meant"),
    [
        ("t.csv", "images\\a.jpg", ["images/a.jpg", "a.jpg"], [0]),
        ("t.csv", "a", ["deep/er/a.PNG", "a.txt", "._a.jpg"], [0]),
        ("t.csv", "IM01.jpg", ["IMAGES/IM01.JPG"], [0]),
        ("t.csv", "a.1", ["x/a.1.jpg", "x/a.2.jpg"], [0]),
        ("t.csv", "\u00e9.jpg", ["x/e\u0301.jpg"], [0]),
        ("t.csv", "C:\\old\\p1\\a.jpg", ["p1/a.jpg", "p2/a.jpg"], [0]),
        ("t.csv", "p1/a.jpg", ["p2/a.jpg", "a.jpg"], []),
        ("t.csv", "a", ["x/a.jpg", "y/a.jpg"], [0, 1]),
        ("t.csv", "x" * 300, ["a.jpg"], []),
        ("train.csv", "a", ["train_images/a.png", "test_images/a.png"], [0]),
        ("trainLabels.csv", "a", ["train/a.jpeg", "test/a.jpeg"], [0]),
        ("valid.csv", "a", ["train_images/a.png"], [0]),
        ("north.csv", "a", ["north/a.png", "south/a.png"], [0]),
        ("2. Groundtruths/a. IDRiD_Disease Grading_Training Labels.csv", "I_1", IDRID, [0]),
        ("2. Groundtruths/b. IDRiD_Disease Grading_Testing Labels.csv", "I_1", IDRID, [1]),
        ("north/labels.csv", "a.jpg", ["south/a.jpg"], []),
    ],
)
def test_the_files_that_a_name_means(tmp_path, table, name, files, meant):
    for file in (table, *files):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    found = locate(tmp_path / table, [name])[name]
    assert [path.resolve() for path in found] == [(tmp_path / files[i]).resolve() for i in meant]


def test_a_missing_training_photograph_is_not_taken_from_the_test_set(tmp_path):
    for file in ("train/1.jpg", "test/1.jpg", "test/2.jpg"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    assert locate(tmp_path / "train.csv", "12") == {"1": [tmp_path / "train/1.jpg"], "2": []}
