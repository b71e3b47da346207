"""From fundus photographs to a referral, and from labelled photographs to a validated model."""

import os

# Both libraries read these once, on import. Worker processes inherit them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
