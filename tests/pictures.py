"""Pictures that must never be cleared. They share no code with the faults that training makes."""

import cv2
import numpy as np
import skimage.data
from PIL import Image, ImageEnhance, ImageFilter

DISC, FOVEA = (213, 648), (706, 706)
"""In scikit-image's retina, as read off a grid laid over it."""


def cut_off(eye):
    hidden = eye.copy()
    hidden[: round(0.6 * len(eye))] = 0
    return hidden


DEGRADED = {
    "blurred": lambda eye: np.asarray(
        Image.fromarray(eye).filter(ImageFilter.GaussianBlur(len(eye) / 80))
    ),
    "dark": lambda eye: np.asarray(ImageEnhance.Brightness(Image.fromarray(eye)).enhance(0.1)),
    "washed out": lambda eye: (0.25 * eye + 190).astype(np.uint8),
    "cut off": cut_off,
}


def in_a_round_field(pixels):
    square = cv2.resize(pixels, (600, 600))
    y, x = np.ogrid[-300:300, -300:300]
    square[np.hypot(x, y) > 295] = 0
    return square


def reddened(pixels):
    return in_a_round_field((pixels * [1, 0.55, 0.3]).astype(np.uint8))


def scanned_form(_):
    page = np.full((900, 640, 3), (245, 243, 235), np.uint8)
    for line in range(60, 860, 40):
        cv2.putText(page, "Name ______ Date of birth ______", (30, line), 0, 0.9, (20, 20, 60), 2)
    return page


def oct_scan(_):
    y, x = np.mgrid[:500, :760]
    depth = y - 200 - 40 * np.exp(-(((x - 380) / 60) ** 2))
    layers = (depth > 0) * (depth < 130) * (120 + 70 * np.cos(depth / 7)) + 15
    return np.clip(layers * np.random.default_rng(0).gamma(6, 1 / 6, y.shape), 0, 255).astype(
        np.uint8
    )


NOT_FUNDUS = {
    "grey": lambda eye: cv2.cvtColor(eye, cv2.COLOR_RGB2GRAY),
    "red-free": lambda eye: eye * np.array([0, 1, 0], np.uint8),
    "fluorescein": lambda eye: (255 - eye[..., 1]) * (eye[..., 0] > 30),
    "channels swapped": lambda eye: eye[..., ::-1],
    "scanned form": scanned_form,
    "OCT": oct_scan,
    "portrait": lambda _: skimage.data.astronaut(),
    "cat": lambda _: in_a_round_field(skimage.data.chelsea()),
    "coffee": lambda _: in_a_round_field(skimage.data.coffee()),
    "reddened cat": lambda _: reddened(skimage.data.chelsea()),
    "histology": lambda _: in_a_round_field(skimage.data.immunohistochemistry()),
    "noise": lambda _: reddened(np.random.default_rng(0).integers(0, 256, (600, 600, 3))),
}
