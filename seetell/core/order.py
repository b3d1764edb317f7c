"""Reading order, in the frame in which the text stands upright."""

from collections.abc import Iterable

import numpy as np

from seetell.core.geometry import Polygon, Transform, corners_of
from seetell.core.text import Line


def upright(polygons: Iterable[Polygon]) -> Transform:
    """The turn after which most of the text runs from left to right."""
    return _upright(corners_of(polygons))


def _upright(corners: np.ndarray) -> Transform:
    runs = (corners[:, 1] - corners[:, 0] + corners[:, 2] - corners[:, 3]) @ np.array([1, 1j])
    if not runs.any():
        return Transform()
    angles, lengths = np.angle(runs), np.abs(runs)
    # The fullest 30-degree window outvotes margin notes and watermarks; the median then ignores them.
    votes = np.bincount(np.round(np.degrees(angles) / 10).astype(int) % 36, lengths, 36)
    rough = np.radians(10 * np.argmax(1.01 * votes + np.roll(votes, 1) + np.roll(votes, -1)))
    offsets = (angles - rough + np.pi) % (2 * np.pi) - np.pi
    order = np.argsort(offsets)
    weights = np.cumsum((lengths * (np.abs(offsets) < np.radians(25)))[order])
    return Transform.turn(-float(rough + offsets[order[np.searchsorted(weights, weights[-1] / 2)]]))


def in_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines that stand side by side, from the top row down and from left to right."""
    lines = list(lines)
    if not lines:
        return []
    corners = corners_of(line.polygon for line in lines)
    corners = _upright(corners)(corners)
    lefts, middles = corners[..., 0].min(1).tolist(), corners[..., 1].mean(1).tolist()
    heights = (np.linalg.norm(corners[:, 3] - corners[:, 0] + corners[:, 2] - corners[:, 1], axis=1) / 2).tolist()
    rows: list[list[int]] = []
    middle = height = 0.0  # means over the open row, so that one tall line cannot chain two rows together
    for i in sorted(range(len(lines)), key=middles.__getitem__):
        if not rows or middles[i] - middle > 0.55 * min(height, heights[i]):
            rows.append([])
        rows[-1].append(i)
        middle += (middles[i] - middle) / len(rows[-1])
        height += (heights[i] - height) / len(rows[-1])
    return [[lines[i] for i in sorted(row, key=lefts.__getitem__)] for row in rows]


def in_reading_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    return tuple(line for row in in_rows(lines) for line in row)
