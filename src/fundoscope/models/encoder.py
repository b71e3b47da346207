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
from fundoscope.photos.field import field_mask
from fundoscope.photos.photograph import Pixels
from fundoscope.studies.schema import View

Floats = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Encoding:
    features: Floats
    """`maps`, pooled: what the heads read."""
    maps: Floats
    """Channels x rows x columns: what heatmaps are made of."""
    inside: NDArray[np.uint8]
    """The field, over the view."""
    looks: dict[str, Floats]
    """What the gate reads."""
    decoded: Floats | None = None
    """A U-Net's last layer, at half the view's size: what masks and points are made of."""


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
        outputs = self._run(crop, tile=False)
        return Encoding(
            features=outputs["features"],
            maps=outputs["maps"],
            inside=field_mask(crop),
            looks={"colour": colour_summary(crop), "texture": outputs["texture"]},
            decoded=outputs.get("decoded"),
        )

    def decode(self, tile: Pixels) -> Floats:
        """`Encoding.decoded`, for a tile of the field at the view's `detail`."""
        return self._run(tile, tile=True)["decoded"]

    def _run(self, crop: Pixels, *, tile: bool) -> dict[str, Floats]:
        session = self._start()
        picture = network_input(crop, self.view, tile=tile).transpose(2, 0, 1)[None]
        values = session.run(None, {"view": np.ascontiguousarray(picture)})
        return {out.name: v[0] for out, v in zip(session.get_outputs(), values, strict=True)}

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
