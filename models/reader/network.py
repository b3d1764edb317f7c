"""The reader's networks. All are plain convolutions, which a CPU trains and runs at near its peak."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.models.reader.alphabet import ALPHABET
from seetell.models.reader.strips import HEIGHT
from seetell.models.training.layers import ConvNeXtBlock, conv_block, text_stem


class Recogniser(nn.Module):
    """The `close` one costs four times as much, and is kept for the lines that the other doubts."""

    def __init__(self, close: bool = False, classes: int = len(ALPHABET)) -> None:
        super().__init__()
        if close:
            stem = [conv_block(1, 32, 2, size=4), conv_block(32, 64, 2), conv_block(64, 64), conv_block(64, 96, (2, 1))]
            stem += [conv_block(96, 96), conv_block(96, 96)]
        else:
            stem = list(text_stem())
        width, hidden, depth, kernel = (256, 640, 8, 11) if close else (192, 384, 4, 7)
        self.stem = nn.Sequential(*stem)
        self.project = nn.Linear(stem[-1][0].out_channels * HEIGHT // 8, width)
        self.blocks = nn.Sequential(*(ConvNeXtBlock(width, hidden, (1, kernel)) for _ in range(depth)))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, classes)

    def forward(self, strip: Tensor) -> Tensor:
        """[batch, 1, HEIGHT, pixels] -> logits [batch, pixels / 4, characters]"""
        columns = self.stem(strip).permute(0, 3, 2, 1).flatten(2)
        return self.head(self.norm(self.blocks(self.project(columns).unsqueeze(1)).squeeze(1)))


class Detector(nn.Module):
    """A small U-Net. `detection.py` says what its maps mean."""

    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(conv_block(1, 16, 2, size=4), conv_block(16, 24, 2))
        self.down8 = nn.Sequential(conv_block(24, 48, 2), conv_block(48, 48))
        self.down16 = nn.Sequential(conv_block(48, 64, 2), conv_block(64, 64), conv_block(64, 64, dilation=2))
        self.from16, self.up8 = nn.Conv2d(64, 48, 1), conv_block(48, 48)
        self.from8, self.up4 = nn.Conv2d(48, 24, 1), conv_block(24, 32)
        self.cores, self.shapes = nn.Conv2d(32, 4, 1), nn.Conv2d(32, 2, 1)
        self.survey = nn.Conv2d(48, 4, 1)

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[batch, 1, h, w] -> cores [batch, 1, h/2, w/2], shapes [batch, 2, h/4, w/4], survey [batch, 4, h/8, w/8]"""
        at4 = self.down4(page)
        at8 = self.down8(at4)
        at8 = self.up8(at8 + functional.interpolate(self.from16(self.down16(at8)), scale_factor=2.0))
        at4 = self.up4(at4 + functional.interpolate(self.from8(at8), scale_factor=2.0))
        return torch.pixel_shuffle(self.cores(at4), 2), self.shapes(at4), self.survey(at8)
