"""The vision encoder: Swin, with a positional encoding added to its feature map."""

import math

import torch
from timm.models.swin_transformer import SwinTransformerStage
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from seetell.models.stnet.config import LOCATIONS, Config
from seetell.models.training.layers import ConvNeXtBlock, attention, text_stem


def sinusoids(places: Tensor, size: int, shortest: float = 16.0, longest: float = 2400.0) -> Tensor:
    """[...] -> [..., size], with wavelengths evenly spread on a log scale (Vaswani et al., 2017)."""
    lengths = torch.logspace(math.log10(shortest), math.log10(longest), size // 2, device=places.device)
    angles = 2 * math.pi * places[..., None] / lengths
    return torch.cat([angles.sin(), angles.cos()], -1)


def folded(stem: nn.Sequential) -> nn.Sequential:
    """The convolutions, with their batch norms folded in."""
    pairs = [(fuse_conv_bn_eval(conv, norm), relu) for conv, norm, relu in stem.eval()]
    return nn.Sequential(*(layer for pair in pairs for layer in pair))


class Band(nn.Module):
    """Attention within bands that cross the whole page, so that a value meets its caption or its column's heading.

    Places enter by rotation (Su et al., 2021): half of each head turns with the row, and half with the column.
    """

    THICKNESS = 4  # cells

    def __init__(self, width: int, heads: int, hidden: int, upright: bool) -> None:
        super().__init__()
        self.heads, self.upright = heads, upright
        self.norm, self.qkv, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))
        with torch.no_grad():  # it starts out looking along its own line
            self.qkv.bias.view(3, heads, 2, -1)[:2, :, 0] = 1.0

    def forward(self, x: Tensor) -> Tensor:
        """[pages, rows, columns, width]"""
        turned = x.transpose(1, 2) if self.upright else x
        thickness = self.THICKNESS * (1 + self.upright)  # cells are half as wide as they are high
        qkv = self.qkv(self.norm(turned)).reshape(-1, thickness * turned.shape[2], 3 * x.shape[3])
        qkv = qkv.unflatten(2, (3, self.heads, -1))  # [bands, cells, 3, heads, size]
        across, along = (torch.arange(float(cells), device=x.device) for cells in (thickness, turned.shape[2]))
        rates = torch.logspace(0, -1, qkv.shape[4] // 4, device=x.device)
        angles = (torch.cartesian_prod(across, along)[..., None] * torch.stack([rates * 1.2, rates**2])).flatten(1)
        pairs = torch.view_as_complex(qkv[:, :, :2].float().unflatten(4, (-1, 2)))
        q, k = torch.view_as_real(pairs * torch.exp(1j * angles)[:, None, None]).flatten(4).to(qkv.dtype).unbind(2)
        mixed = attention(*(part.transpose(1, 2) for part in (q, k, qkv[:, :, 2])))
        mixed = self.out(mixed.transpose(1, 2).reshape(turned.shape))
        x = x + (mixed.transpose(1, 2) if self.upright else mixed)
        return x + self.mlp(x)


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, reads = config, config.stem == "reader"
        if reads:  # each token is 16 px high and 8 wide, so that a character has one of its own
            self.stem = folded(text_stem())
            self.patches = nn.Conv2d(self.stem[-2].out_channels, config.embed, 4, 2, 1)
        else:
            self.patches = nn.Conv2d(3, config.embed, config.patch, config.patch)
        self.norm = nn.LayerNorm(config.embed)
        hidden = round(config.mlp_ratio * config.embed)
        self.mixers = nn.Sequential(*(ConvNeXtBlock(config.embed, hidden, (3, 7)) for _ in range(config.mixers)))
        self.stages = nn.Sequential()
        grid = config.frame[0] // config.patch, config.frame[1] // config.patch
        rates = torch.linspace(0, config.dropout, sum(config.depths)).split(list(config.depths))
        for number, (depth, heads) in enumerate(zip(config.depths, config.swin_heads, strict=True)):
            stage = SwinTransformerStage(
                config.embed << max(0, number - 1), config.embed << number, grid, depth, downsample=number > 0,
                num_heads=heads, window_size=config.window, always_partition=reads, dynamic_mask=reads,
                drop_path=rates[number].tolist(), mlp_ratio=config.mlp_ratio,
            )  # fmt: skip
            grid = stage.output_resolution
            self.stages.append(stage)
        self.bands = nn.Sequential(*(Band(config.width, heads, hidden, bool(n % 2)) for n in range(config.bands)))
        self.last_norm = nn.LayerNorm(config.width) if reads else nn.Identity()  # Donut has none

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [pages, channels, h, w] -> Z [pages, rows, columns, D], and the cells' locations [cells, 2]."""
        x = pixels.float().contiguous(memory_format=torch.channels_last)
        # The recogniser knows paper at about -0.4 and ink at about 2.6.
        x = self.stem(2.6 - x * (3 / 255)) if self.config.stem == "reader" else x / 127.5 - 1
        x = self.mixers(self.norm(self.patches(x).permute(0, 2, 3, 1)))
        features = self.last_norm(self.bands(self.stages(x)))
        down, across = (
            (torch.arange(cells, device=x.device) + 0.5) * (side / cells * (LOCATIONS - 1) / frame)
            for cells, side, frame in zip(features.shape[1:3], pixels.shape[2:], self.config.frame, strict=True)
        )
        centres = torch.cartesian_prod(down, across).flip(1)
        if self.config.positions:
            features = features + sinusoids(centres, self.config.width // 2).view(features.shape[1:])
        return features, centres
