"""PubTables-1M (Smock et al., 2022): rows, columns and spanning cells as PASCAL VOC boxes, and words beside them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from seetell.core.geometry import bounds, rectangle
from seetell.datasets.tables.table import Stored, Table, TextLine, open_image, tiled

EDGES = "xmin", "ymin", "xmax", "ymax"


def find_pubtables1m(folder: Path) -> Iterator[Stored]:
    """`folder` is a split beside images/ and words/, or their parent, which stands for train/."""
    split = folder / "train" if (folder / "words").is_dir() else folder
    if (split.parent / "words").is_dir():
        for path in sorted(split.glob("*.xml")):
            yield Stored(path.stem, partial(load_pubtables1m, str(path)))


def load_pubtables1m(annotation: str | Path) -> Table:
    """One table, from its XML file."""
    path = Path(annotation).absolute()
    root, boxes = path.parent.parent, defaultdict(list)
    for found in ElementTree.parse(path).iter("object"):
        boxes[found.findtext("name")].append([float(found.findtext(f"bndbox/{edge}", "")) for edge in EDGES])
    ys = np.array(sorted(box[1::2] for box in boxes["table row"])).reshape(-1, 2)
    xs = np.array(sorted(box[::2] for box in boxes["table column"])).reshape(-1, 2)

    def covered(bands: np.ndarray, low: float, high: float) -> list[int]:
        return np.flatnonzero((low <= bands.mean(1)) & (bands.mean(1) <= high)).tolist()

    spanning = boxes["table spanning cell"] + boxes["table projected row header"]
    cells = tiled(len(ys), len(xs), [(covered(ys, *box[1::2]), covered(xs, *box[::2])) for box in spanning])
    headers = {row for box in boxes["table column header"] for row in covered(ys, *box[1::2])}
    owners = {place: cell for cell in cells for place in cell.places}
    words = defaultdict(list)
    for word in json.loads((root / "words" / f"{path.stem}_words.json").read_bytes()):
        left, top, right, bottom = word["bbox"]
        down, across = _overlaps(ys, top, bottom), _overlaps(xs, left, right)
        if word["text"].strip() and down.sum() > (bottom - top) / 2 and across.sum() > (right - left) / 2:
            words[owners[int(down.argmax()), int(across.argmax())]].append(word)
    filled = tuple(replace(cell, lines=_lines(words[cell]), header=cell.row in headers) for cell in cells)
    return Table(filled, partial(open_image, str(root / "images" / f"{path.stem}.jpg")))


def _overlaps(bands: np.ndarray, low: float, high: float) -> np.ndarray:
    return (np.minimum(bands[:, 1], high) - np.maximum(bands[:, 0], low)).clip(0)


def _lines(words: list[dict]) -> tuple[TextLine, ...]:
    """Words come in reading order, so one that lies below the last starts a line."""
    numbers, floor = [0], float("inf")
    for word in words:
        numbers.append(numbers[-1] + ((word["bbox"][1] + word["bbox"][3]) / 2 > floor))
        floor = word["bbox"][3] if numbers[-1] != numbers[-2] or len(numbers) == 2 else max(floor, word["bbox"][3])
    lines = []
    for _, group in groupby(zip(numbers[1:], words, strict=True), key=lambda pair: pair[0]):
        line = [word for _, word in group]
        box = bounds(corner for word in line for corner in rectangle(*word["bbox"]))
        lines.append((rectangle(*box), " ".join(" ".join(word["text"] for word in line).split())))
    return tuple(lines)
