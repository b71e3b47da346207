"""Which files in a folder may be photographs.

Leaving a photograph out is worse than listing a stray file, which only gets an `unreadable` row.
So this names what is passed over, and everything else is taken.
"""

from collections.abc import Iterator
from pathlib import Path

from fundoscope.errors import InputError
from fundoscope.files import OUTPUT_MARKER

JUNK = frozenset(
    {
        # macOS
        *(".ds_store", "__macosx", ".appledouble", ".localized", "icon\r", ".fseventsd"),
        *(".spotlight-v100", ".temporaryitems", ".trashes", ".documentrevisions-v100"),
        # Windows
        *("thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
        # Linux and file servers
        *("lost+found", ".directory", ".thumbnails", ".trash", "@eadir", "#recycle", ".snapshot"),
        # Programming tools
        *(".ipynb_checkpoints", "__pycache__", ".git", ".hg", ".svn", ".venv", ".cache"),
        *(".gitignore", ".gitattributes", ".gitkeep"),
        # The index of a DICOM disc
        "dicomdir",
    }
)
JUNK_STARTS = ("._", "~$", ".~lock.", ".trash-", ".fundoscope-")

OTHER_NAMES = frozenset({"readme", "license", "licence", "makefile", "md5sums", "sha256sums"})
OTHER_SUFFIXES = frozenset(
    {
        *(".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".parquet", ".db", ".sqlite"),
        *(".txt", ".md", ".rst", ".log", ".json", ".jsonl", ".xml", ".toml", ".yaml", ".yml"),
        *(".ini", ".cfg", ".inf", ".xmp", ".md5", ".sha256", ".lnk", ".url"),
        *(".html", ".htm", ".css", ".js", ".svg", ".pdf", ".doc", ".docx", ".odt", ".rtf"),
        *(".ppt", ".pptx", ".py", ".pyc", ".ipynb", ".r", ".sh", ".bat", ".exe", ".dll"),
        *(".fundoscope", ".onnx", ".pt", ".pth", ".ckpt", ".safetensors", ".pkl", ".npz"),
        *(".zip", ".tar", ".tgz", ".7z", ".rar"),
        *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".wmv", ".webm", ".mpg", ".mpeg", ".mp3", ".wav"),
    }
)
# `a.tar.gz` is an archive, but `a.ppm.gz` is a photograph, of which the user should hear.
COMPRESSION_SUFFIXES = frozenset({".gz", ".bz2", ".xz", ".zst"})


def is_junk(name: str) -> bool:
    """Whether a file or folder of this name was left by a system or a tool, not by the user."""
    name = name.lower()
    return name in JUNK or name.startswith(JUNK_STARTS) or _is_our_draft(name)


def find_photographs(folder: Path) -> list[Path]:
    """Every file under `folder` that may be a photograph, sorted.

    Raises `InputError` if a folder cannot be listed.
    """
    return sorted(_walk(folder, frozenset()), key=lambda path: path.parts)


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    try:
        place = folder.resolve()
        paths = [path for path in folder.iterdir() if not is_junk(path.name)]
        is_output = (folder / OUTPUT_MARKER).exists()
        folders = {path for path in paths if path.is_dir()}
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be listed: {error.strerror}.") from error
    # A link back up is a loop. An output folder is searched only when it is asked for by name.
    if place in above or (is_output and above):
        return
    for path in paths:
        if path in folders:
            yield from _walk(path, above | {place})
        elif not _is_something_else(path):
            yield path


def _is_our_draft(name: str) -> bool:
    return name.startswith(".") and name.endswith(".part")


def _is_something_else(path: Path) -> bool:
    if path.suffix.lower() in COMPRESSION_SUFFIXES:
        path = Path(path.stem)
    return path.suffix.lower() in OTHER_SUFFIXES or path.name.lower() in OTHER_NAMES
