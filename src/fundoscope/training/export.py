"""Between PyTorch and the ONNX graph, which holds the only copy of an encoder's weights."""

import logging
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from fundoscope.training.network import Network

PREFIX = "network."


class _Outputs(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.outputs(view).values())


def to_graph(network: Network, size: int) -> bytes:
    """Weights keep their PyTorch names, unfused, so that they can be trained further."""
    outputs = _Outputs(network.cpu().to(memory_format=torch.contiguous_format)).eval()
    view = torch.zeros(1, 3, size, size)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            outputs,
            (view,),
            input_names=["view"],
            output_names=list(network.outputs(view)),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes source paths and stack traces, which would tell of the training computer.
    del graph.value_info[:]
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    for weight in graph.initializer:
        values = numpy_helper.to_array(weight)
        # Vectors stay as they are: they are small, and a variance can be beyond half precision.
        if values.dtype == np.float32 and values.ndim > 1:
            name = weight.name
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}:half"))
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
    return bytes(model.SerializeToString())


def load_graph(network: Network, graph: bytes) -> None:
    weights = {
        weight.name.removeprefix(PREFIX).removesuffix(":half"): torch.tensor(
            numpy_helper.to_array(weight)
        )
        for weight in onnx.load_from_string(graph).graph.initializer
        if weight.name.startswith(PREFIX)
    }
    # The graph lacks only what the encoder never runs, such as the layers of ImageNet's head.
    network.load_state_dict(weights, strict=False)
