"""`fundoscope models`. In Python, `fundoscope.models` is the package that reads model files."""

from fundoscope.files import OneOrMore, as_paths
from fundoscope.models.card import Card
from fundoscope.models.file import bundled_model, load_model


def list_models(paths: OneOrMore = ()) -> list[Card]:
    """The cards of the given model files, or else of the bundled models."""
    return [load_model(path).card for path in as_paths(paths)] or [bundled_model().card]
