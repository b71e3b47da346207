"""Photographs and heatmaps for the reports."""

import base64
import hashlib
import re
import shutil

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.files import OUTPUT_MARKER, make_own_folder, replacing
from fundoscope.output import PICTURES, OutputFolder
from fundoscope.photos.photograph import Pixels


class PictureFolder:
    """Pictures are named by their content, so a report never shows one from another run."""

    def __init__(self, out: OutputFolder) -> None:
        self.folder = out.path / PICTURES
        make_own_folder(self.folder)
        self._used: set[str] = set()

    def add(self, pixels: Pixels) -> str:
        """Return its address relative to the report. Threads may call this."""
        jpeg = cv2.imencode(
            ".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 85]
        )[1]
        return self._write(jpeg.tobytes(), "jpg")

    def add_drawing(self, svg: str) -> str:
        return self._write(svg.encode(), "svg")

    def _write(self, content: bytes, suffix: str) -> str:
        name = f"{hashlib.sha256(content).hexdigest()[:24]}.{suffix}"
        self._used.add(name)
        with replacing(self.folder / name) as draft:
            draft.write_bytes(content)
        return f"{PICTURES}/{name}"

    def remove_stale(self) -> None:
        """Call it once the new report is in place."""
        for path in self.folder.iterdir():
            if (
                re.fullmatch(r"[0-9a-f]{24}\.(jpg|svg)|\..*\.part", path.name)
                and path.name not in self._used
            ):
                path.unlink()
        if [path.name for path in self.folder.iterdir()] == [OUTPUT_MARKER]:
            shutil.rmtree(self.folder)


def heatmap_overlay(heatmap: NDArray[np.float32]) -> str:
    """A tiny PNG, as a data address, to stretch over the crop. Cyan is no colour of the retina."""
    overlay = np.empty((*heatmap.shape, 4), np.uint8)
    overlay[..., :3] = 255, 235, 0
    overlay[..., 3] = 170 * np.clip((heatmap - 0.2) / 0.8, 0, 1)
    return (
        "data:image/png;base64,"
        + base64.b64encode(cv2.imencode(".png", overlay)[1].tobytes()).decode()
    )
