"""A table's image, and what each cell says where."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import NamedTuple

from PIL import Image

from seetell.core import storage
from seetell.core.documents import load_pages
from seetell.core.geometry import Polygon, bounds, rectangle
from seetell.core.order import upright
from seetell.core.text import Word

TextLine = tuple[Polygon, str]
Read = Callable[[Image.Image], list[list[Word]]]  # a reader's `read`
BETWEEN_HAN = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")


@dataclass(frozen=True)
class Cell:
    row: int  # from 0, header rows included
    column: int
    row_span: int = 1
    column_span: int = 1
    lines: tuple[TextLine, ...] = ()
    header: bool = False

    @cached_property
    def text(self) -> str:
        return BETWEEN_HAN.sub("", "\n".join(text for _, text in self.lines)).replace("\n", " ")

    @cached_property
    def polygon(self) -> Polygon | None:
        """Round the text and not the ruling, which many tables lack. An empty cell has none."""
        polygons = [polygon for polygon, _ in self.lines]
        if len(polygons) < 2:
            return polygons[0] if polygons else None
        turn = upright(polygons)
        return turn.inverse().polygon(rectangle(*bounds(turn(polygons).reshape(-1, 2))))

    @property
    def places(self) -> list[tuple[int, int]]:
        return [(self.row + r, self.column + c) for r in range(self.row_span) for c in range(self.column_span)]


@dataclass(frozen=True)
class Table:
    """It holds no pixels, so it is cheap to keep and to send to a worker."""

    cells: tuple[Cell, ...]  # by row, then by column
    draw: Callable[[], Image.Image] = field(repr=False, compare=False)
    language: str = "en"

    def image(self) -> Image.Image:
        """Drawn or decoded anew: grey when generated, otherwise RGB. Polygons are in its pixels."""
        return self.draw()

    @cached_property
    def grid(self) -> dict[tuple[int, int], Cell]:
        """The cell that covers each (row, column)."""
        return {place: cell for cell in self.cells for place in cell.places}

    @property
    def rows(self) -> int:
        return max((cell.row + cell.row_span for cell in self.cells), default=0)

    @property
    def columns(self) -> int:
        return max((cell.column + cell.column_span for cell in self.cells), default=0)

    def lines(self) -> list[TextLine]:
        """Every printed line, cell by cell."""
        return [line for cell in self.cells for line in cell.lines]

    def html(self, numbered: bool = False) -> str:
        """With `numbered`, rows and cells state their place from 1, which spans make hard to count."""
        rows = [[f'<tr row="{row + 1}">' if numbered else "<tr>"] for row in range(self.rows)]
        for cell in self.cells:
            tag, spans = "th" if cell.header else "td", {"rowspan": cell.row_span, "colspan": cell.column_span}
            attributes = f' column="{cell.column + 1}"' * numbered
            attributes += "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
            rows[cell.row].append(f"<{tag}{attributes}>{escape(cell.text, quote=False)}</{tag}>")
        return "<table>" + "".join("".join(row) + "</tr>" for row in rows) + "</table>"


class Stored(NamedTuple):
    """A table that is not loaded yet."""

    name: str
    load: Callable[..., Table]
    needs_reader: bool = False  # `load` then takes a `Read`


def open_image(location: str) -> Image.Image:
    return next(load_pages(storage.Document(location).read())).image("RGB")


def tiled(rows: int, columns: int, merged: Iterable[tuple[Sequence[int], Sequence[int]]]) -> list[Cell]:
    """Empty cells that cover a grid once. `merged` lists the rows and columns of each that spans; the first wins."""
    taken: dict[tuple[int, int], Cell] = {}
    singles = [([row], [column]) for row in range(rows) for column in range(columns)]
    for down, across in *merged, *singles:
        if len(down) and len(across):
            top, left = int(min(down)), int(min(across))
            cell = Cell(top, left, int(max(down)) - top + 1, int(max(across)) - left + 1)
            if not any(place in taken for place in cell.places):
                taken |= dict.fromkeys(cell.places, cell)
    return [cell for place, cell in sorted(taken.items()) if place == (cell.row, cell.column)]
