"""A network as one ONNX file, from which inference runs and training can go on."""

import copy
import io
import warnings
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from seetell.models.runtime import locate

HALF = ":half"
N = TypeVar("N", bound=nn.Module)


def write(network: nn.Module, example: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    """Weights keep their names and are stored as float16; the runtime widens and folds them on loading."""
    free = {name: {axis: f"{name}{axis}" for axis in range(value.ndim)} for name, value in example.items()}
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(network).cpu().eval(), tuple(example.values()), buffer, dynamo=False, opset_version=20,
            input_names=list(example), output_names=outputs, dynamic_axes=free, do_constant_folding=False,
        )  # fmt: skip
    model = onnx.load_from_string(buffer.getvalue())
    for node in model.graph.node:
        node.doc_string = ""
    for stored in model.graph.initializer:
        if stored.data_type == onnx.TensorProto.FLOAT and len(stored.dims) > 1:
            name = stored.name
            stored.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(stored).astype(np.float16), name + HALF))
            model.graph.node.insert(0, helper.make_node("Cast", [name + HALF], [name], to=onnx.TensorProto.FLOAT))
    draft = path.with_suffix(".part")
    draft.write_bytes(model.SerializeToString())
    draft.replace(path)


def weights(path: Path) -> dict[str, Tensor]:
    graph = onnx.load(path, load_external_data=False).graph
    stored = {t.name.removesuffix(HALF): torch.tensor(numpy_helper.to_array(t)) for t in graph.initializer}
    # The exporter stores equal tensors once.
    return stored | {
        n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == "Identity" and n.input[0] in stored
    }


def filled(network: N, stored: dict[str, Tensor]) -> N:
    state = network.state_dict()
    network.load_state_dict({n: v if n.endswith("num_batches_tracked") else stored[n] for n, v in state.items()})
    return network


def started(network: N, init: str | None, file: str) -> N:
    """The network, with the weights in that file of the model `init` if one is named."""
    return filled(network, weights(locate(init) / file)) if init else network
