"""CORD (Park et al., 2019): photos of Indonesian receipts, with Donut's target for each and labelled words."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from seetell.core.errors import UsageError
from seetell.core.geometry import Polygon, as_polygon, bounds, rectangle


class CordWord(NamedTuple):
    text: str
    polygon: Polygon
    is_key: bool  # a caption, such as TOTAL before its amount


@dataclass(frozen=True)
class Entity:
    """One `valid_line` entry."""

    category: str  # a dotted key of `Receipt.parse`, such as "menu.price"
    group: int  # shared by the entities of one item
    words: tuple[CordWord, ...]

    @property
    def value(self) -> tuple[CordWord, ...]:
        """The words without their caption."""
        return tuple(word for word in self.words if not word.is_key) or self.words

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.value)

    @property
    def polygon(self) -> Polygon:
        if len(self.value) == 1:
            return self.value[0].polygon
        return rectangle(*bounds(corner for word in self.value for corner in word.polygon))


@dataclass(frozen=True)
class Receipt:
    image: Path
    parse: dict[str, Any]  # `gt_parse`, in which a lone item is a dictionary and several are a list
    entities: list[Entity]


def load_cord(folder: str | Path) -> list[Receipt]:
    """One split: a folder with image/ and json/."""
    root = Path(folder)
    images = {image.stem: image for image in root.glob("image/*")}
    receipts = [_receipt(images[file.stem], file) for file in sorted(root.glob("json/*.json")) if file.stem in images]
    if not receipts:
        raise UsageError(f"{folder} has no labelled image. Name one CORD split, with image/ and json/ in it.")
    return receipts


def _receipt(image: Path, file: Path) -> Receipt:
    try:
        record = json.loads(file.read_bytes())
        entities = [
            Entity(line["category"], line["group_id"], tuple(map(_word, line["words"])))
            for line in record["valid_line"]
            if line["words"]
        ]
        return Receipt(image, record["gt_parse"], entities)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{file} is no CORD v2 label ({type(error).__name__}: {error}).") from error


def _word(word: dict[str, Any]) -> CordWord:
    corners = [(word["quad"][f"x{corner}"], word["quad"][f"y{corner}"]) for corner in range(1, 5)]
    return CordWord(word["text"], as_polygon(corners), bool(word["is_key"]))
