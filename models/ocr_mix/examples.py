"""Where OCR-Mix's examples come from: a written edition of HAUR-5, or pages drawn as they are needed."""

import hashlib
import random
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from seetell.core.errors import UsageError
from seetell.core.marks import KINDS, Kind
from seetell.core.result import Reading
from seetell.datasets import haur
from seetell.datasets.haur.novels import Split, novels, paragraphs
from seetell.datasets.haur.pages import MarkedPage

Edition = Callable[[random.Random, str, Split, Kind], MarkedPage]


class GeneratedPages:
    """Their text is what was printed, as from a perfect reader."""

    def __init__(self, folder: str, edition: Edition) -> None:
        self.folder, self.edition = folder, edition

    def page(self, rng: random.Random, split: Split) -> tuple[Kind, MarkedPage]:
        style = rng.choice(KINDS)
        return style, self.edition(rng, self.folder, split, style)

    def texts(self) -> Iterator[str]:
        return (" ".join(part) for path in novels(self.folder, "train") for part in paragraphs(path)[:200])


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
