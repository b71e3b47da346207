"""Running an encoder with ONNX Runtime."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from fundoscope.models.gate import colour_summary
from fundoscope.models.views import network_input
from fundoscope.photos.photograph import Pixels
from fundoscope.studies.schema import View

Floats = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Encoding:
    features: Floats
    """`maps`, pooled: what the heads read."""
    maps: Floats
    """Channels x rows x columns: what heatmaps are made of."""
    looks: dict[str, Floats]
    """What the gate reads."""


class Encoder:
    """Threads may share one. Each pass uses one core, which is faster than splitting a pass."""

    def __init__(self, graph: bytes, view: View) -> None:
        self.graph = graph
        self.view = view
        self._session: onnxruntime.InferenceSession | None = None
        self._lock = Lock()

    @cached_property
    def identity(self) -> str:
        """Equal for encoders that give the same encoding, so that models can share a pass."""
        return hashlib.sha256(self.graph).hexdigest() + self.view.model_dump_json()

    def encode(self, crop: Pixels) -> Encoding:
        picture = network_input(crop, self.view).transpose(2, 0, 1)[None]
        features, maps, texture = self._start().run(
            ["features", "maps", "texture"], {"view": np.ascontiguousarray(picture)}
        )
        looks = {"colour": colour_summary(crop), "texture": texture[0]}
        return Encoding(features=features[0], maps=maps[0], looks=looks)

    def _start(self) -> onnxruntime.InferenceSession:
        with self._lock:
            if self._session is None:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                options.log_severity_level = 3
                self._session = onnxruntime.InferenceSession(
                    self.graph, options, providers=["CPUExecutionProvider"]
                )
            return self._session
