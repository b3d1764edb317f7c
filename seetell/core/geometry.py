"""Polygons, and the one transform that carries them between frames."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

Point = tuple[float, float]
Polygon = tuple[Point, Point, Point, Point]  # clockwise from the text's top left
Box = tuple[float, float, float, float]  # left, top, right, bottom


def rectangle(left: float, top: float, right: float, bottom: float) -> Polygon:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def as_polygon(corners: ArrayLike) -> Polygon:
    a, b, c, d = np.asarray(corners, float).reshape(4, 2).tolist()
    return (a[0], a[1]), (b[0], b[1]), (c[0], c[1]), (d[0], d[1])


def corners_of(polygons: Iterable[Polygon]) -> np.ndarray:
    """[polygons, 4, 2]. NumPy takes a flat run of numbers three times as fast as nested tuples."""
    return np.fromiter(chain.from_iterable(chain.from_iterable(polygons)), float).reshape(-1, 4, 2)


def rounded(polygon: Polygon) -> Polygon:
    a, b, c, d = ((round(10 * x) / 10, round(10 * y) / 10) for x, y in polygon)  # far quicker than round(x, 1)
    return a, b, c, d


def bounds(points: Iterable[Sequence[float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def join(first: Polygon, last: Polygon) -> Polygon:
    """The polygon from the start of one word to the end of a later one on the same line."""
    return first[0], last[1], last[2], first[3]


def cut(polygon: Polygon, start: float, end: float) -> Polygon:
    """The part of a polygon between two shares of its length."""

    def between(a: Point, b: Point, share: float) -> Point:
        return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share

    a, b, c, d = polygon
    return between(a, b, start), between(a, b, end), between(d, c, end), between(d, c, start)


def box_iou(a: Box, b: Box) -> float:
    shared = max(0.0, min(a[2], b[2]) - max(a[0], b[0])) * max(0.0, min(a[3], b[3]) - max(a[1], b[1]))
    either = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared
    return shared / either if either > 0 else 0.0


@dataclass(frozen=True)
class Transform:
    """A projective map of the plane, with y pointing down."""

    matrix: np.ndarray = field(default_factory=lambda: np.eye(3))

    @classmethod
    def scale(cls, x: float, y: float | None = None) -> "Transform":
        return cls(np.diag([x, x if y is None else y, 1.0]))

    @classmethod
    def shift(cls, x: float, y: float) -> "Transform":
        return cls(np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]]))

    @classmethod
    def turn(cls, radians: float) -> "Transform":
        """Clockwise on the screen, about the origin."""
        cos, sin = math.cos(radians), math.sin(radians)
        return cls(np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))

    @classmethod
    def between(cls, source: ArrayLike, target: ArrayLike) -> "Transform":
        """The map that takes four corners onto four others."""
        rows = []
        for (x, y), (u, v) in zip(np.asarray(source).tolist(), np.asarray(target).tolist(), strict=True):
            rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
        return cls(np.append(np.linalg.solve(rows, np.ravel(target)), 1.0).reshape(3, 3))

    def then(self, other: "Transform") -> "Transform":
        return Transform(other.matrix @ self.matrix)

    def inverse(self) -> "Transform":
        return Transform(np.linalg.inv(self.matrix))

    def __call__(self, points: ArrayLike) -> np.ndarray:
        """[..., 2] -> [..., 2]"""
        points = np.asarray(points, float)
        moved = points.reshape(-1, 2) @ self.matrix[:, :2].T + self.matrix[:, 2]
        return (moved[:, :2] / moved[:, 2:]).reshape(points.shape)

    def polygon(self, polygon: Polygon) -> Polygon:
        return as_polygon(self(polygon))

    def warp(self, image: Image.Image, size: tuple[int, int], fill: int | tuple[int, ...] = 0) -> Image.Image:
        """The image as it looks in the target frame."""
        back = self.inverse().matrix
        terms = (back / back[2, 2]).ravel()[:8].tolist()
        return image.transform(size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR, fillcolor=fill)
