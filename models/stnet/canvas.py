"""A page as the encoder's pixels, and the map between the page and the location tokens."""

import random

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from seetell.core.geometry import Transform
from seetell.models.stnet.config import LOCATIONS, Config

GRAIN = 64  # px: one of the compact encoder's windows


def place(image: Image.Image, config: Config, rng: random.Random | None = None) -> tuple[Tensor, Transform]:
    """Bytes [channels, height, width], and the map from the image to locations.

    The aspect ratio is kept. With `rng` the padding falls at random, as in the paper; without, evenly.
    """
    height, width = config.frame
    scale = min(width / image.width, height / image.height)
    scale = min(1.0, scale) if config.stem == "reader" else scale
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    scaling = Transform.scale(size[0] / image.width, size[1] / image.height)
    page = image.convert(config.mode).resize(size, Image.Resampling.BILINEAR)
    if config.stem == "reader":
        room = min(width, -(-size[0] // GRAIN) * GRAIN), min(height, -(-size[1] // GRAIN) * GRAIN)
        canvas, page = Image.new("L", room, 255), ImageOps.autocontrast(page)
    else:
        canvas = Image.new("RGB", (width, height))  # black, as Donut's
    x, y = (rng.randint(0, spare) if rng else spare // 2 for spare in (canvas.width - size[0], canvas.height - size[1]))
    canvas.paste(page, (x, y))
    pixels = torch.from_numpy(np.atleast_3d(np.array(canvas))).permute(2, 0, 1)
    to_locations = Transform.scale((LOCATIONS - 1) / width, (LOCATIONS - 1) / height)
    return pixels, scaling.then(Transform.shift(x, y)).then(to_locations)
