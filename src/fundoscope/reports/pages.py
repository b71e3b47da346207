"""Rendering a page from reports/templates/. Each opens offline, and escapes what users wrote."""

import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from fundoscope import __version__
from fundoscope.clinical.terms import NOTICE


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("fundoscope.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made = datetime.datetime.now().strftime("%Y-%m-%d %H:%M")
    return environment.get_template(template).render(
        notice=NOTICE, version=__version__, made=made, **values
    )
