"""A recogniser that computes in 8 bits.

Its weights stay as they were trained, so training can go on from its file. The rounding is part of the exported graph:
the runtime rounds the weights once on loading, and then uses its integer kernels.
"""

import copy
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.models.reader.network import Recogniser

LARGEST_WEIGHT = 63  # without VNNI, a processor adds pairs of products in 16 bits, which 127 would overflow


def in_8_bits(network: Recogniser, strips: Tensor) -> Recogniser:
    """A copy, with each layer's range set by what these strips give it. The first convolution stays exact."""
    network = copy.deepcopy(network).cpu().eval()
    ranges: dict[nn.Module, tuple[float, float]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        ranges[layer] = min(0.0, float(inputs[0].min())), max(1e-3, float(inputs[0].max()))

    linears = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in (*network.stem[1:], *linears)]
    with torch.no_grad():
        network(strips)
    for hook in hooks:
        hook.remove()
    after = [*network.stem[2:], network.project]
    for block, following in zip(network.stem[1:], after, strict=True):
        block.forward = partial(_convolved, block, _steps(_folded(block)[0]), ranges[block], ranges[following])
    for layer in linears:
        layer.forward = partial(_multiplied, layer, _steps(layer.weight), ranges[layer])
    return network


def _steps(weight: Tensor) -> Tensor:
    return weight.detach().flatten(1).abs().amax(1).clamp(min=1e-6) / LARGEST_WEIGHT


def _folded(block: nn.Sequential) -> tuple[Tensor, Tensor]:
    conv, norm, _ = block
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    return conv.weight * gain[:, None, None, None], norm.bias - norm.running_mean * gain


def _rounded(x: Tensor, low: float, high: float) -> Tensor:
    step = (high - low) / 255
    return torch.fake_quantize_per_tensor_affine(x, step, round(-low / step), 0, 255)


def _rounded_weight(weight: Tensor, steps: Tensor, axis: int) -> Tensor:
    return torch.fake_quantize_per_channel_affine(
        weight, steps, torch.zeros(len(steps), dtype=torch.int32), axis, -128, 127
    )


def _convolved(
    block: nn.Sequential, steps: Tensor, before: tuple[float, float], after: tuple[float, float], x: Tensor
) -> Tensor:
    (weight, bias), conv = _folded(block), block[0]
    x = functional.conv2d(_rounded(x, *before), _rounded_weight(weight, steps, 0), bias, conv.stride, conv.padding)
    return _rounded(x, *after)  # its range starts at 0, so this is the ReLU too


def _multiplied(layer: nn.Linear, steps: Tensor, before: tuple[float, float], x: Tensor) -> Tensor:
    return _rounded(x, *before) @ _rounded_weight(layer.weight.T, steps, 1) + layer.bias
