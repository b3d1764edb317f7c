"""A TVG folder, on a disk or under s3://: tables/NAME.json with cells and pairs, and images/NAME.png or .jpg."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import overload

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.geometry import as_polygon
from seetell.datasets.tables.table import Cell, Table, open_image
from seetell.datasets.tvg.pairs import Pair

FORMAT = 1
PHOTO_PIXELS = 2_000_000  # a larger colour image is stored as JPEG, at a tenth of PNG's size


@dataclass(frozen=True)
class Example:
    name: str
    table: Table
    pairs: list[Pair]
    dropped: dict[str, int] = field(default_factory=dict)  # by cause


def record_location(folder: str, name: str) -> str:
    return f"{folder}/tables/{name}.json"


def write_example(folder: str, example: Example) -> None:
    """The record comes last, so that one which exists is whole."""
    image, data = example.table.image(), io.BytesIO()
    photo = image.mode == "RGB" and image.width * image.height > PHOTO_PIXELS
    image.save(data, "JPEG" if photo else "PNG", quality=95, compress_level=3)
    file = f"images/{example.name}.{'jpg' if photo else 'png'}"
    storage.write(f"{folder}/{file}", data.getvalue())
    record = {
        "format": FORMAT, "name": example.name, "image": file, "language": example.table.language,
        "pairs": list(map(asdict, example.pairs)), "dropped": example.dropped,
        "cells": list(map(asdict, example.table.cells)),
    }  # fmt: skip
    storage.write(record_location(folder, example.name), json.dumps(record).encode())


def read_example(folder: str, name: str) -> Example:
    location = record_location(folder, name)
    with storage.refusing(f"{location} cannot be read"):
        record = json.loads(storage.read(location))
    if record.get("format") != FORMAT:
        raise UsageError(f"{location} has format {record.get('format')}, and this seetell reads format {FORMAT}.")
    cells = tuple(
        Cell(**cell | {"lines": tuple((as_polygon(polygon), text) for polygon, text in cell["lines"])})
        for cell in record["cells"]
    )
    pairs = [Pair(**pair | {"polygon": pair["polygon"] and as_polygon(pair["polygon"])}) for pair in record["pairs"]]
    table = Table(cells, partial(open_image, f"{folder}/{record['image']}"), record["language"])
    return Example(name, table, pairs, record["dropped"])


def stored_names(folder: str, part: str = "tables") -> list[str]:
    prefix = f"{folder}/{part}/"
    with storage.refusing(f"{folder} cannot be listed"):
        files = [entry.location.removeprefix(prefix) for entry in storage.starting(prefix)]
    return sorted(file.removesuffix(".json") for file in files if file.endswith(".json"))


@dataclass(frozen=True)
class Tvg(Sequence[Example]):
    """Each table is read when it is indexed, so this is cheap to keep and to send to a worker."""

    folder: str
    names: list[str] = field(repr=False)

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> "Tvg": ...
    def __getitem__(self, index: int | slice) -> "Example | Tvg":
        if isinstance(index, slice):
            return Tvg(self.folder, self.names[index])
        return read_example(self.folder, self.names[index])


def read_tvg(folder: str | Path) -> Tvg:
    """What jobs/generate_qa.py wrote. A table whose pairs were all dropped has none, and still serves for OCR."""
    folder = str(folder).rstrip("/")
    if names := stored_names(folder):
        return Tvg(folder, names)
    raise UsageError(f"{folder} has no tables/*.json. Name the --out of jobs/generate_qa.py.")
