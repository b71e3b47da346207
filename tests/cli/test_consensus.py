import typer
from typer.testing import CliRunner

from fundoscope.cli.consensus import consensus


def test_the_summary(tmp_path):
    app = typer.Typer()
    app.command()(consensus)
    (tmp_path / "g.csv").write_text("image,ana,bo,cy\na,0,0,\nb,2,2,\nc,1,2,1\nd,3,4,\n")
    options = ["-o", str(tmp_path / "out"), "--senior", "cy", "--label", "dr_grade"]
    result = CliRunner().invoke(app, [str(tmp_path / "g.csv"), *options])
    assert result.exit_code == 0
    assert "dr_grade: 4 photographs; 2 unanimous, 1 arbitrated, 1 unresolved" in result.output
    assert "does not qualify, and was still heard" in result.output
    assert "unresolved.csv" in result.output
