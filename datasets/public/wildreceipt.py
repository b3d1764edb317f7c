"""WildReceipt (Sun et al., 2021): phone photos of receipts, with a class for each box of text."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from seetell.core.errors import UsageError
from seetell.core.geometry import Box, bounds

IGNORE = 0
NAMES = {
    1: "vendor_name", 3: "vendor_address", 5: "vendor_phone", 7: "date", 9: "time", 11: "item.description",
    13: "item.quantity", 15: "item.amount", 17: "subtotal", 19: "tax", 21: "tip", 23: "total",
}  # fmt: skip


class Annotation(NamedTuple):
    name: str | None  # seetell's; None for captions and other text
    box: Box  # the set's corners come in no fixed order
    text: str  # without spaces


@dataclass(frozen=True)
class Receipt:
    image: Path
    annotations: list[Annotation]


def load_wildreceipt(split: str | Path) -> list[Receipt]:
    """One split: its file, such as train.txt, or the set's folder for test.txt."""
    file = Path(split, "test.txt") if Path(split).is_dir() else Path(split)
    try:
        records = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
        return [Receipt(file.parent / record["file_name"], _annotations(record)) for record in records]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{file} is no WildReceipt split ({type(error).__name__}: {error}).") from error


def _annotations(record: dict[str, Any]) -> list[Annotation]:
    return [
        Annotation(
            NAMES.get(each["label"]), bounds(zip(each["box"][::2], each["box"][1::2], strict=True)), each["text"]
        )
        for each in record["annotations"]
        if each["label"] != IGNORE
    ]
