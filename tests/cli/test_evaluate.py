import re
import shutil
from pathlib import Path

from typer.testing import CliRunner

from fundoscope.cli import app
from tests.commands import WITHOUT_PYTORCH, run
from tests.phantoms import read_table


def test_the_external_row_of_the_papilledema_paper(tmp_path):
    table = tmp_path / "calls.csv"
    table.write_text("truth,call\n" + "1,1\n" * 347 + "1,0\n" * 13 + "0,1\n" * 175 + "0,0\n" * 970)
    options = ["--truth", "truth", "--score", "call", "--prevalence", 0.095]
    done = run("evaluate", table, "-o", tmp_path / "out", *options, before=WITHOUT_PYTORCH)
    rows = read_table(tmp_path / "out" / "metrics.csv")
    assert list(rows[0]) == "model finding level group metric value low high n".split()
    assert {(row["level"], row["group"]) for row in rows} == {("photograph", "all")}
    found = {row["metric"]: round(100 * float(row["value"]), 1) for row in rows}
    published = {"sensitivity": 96.4, "specificity": 84.7, "accuracy": 87.5}
    published |= {"ppv_at_prevalence": 39.8, "npv_at_prevalence": 99.6}
    assert {name: found[name] for name in published} == published
    assert "sensitivity 96.4% (93.9 to 98.1)" in done.stdout
    assert len(read_table(tmp_path / "out" / "predictions.csv")) == 1505


def test_the_commands_of_the_tutorial(spotted, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "evaluate.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(spotted.parent, tmp_path / "study"))
    for command in re.findall(r"^fundoscope (.*)", manual, re.MULTILINE):
        done = CliRunner().invoke(app, command.split(), catch_exceptions=False)
        assert done.exit_code == 0, done.output
    assert len(read_table(Path("stricter/predictions.csv"))) == 12
    assert Path("evaluation/report.html").exists()
