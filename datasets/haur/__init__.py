"""HAUR-5, regenerated from a folder of novels: pages of prose on which something is marked.

On disk an edition is SPLIT/images/N.png with SPLIT/labels/N.json.
"""

import io
import random
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from seetell.core.errors import UsageError
from seetell.core.marks import Kind, Mark
from seetell.core.text import Line
from seetell.datasets.haur.editions import EDITIONS, place
from seetell.datasets.haur.novels import Split


class Label(BaseModel):
    format: Literal[1] = 1
    style: Kind
    marks: list[Mark]
    lines: list[Line]  # as printed


def synthesize_one(kind: str, index: int, seed: int, novels_folder: str | Path) -> dict[str, bytes]:
    """The files of an edition's image, by their paths within the edition's folder."""
    if kind not in EDITIONS:
        raise UsageError(f"{kind!r} is no edition of HAUR-5. Choose from {', '.join(EDITIONS)}.")
    style, split, _ = place(index)
    page = EDITIONS[kind](random.Random(f"{kind}/{seed}/{index}"), str(novels_folder), split, style)
    image = io.BytesIO()
    page.image.save(image, "PNG", compress_level=3)
    label = Label(style=style, marks=page.marks, lines=page.lines).model_dump_json().encode()
    return {f"{split}/images/{index:06}.png": image.getvalue(), f"{split}/labels/{index:06}.json": label}


def image_paths(folder: str | Path, split: Split) -> list[Path]:
    paths = sorted(Path(folder, split, "images").glob("*.png"))
    if not paths:
        raise UsageError(f"{folder} has no {split}/images/*.png. Name a folder that jobs/synthesize.py wrote.")
    return paths


def label_of(image: Path) -> Label:
    return Label.model_validate_json((image.parent.parent / "labels" / f"{image.stem}.json").read_bytes())
