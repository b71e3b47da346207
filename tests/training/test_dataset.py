import logging

import numpy as np
import pytest

from fundoscope import InputError
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.studies.schema import Finding, Study
from fundoscope.training.dataset import gather_dataset
from fundoscope.training.folds import make_folds
from tests.phantoms import phantom, save, write_table

STUDY = Study(name="ill", findings={"ill": Finding()})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eyes")
    for n in range(20):
        save(phantom(n), folder / f"{n}.png")
        save(phantom(n)[:, ::-1], folder / f"mirrored{n}.jpg")
    return folder


def dataset(folder, rows):
    return gather_dataset(read_cohort([write_table(folder / "labels.csv", rows)]), STUDY)


def names(entries):
    return [entry.image for entry in entries]


def test_nothing_linked_to_a_test_row_is_trained_on(folder):
    rows = [
        {"image": "0.png", "patient": "a", "split": "test", "ill": "1"},
        {"image": "1.png", "patient": "a", "split": "train", "ill": "1"},
        {"image": "mirrored0.jpg", "patient": "b", "split": "train", "ill": "1"},
        {"image": "2.png", "patient": "b", "split": "train", "ill": "1"},
        {"image": "3.png", "patient": "c", "split": "train", "ill": ""},
        {"image": "4.png", "patient": "d", "split": "train", "ill": "0"},
    ]
    assert names(dataset(folder, rows).entries) == ["4.png"]


def test_without_patients_it_says_so_and_keeps_copies_together(folder, caplog):
    rows = [{"image": f"{n}.png", "ill": n % 2} for n in range(20)]
    rows += [{"image": f"mirrored{n}.jpg", "ill": n % 2} for n in range(20)]
    with caplog.at_level(logging.INFO, "fundoscope"):
        split = dataset(folder, rows).with_validation(share=0.3, seed=0)
    side = dict(zip(names(split.entries), split.validation, strict=True))
    assert all(side[f"{n}.png"] == side[f"mirrored{n}.jpg"] for n in range(20))
    assert split.validation.sum() == 12
    assert "splitting by photograph" in caplog.text
    assert "20 pairs" in caplog.text

    backwards = dataset(folder, rows[::-1]).with_validation(share=0.3, seed=0)
    assert names(backwards.entries) == names(split.entries)
    assert np.array_equal(backwards.validation, split.validation)


def test_every_unreadable_photograph_is_named_at_once(folder):
    (folder / "empty.png").touch()
    (folder / "text.jpg").write_text("no")
    rows = [{"image": name, "ill": "1"} for name in ("empty.png", "0.png", "text.jpg")]
    with pytest.raises(InputError, match=r"(?s)row 2.*empty.png.*row 4.*text.jpg"):
        dataset(folder, rows)


def test_each_patient_is_held_out_once_and_never_learned_from(folder):
    rows = [{"image": f"{n}.png", "patient": n // 2, "ill": n // 2 % 2} for n in range(20)]
    folds = make_folds(dataset(folder, rows), 5, seed=0)
    assert sorted(name for f in folds for name in names(f.held_out)) == sorted(
        r["image"] for r in rows
    )
    for fold in folds:
        assert {e.patient for e in fold.held_out}.isdisjoint(
            e.patient for e in fold.learning.entries
        )


def test_a_site_left_out_takes_its_copies_with_it(folder):
    rows = [{"image": f"{n}.png", "site": "ab"[n % 2], "ill": 1} for n in range(4)]
    rows.append({"image": "mirrored0.jpg", "site": "b", "ill": 1})
    first, _ = make_folds(dataset(folder, rows), "site", seed=0)
    assert (first.name, sorted(names(first.learning.entries))) == ("a", ["1.png", "3.png"])


@pytest.mark.parametrize("layout", ["{}.csv", "{}/labels.csv"])
def test_a_table_named_test_is_not_trained_on(folder, tmp_path, layout):
    tables = []
    for split, numbers in (("train", (0, 1, 2)), ("test", (3, 4))):
        (table := tmp_path / layout.format(split)).parent.mkdir(exist_ok=True)
        rows = [{"image": folder / f"{n}.png", "patient": n // 2, "ill": 1} for n in numbers]
        tables.append(write_table(table, rows))
    entries = gather_dataset(read_cohort(tables), STUDY).entries
    assert sorted(entry.path.name for entry in entries) == ["0.png", "1.png"]


def test_a_site_without_validation_rows_still_gives_some(folder):
    rows = [
        {"image": f"{n}.png", "site": "ab"[n // 10], "split": "val" * (n < 2), "ill": n // 10}
        for n in range(20)
    ]
    split = dataset(folder, rows).with_validation(share=0.3, seed=0)
    assert sorted(split.sites[split.validation]) == list("aabbb")


def test_what_the_backbone_learned_from_stays_out_of_validation(folder):
    whole = dataset(folder, [{"image": f"{n}.png", "ill": 1} for n in range(20)])
    split = whole.with_validation(share=0.2, seed=0, inherited=whole.record("training")[:14])
    assert (split.validation[:14].sum(), split.validation[14:].sum()) == (0, 4)
