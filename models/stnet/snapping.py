"""Replacing what STNet tells with the page's own words at the place that it sees.

A small STNet finds a value more surely than it spells it, and a reader or a PDF's text layer spells better.
"""

import re
from collections.abc import Sequence
from itertools import combinations_with_replacement, groupby
from typing import NamedTuple

from rapidfuzz import fuzz

from seetell.core.geometry import Box, Polygon, bounds, box_iou
from seetell.core.text import Line

TOKEN = re.compile(r"[^\W\d]+\s?:|\S+")  # a caption may touch its value, as in "Date:03/05/2024"
LEAST_LIKENESS = 0.5  # below it the polygon is taken to be wrong, and the told text stands
OVERLAP_WEIGHT = 0.5  # of the polygons' IoU, against the texts' likeness
MOST_TOKENS = 60  # near one polygon, which bounds the search


class Snapped(NamedTuple):
    text: str
    polygons: list[Polygon]  # one for each printed line
    confidence: float  # the reader's


class _Token(NamedTuple):
    line: Line
    start: int
    end: int


def snap(told: str, polygon: Polygon, lines: Sequence[Line]) -> Snapped | None:
    """The run of words at the polygon that agrees best with it and with the told text, or None if none is like that."""
    box = bounds(polygon)
    tokens = [token for line in lines for token in _near(line, box)][:MOST_TOKENS]
    runs = [_joined(tokens[first : last + 1]) for first, last in combinations_with_replacement(range(len(tokens)), 2)]

    def likeness(run: Snapped) -> float:
        return fuzz.ratio(*("".join(text.casefold().split()) for text in (run.text, told))) / 100

    def agreement(run: Snapped) -> float:
        return likeness(run) + OVERLAP_WEIGHT * box_iou(box, bounds(p for each in run.polygons for p in each))

    return max((run for run in runs if likeness(run) >= LEAST_LIKENESS), key=agreement, default=None)


def _near(line: Line, box: Box) -> list[_Token]:
    """The line's tokens that lie on the box's rows, and within two line heights of its sides."""
    left, top, right, bottom = box
    if bounds(line.polygon)[1] > bottom or bounds(line.polygon)[3] < top:
        return []
    tokens = []
    for found in TOKEN.finditer(line.text):
        start, upper, end, lower = bounds(line.part(*found.span())[0])
        reach = 2 * (lower - upper)
        if top <= (upper + lower) / 2 <= bottom and start < right + reach and left - reach < end:
            tokens.append(_Token(line, *found.span()))
    return tokens


def _joined(tokens: list[_Token]) -> Snapped:
    texts, polygons, confidence = [], [], 1.0
    for _, group in groupby(tokens, lambda token: id(token.line)):
        run = list(group)
        line, start, end = run[0].line, run[0].start, run[-1].end
        polygon, read = line.part(start, end)
        texts.append(line.text[start:end])
        polygons.append(polygon)
        confidence *= read
    return Snapped(" ".join(texts), polygons, confidence)
