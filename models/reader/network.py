"""The reader's networks. All are plain convolutions, which a CPU trains and runs at near its peak."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.models.reader.alphabet import ALPHABET
from seetell.models.reader.strips import HEIGHT


def _conv(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, size: int = 3, dilation: int = 1) -> nn.Module:
    padding = (size - 1) // 2 * dilation
    conv = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Mixer(nn.Module):
    """A ConvNeXt block. `reach` is its window, in rows and columns."""

    def __init__(self, width: int, hidden: int, reach: tuple[int, int]) -> None:
        super().__init__()
        self.along = nn.Conv2d(width, width, reach, padding=(reach[0] // 2, reach[1] // 2), groups=width)
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, hidden), nn.Linear(hidden, width)
        nn.init.zeros_(self.down.weight)

    def forward(self, x: Tensor) -> Tensor:
        """[batch, rows, columns, width]"""
        mixed = self.along(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return x + self.down(functional.relu(self.up(self.norm(mixed))))


class Recogniser(nn.Module):
    """The `close` one costs four times as much, and is kept for the lines that the other doubts."""

    def __init__(self, close: bool = False) -> None:
        super().__init__()
        if close:
            stem = [_conv(1, 32, 2, size=4), _conv(32, 64, 2), _conv(64, 64), _conv(64, 96, (2, 1))]
            stem += [_conv(96, 96), _conv(96, 96)]
        else:
            stem = [_conv(1, 24, 2, size=4), _conv(24, 48, 2), _conv(48, 64, (2, 1)), _conv(64, 64)]
        width, hidden, depth, reach = (256, 640, 8, 11) if close else (192, 384, 4, 7)
        self.stem = nn.Sequential(*stem)
        self.project = nn.Linear(stem[-1][0].out_channels * HEIGHT // 8, width)
        self.blocks = nn.Sequential(*(Mixer(width, hidden, (1, reach)) for _ in range(depth)))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, len(ALPHABET))

    def forward(self, strip: Tensor) -> Tensor:
        """[batch, 1, HEIGHT, pixels] -> logits [batch, pixels / 4, characters]"""
        columns = self.stem(strip).permute(0, 3, 2, 1).flatten(2)
        return self.head(self.norm(self.blocks(self.project(columns).unsqueeze(1)).squeeze(1)))


class Detector(nn.Module):
    """A small U-Net. `detection.py` says what its maps mean."""

    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(_conv(1, 16, 2, size=4), _conv(16, 24, 2))
        self.down8 = nn.Sequential(_conv(24, 48, 2), _conv(48, 48))
        self.down16 = nn.Sequential(_conv(48, 64, 2), _conv(64, 64), _conv(64, 64, dilation=2))
        self.from16, self.up8 = nn.Conv2d(64, 48, 1), _conv(48, 48)
        self.from8, self.up4 = nn.Conv2d(48, 24, 1), _conv(24, 32)
        self.cores, self.shapes = nn.Conv2d(32, 4, 1), nn.Conv2d(32, 2, 1)
        self.survey = nn.Conv2d(48, 4, 1)

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[batch, 1, h, w] -> cores [batch, 1, h/2, w/2], shapes [batch, 2, h/4, w/4], survey [batch, 4, h/8, w/8]"""
        at4 = self.down4(page)
        at8 = self.down8(at4)
        at8 = self.up8(at8 + functional.interpolate(self.from16(self.down16(at8)), scale_factor=2.0))
        at4 = self.up4(at4 + functional.interpolate(self.from8(at8), scale_factor=2.0))
        return torch.pixel_shuffle(self.cores(at4), 2), self.shapes(at4), self.survey(at8)
