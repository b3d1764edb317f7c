"""Tracks, the curved bands along which lines run, and how they are fitted to the detector's maps."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from seetell.core.geometry import Point, Polygon, Transform
from seetell.models.reader.regions import Runs, labelled, regions_of, runs_of, touching

CORE = 0.44  # a core's height over its line's
INSET = 0.12  # line heights by which a core stops short of each end
USUAL_HEIGHT = 15.0  # px: the line height at which the detector looks
FORKED = 16  # columns, about two line heights, in which a core must be double to count as two lines
BLOCK = 256  # cores that are compared with all others at once, which bounds the memory


@dataclass(frozen=True)
class Track:
    """A line's upper and lower edges in the page's pixels, as points that are evenly spaced from its start."""

    top: list[Point]
    bottom: list[Point]
    light: bool  # light on dark

    @cached_property
    def height(self) -> float:
        return math.dist(self.top[0], self.bottom[0])

    @cached_property
    def length(self) -> float:
        return math.dist(self.top[0], self.top[-1])

    @property
    def corners(self) -> Polygon:
        return self.top[0], self.top[-1], self.bottom[-1], self.bottom[0]

    def turned(self) -> "Track":
        """The same line, read from the other end."""
        return Track(self.bottom[::-1], self.top[::-1], self.light)

    def part(self, start: float, end: float) -> "Track":
        """The stretch between two shares of the length."""
        pieces = max(1, round((len(self.top) - 1) * (end - start)))
        shares = [start + (end - start) * piece / pieces for piece in range(pieces + 1)]
        return Track([_at(self.top, at) for at in shares], [_at(self.bottom, at) for at in shares], self.light)

    def between(self, start: float, end: float) -> Polygon:
        """The polygon of the part between two shares of the length."""
        return _at(self.top, start), _at(self.top, end), _at(self.bottom, end), _at(self.bottom, start)


def _at(edge: list[Point], share: float) -> Point:
    place = share * (len(edge) - 1)
    index = min(max(0, int(place)), len(edge) - 2)
    (x, y), (next_x, next_y), rest = edge[index], edge[index + 1], place - index
    return x + (next_x - x) * rest, y + (next_y - y) * rest


def fit_tracks(cores: np.ndarray, shapes: np.ndarray, to_page: Transform) -> list[Track]:
    """A cubic curve through each core, fitted to its cells by least squares."""
    rows, columns, owner, count = _core_cells(cores)
    if not count:
        return []
    weight = 1 / (1 + np.exp(-cores[rows, columns], dtype=float))
    mass, starts = np.bincount(owner, weight, count), np.searchsorted(owner, np.arange(count))

    def mean(values: np.ndarray) -> np.ndarray:
        """Over each core, along the last axis."""
        return np.add.reduceat(weight * values, starts, -1) / mass

    size, light = mean(shapes[:, rows // 2, columns // 2])
    height = USUAL_HEIGHT * np.exp(size)
    first, last = np.minimum.reduceat(columns, starts), np.maximum.reduceat(columns, starts)
    centre, half = first + last + 1.0, last - first + 1.0  # px, of which a cell has two
    x, y = (columns * 2 + 1 - centre[owner]) / half[owner], rows * 2 + 1.0  # x runs from -1 to 1 along each core
    terms = np.ones((7, len(x)))
    for power in range(1, 7):
        terms[power] = terms[power - 1] * x
    powers = mean(terms)
    gram = powers.T[:, np.add.outer(range(4), range(4))]
    moments = mean(y * terms[:4]).T
    # A short line cannot show a bend, nor a very short one its slope: it takes the page's.
    long = half / height
    slopes = (moments[:, 1] - moments[:, 0] * powers[1]) / (powers[2] - powers[1] ** 2 + 1e-6) / half
    usual_slope = float(np.median(slopes[long > 2])) if (long > 2).any() else 0.0
    stiffness = np.array([0, 0.3, 3, 10]) / long[:, None] ** 3
    moments[:, 1] += stiffness[:, 1] * usual_slope * half
    curves = np.linalg.solve(gram + stiffness[:, None] * np.eye(4), moments[..., None])[..., 0]
    kept = np.flatnonzero((mass / np.bincount(owner) > 0.6) & (mass * 4 > 0.05 * height**2))
    kept = kept[~_is_fragment(curves[kept], centre[kept], half[kept], height[kept], mass[kept])]
    return _along(curves[kept], centre[kept], half[kept], height[kept], light[kept] > 0, to_page)


def _core_cells(cores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The row and column of each cell that lies in a core, that core's number, and the count. They go core by core."""
    padded = np.full((len(cores) + 4, cores.shape[1]), -9, np.float32)
    padded[2:-2] = cores
    # Tightly set lines can run together, but a valley still parts their cores.
    pairs = np.maximum(padded[:-1], padded[1:])
    mask = cores > (np.minimum(pairs[:-3], pairs[3:]) - 0.3).clip(-0.2, 2)
    bridged = mask.copy()  # cores that all but touch are one line
    for step in 1, 2, 3, 4:
        bridged[:, step:] |= mask[:, :-step]
    labels, cells = _cut_at_forks(labelled(bridged)).ravel(), np.flatnonzero(mask)
    cells = cells[labels[cells] > 0]
    cells = cells[np.argsort(labels[cells], kind="stable")]
    rows, columns = np.divmod(cells, cores.shape[1])
    is_used = np.bincount(labels[cells]) > 0
    return rows, columns, (np.cumsum(is_used) - 1)[labels[cells]], int(is_used.sum())


def _cut_at_forks(labels: np.ndarray) -> np.ndarray:
    """An emblem or a smear can join two lines into one core, which then has two runs of cells in many a column."""
    starts = labels > 0
    starts[1:] &= labels[:-1] == 0
    cells, count = np.flatnonzero(starts), labels.max()
    runs = np.sort(labels.ravel()[cells].astype(int) * labels.shape[1] + cells % labels.shape[1])
    doubled = np.bincount(runs[1:][runs[1:] == runs[:-1]] // labels.shape[1])
    for label in np.flatnonzero(doubled >= FORKED):
        rows = np.flatnonzero((labels == label).any(1))
        part = labels[rows[0] : rows[-1] + 1].T  # its runs go down the columns
        upright = runs_of(part == label)
        forks = sum(np.bincount(side, minlength=len(upright.rows)) > 1 for side in touching(upright)) > 0
        rest = Runs(*(each[~forks] for each in upright))
        branches = regions_of(rest)
        # The core of very large print is full of holes, and would fall into short pieces.
        if (np.bincount(branches) >= 2 * FORKED).sum() > 1:
            columns, down, run = rest.cells()
            part[part == label] = 0
            part[columns, down] = count + 1 + branches[run]
            count += branches.max() + 1
    return labels


def _cubic(curves: np.ndarray, x: np.ndarray) -> np.ndarray:
    a, b, c, d = curves.T
    return ((d * x + c) * x + b) * x + a


def _is_fragment(
    curves: np.ndarray, centre: np.ndarray, half: np.ndarray, height: np.ndarray, mass: np.ndarray
) -> np.ndarray:
    """Whether each core lies on a larger core's line, where it would be read twice."""
    found = np.zeros(len(curves), bool)
    for start in range(0, len(curves), BLOCK):
        some = slice(start, start + BLOCK)
        x = (centre[some, None] - centre) / half
        off = np.abs(_cubic(curves, x) - curves[some, :1]) / height
        found[some] = ((np.abs(x) < 1) & (off < 0.45) & (mass > mass[some, None])).any(1)
    return found


def _along(
    curves: np.ndarray, centre: np.ndarray, half: np.ndarray, height: np.ndarray, light: np.ndarray, to_page: Transform
) -> list[Track]:
    """The tracks around the curves, each with a point for about four line heights."""
    counts = 2 + (half / height / 2).astype(int)
    ends, owner = np.cumsum(counts), np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(owner)) - (ends - counts)[owner]) / (counts - 1)[owner]
    x = (2 * shares - 1) * (1 + INSET * height / half)[owner]
    middle = np.stack([centre[owner] + x * half[owner], _cubic(curves[owner], x)], 1)
    across, down = (middle[ends - 1] - middle[ends - counts]).T
    up = (np.array([down, -across]) * (height / 2 / np.hypot(across, down))).T[owner]
    top, bottom = (list(zip(*to_page(edge).T.tolist(), strict=True)) for edge in (middle + up, middle - up))
    spans = pairwise([0, *ends.tolist()])
    return [Track(top[a:b], bottom[a:b], is_light) for (a, b), is_light in zip(spans, light.tolist(), strict=True)]
