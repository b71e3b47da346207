"""What a model file says about itself. It holds nothing about any one photograph or patient."""

from fundoscope.studies.schema import Method, Study
from fundoscope.tomlfile import Settings

FORMAT_VERSION = 1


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


class MaskScore(Settings):
    """On the validation photographs, which also fixed the threshold."""

    threshold: float
    photographs: int
    dice: float | None
    """Of their areas together."""


class PointScore(Settings):
    photographs: int
    distance: float | None
    """The mean, as a share of the field's width."""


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
    marked: dict[str, int] = {}
    """For each mask and point, the photographs that have it."""
    epochs: tuple[Epoch, ...] = ()
    compared: dict[str, float] = {}
    """Where several backbones were tried: the mean validation score of each."""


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
    """The bundled model's checks that its own kind of photograph fails: `gradable` or `macula`.
    It grades such a photograph all the same, though that never clears an eye."""
    training: Training
    operating_points: dict[str, OperatingPoint]
    scores: dict[str, Score]
    masks: dict[str, MaskScore] = {}
    points: dict[str, PointScore] = {}
    recalibrated_on: int = 0
    """The number of photographs, if the operating points were refitted after training."""
