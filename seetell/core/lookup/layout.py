"""A page's lines as upright boxes, and their neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seetell.core.geometry import Box, bounds
from seetell.core.order import upright
from seetell.core.text import Line

REACH = 2.5  # line heights from a caption down to its value, middle to middle


class Span(NamedTuple):
    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]


Candidate = tuple[float, Span]  # a score from 0 to 1, and an answer


class Layout:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        polygons = [line.polygon for line in lines]
        self.frame = upright(polygons)
        corners = self.frame(polygons)  # [lines, 4, 2]
        self.lefts, self.rights = corners[..., 0].min(1), corners[..., 0].max(1)
        self.middles = corners[..., 1].mean(1)
        self.heights = np.maximum(np.linalg.norm(corners[:, 3] - corners[:, 0], axis=1), 1e-6)

    def box(self, span: Span) -> Box:
        return bounds(self.frame(span.line.part(span.start, span.end)[0]).tolist())

    def row(self, index: int, reach: float = 0.6) -> list[int]:
        """The lines level with one, itself included, from left to right."""
        level = np.abs(self.middles - self.middles[index]) < reach * np.maximum(self.heights, self.heights[index])
        return sorted(np.flatnonzero(level).tolist(), key=self.lefts.__getitem__)

    def right_of(self, index: int) -> int | None:
        """The next line in the row; of two stacked ones, the more level."""
        after = [i for i in self.row(index) if i != index and self.lefts[i] > self.rights[index] - self.heights[index]]
        stacked = [i for i in after if self.lefts[i] < self.rights[after[0]]]
        return min(stacked, key=lambda i: abs(self.middles[i] - self.middles[index]), default=None)

    def below(self, index: int) -> int | None:
        """The line that stands close under one."""
        drops = (self.middles - self.middles[index]) / np.maximum(self.heights, self.heights[index])
        shared = np.minimum(self.rights, self.rights[index]) - np.maximum(self.lefts, self.lefts[index])
        near = np.flatnonzero((drops > 0.6) & (drops < REACH) & (shared > 0)).tolist()
        return min(near, key=lambda i: (round(drops[i] - drops[near].min()), -shared[i]), default=None)
