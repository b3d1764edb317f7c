"""SROIE (Huang et al., 2019): receipt scans with upper-cased line transcripts and four fields."""

import json
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.core.geometry import Polygon, as_polygon

FIELD_NAMES = {"company": "vendor_name", "address": "vendor_address", "date": "date", "total": "total"}


@dataclass(frozen=True)
class Receipt:
    image: Path
    lines: list[tuple[Polygon, str]]
    fields: dict[str, str]  # by seetell's names
    held_out: bool = False  # whether it is in the validation split, which shares no vendor with the rest

    @property
    def vendor(self) -> str:
        """The start of the name, which outlasts the labels' slips of spelling."""
        return "".join(filter(str.isalpha, self.fields.get("vendor_name", "")))[:8]


def load_sroie(folder: str | Path) -> list[Receipt]:
    """One split: a folder with img/, box/ and entities/."""
    root, receipts = Path(folder), []
    for image in sorted(root.glob("img/*.jpg")):
        rows = (root / "box" / f"{image.stem}.txt").read_text("utf-8", "replace").splitlines()
        cells = [row.split(",", 8) for row in rows if row.strip()]
        entities = json.loads((root / "entities" / f"{image.stem}.txt").read_bytes())
        fields = {FIELD_NAMES[name]: text for name, text in entities.items() if text}
        receipts.append(Receipt(image, [(as_polygon(cell[:8]), cell[8]) for cell in cells], fields))
    if not receipts:
        raise UsageError(f"{folder} has no img/*.jpg. Name one SROIE split, with img/, box/ and entities/ in it.")
    # A vendor with many receipts would make up most of the validation split.
    small = {vendor for vendor, count in Counter(receipt.vendor for receipt in receipts).items() if count <= 8}
    return [replace(r, held_out=r.vendor in small and zlib.crc32(r.vendor.encode()) % 7 == 0) for r in receipts]
