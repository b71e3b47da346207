"""What a model file says about itself. It holds nothing about any one photograph or patient."""

from typing import Literal

from fundoscope.studies.schema import Study
from fundoscope.tomlfile import Settings

FORMAT_VERSION = 1

Method = Literal["probe", "finetune"]


class OperatingPoint(Settings):
    """Fitted on validation patients: probabilities are softmax(logits / temperature + offsets)."""

    temperature: float
    offsets: tuple[float, ...]
    thresholds: tuple[float, ...]
    """One for each of the finding's `steps`."""


class Epoch(Settings):
    training_loss: float
    validation_loss: float


class Score(Settings):
    """On the validation patients, who also fixed the thresholds: it flatters a little."""

    photographs: int
    auc: float | None
    sensitivity: float | None
    specificity: float | None


class Training(Settings):
    method: Method
    start: str
    """What the encoder started from."""
    seed: int
    photographs: dict[str, int]
    """In the training and in the validation split."""
    patients: dict[str, int]
    sites: dict[str, int]
    labels: dict[str, dict[str, int]]
    """For each finding, the photographs of each class and those of unknown class."""
    epochs: tuple[Epoch, ...] = ()
    compared: dict[str, float] = {}
    """Where several backbones were tried: the mean validation AUC of each."""


class Card(Settings):
    format_version: int = FORMAT_VERSION
    fundoscope_version: str
    study: Study
    """As it was trained: its backbone is a timm name, and its findings are those with a head."""
    terms: tuple[str, ...]
    """Of the encoder that it started from, and of its own study."""
    smallest_field: int
    """In pixels across. It grades nothing smaller."""
    waives: tuple[str, ...] = ()
    """The bundled model's checks that its own kind of photograph fails, as a disc close-up fails
    `full_view`. It grades such a photograph all the same, though that never clears an eye."""
    training: Training
    operating_points: dict[str, OperatingPoint]
    scores: dict[str, Score]
    recalibrated_on: int = 0
    """The number of photographs, if the operating points were refitted after training."""
