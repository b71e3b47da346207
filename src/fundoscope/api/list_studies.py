"""`fundoscope studies`. In Python, `fundoscope.studies` is the package that holds them."""

from fundoscope.studies.catalogue import built_in_names, load_study
from fundoscope.studies.schema import Study


def list_studies() -> list[Study]:
    """The built-in studies."""
    return [load_study(name) for name in built_in_names()]
