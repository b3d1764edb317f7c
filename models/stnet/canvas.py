"""A page as the encoder's pixels, and the map between the page and the location tokens."""

import random

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from seetell.core.geometry import Transform
from seetell.models.stnet.config import LOCATIONS, Config

GRAIN = 64  # px: one of the compact encoder's windows
CELL = 12  # px of a page that is reduced to between 1,000 and 2,000 px
MARGIN = 3  # cells that are left round the print
EDGE, STEP = 6, 2  # grey levels over that many px. Faint or blurred print counts, and so does heavy noise.


def printed_part(image: Image.Image) -> tuple[int, int, int, int]:
    """The box round a page's print, without blank margins, specks or a scanner's dark edges.

    Print is where neighbouring cells of a grid have edges that run both across and down.
    """
    shrink = max(1, max(image.size) // 1000)
    grey = np.asarray(image.convert("L").reduce(shrink), np.int16)
    rows, columns = (max(0, side - STEP) // CELL for side in grey.shape)
    printed = np.ones((rows, columns), bool)
    for change in grey[STEP:] - grey[:-STEP], grey[:, STEP:] - grey[:, :-STEP]:
        edges = np.abs(change)[: rows * CELL, : columns * CELL] > EDGE
        printed &= edges.reshape(rows, CELL, columns, CELL).sum((1, 3)) >= CELL
    down, across = np.nonzero(printed[:, 1:] & printed[:, :-1])
    if not len(down):
        return 0, 0, *image.size
    cells = np.array([across.min() - MARGIN, down.min() - MARGIN, across.max() + 2 + MARGIN, down.max() + 1 + MARGIN])
    left, top, right, bottom = (cells * CELL * shrink).clip(0, image.size * 2).tolist()
    return left, top, right, bottom


def fitted(image: Image.Image, config: Config) -> tuple[Image.Image, Transform]:
    """The page at its size in the frame, and the map to it. The aspect ratio is kept.

    The compact encoder never enlarges a page, and cuts its margins away before it shrinks one.
    """
    height, width = config.frame
    trimmed = config.stem == "reader" and (image.width > width or image.height > height)
    box = printed_part(image) if trimmed else (0, 0, *image.size)
    page = image.convert(config.mode).crop(box)
    scale = min(width / page.width, height / page.height)
    scale = min(1.0, scale) if config.stem == "reader" else scale
    size = max(1, round(page.width * scale)), max(1, round(page.height * scale))
    scaling = Transform.scale(size[0] / page.width, size[1] / page.height)
    return page.resize(size, Image.Resampling.BILINEAR), Transform.shift(-box[0], -box[1]).then(scaling)


def place(image: Image.Image, config: Config, rng: random.Random | None = None) -> tuple[Tensor, Transform]:
    """Bytes [channels, height, width], and the map from the image to locations.

    With `rng` the padding falls at random, as in the paper; without, evenly.
    """
    height, width = config.frame
    page, scaling = fitted(image, config)
    size = page.size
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
