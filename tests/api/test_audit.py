from dataclasses import replace

import pytest
from typer.testing import CliRunner

import fundoscope
from fundoscope import InputError
from fundoscope.cli import app
from fundoscope.models.file import bundled_model
from tests.evaluation.audit.cohorts import PaleEncoder, clean_rows, eye, faulty_table
from tests.phantoms import read_table, save, write_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cohort")


@pytest.fixture(scope="module")
def rows(folder):
    return clean_rows(folder)


def audit_by_paleness(tables, **options):
    model = replace(bundled_model(), encoder=PaleEncoder())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fundoscope.api.audit.bundled_model", lambda: model)
        return fundoscope.audit(tables, **options)


@pytest.fixture(scope="module")
def faulty(folder, rows):
    return audit_by_paleness(faulty_table(folder, rows), out=folder / "out")


def cells(audit, name, columns):
    return [tuple(row[c] for c in columns.split()) for row in read_table(audit.out / name)]


def counts(audit):
    return {outcome.check: outcome.count for outcome in audit.checks.outcomes}


def few(folder, tmp_path, name, numbers, **cells):
    rows = [{"image": folder / f"{number}.jpg", **cells} for number in numbers]
    return write_table(tmp_path / name, rows)


def test_a_clean_cohort_raises_no_alarm(folder, rows, tmp_path):
    done = audit_by_paleness(write_table(folder / "clean.csv", rows), out=tmp_path)
    assert set(counts(done).values()) == {0}


def test_resized_resaved_and_mirrored_copies_are_found(faulty):
    assert cells(faulty, "copies.csv", "image_a image_b leak conflict") == [
        ("0.jpg", "resized.png", "1", "0"),
        ("1.jpg", "saved again.jpg", "0", "1"),
        ("2.jpg", "'=mirrored.jpg", "0", "0"),
    ]


def test_copies_and_patients_leak_but_one_id_at_two_sites_does_not(faulty):
    assert cells(faulty, "leaks.csv", "leak cause image patient split") == [
        ("1", "copy", "0.jpg", "0", "train"),
        ("1", "copy", "resized.png", "'=1+1", "test"),
        ("2", "patient", "4.jpg", "4", "train"),
        ("2", "patient", "24.jpg", "4", "test"),
    ]


def test_wrong_labels_and_files_are_listed_and_stop_nothing(faulty):
    assert cells(faulty, "unreadable.csv", "image") == [("broken.jpg",), ("missing.jpg",)]
    assert cells(faulty, "misspelt.csv", "image value") == [("6.jpg", "<b>7")]
    assert cells(faulty, "conflicts.csv", "finding label_a label_b") == [("any_dr", "0", "1")]
    [(image, because)] = cells(faulty, "contradictions.csv", "image because")
    assert image == "5.jpg" and "dr_grade is 3" in because


def test_a_site_shortcut_is_found(faulty):
    alarms = [row for row in cells(faulty, "shortcuts.csv", "finding clue alarm") if row[2] == "1"]
    assert alarms == [("any_dr", "site", "1")]
    assert cells(faulty, "one_sided.csv", "finding source positives") == [("any_dr", "south", "30")]


def test_flipped_labels_are_the_likely_errors(faulty):
    listed = cells(faulty, "label_errors.csv", "finding likely image suggested")
    assert {row[2:] for row in listed if row[:2] == ("pathologic_myopia", "1")} == {
        ("10.jpg", "0"),
        ("13.jpg", "1"),
        ("41.jpg", "1"),
    }


def test_unknown_labels_are_counted_apart(faulty):
    balance = cells(faulty, "balance.csv", "finding group label photographs")
    grades = {
        label: n for name, group, label, n in balance if (name, group) == ("dr_grade", "north")
    }
    assert grades == {"0": "0", "1": "0", "2": "0", "3": "1", "4": "0", "": "32"}


@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_shows_its_pictures_and_keeps_text_as_text(faulty, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(faulty.report.as_uri())
    page.evaluate("Promise.all([...document.images].map(i => (i.loading = 'eager', i.decode())))")
    assert page.locator("#copies img").count() == 6
    assert "<img src=x>" in page.inner_text("#copies")
    assert "<b>7" in page.inner_text("#misspelt")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(url.startswith("file:") for url in requests)
    page.close()


def test_the_report_is_capped_and_the_table_is_not(folder, rows, tmp_path):
    done = fundoscope.audit(few(folder, tmp_path, "a.csv", [0] * 10), out=tmp_path / "out")
    assert cells(done, "copies.csv", "kind") == [("listed twice",)] * 45
    assert done.report.read_text(encoding="utf-8").count("<img") == 24


def test_class_folders_whose_files_betray_the_class(tmp_path):
    for number in range(24):
        pixels = eye(number, ill=0)
        name, pixels = ("normal", pixels) if number % 2 else ("glaucoma", pixels[30:-30])
        save(pixels, tmp_path / "eyes" / name / f"{number}.jpg")
    done = fundoscope.audit(tmp_path / "eyes", out=tmp_path / "out")
    assert cells(done, "shortcuts.csv", "label clue auc alarm") == [("glaucoma", "files", "1", "1")]
    assert cells(done, "one_sided.csv", "source")[0][0].endswith("196 px, clipped field")
    assert done.checks.second_looks[0].checked == 24  # By the bundled encoder.


def test_the_names_of_tables_stand_in_for_a_split_column(folder, rows, tmp_path):
    tables = [few(folder, tmp_path, "train.csv", [0, 1]), few(folder, tmp_path, "test.csv", [1, 2])]
    done = fundoscope.audit(tables, out=tmp_path / "out")
    assert cells(done, "leaks.csv", "split") == [("train",), ("test",)]


def test_the_command_exits_0_even_if_nothing_can_be_read(tmp_path):
    table = write_table(tmp_path / "a.csv", [{"image": f"{n}.jpg", "ill": n} for n in (0, 1)])
    arguments = ["audit", str(table), "-o", str(tmp_path / "out"), "--label", "ill"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    assert "Missing or unreadable files: 2 (unreadable.csv)" in result.output


def test_only_an_earlier_audit_is_replaced(folder, rows, tmp_path):
    table = few(folder, tmp_path, "a.csv", [0, 0])
    for name in ("copies.csv", "report.html"):
        (tmp_path / name).write_text("mine")
        with pytest.raises(InputError, match="not written by `audit`"):
            fundoscope.audit(table, out=tmp_path)
        assert (tmp_path / name).read_text() == "mine"
        (tmp_path / name).unlink()
    fundoscope.audit(table, out=tmp_path)
    done = fundoscope.audit(few(folder, tmp_path, "a.csv", [0]), out=tmp_path)
    assert cells(done, "copies.csv", "kind") == []
    assert not list(tmp_path.rglob("*.jpg"))
    with pytest.raises(InputError, match="also an input"):
        fundoscope.audit(few(folder, tmp_path, "leaks.csv", [0]), out=tmp_path)


def test_a_failure_leaves_the_earlier_audit_whole(folder, rows, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    out = fundoscope.audit(few(folder, tmp_path, "a.csv", [0, 0]), out=tmp_path / "out").out
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    monkeypatch.setattr("fundoscope.api.audit.write_text", full_disk)
    with pytest.raises(OSError, match="No space"):
        fundoscope.audit(few(folder, tmp_path, "a.csv", [1]), out=out)
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_the_overlap_of_idrid_and_its_lesion_set_is_found(real_data, tmp_path):
    unlabelled = [
        {"image": real_data / site / row["image"], "site": site, "split": row["split"]}
        for site in ("idrid", "idrid_lesions")
        for row in read_table(real_data / site / "labels.csv")
    ]
    done = fundoscope.audit(write_table(tmp_path / "a.csv", unlabelled), out=tmp_path / "out")
    assert cells(done, "copies.csv", "site_a site_b") == [("idrid", "idrid_lesions")] * 46
    assert counts(done)["leaks"] == 0
