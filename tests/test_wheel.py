import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.commands import WITHOUT_PYTORCH
from tests.phantoms import read_table

ROOT = Path(__file__).parents[1]


def test_the_wheel_screens_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    script = f"{WITHOUT_PYTORCH}\nimport fundoscope\nfundoscope.demo()\nprint(fundoscope.__file__)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    where = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert where.startswith(str(tmp_path / "installed"))
    assert read_table(tmp_path / "fundoscope-demo/results.csv")[0]["triage"] == "routine"
