"""From tracks to the straightened crops that a recogniser reads."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from seetell.models.reader.strips import HEIGHT, MARGIN, STRIDE, TALLER
from seetell.models.reader.tracks import Track

SHARP = 22  # px: lower lines are enlarged bicubically, and lines over twice as high are cropped from a smaller copy
Mesh = list[tuple[tuple[int, int, int, int], tuple[float, ...]]]  # Pillow's: a box, and the corners that fill it


@dataclass(frozen=True)
class Framing:
    """One way to crop a line."""

    stretch: float = 1.0
    taller: float = TALLER


class Pyramid:
    """A page, and smaller copies from which large text is cropped without aliasing."""

    def __init__(self, page: Image.Image) -> None:
        self._levels = {1: page}

    def crops(self, wanted: Sequence[tuple[Track, Framing]]) -> list[np.ndarray]:
        """The straightened lines, each [HEIGHT, width]. Those that are sampled alike take one call of Pillow."""
        alike = defaultdict(list)
        for index, (track, _) in enumerate(wanted):
            alike[1 << max(0, int(math.log2(track.height / SHARP))), track.height < SHARP].append(index)
        found = {}
        for (factor, is_low), indices in alike.items():
            if factor not in self._levels:
                self._levels[factor] = self._levels[1].reduce(factor)
            level, mesh, cuts = self._levels[factor], Mesh(), [0]
            for index in indices:
                mesh += _mesh(*wanted[index], cuts[-1], factor, level.size)
                cuts.append(max(cuts[-1] + STRIDE, mesh[-1][0][2]))
            sampling = Image.Resampling.BICUBIC if is_low else Image.Resampling.BILINEAR
            pixels = np.asarray(level.transform((cuts[-1], HEIGHT), Image.Transform.MESH, mesh, sampling))
            for index, (left, right) in zip(indices, pairwise(cuts), strict=True):
                found[index] = 255 - pixels[:, left:right] if wanted[index][0].light else pixels[:, left:right]
        return [found[index] for index in range(len(wanted))]


def _mesh(track: Track, framing: Framing, left: int, factor: int, size: tuple[int, int]) -> Mesh:
    """The pieces of a crop that starts at `left`, from a copy of the page that is `factor` times smaller."""
    grow, pieces, margin = (framing.taller - 1) / 2, len(track.top) - 1, MARGIN * track.height / track.length
    edges = []  # for each point, the x and y of its top and then of its bottom
    for (x, y), (low_x, low_y) in zip(track.top, track.bottom, strict=True):
        across, up = (x - low_x) * grow, (y - low_y) * grow
        edges.append([x + across, y + up, low_x - across, low_y - up])
    edges[0], edges[-1] = (
        [outer + (outer - inner) * margin * pieces for outer, inner in zip(edges[end], edges[near], strict=True)]
        for end, near in ((0, 1), (-1, -2))
    )
    limits = [max(1, side - 1) for side in size] * 2
    edges = [[min(max(1, at / factor), most) for at, most in zip(edge, limits, strict=True)] for edge in edges]
    scale = track.length * HEIGHT * framing.stretch / (track.height * framing.taller)
    shares = [0, *(margin + piece / pieces for piece in range(1, pieces)), 1 + 2 * margin]
    xs = [left + round(scale * share) for share in shares]
    return [((xs[i], 0, xs[i + 1], HEIGHT), (*a, *b[2:], *b[:2])) for i, (a, b) in enumerate(pairwise(edges))]
