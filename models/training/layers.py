"""Layers that several models are built from."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def attention(queries: Tensor, keys: Tensor, values: Tensor, seen: Tensor | None = None) -> Tensor:
    """Scaled dot-product attention. In bfloat16 on a CPU, plain products are three times as fast as torch's kernel."""
    if seen is None and queries.is_cpu and queries.dtype == torch.bfloat16:
        return ((queries * queries.shape[-1] ** -0.5) @ keys.mT).softmax(-1) @ values
    return functional.scaled_dot_product_attention(queries, keys, values, seen)


def conv_block(
    inputs: int, outputs: int, stride: int | tuple[int, int] = 1, size: int = 3, dilation: int = 1
) -> nn.Sequential:
    padding = (size - 1) // 2 * dilation
    conv = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def text_stem() -> nn.Sequential:
    """The first layers of the quick recogniser, which STNet starts from: a feature for each 8 by 4 px of grey."""
    return nn.Sequential(
        conv_block(1, 24, 2, size=4), conv_block(24, 48, 2), conv_block(48, 64, (2, 1)), conv_block(64, 64)
    )


class ConvNeXtBlock(nn.Module):
    """`kernel` is its window, in rows and columns."""

    def __init__(self, width: int, hidden: int, kernel: tuple[int, int]) -> None:
        super().__init__()
        self.along = nn.Conv2d(width, width, kernel, padding=(kernel[0] // 2, kernel[1] // 2), groups=width)
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, hidden), nn.Linear(hidden, width)
        nn.init.zeros_(self.down.weight)

    def forward(self, x: Tensor) -> Tensor:
        """[batch, rows, columns, width]"""
        mixed = self.along(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return x + self.down(functional.relu(self.up(self.norm(mixed))))
