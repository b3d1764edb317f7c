"""The vision encoder: Swin, with a positional encoding added to its feature map."""

import math

import torch
from timm.models.swin_transformer import SwinTransformerStage
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from seetell.models.reader.network import Recogniser
from seetell.models.stnet.config import LOCATIONS, Config


def sinusoids(places: Tensor, size: int, shortest: float = 16.0, longest: float = 2400.0) -> Tensor:
    """[...] -> [..., size], with wavelengths evenly spread on a log scale (Vaswani et al., 2017)."""
    lengths = torch.logspace(math.log10(shortest), math.log10(longest), size // 2, device=places.device)
    angles = 2 * math.pi * places[..., None] / lengths
    return torch.cat([angles.sin(), angles.cos()], -1)


def reader_stem(recogniser: Recogniser) -> nn.Sequential:
    """Its convolutions with their batch norms folded in, frozen: they cost a third of what trained ones would."""
    folded = [(fuse_conv_bn_eval(conv, norm), relu) for conv, norm, relu in recogniser.eval().stem]
    return nn.Sequential(*(layer for pair in folded for layer in pair)).requires_grad_(False)


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, reads = config, config.stem == "reader"
        if reads:  # each token is 16 px high and 8 wide, so that a character has one of its own
            self.stem = reader_stem(Recogniser())
            self.patches = nn.Conv2d(self.stem[-2].out_channels, config.embed, 4, 2, 1)
        else:
            self.patches = nn.Conv2d(3, config.embed, config.patch, config.patch)
        self.norm = nn.LayerNorm(config.embed)
        self.stages = nn.Sequential()
        grid = config.frame[0] // config.patch, config.frame[1] // config.patch
        rates = torch.linspace(0, config.dropout, sum(config.depths)).split(list(config.depths))
        for number, (depth, heads) in enumerate(zip(config.depths, config.swin_heads, strict=True)):
            stage = SwinTransformerStage(
                config.embed << max(0, number - 1), config.embed << number, grid, depth, downsample=number > 0,
                num_heads=heads, window_size=config.window, always_partition=reads, dynamic_mask=reads,
                drop_path=rates[number].tolist(),
            )  # fmt: skip
            grid = stage.output_resolution
            self.stages.append(stage)
        self.last_norm = nn.LayerNorm(config.width) if reads else nn.Identity()  # Donut has none

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [pages, channels, height, width] -> Z [pages, cells, D], and each cell's location [cells, 2]."""
        x = pixels.float().contiguous(memory_format=torch.channels_last)
        # The recogniser knows paper at about -0.4 and ink at about 2.6.
        x = self.stem(2.6 - x * (3 / 255)) if self.config.stem == "reader" else x / 127.5 - 1
        features = self.last_norm(self.stages(self.norm(self.patches(x).permute(0, 2, 3, 1))))
        down, across = (
            (torch.arange(cells, device=x.device) + 0.5) * (side / cells * (LOCATIONS - 1) / frame)
            for cells, side, frame in zip(features.shape[1:3], pixels.shape[2:], self.config.frame, strict=True)
        )
        centres, features = torch.cartesian_prod(down, across).flip(1), features.flatten(1, 2)
        if self.config.positions:
            features = features + sinusoids(centres, self.config.width // 2).flatten(1)
        return features, centres
