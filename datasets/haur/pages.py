"""Passages set as pages, marked, and photographed."""

import io
import random
import re
import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from seetell.core.geometry import Box, Polygon, Transform, rectangle
from seetell.core.marks import Kind, Mark
from seetell.core.result import Region
from seetell.core.text import Line, Word
from seetell.datasets.augmentation import degrade
from seetell.datasets.haur.novels import Paragraph, Split
from seetell.datasets.haur.strokes import Pen
from seetell.datasets.rendering.render import Style, wrap
from seetell.datasets.rendering.sheet import Sheet
from seetell.datasets.rendering.typefaces import Face, choose_face, families

OVERSHOOT = (0, 0, 2, 3)  # characters of the next or the last sentence, counting the space before them


@dataclass
class MarkedPage:
    image: Image.Image  # RGB
    lines: list[Line]
    marks: list[Mark] = field(default_factory=list)  # what was meant
    strokes: list[tuple[Kind, Polygon]] = field(default_factory=list)  # the parts of lines that were in fact drawn on

    def stroke(self, rng: random.Random, pen: Pen, box: Box) -> None:
        pen.draw(rng, self.image, box)
        self.strokes.append((pen.kind, rectangle(*box)))


class _TypesetRow(NamedTuple):
    start: int  # in the passage's text
    text: str
    edges: list[float]  # the x of each character, and of the end
    top: float
    bottom: float

    def box(self, start: int, end: int) -> Box | None:
        """Where the row prints its part of the passage's `text[start:end]`."""
        start, end = max(0, start - self.start), min(len(self.text), end - self.start)
        return (self.edges[start], self.top, self.edges[end], self.bottom) if start < end else None


@cache
def _test_faces() -> frozenset[str]:
    """The files of about a fifth of the families, or none where too few are installed to spare any."""
    every = [*families("serif"), *families("sans")]
    held = [family for family in every if zlib.crc32(Path(family[0]).name[:5].encode()) % 5 == 0]
    return frozenset(path for family in held for path in family) if 2 * len(held) < len(every) else frozenset()


def book_face(rng: random.Random, split: Split) -> Face:
    while True:
        face = choose_face(rng, rng.choice(["serif", "sans"]))
        if not _test_faces() or (face.path in _test_faces()) == (split == "test"):
            return face


class Passage:
    """Paragraphs set in columns `measure` line heights wide, with a blank line or an indent to part them."""

    def __init__(
        self, rng: random.Random, paragraphs: list[Paragraph], style: Style, measure: float, columns: int = 1,
        starred: int | None = None, leading: tuple[float, float] = (1.15, 1.7),
    ) -> None:  # fmt: skip
        self.rng, size = rng, style.size
        self.text = " ".join(sentence for paragraph in paragraphs for sentence in paragraph)
        self.sentences = _spans([sentence for paragraph in paragraphs for sentence in paragraph])
        self.paragraphs = _spans([" ".join(paragraph) for paragraph in paragraphs])
        pitch, margin = size * rng.uniform(*leading), size * rng.uniform(2, 3)
        self.pitch = pitch / size  # in line heights
        indent, skip = rng.choice([(0, rng.uniform(0.5, 1)), (rng.uniform(1.3, 2.5), 0), (1.5, 0.6)])
        set_rows: list[tuple[int, str, float, bool]] = []  # start, text, indent, and whether a paragraph opens
        for index, (start, end) in enumerate(self.paragraphs):
            inset = size * max(indent, 1.4 * (index == starred))  # the paper's star takes the room of two characters
            first = wrap(self.text[start:end][:300], style, measure * size - inset)[0]
            for text in filter(None, [first, *wrap(self.text[start + len(first) : end], style, measure * size)]):
                opens = start == self.paragraphs[index][0]
                set_rows.append((start, text, inset * opens, opens))
                start += len(text) + 1
        sheet, self.rows, depth = Sheet(0, 0), [], -(-len(set_rows) // columns)
        gutter, y = size * rng.uniform(2.2, 3.5), 0.0
        for index, (start, text, inset, opens) in enumerate(set_rows):
            y = y + pitch + opens * skip * size if index % depth else size
            x = margin + index // depth * (measure * size + gutter) + inset
            sheet.write(x, y, text, style)
            self.rows.append(_TypesetRow(start, text, [x + edge for edge in style.edges(text)], y, y + size))
        sheet.width = max(row.edges[-1] for row in self.rows) + size * 1.5
        sheet.height = max(row.bottom for row in self.rows) + size
        self.page = MarkedPage(sheet.draw().convert("RGB"), [_line(row) for row in self.rows])
        self._taken: list[tuple[int, int]] = []

    def mark(self, kind: Kind, by_hand: bool, span: tuple[int, int] | None = None, pen: Pen | None = None) -> None:
        """Mark `span`, or else what the paper would. Nothing is drawn where it would touch an earlier mark."""
        rng, pen = self.rng, pen or Pen.choose(self.rng, kind, by_hand)
        start, end = span or self._choose(kind)
        if any(start < other_end + 12 and other_start < end + 12 for other_start, other_end in self._taken):
            return
        boxes = self._boxes(start, end)
        if kind == "paragraph":
            left, top, _, bottom = boxes[0]
            side, gap = (bottom - top) * rng.uniform(0.85, 1.5 if by_hand else 1.15), (bottom - top) * 0.15
            right = left - gap * rng.uniform(1, 4 if by_hand else 2)
            drawn = [(right - side, top, right, bottom)]
        elif kind == "box":
            drawn = boxes
        else:
            # Mid-sentence, a short word that is wholly covered could as well have been meant.
            before, after = (rng.choice(OVERSHOOT) if (start, end) in self.sentences else 0 for _ in range(2))
            first, last = next((a, b) for a, b in self.paragraphs if a <= start < b)
            drawn = self._boxes(max(first, start - before), min(last, end + after))
        for left, top, right, bottom in drawn:
            slip = [
                rng.uniform(-0.15, 0.25) * (bottom - top) * (by_hand and kind not in ("box", "paragraph")) for _ in "lr"
            ]
            self.page.stroke(rng, pen, (left - slip[0], top, max(right + slip[1], left - slip[0] + 2), bottom))
        regions = [Region(page=1, polygon=rectangle(*box)) for box in boxes]
        place = sum(other < start for other, _ in self._taken)
        self.page.marks.insert(place, Mark(kind=kind, text=self.text[start:end], confidence=1, regions=regions))
        self._taken.append((start, end))

    def phrase(self, most_words: int) -> tuple[int, int]:
        """Some words of one row."""
        row = self.rng.choice(self.rows)
        words = [word.span() for word in re.finditer(r"\S+", row.text)]
        count = min(len(words), self.rng.randint(1, most_words))
        first = self.rng.randint(0, len(words) - count)
        return row.start + words[first][0], row.start + words[first + count - 1][1]

    def stretch(self, most_words: int) -> tuple[int, int]:
        """Some words of one paragraph, which may run over several rows."""
        start, end = self.rng.choice(self.paragraphs)
        words = [word.span() for word in re.compile(r"\S+").finditer(self.text, start, end)]
        count = min(len(words), self.rng.randint(1, most_words))
        first = self.rng.randint(0, len(words) - count)
        return words[first][0], words[first + count - 1][1]

    def _choose(self, kind: Kind) -> tuple[int, int]:
        return (
            self.phrase(5)
            if kind == "box"
            else self.rng.choice(self.paragraphs if kind == "paragraph" else self.sentences)
        )

    def _boxes(self, start: int, end: int) -> list[Box]:
        return [box for row in self.rows if (box := row.box(start, end))]


def _spans(texts: list[str]) -> list[tuple[int, int]]:
    ends = np.cumsum([len(text) + 1 for text in texts]).tolist()
    return [(end - len(text) - 1, end - 1) for text, end in zip(texts, ends, strict=True)]


def _line(row: _TypesetRow) -> Line:
    found = re.finditer(r"\S+", row.text)
    return Line.of(
        [Word(w[0], 1.0, rectangle(row.edges[w.start()], row.top, row.edges[w.end()], row.bottom)) for w in found], 1
    )


def photographed(rng: random.Random, page: MarkedPage, line: float) -> MarkedPage:
    """The page askew, on tinted paper, in uneven light, a little blurred, noisy and compressed."""
    corners = np.array(rectangle(0, 0, *page.image.size))
    seen = Transform.turn(rng.gauss(0, 0.025))(
        corners + [[rng.gauss(0, 0.012 * min(page.image.size)) for _ in "xy"] for _ in corners]
    )
    seen -= seen.min(0)
    view, (width, height) = Transform.between(corners, seen), np.ceil(seen.max(0)).astype(int).tolist()
    image = view.warp(page.image, (width, height), (255, 255, 255))
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(line * rng.uniform(0, 0.03))), np.float32)
    warmth, contrast = rng.uniform(-0.04, 0.12), rng.uniform(0.7, 0.95)
    paper = rng.uniform(0.68, 0.97) * np.array([1, 1 - warmth * rng.uniform(0.2, 0.6), 1 - warmth], np.float32)
    light = 1 + rng.uniform(0.02, 0.09) * degrade.clouds(rng, (height, width), line * rng.uniform(8, 25))
    pixels = (pixels * contrast + 255 * (1 - contrast)) * paper * light[..., None]
    pixels += rng.uniform(1, 5) * degrade.noise(rng, height, width)[..., None]
    stored = io.BytesIO()
    degrade.as_image(pixels).save(stored, "JPEG", quality=rng.randint(55, 92))
    return MarkedPage(
        Image.open(stored, formats=["JPEG"]).copy(),
        [Line.of([replace(word, polygon=view.polygon(word.polygon)) for word in old.words], 1) for old in page.lines],
        [
            mark.model_copy(update={"regions": [Region(page=1, polygon=view.polygon(r.polygon)) for r in mark.regions]})
            for mark in page.marks
        ],
        [(kind, view.polygon(polygon)) for kind, polygon in page.strokes],
    )
