"""From fundus photographs to a referral, and from labelled photographs to a validated model."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from fundoscope.errors import InputError

# Both libraries read these once, on import. Worker processes inherit them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"

# Each is loaded on first use, so that no command waits for another's libraries.
__all__ = [
    "InputError",
    "audit",
    "calibrate",
    "consensus",
    "demo",
    "evaluate",
    "list_models",
    "list_studies",
    "screen",
    "train",
]

if TYPE_CHECKING:
    from fundoscope.api.audit import audit
    from fundoscope.api.calibrate import calibrate
    from fundoscope.api.consensus import consensus
    from fundoscope.api.demo import demo
    from fundoscope.api.evaluate import evaluate
    from fundoscope.api.list_models import list_models
    from fundoscope.api.list_studies import list_studies
    from fundoscope.api.screen import screen
    from fundoscope.api.train import train
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'fundoscope' has no attribute {name!r}")
        return getattr(import_module(f"fundoscope.api.{name}"), name)
