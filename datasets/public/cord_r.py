"""CORD-r (Zhang et al., 2023): CORD's receipts as an OCR engine read them, with entities by character."""

import gzip
import json
import re
from itertools import groupby
from pathlib import Path
from typing import Any

from seetell.core.geometry import rectangle
from seetell.core.text import Line, PageText, Span, Word
from seetell.datasets.labels import UNSURE, Label, LabelledDocument

COLUMNS = {
    "menu.nm": "item.description", "menu.cnt": "item.quantity", "menu.unitprice": "item.unit_price",
    "menu.price": "item.amount", "menu.num": "item.code", "menu.discountprice": "item.discount",
}  # fmt: skip
AMOUNTS = {
    "sub_total.subtotal_price": "subtotal", "sub_total.discount_price": "discount",
    "sub_total.service_price": "service_charge", "sub_total.tax_price": "tax", "total.total_price": "total",
    "total.cashprice": "amount_paid", "total.creditcardprice": "amount_paid", "total.emoneyprice": "amount_paid",
    "total.changeprice": "change",
}  # fmt: skip
COUNTS = {"total.menutype_cnt", "total.menuqty_cnt"}
KNOWN = frozenset([*COLUMNS.values(), *AMOUNTS.values()])
LAST_NUMBER = re.compile(r"(?:Rp\.?)?-?\d(?:[\d.,]|[-: ](?=\d{3}(?!\d|[.,]\d)))*(?=\W*$)")  # a point may be misread


def load_cord_r(file: Path) -> list[LabelledDocument]:
    with gzip.open(file, "rt", encoding="utf-8") as records:
        return [_document(json.loads(record)) for record in records]


def _document(record: dict[str, Any]) -> LabelledDocument:
    lines: list[Line] = []
    places: dict[int, tuple[int, int]] = {}  # a character's id -> its line and offset
    for segment in record["document"]:
        words: list[Word] = []
        for is_space, run in groupby(segment["words"], lambda char: not char["text"].strip()):
            if not is_space:
                chars, offset = list(run), sum(len(word.text) + 1 for word in words)
                places |= {char["id"]: (len(lines), offset + index) for index, char in enumerate(chars)}
                box = *chars[0]["box"][:2], *chars[-1]["box"][2:]
                words.append(Word("".join(char["text"][0] for char in chars), 1.0, rectangle(*box)))
        if words:
            lines.append(Line.of(words, 1))
    labels, row, filled = [], 0, set[str]()
    # Lines under an item that cost nothing are notes on it. Where some have a price, they may be items too.
    prices = (e["word_idx"] for e in record["label_entities"] if e["label"] == "menu.sub.price")
    charged = any(
        lines[line].text[at] in "123456789" for ids in prices for line, at in filter(None, map(places.get, ids))
    )
    for entity in sorted(record["label_entities"], key=lambda entity: entity["entity_id"]):
        kind, spans = entity["label"], []
        for line, group in groupby(
            (places[id_] for id_ in entity["word_idx"] if id_ in places), lambda place: place[0]
        ):
            offsets = [offset for _, offset in group]
            spans.append(Span(1, line, min(offsets), max(offsets) + 1))
        if not spans or kind in COUNTS or (kind.startswith("menu.sub.") and not charged):
            continue
        if kind in COLUMNS:  # entities come item by item, so a column that recurs starts the next
            if kind in filled:
                row, filled = row + 1, set()
            filled.add(kind)
        if kind in AMOUNTS or kind in ("menu.discountprice", "menu.price", "menu.unitprice"):
            # The entity holds the caption too.
            last = spans[-1]
            number = LAST_NUMBER.search(lines[last.line].text[: last.end], last.start)
            name = (AMOUNTS.get(kind) or COLUMNS[kind]) if number else UNSURE
            spans = [Span(1, last.line, *number.span())] if number else spans
        else:
            name = COLUMNS.get(kind, UNSURE)
        labels.append(Label(name, spans, row if kind in COLUMNS else None))
    # The engine's slips left some amounts out of their entities.
    taken = {span.line for label in labels for span in label.spans}
    strays = [i for i, line in enumerate(lines) if i not in taken and re.fullmatch(r"[\d.,]+", line.text)]
    labels += [Label(UNSURE, [Span(1, index, 0, len(lines[index].text))]) for index in strays]
    page = PageText(1, record["img"]["width"], record["img"]["height"], "px", tuple(lines))
    return LabelledDocument([page], "receipt", labels, KNOWN, {"source": record["uid"]})
