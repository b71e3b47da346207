import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

import fundoscope
from fundoscope import InputError
from tests.commands import WITHOUT_PYTORCH, run
from tests.phantoms import read_table, save, write_table
from tests.pictures import DEGRADED


@pytest.fixture
def eye(retina):
    return cv2.resize(retina, (500, 500), interpolation=cv2.INTER_AREA)


@pytest.fixture
def camera(tmp_path, eye):
    folder = tmp_path / "camera"
    save(eye, folder / "007_L.jpg")
    save(eye[:, ::-1], folder / "007_R.JPG")
    save(eye, folder / "7_L.jpg")
    save(DEGRADED["dark"](eye), folder / "7_R.jpg")
    return folder


def test_the_command_writes_the_contracts_files(camera, tmp_path):
    out = tmp_path / "out"
    done = run("screen", camera, "-o", out, "--pattern", "{patient}_{eye}", before=WITHOUT_PYTORCH)
    assert str(out / "report.html") in done.stdout
    results, patients = read_table(out / "results.csv"), read_table(out / "patients.csv")
    assert list(results[0])[:8] == "image patient eye date status triage reason population".split()
    names = (
        "gradable abnormal emergency any_dr referable_dr pathologic_myopia drusen_or_amd".split()
    )
    for name in names:
        assert 0 <= float(results[0][f"p_{name}"]) <= 1
        assert results[0][name] == str(int(name == "gradable"))
    assert sum(float(results[0][f"p_dr_grade_{n}"]) for n in range(5)) == pytest.approx(1, abs=1e-4)
    assert [results[3][c] for c in ("status", "p_referable_dr", "dr_grade")] == [
        "ungradable",
        "",
        "",
    ]
    assert list(patients[0]) == "patient date triage reason right_eye left_eye".split()
    assert [(p["patient"], p["triage"], p["right_eye"], p["left_eye"]) for p in patients] == [
        ("7", "retake", "retake", "routine"),
        ("007", "routine", "routine", "routine"),
    ]


def test_each_photograph_has_one_row_whatever_its_name_or_state(tmp_path, eye):
    folder = tmp_path / "in"
    names = ["a.1.jpg", "a.2.jpg", "x..JPG", "one/s.jpg", "two/s.jpg", "眼底 é.jpg"]
    for turn, name in enumerate(names):
        save(eye - (eye > 40) * eye.dtype.type(turn), folder / name, format="JPEG")
    (folder / "empty.jpg").touch()
    (folder / "half.jpg").write_bytes((folder / "a.1.jpg").read_bytes()[:9000])
    (folder / "._a.jpg").write_bytes(b"resource fork")
    for _ in range(2):  # The second run finds the first one's output inside its input.
        fundoscope.screen(folder, out=folder / "out")
    statuses = {Path(row["image"]): row["status"] for row in read_table(folder / "out/results.csv")}
    assert statuses == {folder / name: "graded" for name in names} | {
        folder / "empty.jpg": "unreadable",
        folder / "half.jpg": "unreadable",
    }
    assert len(list((folder / "out/report_pictures").glob("*.jpg"))) == len(names)


def test_a_table_gives_patients_and_its_text_stays_text(camera, tmp_path):
    rows = [
        {"File name": "007_L", "Patient ID": "=1+1", "Side": "OS", "Site": "north"},
        {"File name": "007_R", "Patient ID": "=1+1", "Side": "OD", "Site": "south"},
        {"File name": "gone.jpg", "Patient ID": "2", "Side": "OD", "Site": "south"},
    ]
    fundoscope.screen(write_table(camera / "list.csv", rows), out=tmp_path / "out")
    assert read_table(tmp_path / "out/results.csv")[2]["status"] == "unreadable"
    assert [
        (p["patient"], p["site"], p["triage"]) for p in read_table(tmp_path / "out/patients.csv")
    ] == [
        ("'=1+1", "north", "retake"),
        ("'=1+1", "south", "retake"),
        ("2", "south", "retake"),
    ]


def test_it_never_overwrites_an_input(camera):
    table = write_table(camera / "patients.csv", [{"image": "7_L.jpg"}])
    before = table.read_bytes()
    with pytest.raises(InputError, match="also an input"):
        fundoscope.screen(table, out=camera)
    with pytest.raises(InputError, match="not written by `screen`"):
        fundoscope.screen(camera, out=camera)
    assert table.read_bytes() == before


def test_a_kill_while_writing_leaves_the_earlier_results_whole(camera, tmp_path):
    out = tmp_path / "out"
    fundoscope.screen(camera / "7_L.jpg", out=out)
    before = {path: path.read_bytes() for path in out.rglob("[!.]*.*")}
    die = "import os, fundoscope.reports.screening as s\ns.render = lambda *a, **k: os._exit(9)"
    run("screen", camera, "-o", out, before=die, expect=9)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_no_report_leaves_none_from_an_earlier_run(camera, tmp_path):
    fundoscope.screen(camera, out=tmp_path / "out")
    fundoscope.screen(camera / "7_L.jpg", out=tmp_path / "out", report=False)
    assert sorted(p.name for p in (tmp_path / "out").glob("[!.]*")) == [
        "patients.csv",
        "results.csv",
    ]


def test_the_demo(tmp_path):
    done = run("demo", cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == f"Report: {tmp_path / 'fundoscope-demo/report.html'}"
    patients = read_table(tmp_path / "fundoscope-demo/patients.csv")
    assert [p["patient"] for p in patients if p["triage"] != "retake"] == ["healthy"]


@pytest.mark.skipif(not shutil.which("strace"), reason="strace sees the libraries' connections too")
def test_nothing_opens_a_network_connection(spotted, tmp_path):
    script = f"""
import fundoscope
table = {str(spotted)!r}
fundoscope.train("spots", table, label="spots", out="m.fundoscope")
fundoscope.evaluate(table, model="m.fundoscope", split="test", out="evaluated")
fundoscope.demo()
"""
    environment = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k}
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,execve", "-o", "calls"]
    subprocess.run(
        [*trace, sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True
    )
    calls = (tmp_path / "calls").read_text()
    assert "execve" in calls
    assert "AF_INET" not in calls
