"""A trained model: an encoder, a linear head for each finding, and a gate."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.terms import Population
from fundoscope.models.card import Card, OperatingPoint
from fundoscope.models.encoder import Encoder, Encoding
from fundoscope.models.gate import Fence
from fundoscope.studies.labels import Labels, matches
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, GRADABLE, Finding

SOUND_REACH = 0.8

Floats = NDArray[np.float32]
Probabilities = dict[str, NDArray[np.float64]]
"""For each finding, photographs x classes."""


@dataclass(frozen=True, kw_only=True)
class Head:
    weight: Floats
    """Classes x features."""
    bias: Floats

    def logits(self, features: Floats) -> NDArray[np.float64]:
        return np.asarray(features @ self.weight.T + self.bias, np.float64)

    def pixel_logits(self, decoded: Floats) -> Floats:
        """A mask's or a point's head has four rows: each cell gives two by two pixels."""
        channels, rows, columns = decoded.shape
        # Not a matrix product, whose own threads would spin against the other photographs'.
        cells = np.einsum("oc,cp->op", self.weight, decoded.reshape(channels, -1))
        cells += self.bias[:, None]
        return np.asarray(cells.reshape(2, 2, rows, columns).transpose(2, 0, 3, 1)).reshape(
            2 * rows, 2 * columns
        )


@dataclass(frozen=True, kw_only=True)
class Model:
    card: Card
    encoder: Encoder
    heads: Mapping[str, Head]
    gate: Mapping[str, Fence]

    @property
    def name(self) -> str:
        return self.card.study.name

    @property
    def findings(self) -> Mapping[str, Finding]:
        return self.card.study.findings

    @property
    def views_disc(self) -> bool:
        return self.card.study.view.region == "disc"

    def is_for(self, population: Population) -> bool:
        return self.card.study.population in (population, None)

    def within_gate(self, looks: Mapping[str, Floats], calls: Labels) -> NDArray[np.bool_]:
        """For each photograph, given the model's own calls on it."""
        # Spoiled copies stretch the gate, and their room is not for pictures that look sound.
        stretched = self.card.study.schedule.spoil and GRADABLE in calls
        reach = np.where(calls[GRADABLE], SOUND_REACH, 1) if stretched else 1
        colour, texture = (self.gate[n].distance(looks[n]) for n in ("colour", "texture"))
        return np.atleast_1d((colour <= 1) & (texture <= reach))

    def probabilities(self, features: Floats) -> Probabilities:
        return {
            name: calibrated(head.logits(features), self.card.operating_points[name])
            for name, head in self.heads.items()
            if name in self.findings
        }

    def calls(self, probabilities: Probabilities) -> Labels:
        return consistent_calls(self.findings, self.card.operating_points, probabilities)

    def heatmap(self, name: str, encoding: Encoding) -> Floats:
        """Rows x columns from 0 to 1: where the evidence is that the finding is not normal."""
        weight = self.heads[name].weight
        split = self.findings[name].first_positive
        if split:
            towards = weight[split:].mean(axis=0) - weight[:split].mean(axis=0)
        else:
            towards = weight[self.heads[name].logits(encoding.features).argmax()] - weight.mean(0)
        # Pooling takes each channel mostly from its strongest cells, so they get its weight.
        cells = encoding.maps.reshape(len(towards), -1).astype(np.float64)
        evidence = (towards @ softmax(cells)).reshape(encoding.maps.shape[1:])
        # The blank corners stand out to a network, but hold nothing for a reader to see.
        share = cv2.resize(
            encoding.inside.astype(np.float32), evidence.shape[::-1], interpolation=cv2.INTER_AREA
        )
        seen = share >= 0.6 * share.max()
        evidence = np.where(seen, evidence - np.median(evidence[seen]), 0)
        evidence = np.maximum(cv2.GaussianBlur(evidence, (3, 3), 0.6), 0) * share
        return np.asarray(evidence / max(evidence.max(), 1e-9), np.float32)


def softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def calibrated(logits: NDArray[np.float64], point: OperatingPoint) -> NDArray[np.float64]:
    return softmax(logits / point.temperature + np.array(point.offsets))


def at_least(probabilities: NDArray[np.float64], step: int) -> NDArray[np.float64]:
    """The probability of the class `step` or a later one."""
    return np.asarray(np.minimum(probabilities[..., step:].sum(axis=-1), 1))


def call(
    finding: Finding, point: OperatingPoint, probabilities: NDArray[np.float64]
) -> NDArray[np.int64]:
    """The class of each photograph: the last step whose threshold it reaches."""
    reached = np.zeros(len(probabilities), np.int64)
    for step, threshold in zip(finding.steps, point.thresholds, strict=True):
        reached[at_least(probabilities, step) >= threshold] = step
    if finding.kind != "nominal":
        return reached
    # Nominal classes have no order, so the likeliest on that side of the threshold wins.
    split = finding.first_positive
    positive = np.arange(len(finding.classes)) >= split
    allowed = positive == (reached >= split)[:, None]
    likeliest = np.where(allowed, probabilities, -1).argmax(axis=1)
    return np.where(reached > split, reached, likeliest)  # The last may have its own threshold.


def consistent_calls(
    findings: Mapping[str, Finding],
    points: Mapping[str, OperatingPoint],
    probabilities: Probabilities,
) -> Labels:
    """Calls that agree with each other: an eye called grade 3 is also called referable."""
    calls = {name: call(findings[name], points[name], p) for name, p in probabilities.items()}
    for name, finding in findings.items():
        for label, rule in finding.derive.items():
            number = finding.classes.index(label)
            if number >= finding.first_positive and name not in ABOUT_THE_PHOTOGRAPH:
                negative = calls[name] < finding.first_positive
                calls[name][negative & matches(rule, findings, calls)] = number
    return calls
