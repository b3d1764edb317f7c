"""What the network sees: a colour strip along each line, twice as tall as the line and longer at both ends."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from seetell.core.text import Line

HEIGHT, LINE = 40, 20  # px of a strip, and of the line in it
STRIDE = 4  # px in each of the network's columns
BEFORE, AFTER = 3.2, 2.0  # line heights beyond the ends: room for a star, and to see a rule or a band run on
LOWER = 0.08  # line heights by which the strip's middle lies below the line's
OFF_PAGE = (1, 2, 1)  # the colour that stands for what lies beyond the page's edge
GAP = 8  # px between strips
# Darkness and two opponent colours, the colours stronger because highlighters are pale.
CHANNELS = np.array([[0.6, 3, 1.5], [1.2, -3, 1.5], [0.2, 0, -3]], np.float32)


@dataclass(frozen=True)
class Strip:
    """A frame in line heights: along the line from its start, and down from its middle."""

    origin: np.ndarray
    along: np.ndarray  # one line height, in the page's units
    length: float
    bends: np.ndarray  # [2, words]: each word's middle in this frame

    @classmethod
    def of(cls, line: Line) -> "Strip":
        corners = np.array([word.polygon for word in line.words])
        start, end = (corners[0, 0] + corners[0, 3]) / 2, (corners[-1, 1] + corners[-1, 2]) / 2
        height = max(1e-3, float(np.median(np.hypot(*(corners[:, 3] - corners[:, 0]).T))))
        angle = math.atan2(*(end - start)[::-1])
        along = np.array([math.cos(angle), math.sin(angle)]) * height
        level = cls(start, along, math.dist(start, end) / height, np.zeros((2, 1)))
        return cls(start, along, level.length, level.place(corners.mean(1)).T)

    @property
    def axes(self) -> np.ndarray:
        return np.array([self.along, (-self.along[1], self.along[0])])

    def place(self, points: np.ndarray) -> np.ndarray:
        """The page's points [..., 2] in this frame."""
        return (points - self.origin) @ self.axes.T / (self.along @ self.along)

    def columns(self, points: np.ndarray) -> np.ndarray:
        return (self.place(points)[..., 0] + BEFORE) * LINE / STRIDE

    def crop(self, levels: dict[int, Image.Image], scale: float = 1.0) -> np.ndarray:
        """[HEIGHT, width, 3]. `levels[1]` is the page at `scale` px a unit; reduced copies are kept beside it."""
        factor = max(1, int(math.hypot(*self.along) * scale / LINE + 0.35))
        if factor not in levels:
            levels[factor] = levels[1].reduce(factor)
        width = math.ceil((self.length + BEFORE + AFTER) * LINE / STRIDE) * STRIDE
        xs = np.append(np.arange(0, width, 6 * LINE), width)
        us = xs / LINE - BEFORE
        middles = np.interp(us, *self.bends) + LOWER
        edges = np.stack([np.stack([us, middles + side * HEIGHT / LINE / 2], 1) for side in (-1, 1)], 1)
        corners, ends = ((self.origin + edges @ self.axes) * scale / factor).tolist(), xs.tolist()
        mesh = [
            ((ends[i], 0, ends[i + 1], HEIGHT), (*a[0], *a[1], *b[1], *b[0]))
            for i, (a, b) in enumerate(pairwise(corners))
        ]
        return np.asarray(
            levels[factor].transform(
                (width, HEIGHT), Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=OFF_PAGE
            )
        )


def against_paper(crop: np.ndarray) -> np.ndarray:
    """[HEIGHT, width, 3], zero on bare paper whatever its tint and lighting, and off the page."""
    sample = crop[1::3, ::5].reshape(-1, 3)
    rank = len(sample) * 24 // 25
    paper = np.partition(sample, rank, axis=0)[rank].astype(np.float32) + 8
    ink = CHANNELS.sum(0) - (crop.reshape(-1, 3) + np.float32(8)) @ (CHANNELS / paper[:, None])
    ink = ink.reshape(crop.shape)
    ink[(crop[..., 1] == OFF_PAGE[1]) & (crop[..., 0] == OFF_PAGE[0])] = 0
    return ink


def pack(crops: list[np.ndarray]) -> tuple[np.ndarray, list[slice]]:
    """Crops laid end to end, [HEIGHT, width, 3], and each one's columns."""
    row, places, x = np.zeros((HEIGHT, sum(crop.shape[1] + GAP for crop in crops), 3), np.float32), [], 0
    for crop in crops:
        end = x + crop.shape[1]
        row[:, x:end], row[:, end : end + GAP, 0] = against_paper(crop), -1
        places.append(slice(x // STRIDE, end // STRIDE))
        x = end + GAP
    return row, places
