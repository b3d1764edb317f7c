"""Where OCR-Mix's examples come from: a written edition of HAUR-5, or pages drawn as they are needed."""

import hashlib
import math
import random
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds, rectangle
from seetell.core.marks import KINDS, Kind
from seetell.core.result import Reading
from seetell.core.text import Line, Word
from seetell.datasets import haur
from seetell.datasets.haur.novels import Split, novels, paragraphs
from seetell.datasets.haur.pages import MarkedPage

Edition = Callable[[random.Random, str, Split, Kind], MarkedPage]
STARS_READ, STAR_READINGS = 0.75, "*•^#%&+AXMkrx1247"


class GeneratedPages:
    """Their text is what was printed, but that most stars are read as a stray word, as readers do."""

    def __init__(self, folder: str, edition: Edition) -> None:
        self.folder, self.edition = folder, edition

    def page(self, rng: random.Random, split: Split) -> tuple[Kind, MarkedPage]:
        style = rng.choice(KINDS)
        page = self.edition(rng, self.folder, split, style)
        if style == "paragraph" and rng.random() < STARS_READ:
            _read_the_star(rng, page)
        return style, page

    def texts(self) -> Iterator[str]:
        return (" ".join(part) for path in novels(self.folder, "train") for part in paragraphs(path)[:200])


def _read_the_star(rng: random.Random, page: MarkedPage) -> None:
    left, top, _, bottom = bounds(page.marks[0].regions[0].polygon)
    index = min(range(len(page.lines)), key=lambda index: math.dist(page.lines[index].polygon[0], (left, top)))
    line, height = page.lines[index], bottom - top
    box = rectangle(left - rng.uniform(1.1, 1.4) * height, top, left - rng.uniform(0.2, 0.5) * height, bottom)
    stray = "*" if rng.random() < 0.5 else "".join(rng.choices(STAR_READINGS, k=rng.choice([1, 1, 1, 2, 3])))
    page.lines[index] = Line.of([Word(stray, 0.5, box), *line.words], line.page)


class StoredPages:
    """Their text is what `jobs/ocr.py` wrote into `ocr`, or without that what was printed."""

    def __init__(self, folder: str, ocr: str | None) -> None:
        self.ocr = ocr
        self.paths = {"train": haur.image_paths(folder, "train"), "validation": haur.image_paths(folder, "validation")}

    @cached_property
    def _readings(self) -> dict[str, pa.Scalar]:
        """By the image's digest, so that the set may have moved since it was read."""
        tables = [
            pq.read_table(part, columns=["sha256", "result"]) for part in Path(self.ocr or "").glob("part-*.parquet")
        ]
        return {
            key: result
            for table in tables
            for key, result in zip(table["sha256"].to_pylist(), table["result"], strict=True)
        }

    def page(self, rng: random.Random, split: Split) -> tuple[Kind, MarkedPage]:
        path = rng.choice(self.paths[split])
        label = haur.label_of(path)
        if self.ocr:
            reading = self._readings.get(hashlib.sha256(path.read_bytes()).hexdigest())
            if reading is None:
                raise UsageError(f"{self.ocr} has no text for {path}. Run jobs/ocr.py on the whole set.")
            label.lines = Reading.model_validate_json(reading.as_py()).lines
        with Image.open(path) as image:
            return label.style, MarkedPage(image.convert("RGB"), label.lines, label.marks)

    def texts(self) -> Iterator[str]:
        return (line.text for path in self.paths["train"][:2000] for line in haur.label_of(path).lines)
