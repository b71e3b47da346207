"""`fundoscope demo`."""

from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

from fundoscope.api.screen import Screening, screen
from fundoscope.files import StrPath, make_own_folder
from fundoscope.photos.field import cut_out, find_field
from fundoscope.photos.spoil import Fault, spoil


def demo(*, out: StrPath = "fundoscope-demo") -> Screening:
    """Screen scikit-image's public-domain photograph of a healthy eye, and spoiled copies of it."""
    retina = skimage.data.retina()
    left = cut_out(retina, find_field(retina), size=640)
    right = np.ascontiguousarray(left[:, ::-1])
    rng = np.random.default_rng(0)
    pictures = {
        "healthy_right": right,
        "healthy_left": left,
        "blurred_right": right,
        "blurred_left": spoil(left, Fault.BLURRED, rng),
        "exposure_right": spoil(right, Fault.DARK, rng),
        "exposure_left": spoil(left, Fault.WASHED_OUT, rng),
        "mix-up_right": spoil(right, Fault.CUT_OFF, rng),
        "mix-up_left": skimage.data.astronaut(),
    }
    folder = make_own_folder(Path(out) / "photographs")
    paths = [folder / f"{name}.jpg" for name in pictures]
    for path, pixels in zip(paths, pictures.values(), strict=True):
        Image.fromarray(pixels).save(path, quality=92)
    return screen(paths, out=out, pattern="{patient}_{eye}")
