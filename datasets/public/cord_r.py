"""CORD-r (Zhang et al., 2023): CORD's receipts as an OCR engine read them, with entities by character."""

import gzip
import json
import re
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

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


class Transcript(NamedTuple):
    source: str
    page: PageText
    entities: list[tuple[str, list[Span]]]  # each one's dotted key in CORD, and its text on each line; item by item

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.page.lines


def load_transcripts(file: Path) -> list[Transcript]:
    with gzip.open(file, "rt", encoding="utf-8") as records:
        return [_transcript(json.loads(record)) for record in records]


def load_cord_r(file: Path) -> list[LabelledDocument]:
    """With seetell's names, for the pointer."""
    return list(map(_document, load_transcripts(file)))


def _transcript(record: dict[str, Any]) -> Transcript:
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
    entities = []
    for entity in sorted(record["label_entities"], key=lambda entity: entity["entity_id"]):
        spans, known = [], (places[id_] for id_ in entity["word_idx"] if id_ in places)
        for line, group in groupby(known, lambda place: place[0]):
            offsets = [offset for _, offset in group]
            spans.append(Span(1, line, min(offsets), max(offsets) + 1))
        if spans:
            entities.append((entity["label"], spans))
    page = PageText(1, record["img"]["width"], record["img"]["height"], "px", tuple(lines))
    return Transcript(record["uid"], page, entities)


def _document(transcript: Transcript) -> LabelledDocument:
    lines, labels, row, filled = transcript.lines, list[Label](), 0, set[str]()
    # Lines under an item that cost nothing are notes on it. Where some have a price, they may be items too.
    prices = (span for kind, spans in transcript.entities if kind == "menu.sub.price" for span in spans)
    charged = any(re.search("[1-9]", lines[span.line].text[span.start : span.end]) for span in prices)
    for kind, spans in transcript.entities:
        if kind in COUNTS or (kind.startswith("menu.sub.") and not charged):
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
    unlabelled = [i for i, line in enumerate(lines) if i not in taken and re.fullmatch(r"[\d.,]+", line.text)]
    labels += [Label(UNSURE, [Span(1, index, 0, len(lines[index].text))]) for index in unlabelled]
    return LabelledDocument([transcript.page], "receipt", labels, KNOWN, {"source": transcript.source})
