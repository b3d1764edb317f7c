"""Boxes of text that are measured first and placed later, so that any part can go beside or under any other."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from PIL import Image

from seetell.core.geometry import Box
from seetell.core.values.words import CJK
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Piece, Sheet, Tag

Align = Literal["left", "centre", "right"]
Text = list[Piece]
SHARE = {"left": 0.0, "centre": 0.5, "right": 1.0}
BREAK = re.compile(rf" +(?![:%])|(?<=[{CJK}、。，])(?=[{CJK}])")
RULE = 1.5  # px


@dataclass
class Block:
    width: float = 0
    height: float = 0
    runs: list[tuple[float, float, Text, Style]] = field(default_factory=list)
    fills: list[tuple[Box, int]] = field(default_factory=list)
    pictures: list[tuple[Box, Image.Image]] = field(default_factory=list)

    def put(self, other: "Block", x: float, y: float) -> "Block":
        """Add the other block, growing to hold it."""
        self.runs += [(x + left, y + top, pieces, style) for left, top, pieces, style in other.runs]
        self.fills += [((x + a, y + b, x + c, y + d), grey) for (a, b, c, d), grey in other.fills]
        self.pictures += [((x + a, y + b, x + c, y + d), image) for (a, b, c, d), image in other.pictures]
        self.width, self.height = max(self.width, x + other.width), max(self.height, y + other.height)
        return self

    def reprinted(self, untagged: tuple[str, ...] = ()) -> "Block":
        """A copy with tags of its own, since it is another printing. Names that start with `untagged` get none."""
        fresh: dict[Tag | None, Tag | None] = {}
        copy = Block().put(self, 0, 0)
        for index, (x, y, pieces, style) in enumerate(copy.runs):
            parts = [(piece, None) if isinstance(piece, str) else piece for piece in pieces]
            new = [tag for _, tag in parts if tag and tag not in fresh and not tag.name.startswith(untagged)]
            fresh |= {tag: replace(tag) for tag in new}
            copy.runs[index] = x, y, [(words, fresh.get(tag)) for words, tag in parts], style
        return copy

    def print_on(self, sheet: Sheet) -> None:
        for x, y, pieces, style in self.runs:
            sheet.write(x, y, pieces, style)
        sheet.fills += self.fills
        sheet.pictures += self.pictures


def plain(pieces: Iterable[Piece]) -> str:
    return "".join([piece if isinstance(piece, str) else piece[0] for piece in pieces])


def joined(texts: Iterable[Text], separator: str) -> Text:
    return [piece for pieces in texts if pieces for piece in (separator, *pieces)][1:]


@lru_cache(4096)
def _width(style: Style, words: str) -> float:
    return style.width(words)


def measure(pieces: Text, style: Style) -> float:
    return _width(style, plain(pieces))


def _wrap(pieces: Text, style: Style, width: float) -> list[Text]:
    """Break at spaces and between CJK characters, but never inside an amount or a date."""
    whole = plain(pieces)
    tags: list[Tag | None] = [None if isinstance(p, str) else p[1] for p in pieces for _ in plain([p])]
    gaps = [gap.span() for gap in BREAK.finditer(whole) if not ((tag := tags[gap.start()]) and tag.value)]
    edges, spans, start, last = style.edges(whole), [], 0, None
    for gap in [*gaps, (len(whole), len(whole))]:
        if last and edges[gap[0]] - edges[start] > width:
            spans.append((start, last[0]))
            start = last[1]
        last = gap
    return [
        [("".join(whole[i] for i in run), tag) for tag, run in groupby(range(*span), tags.__getitem__)]
        for span in [*spans, (start, len(whole))]
    ]


def text(pieces: Text, style: Style, width: float, align: Align = "left", leading: float = 1.25) -> Block:
    """A paragraph no wider than `width`. What cannot be broken is set smaller."""
    if not pieces:
        return Block()
    lines = [pieces] if measure(pieces, style) <= width else _wrap(pieces, style, width)
    widths = [measure(line, style) for line in lines]
    scale = min(1, width / (max(widths) or 1))
    style = style if scale == 1 else replace(style, size=style.size * scale)
    block = Block(max(widths) * scale, len(lines) * style.size * leading)
    for index, (line, own) in enumerate(zip(lines, widths, strict=True)):
        top = (index * leading + (leading - 1) / 2) * style.size
        block.runs.append(((block.width - own * scale) * SHARE[align], top, line, style))
    return block


def stack(blocks: Iterable[Block], gap: float = 0, align: Align = "left", width: float = 0) -> Block:
    shown = [block for block in blocks if block.height]
    whole = Block(max([width, *(block.width for block in shown)]))
    for block in shown:
        whole.put(block, (whole.width - block.width) * SHARE[align], whole.height + gap if whole.height else 0)
    return whole


def spread(blocks: Sequence[Block], width: float) -> Block:
    """Side by side, from margin to margin."""
    gap = (width - sum(block.width for block in blocks)) / max(1, len(blocks) - 1)
    whole, x = Block(width), 0.0
    for block in blocks:
        whole.put(block, x, 0)
        x += block.width + gap
    return whole


def rule(width: float, grey: int = 0, space: float = 6) -> Block:
    return Block(width, 2 * space + RULE, fills=[((0, space, width, space + RULE), grey)])


def picture(image: Image.Image, width: float, height: float) -> Block:
    return Block(width, height, pictures=[((0, 0, width, height), image)])


class CellStyle(NamedTuple):
    """How a row of cells is ruled and shaded."""

    fill: int | None = None
    above: bool = False
    below: bool = False
    sides: bool = False
    grey: int = 0


BARE, BOXED = CellStyle(), CellStyle(None, True, True, True)


def row(
    cells: Sequence[Block], widths: Sequence[float], aligns: Sequence[Align], pad: tuple[float, float],
    ruling: CellStyle = BARE, drop: float = 0,
) -> Block:  # fmt: skip
    """Cells in columns, padded sideways and upright. `drop` is 0.5 to centre short cells and 1 to sink them."""
    tallest, edges = max(cell.height for cell in cells), [0.0, *accumulate(widths)]
    width, height = edges[-1], tallest + 2 * pad[1]
    whole = Block(width, height)
    if ruling.fill is not None:
        whole.fills.append(((0, 0, width, height), ruling.fill))
    whole.fills += [
        ((0, y, width, y + RULE), ruling.grey) for y, on in ((0, ruling.above), (height, ruling.below)) if on
    ]
    whole.fills += [((x, 0, x + RULE, height), ruling.grey) for x in edges if ruling.sides]
    for cell, x, room, align in zip(cells, edges, widths, aligns, strict=False):
        left = x + pad[0] + (room - 2 * pad[0] - cell.width) * SHARE[align]
        whole.put(cell, left, pad[1] + (tallest - cell.height) * drop)
    return whole
