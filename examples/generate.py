"""Writes this folder's documents and their labels: python examples/generate.py"""

import json
import random
from itertools import count
from pathlib import Path

from seetell.datasets.augmentation.pictures import Capture, take_picture
from seetell.datasets.generators.documents import generate_document

HERE = Path(__file__).parent
WANTED: list[tuple[str, str, str, Capture]] = [  # name, type, locale, how it was captured
    ("receipt-photo", "receipt", "en_US", "photo"),
    ("kassenbon", "receipt", "de_DE", "scan"),
    ("invoice-scan", "invoice", "en_GB", "scan"),
]
FIELDS = {"date", "subtotal", "total"}


def main() -> None:
    (HERE / "files").mkdir(exist_ok=True)
    records = []
    for name, kind, locale, capture in WANTED:
        for seed in count():  # the first short document of that kind
            rng = random.Random(f"example {name} {seed}")
            generated = generate_document(rng, locale)
            labels = generated.labelled().labels
            fields = {label.name: label.value for label in labels if label.name in FIELDS}
            items = [
                label.value for label in sorted(labels, key=lambda each: each.row or 0) if label.name == "item.amount"
            ]
            if (generated.type, generated.facts["locale"], set(fields)) == (kind, locale, FIELDS) and 2 < len(
                items
            ) < 6:
                break
        picture = take_picture(rng, generated, capture, "JPEG")
        (HERE / "files" / f"{name}.jpg").write_bytes(picture.data)
        records.append({"file": f"{name}.jpg", "fields": fields, "items": items})
    (HERE / "labels.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    main()
