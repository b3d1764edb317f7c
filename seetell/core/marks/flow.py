"""A page's lines as running text: column by column, row by row, and where its paragraphs end."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from seetell.core.geometry import Transform
from seetell.core.order import in_rows, upright
from seetell.core.text import Line

PROSE = 4  # words in a usual line of a column; fewer make it a table's column, which is read across
AROUND = 8  # rows each way that show a column's edge and pitch; more would be misled by perspective


@dataclass(frozen=True)
class TextRow:
    """Lines side by side in one column, measured in the frame in which the text stands upright."""

    lines: list[Line]
    column: int
    left: float
    right: float
    middle: float  # at its left end
    height: float
    first_word: float  # its width

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


class Flow:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.rows: list[TextRow] = []
        self.pieces: dict[int, list[Line]] = {}  # by each line's id; the rows hold these
        if not lines:
            return
        level = upright([line.polygon for line in lines])
        starts = [piece.polygon[0] for line in lines for piece in _pieces(line) if len(piece.words) >= PROSE]
        margins = np.sort(level(np.reshape(starts, (-1, 2)))[:, 0])
        self.pieces = {id(line): _pieces(line, _at_margin(line, level, margins)) for line in lines}
        lines = [piece for pieces in self.pieces.values() for piece in pieces]
        corners = level([line.polygon for line in lines])
        boxes = np.concatenate([corners.min(1), corners.max(1)], 1)
        sizes = np.array([len(line.words) for line in lines])
        height = float(np.median(np.hypot(*(corners[:, 3] - corners[:, 0]).T)))
        for column, members in enumerate(_columns(np.arange(len(lines)), boxes, sizes, height)):
            for row in in_rows(lines[index] for index in members):
                a, b, _, d = level(row[0].words[0].polygon).tolist()
                right = float(level(row[-1].polygon[1])[0])
                self.rows.append(TextRow(row, column, a[0], right, (a[1] + d[1]) / 2, d[1] - a[1], b[0] - a[0]))

    def runs_on(self, index: int) -> bool:
        """Whether the row's text goes on in the next row only because it had no more room."""
        if index + 1 >= len(self.rows):
            return False
        row, below = self.rows[index : index + 2]
        near = [other for other in self.rows[max(0, index - AROUND) : index + AROUND] if other.column == row.column]
        spare = (max(other.right for other in near) - row.right - below.first_word) / row.height
        stops = row.text[-1] in ".!?:\"'”’)。" and row.text[-2:-1] != ","  # a quotation may close on a comma
        if spare > (0.8 if stops else 4) or len(row.text) < 15 or not 0.7 < below.height / row.height < 1.4:
            return False
        if len(row.lines) > 1 and len(row.lines[-1].words) < 3 and not row.lines[-1].text.strip(".,")[-1:].isalpha():
            return False  # a table's row, which ends in a figure
        if below.column != row.column:
            after = [other.left for other in self.rows[index + 1 : index + AROUND] if other.column == below.column]
            return below.middle < row.middle and not (stops and below.left - min(after) > 0.7 * row.height)
        pitches = [b.middle - a.middle for a, b in pairwise(near)]
        usual = min(
            statistics.quantiles(pitches, n=5, method="inclusive")[0] if len(pitches) > 1 else np.inf, 2.3 * row.height
        )
        if below.middle - row.middle > usual + 0.33 * row.height:
            return False
        edge = min(other.left for other in self.rows[max(0, index - 2) : index + 4] if other.column == row.column)
        return not (stops and below.left - edge > 0.7 * row.height)

    def paragraph(self, first: int) -> range:
        last = first
        while self.runs_on(last):
            last += 1
        return range(first, last + 1)


def _at_margin(line: Line, level: Transform, margins: np.ndarray) -> list[int]:
    """The words that start where many lines of prose do, and so open a column however loosely their line is set."""
    lefts, reach = level([word.polygon[0] for word in line.words])[:, 0], 0.4 * math.dist(*line.polygon[::3])
    counts = np.searchsorted(margins, lefts + reach) - np.searchsorted(margins, lefts - reach)
    return np.flatnonzero(counts >= AROUND).tolist()


def _pieces(line: Line, also: Sequence[int] = ()) -> list[Line]:
    """A gutter only one em wide does not end a line, so cut lines at their unusually wide spaces."""
    gaps = [math.dist(a.polygon[1], b.polygon[0]) for a, b in pairwise(line.words)]
    if len(gaps) < PROSE:
        return [line]
    wide = max(0.6 * math.dist(line.polygon[0], line.polygon[3]), 1.5 * statistics.median(gaps))
    cuts = [0, *(index for index, gap in enumerate(gaps, 1) if gap > wide or index in also), len(line.words)]
    return [Line.of(list(line.words[start:end]), line.page) for start, end in pairwise(cuts)]


def _columns(members: np.ndarray, boxes: np.ndarray, sizes: np.ndarray, height: float) -> Iterator[np.ndarray]:
    """Cut at gutters between columns of prose, and at the widest blank bands where those hide a gutter."""
    order, gaps = _gaps(members, boxes[:, 0::2])
    for cut in np.flatnonzero(gaps > 0.25 * height) + 1:
        sides = order[:cut], order[cut:]
        if all(_is_prose(sizes[side]) for side in sides):
            for side in sides:
                yield from _columns(side, boxes, sizes, height)
            return
    order, gaps = _gaps(members, boxes[:, 1::2])
    if len(gaps) and gaps.max() > 0.8 * height:
        bands = np.split(order, np.flatnonzero(gaps > 0.7 * gaps.max()) + 1)
        parts = [part for band in bands for part in _columns(band, boxes, sizes, height)]
        if len(parts) > len(bands):
            yield from parts
            return
    yield members


def _is_prose(sizes: np.ndarray) -> bool:
    long = sizes[sizes >= PROSE]
    return len(long) >= 2 and long.sum() >= 0.65 * sizes.sum()


def _gaps(members: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members along one axis, and the blank between each and all those before it."""
    order = members[np.argsort(spans[members, 0])]
    return order, spans[order[1:], 0] - np.maximum.accumulate(spans[order[:-1], 1])
