"""A command's output folder, in which only what that command wrote before is replaced."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from fundoscope.errors import InputError
from fundoscope.files import refuse_to_overwrite, replacing, write_text

REPORT = "report.html"
PICTURES = "report_pictures"

Writer = Callable[[Path], None]


class OutputFolder:
    """Make it before the work starts: it refuses a bad place at once, and writes nothing yet."""

    def __init__(
        self, path: Path, *, command: str, names: Iterable[str], inputs: Iterable[Path]
    ) -> None:
        if path.is_file():
            raise InputError(f"{path} is a file. Give a folder for the output.")
        self.path, self._command, self._names = path, command, tuple(names)
        self._manifest = path / f".fundoscope-{command}"
        listed = self._manifest.read_text("utf-8", "replace") if self._manifest.exists() else ""
        self._ours = {
            name
            for name in listed.splitlines()
            if (path / name).is_file() and (path / name).resolve().is_relative_to(path.resolve())
        }
        self.spare(inputs)
        self._refuse_others(self._names)

    def spare(self, inputs: Iterable[Path]) -> None:
        replaced = [self.path / name for name in (*self._names, *self._ours)]
        names = {path.name.casefold() for path in replaced}
        pictures = (self.path / PICTURES).resolve()
        for given in inputs:
            if given.name.casefold() in names or given.is_symlink():
                refuse_to_overwrite(replaced, [given])
            if given.parent.name == PICTURES and given.parent.resolve() == pictures:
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
        write_text(self._manifest, "".join(f"{name}\n" for name in sorted(names)))

    def _refuse_others(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self._ours:
                _check_not_in_use(self.path / name)
            elif (self.path / name).exists():
                raise InputError(
                    f"{self.path / name} was not written by `{self._command}`, and would be"
                    " overwritten. Choose another place for the output."
                )


def _check_not_in_use(path: Path) -> None:
    try:
        path.open("r+b").close()
    except FileNotFoundError:
        pass
    except PermissionError as error:
        raise InputError(f"{path} cannot be replaced. If it is open in Excel, close it.") from error
