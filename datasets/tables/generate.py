"""Generated tables, from two cells to a full page."""

import math
import random
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import Literal

from seetell.core.errors import UsageError
from seetell.core.geometry import Box, rectangle
from seetell.datasets.rendering.render import Style, wrap
from seetell.datasets.rendering.sheet import Sheet
from seetell.datasets.rendering.typefaces import Face, choose_face, families, has_glyph
from seetell.datasets.tables.content import Column, Words
from seetell.datasets.tables.table import Cell, Table

Align = Literal["left", "centre", "right"]
Entry = tuple[Cell, str, Align]


@dataclass(frozen=True)
class Look:
    body: Style
    head: Style
    rules: str  # grid, rows, book (three lines), frame or none
    rule_grey: int
    head_fill: int
    stripe: int
    pad: tuple[float, float]  # px across and down
    margin: float
    measure: float  # px: longer text wraps


def generate_table(
    rng: random.Random, rows: tuple[int, int] = (1, 30), columns: tuple[int, int] = (2, 8), *,
    text_size: tuple[float, float] = (14, 26), within: tuple[int, int] = (1280, 1280), spans: bool = True,
    language: str = "en",
) -> Table:  # fmt: skip
    """A clean table; `degrade` ages it.

    `rows` (of values, without headings) and `columns` give the least and the most, and small ones come more often.
    To fit `within` (width, height in px) it loses rows and columns down to the least, and then its text shrinks.
    """
    if not (1 <= rows[0] <= rows[1] and 1 <= columns[0] <= columns[1]):
        raise UsageError("A table needs at least one row and one column, and ranges run from the least to the most.")
    words, seed = Words(rng, language), rng.getrandbits(32)
    height, width = (int(math.exp(rng.uniform(math.log(low), math.log(high + 1)))) for low, high in (rows, columns))
    height, width, size = max(height, rows[0]), max(width, columns[0]), rng.uniform(*text_size)
    content = words.columns(height, width)
    while True:
        again = Words(random.Random(seed), language)
        look = _look(again.rng, size, language)
        sheet, cells = _set(_entries(again, content, height, width, spans), look)
        if sheet.width > within[0] and width > columns[0]:
            width -= 1
        elif sheet.height > within[1] and height > rows[0]:
            height = max(rows[0], min(height - 1, int(height * within[1] / sheet.height)))
        elif (scale := min(within[0] / sheet.width, within[1] / sheet.height)) < 1:
            size *= 0.99 * scale
        else:
            return Table(tuple(cells), sheet.draw, language)


def _entries(words: Words, content: list[Column], height: int, width: int, spans: bool) -> list[Entry]:
    rng = words.rng
    grouping = rng.choice(["", "", "", "beside", "above"]) if spans and height > 3 and width > 2 else ""
    left = int(grouping == "beside")
    content = content[: width - left]
    figures: Align = rng.choice(["right", "right", "centre", "left"])
    aligns: list[Align] = [figures if column.numeric else "left" for column in content]
    entries: list[Entry] = []

    top = 2 if spans and len(content) > 2 and rng.random() < 0.3 else 1
    banded = 1
    for band in words.distinct("<band>", len(content) // 2 * (top - 1)):
        if banded + 2 <= len(content):
            span = rng.randint(2, min(3, len(content) - banded))
            entries.append((Cell(0, left + banded, 1, span, header=True), band, "centre"))
            banded += span
    if left:
        entries.append((Cell(0, 0, top, header=True), words.text("<group_heading>"), "left"))
    centred = rng.random() < 0.3
    for index, column in enumerate(content):
        row = int(0 < index < banded)
        align = "centre" if centred else aligns[index]
        entries.append((Cell(row, left + index, top - row, header=True), column.heading, align))

    starts = [0, *sorted(rng.sample(range(2, height - 1), min(height - 3, 1 + height // 8)))] if grouping else []
    names = words.distinct("<group>", len(starts))
    groups = {start: (name, end) for start, name, end in zip(starts, names, [*starts[1:], height], strict=False)}
    gaps, missing, row = rng.choice([0, 0, 0, 0.1]), words.text("<missing>"), top
    for number in range(height):
        if number in groups:
            name, end = groups[number]
            entries.append((Cell(row, 0, end - number) if left else Cell(row, 0, 1, width), name, "left"))
            row += 1 - left
        for index, column in enumerate(content):
            text = missing if index and rng.random() < gaps else column.values[number]
            entries.append((Cell(row, left + index), text, aligns[index]))
        row += 1
    return sorted(entries, key=lambda entry: (entry[0].row, entry[0].column))


@cache
def _han_faces() -> list[Face]:
    faces = [face for family in families("foreign") if has_glyph(face := Face(family[0]), "货")]
    if not faces:
        raise UsageError("Chinese tables need a Chinese typeface, such as Debian's fonts-wqy-zenhei.")
    return faces


def _look(rng: random.Random, size: float, language: str) -> Look:
    face = choose_face(rng, rng.choice(["sans", "sans", "sans", "serif", "serif", "mono"]))
    face = rng.choice(_han_faces()) if language == "zh" else face
    body, fill = Style(face, size, grey=rng.choice([0, 0, 40])), rng.choice([255, 255, 255, 230, 205, 60])
    head = Style(face.bold() if rng.random() < 0.7 else face, size, grey=255 if fill < 128 else 0)
    return Look(
        body, head, rng.choice(["grid", "grid", "rows", "book", "frame", "none"]), rng.choice([0, 0, 110, 180]), fill,
        rng.choice([255, 255, 255, 238]), (size * rng.uniform(0.4, 1.1), size * rng.uniform(0.15, 0.55)),
        size * rng.uniform(0.3, 1.2), size * rng.choice([7, 10, 20]),
    )  # fmt: skip


def _set(entries: list[Entry], look: Look) -> tuple[Sheet, list[Cell]]:
    leading = 1.15 * look.body.size
    styles = [look.head if cell.header else look.body for cell, _, _ in entries]
    texts = [
        wrap(text, style, look.measure) if text else [] for (_, text, _), style in zip(entries, styles, strict=True)
    ]
    across, down = [], []
    for (cell, _, _), style, lines in zip(entries, styles, texts, strict=True):
        across.append((cell.column_span, cell.column, max(map(style.width, lines), default=0) + 2 * look.pad[0]))
        down.append((cell.row_span, cell.row, (max(1, len(lines)) - 1) * leading + style.size + 2 * look.pad[1]))
    xs, ys = _edges(across, look.margin), _edges(down, look.margin)
    sheet, cells, boxes = Sheet(xs[-1] + look.margin, ys[-1] + look.margin), [], []
    for (cell, _, align), style, lines in zip(entries, styles, texts, strict=True):
        left, right = xs[cell.column], xs[cell.column + cell.column_span]
        top, bottom = ys[cell.row], ys[cell.row + cell.row_span]
        x = {"left": left + look.pad[0], "centre": (left + right) / 2, "right": right - look.pad[0]}[align]
        y = (top + bottom - (len(lines) - 1) * leading - style.size) / 2
        placed = [
            (rectangle(*sheet.write(x, y + n * leading, line, style, align)), line) for n, line in enumerate(lines)
        ]
        cells.append(replace(cell, lines=tuple(placed)))
        boxes.append((left, top, right, bottom))
    _rule(sheet, cells, boxes, look)
    return sheet, cells


def _edges(needs: list[tuple[int, int, float]], start: float) -> list[float]:
    """Where rows or columns meet, given each cell's span, first place and size."""
    sizes = [0.0] * max(first + span for span, first, _ in needs)
    for span, first, need in sorted(needs):
        extra = max(0, need - sum(sizes[first : first + span])) / span
        sizes[first : first + span] = [size + extra for size in sizes[first : first + span]]
    return list(accumulate(sizes, initial=start))


def _rule(sheet: Sheet, cells: list[Cell], boxes: list[Box], look: Look) -> None:
    thickness = max(1, look.body.size / 16)
    for cell, box in zip(cells, boxes, strict=True):
        sheet.fill(box, look.head_fill if cell.header else look.stripe if cell.row % 2 and cell.row_span < 2 else 255)
    for cell, (left, top, right, bottom) in zip(cells, boxes, strict=True):
        if look.rules == "grid":
            sheet.frame((left, top, right, bottom), look.rule_grey, thickness)
        elif look.rules == "rows" or (cell.header and look.rules != "none"):
            sheet.fill((left, bottom, right, bottom + thickness), look.rule_grey)
    left, top, right, bottom = look.margin, look.margin, sheet.width - look.margin, sheet.height - look.margin
    if look.rules == "frame":
        sheet.frame((left, top, right, bottom), look.rule_grey, thickness)
    elif look.rules == "book":
        for y in top, bottom:
            sheet.fill((left, y, right, y + 1.5 * thickness), look.rule_grey)
