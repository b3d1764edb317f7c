"""Words that are no part of a document's print: stamps, notes in pen, and scraps that a reader makes of smudges."""

import random
from dataclasses import replace
from pathlib import Path

from seetell.core.geometry import Point, Polygon, cut
from seetell.core.text import Line, Word
from seetell.datasets.generators.commerce import expand, load_patterns
from seetell.datasets.labels import LabelledDocument

PITCH = 0.5  # a character's width, in heights


def words_over(text: str, polygon: Polygon, confidence: float = 1.0) -> list[Word]:
    """The text's words, spaced evenly along the polygon."""
    words, start = [], 0
    for word in text.split(" "):
        words.append(Word(word, confidence, cut(polygon, start / len(text), (start + len(word)) / len(text))))
        start += len(word) + 1
    return words


def beside(polygon: Polygon, across: float, down: float, width: float, height: float = 1) -> Polygon:
    """A polygon that lies as the given one does. All measures are in its height, from its top left."""
    a, b, _, d = (complex(*corner) for corner in polygon)
    step = (b - a) / (abs(b - a) or 1) * abs(d - a)

    def point(x: float, y: float) -> Point:
        at = a + step * complex(across + x, down + y)
        return at.real, at.imag

    return point(0, 0), point(width, 0), point(width, height), point(0, height)


def length(polygon: Polygon) -> float:
    """In its own height."""
    a, b, _, d = (complex(*corner) for corner in polygon)
    return abs(b - a) / (abs(d - a) or 1)


def with_clutter(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    """Adds a few over the first page's head, under its foot, or after a row. The labels stay as they are."""
    page, patterns = document.pages[0], load_patterns(Path(__file__).with_suffix(".toml"))
    if not page.lines:
        return document

    def say(key: str) -> str:
        return expand(rng, patterns[key], say)

    lines, above, below = list(page.lines), 0.0, 0.0
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 6, 9])):
        kind, place = rng.choice(["stamp", "note", "note", "scrap", "scrap", "scrap"]), rng.random()
        texts = [say(kind).lower() if kind == "note" and rng.random() < 0.5 else say(kind)]
        if kind == "stamp" and rng.random() < 0.5:
            texts.append(say("stamp_date"))
        height = rng.uniform(0.7, 1.2) if kind == "scrap" else rng.uniform(1, 1.8)
        confidence = 1 - rng.random() ** 3 if kind == "stamp" else rng.random()
        at = rng.randrange(min(12, len(page.lines)) if kind == "stamp" else len(page.lines))
        if place < 0.25:
            above += 1.3 * height * len(texts) + rng.uniform(0.2, 3)
            anchor, down = page.lines[0].polygon, -above
            across = rng.uniform(-3, length(anchor)) - len(texts[0]) * PITCH * height / 3
        elif place < 0.4:
            below += 2.4 * len(texts) + rng.uniform(0.2, 3)
            anchor, down = page.lines[-1].polygon, below
            across = rng.uniform(-3, length(anchor))
        elif at + 1 < len(page.lines) and page.lines[at + 1].polygon[0][0] > page.lines[at].polygon[1][0]:
            continue  # the row goes on
        else:
            anchor, gap = (
                lines[at].polygon,
                rng.uniform(0.4, 4 if kind == "scrap" or document.type == "receipt" else 14),
            )
            if gap < 1.2:  # it is read as the end of that line
                text = texts[0][:2].strip() if kind == "scrap" else texts[0]
                words = words_over(text, beside(anchor, length(anchor) + gap, 0, len(text) * PITCH), confidence)
                lines[at] = Line.of([*lines[at].words, *words], 1)
                continue
            across, down = length(anchor) + gap, rng.uniform(-0.5, 0.5)
        for row, text in enumerate(texts):
            polygon = beside(anchor, across, down + 1.3 * height * row, len(text) * PITCH * height, height)
            lines.append(Line.of(words_over(text, polygon, confidence), 1))
    return replace(document, pages=[replace(page, lines=tuple(lines)), *document.pages[1:]])
