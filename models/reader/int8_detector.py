"""The detector in 8 bits: the same weights and maps, in the operations for which the runtime has quick kernels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.models.reader.int8 import Range, folded, rounded, rounded_weight, steps_of
from seetell.models.reader.network import Detector

GROUP = 4  # neighbouring pixels that count as channels, since the integer kernels need four
CLIPPED = 1e-4  # the share of a map at each end that its range leaves out


class Map(NamedTuple):
    values: Tensor  # [batch, rows, columns, channels], but within a convolution or a sum
    range: Range

    def arranged(self, arrange: Callable[..., Tensor], *order: Any) -> "Map":
        """Rounding again changes nothing, but tells the runtime that it may move the bytes as they are."""
        return Map(rounded(arrange(self.values, order), *self.range), self.range)


class Int8Detector(Detector):
    """The given pages set the range of each map."""

    def __init__(self, trained: nn.Module, pages: Tensor) -> None:
        super().__init__()
        self.load_state_dict(trained.state_dict())
        self._ranges: dict[str, Range] = {}
        self._steps: dict[str, Tensor] = {}
        self._shifts: dict[str, Tensor] = {}
        with torch.no_grad():
            self.eval()(pages)

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        count, _, _, width = page.shape  # asking a map for its size would turn it back into floats
        at4 = self._blocks(self._first(page), "down4.1")
        at8 = self._blocks(at4, "down8.0", "down8.1")
        at16 = self._blocks(at8, "down16.0", "down16.1", "down16.2")
        at8 = self._blocks(self._merged(at8, at16, "from16", count, width // 8), "up8")
        at4 = self._blocks(self._merged(at4, at8, "from8", count, width // 4), "up4")
        cores, shapes = self._heads(at4, "cores", "shapes").split([4, 2], 1)
        return torch.pixel_shuffle(cores, 2), shapes, self._heads(at8, "survey")

    def _first(self, page: Tensor) -> Map:
        """Each group of pixels gives two columns of the first map, by the kernel at two places in three groups."""
        weight, bias = folded(self.get_submodule("down4.0"))
        blank = torch.zeros_like(weight)
        even = torch.cat([blank[..., 1:], weight, blank, blank[..., :1]], 3)
        odd = torch.cat([blank[..., :1], blank, weight, blank[..., 1:]], 3)
        weight = torch.cat([even, odd]).reshape(-1, 4, 3, GROUP).permute(0, 3, 1, 2)
        grouped = self._mapped("page", page.reshape(page.shape[0], page.shape[2], -1, GROUP))
        x = self._convolved("first", grouped, weight, torch.cat([bias, bias]), (2, 1), 1, relu=True)
        return x.arranged(torch.reshape, page.shape[0], -1, page.shape[3] // 2, bias.shape[0])

    def _blocks(self, x: Map, *names: str) -> Map:
        for name in names:
            block = self.get_submodule(name)
            conv = block[0]
            x = self._convolved(name, x, *folded(block), conv.stride, conv.padding, conv.dilation, relu=True)
        return x

    def _merged(self, fine: Map, coarse: Map, name: str, count: int, columns: int) -> Map:
        """The coarse map is doubled across by repeating its channels, and down by broadcasting."""
        conv = self.get_submodule(name)
        coarse = self._convolved(name, coarse, torch.cat([conv.weight] * 2), torch.cat([conv.bias] * 2))
        row = columns * conv.out_channels
        total = fine.arranged(torch.reshape, -1, 2, row).values + coarse.arranged(torch.reshape, -1, 1, row).values
        return self._mapped(f"{name} merged", total).arranged(torch.reshape, count, -1, columns, conv.out_channels)

    def _heads(self, x: Map, *names: str) -> Tensor:
        heads = [self.get_submodule(name) for name in names]
        weight = torch.cat([head.weight for head in heads]).flatten(1)
        product = x.values @ rounded_weight(weight.T, self._steps_of(names[0], weight), 1)
        return product.permute(0, 3, 1, 2) + torch.cat([head.bias for head in heads])[:, None, None]

    def _convolved(self, name: str, x: Map, weight: Tensor, bias: Tensor, *geometry: Any, relu: bool = False) -> Map:
        given = x.arranged(torch.permute, 0, 3, 1, 2).values
        near = rounded_weight(weight, self._steps_of(name, weight), 0)
        if name not in self._shifts:  # The bias makes up for what rounding the weights adds on average.
            self._shifts[name] = functional.conv2d(given, weight - near, None, *geometry).mean((0, 2, 3))
        made = functional.conv2d(given, near, bias + self._shifts[name], *geometry)
        return self._mapped(name, made, relu).arranged(torch.permute, 0, 2, 3, 1)

    def _steps_of(self, name: str, weight: Tensor) -> Tensor:
        if name not in self._steps:
            self._steps[name] = steps_of(weight)
        return self._steps[name]

    def _mapped(self, name: str, x: Tensor, relu: bool = False) -> Map:
        """A range that starts at 0 is the ReLU too."""
        if name not in self._ranges:
            low, high = np.quantile(x.numpy(), [CLIPPED, 1 - CLIPPED]).tolist()
            self._ranges[name] = 0.0 if relu else min(0.0, low), max(1e-3, high)
        return Map(rounded(x, *self._ranges[name]), self._ranges[name])
