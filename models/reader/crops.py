"""From tracks to the straightened crops that a recogniser reads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from seetell.core.geometry import Box
from seetell.models.reader.strips import HEIGHT, MARGIN, STRIDE, TALLER
from seetell.models.reader.tracks import Track

SHARP = 22  # px: lower lines are enlarged bicubically, and lines over twice as high are cropped from a smaller copy
LEVEL = 0.1  # line heights by which a line may rise or fall, and still be cropped as a level one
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
        """The straightened lines, each [HEIGHT, width]."""
        return [self._crop(track, framing) for track, framing in wanted]

    def _crop(self, track: Track, framing: Framing) -> np.ndarray:
        factor = 1 << max(0, int(math.log2(track.height / SHARP)))
        if factor not in self._levels:
            self._levels[factor] = self._levels[1].reduce(factor)
        level = self._levels[factor]
        sampling = Image.Resampling.BICUBIC if track.height < SHARP else Image.Resampling.BILINEAR
        margin, grow = MARGIN * track.height, (framing.taller - 1) / 2 * track.height
        width = max(STRIDE, round((track.length + 2 * margin) * HEIGHT * framing.stretch / (track.height + 2 * grow)))
        if box := _level_box(track, margin, grow, factor, level.size):
            crop = level.resize((width, HEIGHT), sampling, box)
        else:
            crop = level.transform(
                (width, HEIGHT), Image.Transform.MESH, _mesh(track, framing, width, factor, level.size), sampling
            )
        return 255 - np.asarray(crop) if track.light else np.asarray(crop)


def _level_box(track: Track, margin: float, grow: float, factor: int, size: tuple[int, int]) -> Box | None:
    """The box around a line that is all but level and clear of the page's edges. Scaling is quicker than warping."""
    tops = [y for _, y in track.top]
    if max(tops) - min(tops) > LEVEL * track.height or track.top[0][0] >= track.top[-1][0]:
        return None
    top = sum(tops) / len(tops)
    left, right = ((track.top[end][0] + track.bottom[end][0]) / 2 for end in (0, -1))
    box = (
        (left - margin) / factor,
        (top - grow) / factor,
        (right + margin) / factor,
        (top + track.height + grow) / factor,
    )
    return box if min(box) >= 0 and box[2] <= size[0] and box[3] <= size[1] else None


def _mesh(track: Track, framing: Framing, width: int, factor: int, size: tuple[int, int]) -> Mesh:
    """The pieces of a crop of this width, from a copy of the page that is `factor` times smaller."""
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
    shares = [0, *(margin + piece / pieces for piece in range(1, pieces)), 1 + 2 * margin]
    xs = [round(width * share / shares[-1]) for share in shares]
    return [((xs[i], 0, xs[i + 1], HEIGHT), (*a, *b[2:], *b[:2])) for i, (a, b) in enumerate(pairwise(edges))]
