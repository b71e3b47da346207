import pytest

from fundoscope import InputError
from fundoscope.output import OutputFolder


def output(folder, inputs=()):
    return OutputFolder(folder, command="evaluate", names=["report.html"], inputs=inputs)


def write(folder, *names, text="ours"):
    files = dict.fromkeys(names, lambda path: path.write_text(text))
    output(folder).write(files)


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("[!.]*.*")}


def test_an_earlier_run_goes_and_the_users_files_stay(tmp_path):
    write(tmp_path, "report.html", "figures/old.svg")
    (tmp_path / "figures" / "mine.svg").write_text("mine")
    write(tmp_path, "report.html", "figures/new.svg", text="new")
    assert contents(tmp_path) == {"report.html": "new", "new.svg": "new", "mine.svg": "mine"}


def test_a_failure_leaves_the_earlier_run_whole(tmp_path):
    write(tmp_path, "report.html", "metrics.csv")
    files = {"report.html": lambda path: path.write_text("new"), "metrics.csv": lambda path: 1 / 0}
    with pytest.raises(ZeroDivisionError):
        output(tmp_path).write(files)
    assert contents(tmp_path) == {"report.html": "ours", "metrics.csv": "ours"}
    assert not list(tmp_path.glob(".*.part"))


@pytest.mark.parametrize("name", ["metrics.csv", "tables/cohort.csv"])
def test_a_users_file_is_never_replaced(tmp_path, name):
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not written by `evaluate`"):
        write(tmp_path, "report.html", name)
    assert list(contents(tmp_path).values()) == ["mine"]


def test_an_earlier_output_that_is_now_an_input_is_never_replaced(tmp_path):
    write(tmp_path, "predictions.csv")
    with pytest.raises(InputError, match="also an input"):
        output(tmp_path, inputs=[tmp_path / "predictions.csv"])
