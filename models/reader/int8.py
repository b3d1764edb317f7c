"""The recognisers in 8 bits, and the rounding that the detector shares.

Their weights stay as they were trained, so training can go on from their files. The rounding is part of the exported
graph: the runtime rounds the weights once on loading, and then uses its integer kernels.
"""

import copy
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

LARGEST_WEIGHT = 63  # without VNNI, a processor adds pairs of products in 16 bits, which 127 would overflow
Range = tuple[float, float]


def in_8_bits(network: nn.Module, inputs: Tensor) -> nn.Module:
    """A copy, with each layer's ranges set by what these inputs give it. The first convolution stays exact."""
    network = copy.deepcopy(network).cpu().eval()
    ranges: dict[nn.Module, list[Range]] = {}

    def note(layer: nn.Module, given: tuple[Tensor], made: Tensor) -> None:
        ranges[layer] = [(min(0.0, float(x.min())), max(1e-3, float(x.max()))) for x in (*given, made)]

    blocks = [m for m in network.modules() if isinstance(m, nn.Sequential) and isinstance(m[0], nn.Conv2d)][1:]
    linears = [m for m in network.modules() if isinstance(m, nn.Linear)]
    hooks = [layer.register_forward_hook(note) for layer in (*blocks, *linears)]
    with torch.no_grad():
        network(inputs)
    for hook in hooks:
        hook.remove()
    for block in blocks:
        block.forward = partial(_convolved, block, steps_of(folded(block)[0]), ranges[block])
    for layer in linears:
        layer.forward = partial(_multiplied, layer, steps_of(layer.weight), ranges[layer])
    return network


def steps_of(weight: Tensor) -> Tensor:
    return weight.detach().flatten(1).abs().amax(1).clamp(min=1e-6) / LARGEST_WEIGHT


def folded(block: nn.Sequential) -> tuple[Tensor, Tensor]:
    conv, norm, _ = block
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    return conv.weight * gain[:, None, None, None], norm.bias - norm.running_mean * gain


def rounded(x: Tensor, low: float, high: float) -> Tensor:
    step = (high - low) / 255
    return torch.fake_quantize_per_tensor_affine(x, step, round(-low / step), 0, 255)


def rounded_weight(weight: Tensor, steps: Tensor, axis: int) -> Tensor:
    zeros = torch.zeros(len(steps), dtype=torch.int32)
    return torch.fake_quantize_per_channel_affine(weight, steps, zeros, axis, -128, 127)


def _convolved(block: nn.Sequential, steps: Tensor, ranges: list[Range], x: Tensor) -> Tensor:
    (weight, bias), conv = folded(block), block[0]
    weight = rounded_weight(weight, steps, 0)
    x = functional.conv2d(rounded(x, *ranges[0]), weight, bias, conv.stride, conv.padding)
    return rounded(x, *ranges[1])  # that range starts at 0, so this is the ReLU too


def _multiplied(layer: nn.Linear, steps: Tensor, ranges: list[Range], x: Tensor) -> Tensor:
    return rounded(x, *ranges[0]) @ rounded_weight(layer.weight.T, steps, 1) + layer.bias
