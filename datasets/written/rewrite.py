"""Replaces text in a labelled document. Labels follow their text, and words are set again within their lines."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seetell.core.geometry import cut
from seetell.core.text import Line, PageText, Span, Word
from seetell.datasets.labels import Label, LabelledDocument


class Room(NamedTuple):
    """How a line can change its length."""

    anchor: float  # the share of its length that stays in place: 0 if it is set flush left, 1 if flush right
    growth: float  # the factor by which it can grow before it meets a neighbour


def measure_room(page: PageText) -> list[Room]:
    """For each line. It is taken to be aligned by the edge, or the middle, that it shares with the most other lines."""
    corners = np.array([line.polygon for line in page.lines]).reshape(-1, 4, 2)
    left, right, middle = corners[..., 0].min(1), corners[..., 0].max(1), corners[..., 1].mean(1)
    height = np.linalg.norm(corners[:, 3] - corners[:, 0], axis=1)[:, None]
    edges = np.array([left, right, (left + right) / 2])
    is_near = abs(middle - middle[:, None]) < 6 * height
    votes = ((abs(edges[:, None] - edges[..., None]) < 0.2 * height) & is_near).sum(2)
    anchor = np.array([0, 1, 0.5])[votes.argmax(0)]
    gaps = left - right[:, None]  # [lines, lines]: from a line's end to another's start
    gaps = np.where((abs(middle - middle[:, None]) < 0.6 * height) & (gaps > 0), gaps - 1.2 * height, np.inf).clip(0)
    after = np.minimum(gaps.min(1, initial=np.inf), page.width - right) / np.maximum(1 - anchor, 1e-6)
    before = np.minimum(gaps.min(0, initial=np.inf), left) / np.maximum(anchor, 1e-6)
    free = np.minimum(np.where(anchor < 1, after, np.inf), np.where(anchor > 0, before, np.inf)).clip(0)
    return list(map(Room, anchor.tolist(), (1 + free / np.maximum(right - left, 1)).tolist()))


def rewrite(document: LabelledDocument, texts: Mapping[Span, str], rooms: Sequence[Sequence[Room]]) -> LabelledDocument:
    """`texts` gives new text for spans that do not overlap. `rooms` is `measure_room` of each page."""
    edits: dict[tuple[int, int], list[tuple[Span, str]]] = {}
    for span, text in sorted(texts.items()):
        edits.setdefault(span[:2], []).append((span, text))
    lines = [list(page.lines) for page in document.pages]
    for (page, index), changes in edits.items():
        line = lines[page - 1][index]
        text = line.text
        for span, new in reversed(changes):
            text = text[: span.start] + new + text[span.end :]
        if text != line.text:
            lines[page - 1][index] = _set_again(line, text, rooms[page - 1][index])

    def moved(span: Span) -> Span:
        start, end = span.start, span.end
        for old, new in edits.get(span[:2], ()):
            growth = len(new) - (old.end - old.start)
            # An edge that lies inside the replaced text moves out to the edge of the new text.
            start += growth if old.end <= span.start else min(0, old.start - span.start)
            end += growth + max(0, old.end - span.end) if old.start < span.end else 0
        return Span(span.page, span.line, start, end)

    labels = [Label(label.name, list(map(moved, label.spans)), label.row) for label in document.labels]
    pages = [replace(page, lines=tuple(new)) for page, new in zip(document.pages, lines, strict=True)]
    return replace(document, pages=pages, labels=labels)


def _set_again(line: Line, text: str, room: Room) -> Line:
    parts = text.split(" ")
    if list(map(len, parts)) == [len(word.text) for word in line.words]:
        words = [Word(part, word.confidence, word.polygon) for part, word in zip(parts, line.words, strict=True)]
        return Line.of(words, line.page)
    length = min(room.growth, len(text) / len(line.text))  # as a share of the old length
    old = math.dist(line.polygon[0], line.polygon[1])
    gap = math.dist(line.words[0].polygon[1], line.words[1].polygon[0]) / max(old, 1e-6) if line.words[1:] else math.inf
    space = min(gap, 0.6 * length / len(text))
    character = (length - space * (len(parts) - 1)) / sum(map(len, parts))
    words, start = [], room.anchor * (1 - length)
    for index, part in enumerate(parts):
        confidence = line.words[index * len(line.words) // len(parts)].confidence
        words.append(Word(part, confidence, cut(line.polygon, start, start + character * len(part))))
        start += character * len(part) + space
    return Line.of(words, line.page)
