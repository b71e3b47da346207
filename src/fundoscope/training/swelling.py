"""Made-up swelling of a disc. Real examples come from few cameras, and mostly from older eyes."""

import cv2
import numpy as np

from fundoscope.photos.field import field_mask, masked
from fundoscope.photos.photograph import Pixels

RAYS = 360


def swell(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """Widen the disc, and smear its margin along the nerve fibres into a pale, streaked halo."""
    size, inside = len(crop), field_mask(crop)
    pixels = np.where(inside[..., None], crop, cv2.mean(crop, inside)[:3]).astype(np.float32)
    y, x = np.mgrid[:size, :size].astype(np.float32) - (size - 1) / 2
    angle = (np.arctan2(y, x) / (2 * np.pi) % 1 * RAYS).astype(int) % RAYS

    def round_the_clock(waves: int) -> np.ndarray:
        values = rng.standard_normal(waves)
        steps = np.arange(RAYS) / RAYS * waves
        return np.asarray(np.interp(steps, np.arange(waves), values, period=waves)[angle])

    radius = np.hypot(x, y) / (size * rng.uniform(0.27, 0.38) * (1 + 0.06 * round_the_clock(7)))
    cover = np.exp(-(radius**5))[..., None]

    def drawn_from(nearer: np.ndarray) -> np.ndarray:
        maps = ((axis * nearer + (size - 1) / 2).astype(np.float32) for axis in (x, y))
        return cv2.remap(pixels, next(maps), next(maps), cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)

    # Vessels run outwards, so they survive a smear that the margin does not.
    bulge = 1 - rng.uniform(0.1, 0.3) * np.exp(-(radius**4))
    reach = np.linspace(-1, 1, 13) * rng.uniform(0.25, 0.45)
    smeared = np.mean([drawn_from(bulge * (1 + step)) for step in reach], axis=0)

    # The cup fills in and reddens.
    usual = np.median(smeared[(radius > 0.3) & (radius < 0.8)], axis=0)
    centre = np.exp(-((radius / 0.45) ** 2))[..., None] * rng.uniform(0.4, 0.9)
    smeared += centre * (usual * [1.03, 0.88, 0.9] - cv2.GaussianBlur(smeared, (0, 0), size / 30))
    halo = np.exp(-(((radius - 0.72) / 0.25) ** 2)) * (1 + 0.2 * round_the_clock(90))
    smeared += halo[..., None] * usual * rng.uniform(0.04, 0.25) * rng.uniform([0.2, 0.8, 1], 1.3)

    # In a young eye the vessels stay sharp, and dip in and out of the swelling.
    widened = drawn_from(bulge) + 1
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size // 18 | 1,) * 2)
    shadow = widened / cv2.morphologyEx(widened, cv2.MORPH_CLOSE, brush)
    patchy = cv2.resize(rng.uniform(0.3, 1.3, (8, 8)), (size, size))
    smeared *= shadow ** (rng.uniform(0, 1) * patchy[..., None])
    return masked((pixels + cover * (smeared - pixels)).clip(0, 255).astype(np.uint8), inside)
