"""The network that says, for each column of a strip, which marks lie on it."""

from torch import Tensor, nn
from torch.nn import functional

from seetell.core.marks import KINDS
from seetell.models.marks.strips import HEIGHT
from seetell.models.training.layers import conv_block


class _DilatedBlock(nn.Module):
    """A residual block that looks `step` columns to either side."""

    def __init__(self, width: int, step: int) -> None:
        super().__init__()
        self.along = nn.Conv2d(width, width, (1, 3), padding=(0, step), dilation=(1, step), bias=False)
        self.norm, self.mix = nn.BatchNorm2d(width), nn.Conv2d(width, width, 1)
        nn.init.zeros_(self.mix.weight)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(functional.relu(self.norm(self.along(x))))


class MarksNetwork(nn.Module):
    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv_block(3, 16, 2, size=4), conv_block(16, 32, 2), conv_block(32, 32, (2, 1)))
        self.project = nn.Conv2d(32, width, (HEIGHT // 8, 1))
        # Together they see 13 line heights each way: far enough to tell a stroke that ends from a rule that runs on.
        self.blocks = nn.Sequential(*(_DilatedBlock(width, step) for step in (1, 3, 9, 18, 30, 2)))
        self.head = nn.Conv2d(width, len(KINDS), 1)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, strips: Tensor) -> Tensor:
        """[batch, HEIGHT, pixels, 3] -> logits [batch, kinds, pixels / 4]"""
        return self.head(self.blocks(self.project(self.stem(strips.permute(0, 3, 1, 2))))).squeeze(2)
