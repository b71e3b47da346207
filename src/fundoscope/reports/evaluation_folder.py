"""An evaluation's output folder, in which only what an earlier evaluation wrote is replaced."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from fundoscope.errors import InputError
from fundoscope.files import refuse_to_overwrite, replacing, write_text
from fundoscope.reports.pictures import FOLDER_NAME

REPORT, METRICS, PREDICTIONS = "report.html", "metrics.csv", "predictions.csv"
FIGURES, TABLES = "figures", "tables"
MANIFEST = ".fundoscope-evaluation"

Writer = Callable[[Path], None]


class EvaluationFolder:
    """It writes nothing until `write`, so a refused run leaves no trace."""

    def __init__(self, path: Path, *, inputs: Iterable[Path]) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. Give a folder for the output.")
        self.path = path
        manifest = path / MANIFEST
        listed = manifest.read_text("utf-8", "replace").splitlines() if manifest.exists() else []
        found = [*path.glob("*"), *path.glob(f"{FIGURES}/*"), *path.glob(f"{TABLES}/*")]
        self._ours = {file.relative_to(path).as_posix() for file in found} & set(listed)
        self.spare(inputs)
        self._refuse_others((REPORT, METRICS, PREDICTIONS))

    def spare(self, inputs: Iterable[Path]) -> None:
        replaced = [self.path / name for name in (REPORT, METRICS, PREDICTIONS, *self._ours)]
        names = {path.name.casefold() for path in replaced}
        pictures = (self.path / FOLDER_NAME).resolve()
        for given in inputs:
            if given.name.casefold() in names or given.is_symlink():
                refuse_to_overwrite(replaced, [given])
            if given.parent.name == FOLDER_NAME and given.parent.resolve() == pictures:
                raise InputError(f"{given} would be removed. Choose another place for the output.")

    def write(self, files: Mapping[str, Writer]) -> None:
        """All are written in full before any replaces an earlier run's."""
        self._refuse_others(files)
        with ExitStack() as stack:
            for name, write in files.items():
                write(stack.enter_context(replacing(self.path / name)))
            self._list({*files, *self._ours})
            for name in self._ours:
                (self.path / name).unlink(missing_ok=True)
        self._list(files)

    def _list(self, names: Iterable[str]) -> None:
        write_text(self.path / MANIFEST, "".join(f"{name}\n" for name in sorted(names)))

    def _refuse_others(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._ours and (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} was not written by an evaluation, and would be"
                    " overwritten. Choose another place for the output."
                )
