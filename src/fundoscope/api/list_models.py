"""`fundoscope models`. In Python, `fundoscope.models` is the package that reads model files."""

from fundoscope.files import OneOrMore, as_paths
from fundoscope.models.card import Card
from fundoscope.models.file import BUNDLED_MODELS, load_model


def list_models(paths: OneOrMore = ()) -> list[Card]:
    """The cards of the given model files, or else of the bundled models."""
    return [load_model(path).card for path in as_paths(paths) or BUNDLED_MODELS.values()]
