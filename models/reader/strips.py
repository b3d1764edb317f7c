"""Line crops laid end to end, so that the recogniser spends nothing on padding. Training packs them alike."""

import math
from collections.abc import Sequence

import numpy as np

HEIGHT = 32  # px of a crop
STRIDE = 4  # px of a crop in each of the recogniser's columns
GAP = 4  # px between crops
GAP_LEVEL = -2.5  # brighter than any paper, which tells the network that the line ends
TALLER = 1.16  # a crop's height over its line's
MARGIN = 0.3  # line heights added at each end


def pack(crops: Sequence[np.ndarray], width: int | None = None) -> tuple[np.ndarray, list[slice]]:
    """Grey crops [HEIGHT, any] -> a strip [1, 1, HEIGHT, width] with ink positive, and each crop's columns."""
    room = [-(-crop.shape[1] // STRIDE) * STRIDE + GAP for crop in crops]
    strip = np.full((HEIGHT, width or sum(room) + GAP), GAP_LEVEL, np.float32)
    places, x = [], GAP
    for crop, size in zip(crops, room, strict=True):
        pixels = crop.astype(np.float32)
        pixels -= pixels.sum() / pixels.size
        pixels *= -1 / (math.sqrt(np.vdot(pixels, pixels) / pixels.size) + 2)
        strip[:, x : x + crop.shape[1]] = pixels
        places.append(slice(x // STRIDE, (x + size - GAP) // STRIDE))
        x += size
    return strip[None, None], places
