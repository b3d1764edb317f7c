"""A till's paper: sets rows down a sheet so that nothing overlaps or runs off the edge."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Sheet, Tag
from seetell.datasets.rendering.typefaces import Face, choose_face, choose_printer_face

Text = list[tuple[str, Tag | None]]
Align = Literal["left", "centre", "right"]
SHARE: dict[Align, float] = {"left": 0, "centre": 0.5, "right": 1}
TIGHTEST = 0.7  # a row is condensed down to this share of its width before it is broken
_bold = cache(Face.bold)


class Cell(NamedTuple):
    text: Text
    x: float = 0  # px from the left margin to the point that `align` names
    align: Align = "left"


class _Advances(dict[str, float]):
    """Rows are measured several times over, so each character's width is kept."""

    def __init__(self, style: Style) -> None:
        self.style = style

    def __missing__(self, char: str) -> float:
        return self.setdefault(char, self.style.width(char))


class PaperRoll:
    def __init__(self, rng: random.Random, columns: int) -> None:
        self.rng = rng
        draw, size = rng.random(), rng.uniform(24, 32)
        face = choose_printer_face(rng) if draw < 0.8 else choose_face(rng, "sans" if draw < 0.96 else "serif")
        wanted = size * rng.uniform(0.4, 0.62) / Style(face, size).width("0")
        self.style = Style(face, size, min(1.25, max(0.62 if draw < 0.8 else 0.85, wanted)))
        self.pitch = self.style.width("0")  # px: one character
        self.width = columns * self.pitch
        self.margin = self.pitch * rng.uniform(1, 4)
        self.leading = size * rng.choice([0.02, 0.08, 0.15, 0.2, 0.3, 0.45])  # px between rows
        self.sheet = Sheet(self.width + 2 * self.margin, 0)
        self.y = size * rng.uniform(0.7, 3)
        self.rule_marks = rng.choice(["-", "-", "-", "-", "=", "-=", "-=", "*", "-*", "_", ".", "~", " ", " ", " "])
        self.ruled = rng.choice([0, 0.3, 0.6, 0.9])
        self.airy = rng.choice([0.1, 0.5, 0.9])
        self._advances: dict[Style, _Advances] = {}

    def emphasis(self) -> Style:
        """One of a printer's ways to stress a row: bold, wide, tall or large."""
        plain, scale = self.style, self.rng.choice([1.3, 1.6, 2])
        size, stretch = self.rng.choice(
            [(1, 1), (1, 1), (1, scale), (scale, 1 / scale), (scale, 1 / scale), (scale, 1)]
        )
        face = _bold(plain.face) if size == stretch or self.rng.random() < 0.4 else plain.face
        return Style(face, plain.size * size, plain.stretch * stretch)

    def measure(self, text: Text, style: Style | None = None) -> float:
        style = style or self.style
        advances = self._advances.get(style) or self._advances.setdefault(style, _Advances(style))
        return sum(sum(map(advances.__getitem__, part)) for part, _ in text)

    def wrap(self, text: Text, room: float, style: Style | None = None) -> list[Text]:
        """Break at spaces. A word wider than the room keeps a line to itself."""
        if self.measure(text, style) <= room:
            return [text]
        words: list[Text] = [[]]
        for part, tag in text:
            for token in re.findall(r"\S+\s*|\s+", part):
                words[-1].append((token, tag))
                if token[-1] == " ":
                    words.append([])
        lines: list[Text] = [[]]
        used = 0.0
        for word in filter(None, words):
            width = self.measure(word, style)
            if used + width > room and any(part.strip() for part, _ in lines[-1]):
                lines.append([])
                used = 0
            lines[-1] += word
            used += width
        return lines

    def row(self, cells: Sequence[Cell], style: Style | None = None) -> None:
        """Set each cell where it asks to be, or as near as its neighbours and the margins allow."""
        style = style or self.style
        cells = [cell for cell in cells if any(part.strip() for part, _ in cell.text)]
        if not cells:
            return
        widths = [self.measure(cell.text, style) for cell in cells]
        gap = self.pitch
        fit = (self.width - gap * (len(cells) - 1)) / sum(widths)
        if fit * style.stretch < TIGHTEST * self.style.stretch and style.size == self.style.size and len(cells) > 1:
            self.row(cells[:-1], style)
            self.row(cells[-1:], style)
            return
        if fit < 1:
            shrink = max(fit, min(1, self.style.size / style.size))
            style = replace(style, size=style.size * shrink, stretch=style.stretch * fit / shrink)
            widths = [width * fit for width in widths]
        starts, edge = [], 0.0
        for cell, width in zip(cells, widths, strict=True):
            starts.append(max(edge, cell.x - width * SHARE[cell.align]))
            edge = starts[-1] + width + gap
        edge = self.width
        for cell, width, start in reversed(list(zip(cells, widths, starts, strict=True))):
            start = min(start, edge - width)
            self.sheet.write(self.margin + start, self.y, cell.text, style)
            edge = start - gap
        self.y += style.size + self.leading

    def paragraph(self, text: Text, align: Align = "left", style: Style | None = None) -> None:
        for line in self.wrap(text, self.width, style):
            self.row([Cell(line, self.width * SHARE[align], align)], style)

    def banner(self, text: Text, style: Style) -> None:
        """White on a black band."""
        top = self.y
        self.y += 3
        self.paragraph(text, "centre", replace(style, grey=255))
        self.sheet.fill((self.margin - 4, top, self.margin + self.width + 4, self.y - self.leading + 3))
        self.y += 6

    def feed(self, rows: float = 1) -> None:
        self.y += rows * (self.style.size + self.leading)

    def rule(self, start: float = 0) -> None:
        mark = self.rng.choice(self.rule_marks)
        if mark == " ":
            middle = self.y + self.style.size / 4
            self.sheet.fill((self.margin + start, middle, self.margin + self.width, middle + 2))
            self.feed(0.55)
        else:
            count = int((self.width - start) / self.measure([(mark, None)]))
            self.row([Cell([(mark * max(4, count), None)], start)])

    def divide(self) -> None:
        """What this till puts between blocks: a rule, a blank row or nothing."""
        if self.rng.random() < self.ruled:
            self.rule()
        elif self.rng.random() < self.airy:
            self.feed()

    def picture(self, kind: Literal["bars", "matrix", "emblem"]) -> None:
        """A barcode, something like a QR code, or a blocky logo."""
        rng = self.rng
        across, down = {"bars": (110, 1), "matrix": (29, 29), "emblem": (6, 9)}[kind]
        dots = np.frombuffer(rng.randbytes(across * down), np.uint8).reshape(down, across) > 127
        if kind == "matrix":
            rings = np.maximum(*np.abs(np.mgrid[-3:4, -3:4])) == 2
            dots[:7, :7] = dots[:7, -7:] = dots[-7:, :7] = rings
        elif kind == "emblem":
            dots = np.hstack([dots, dots[:, ::-1]])
        width = self.width * (rng.uniform(0.5, 0.95) if kind == "bars" else rng.uniform(0.2, 0.42))
        height = self.style.size * rng.uniform(1.3, 3) if kind == "bars" else width * down / dots.shape[1]
        left, top = self.margin + (self.width - width) / 2, self.y + 6
        self.sheet.pictures.append(((left, top, left + width, top + height), Image.fromarray(dots * np.uint8(255))))
        self.y = top + height + 8

    def cut(self, top: float = 0) -> Sheet:
        """The finished sheet, without the rows above `top`."""
        sheet = self.sheet
        sheet.height = self.y + self.style.size * self.rng.uniform(0.4, 3) - top
        if top:
            sheet.runs = [run._replace(y=run.y - top) for run in sheet.runs if run.y >= top]
            sheet.fills = [((a, b - top, c, d - top), grey) for (a, b, c, d), grey in sheet.fills if d > top]
            sheet.pictures = [((a, b - top, c, d - top), dots) for (a, b, c, d), dots in sheet.pictures if b >= top]
        return sheet
