"""The masks that `screen --masks` writes."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from fundoscope.cohorts.sheet import column_name
from fundoscope.files import make_own_folder, replacing
from fundoscope.models.structures import Outline
from fundoscope.output import OutputFolder
from fundoscope.photos.mask import as_png

MASKS = "masks"
LONGEST_STEM = 40


class MaskFolder:
    """A mask's name ends in its content's digest, so one that was corrected by hand is known."""

    def __init__(self, out: OutputFolder) -> None:
        self.folder = make_own_folder(out.path / MASKS)
        self._used: set[Path] = set()

    def add(self, photograph: Path, outlines: Mapping[str, Outline]) -> dict[str, str]:
        """Return each one's path from the output folder. Threads may call this."""
        stem, paths = column_name(photograph.stem)[-LONGEST_STEM:], {}
        for name, outline in outlines.items():
            png = as_png(outline.mask())
            path = self.folder / name / f"{stem}-{_digest(png)}.png"
            while path.exists() and not _untouched(path):
                path = path.with_name(f"_{path.name}")
            self._used.add(path)
            with replacing(path) as draft:
                draft.write_bytes(png)
            paths[name] = path.relative_to(self.folder.parent).as_posix()
        return paths

    def remove_stale(self) -> None:
        """Call it once the new results are in place."""
        folders = {path.parent for path in self._used}  # Any other is where the user keeps some.
        for path in (path for folder in folders for path in folder.glob("*.png")):
            if path not in self._used and _untouched(path):
                path.unlink()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _untouched(path: Path) -> bool:
    named = re.search(r"-([0-9a-f]{12})$", path.stem)
    return named is not None and named[1] == _digest(path.read_bytes())
