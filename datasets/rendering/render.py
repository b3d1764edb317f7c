"""The one renderer: it draws a line of text and says where each character is."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from PIL import Image

from seetell.datasets.rendering.typefaces import CANVAS, LINE, Face, advance, glyph

OVERHANG = 8  # px at LINE height: room for ink left of the first character and right of the last


@dataclass(frozen=True)
class Style:
    face: Face
    size: float = LINE  # px: the height of a line's box, about the font's em
    stretch: float = 1.0  # 2 is a till's double width, 0.5 its double height
    tracking: float = 0.0  # added to each advance, as a share of `size`
    grey: int = 0  # the ink: 0 black, 255 white

    def edges(self, text: str) -> list[float]:
        """The x at which each character starts, and at which the last one ends."""
        scale, extra = self.size / LINE * self.stretch, self.tracking * LINE
        return [0.0, *accumulate((advance(self.face, char) + extra) * scale for char in text)]

    def width(self, text: str) -> float:
        return self.edges(text)[-1]


def wrap(text: str, style: Style, width: float) -> list[str]:
    lines = [""]
    for word in text.split():
        if lines[-1] and style.width(f"{lines[-1]} {word}") > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines


def draw_ink(text: str, face: Face, tracking: float = 0.0) -> np.ndarray:
    """Ink from 0 to 255, [CANVAS, OVERHANG + width + OVERHANG], with a line box of LINE px centred in it."""
    edges = Style(face, tracking=tracking).edges(text)
    ink = np.zeros((CANVAS, round(edges[-1]) + 2 * OVERHANG), np.uint8)
    for char, edge in zip(text, edges, strict=False):
        if char != " ":
            shape, left = glyph(face, char)
            start = max(0, round(edge) + left + OVERHANG)
            target = ink[:, start : start + shape.shape[1]]
            np.maximum(target, shape[:, : target.shape[1]], out=target)
    return ink


def draw_text(page: Image.Image, x: float, y: float, text: str, style: Style) -> None:
    """Draw on a grey or RGB page, with the top left of the line's box at (x, y)."""
    ink, scale = draw_ink(text, style.face, style.tracking), style.size / LINE
    size = max(1, round(ink.shape[1] * scale * style.stretch)), max(1, round(CANVAS * scale))
    corner = round(x - OVERHANG * scale * style.stretch), round(y - (CANVAS - LINE) / 2 * scale)
    colour = style.grey if page.mode == "L" else (style.grey,) * 3
    page.paste(colour, corner, Image.fromarray(ink).resize(size, Image.Resampling.BILINEAR))
