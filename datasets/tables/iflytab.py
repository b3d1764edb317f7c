"""iFLYTAB (Zhang et al., 2024): polygons of rows, columns and cells on scans and bent photos. It has no text."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from seetell.core.errors import DocumentError
from seetell.core.order import in_reading_order
from seetell.core.text import Line, Word
from seetell.datasets.tables.table import Cell, Read, Stored, Table, open_image, tiled

SUFFIXES = ".jpg", ".png", ".jpeg", ".JPG", ".PNG"
MAP_SIZE = 1000  # px: the longer side of the maps on which polygons are compared


def find_iflytab(folder: Path) -> Iterator[Stored]:
    paths = sorted(folder.glob("*.json"))
    if paths and b'"is_wireless"' in paths[0].read_bytes():
        for path in paths:
            yield Stored(path.stem, partial(load_iflytab, str(path)), needs_reader=True)


def load_iflytab(annotation: str | Path, read: Read) -> Table:
    """One table, from its JSON file and the image of the same name beside it."""
    path = Path(annotation).absolute()
    image = next((str(found) for suffix in SUFFIXES if (found := path.with_suffix(suffix)).exists()), None)
    if image is None:
        raise DocumentError("unreadable", f"There is no image of the same name beside {path.name}.")
    layout = Annotations(json.loads(path.read_bytes()))
    lines = defaultdict(list)
    for line in read(open_image(image)):
        # A reader may run on from one cell into the next, so each word is placed by itself.
        words: dict[Cell | None, list[Word]] = defaultdict(list)
        for word in line:
            words[layout.cell_at(np.mean(word.polygon, 0))].append(word)
        for cell, own in words.items():
            lines[cell].append(Line.of(own, 1))
    cells = [
        replace(cell, lines=tuple((line.polygon, line.text) for line in in_reading_order(lines[cell])))
        for cell in layout.cells
    ]
    return Table(tuple(cells), partial(open_image, image), "zh")


class Annotations:
    """The grid that an annotation's polygons make. They bend, so they are compared as pixels."""

    def __init__(self, record: dict) -> None:
        self.scale = MAP_SIZE / max(np.max(polygon) for polygon in record["row"] + record["col"])
        self.rows, self.columns = self._bands(record["row"], 0), self._bands(record["col"], 1)
        # Where rules are missing, one ruled box may hold many cells, and only text that crosses bands shows a span.
        outlines = self._map(record["line" if record["is_wireless"] else "cell"])
        merged = zip(_covered(outlines, self.rows), _covered(outlines, self.columns), strict=True)
        largest_first = sorted(merged, key=lambda bands: -len(bands[0]) * len(bands[1]))
        self.cells = tiled(len(self.rows), len(self.columns), largest_first)
        self.owners = {place: cell for cell in self.cells for place in cell.places}

    def cell_at(self, point: np.ndarray) -> Cell | None:
        x, y = (point * self.scale).round().astype(int).clip(0, MAP_SIZE + 1)
        row, column = (
            next((index for index, band in enumerate(bands) if band[y, x]), -1) for bands in (self.rows, self.columns)
        )
        return self.owners.get((row, column))

    def _map(self, polygons: list) -> np.ndarray:
        """[y, x] -> the number, from 1, of the last polygon that covers it."""
        image = Image.new("I", (MAP_SIZE + 2, MAP_SIZE + 2))
        for number, polygon in enumerate(polygons, 1):
            ImageDraw.Draw(image).polygon((np.array(polygon) * self.scale).ravel().tolist(), number)
        return np.asarray(image)

    def _bands(self, polygons: list, axis: int) -> list[np.ndarray]:
        """A [y, x] mask for each row or column, in order. Bands overlap in a spanning cell."""
        masks = [self._map([polygon]) > 0 for polygon in polygons]
        return sorted((mask for mask in masks if mask.any()), key=lambda mask: mask.nonzero()[axis].mean())


def _covered(outlines: np.ndarray, bands: list[np.ndarray]) -> list[list[int]]:
    """For each outline, the bands that fill a fair part of it."""
    count = int(outlines.max()) + 1
    shared = np.array([np.bincount(outlines[band], minlength=count) for band in bands])  # [bands, outlines]
    return [np.flatnonzero(areas > 0.3 * areas.max()).tolist() for areas in shared.T[1:]]
