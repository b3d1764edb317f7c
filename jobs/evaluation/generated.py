"""Generated documents, which label every field and column. Values are compared once normalised."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds
from seetell.core.interpret import interpret
from seetell.core.interpret.review import booked_fields
from seetell.core.order import in_reading_order
from seetell.core.result import Extraction, Row, Value
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.datasets.augmentation.pictures import Picture, take_picture
from seetell.datasets.folder import Record
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.generators.invoices import generate_invoice
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.rendering.sheet import Generated
from seetell.extractor import Extractor
from seetell.jobs.evaluation.business import judge_posting
from seetell.jobs.evaluation.case import Case, judge_column, judge_reading
from seetell.jobs.evaluation.matching import Printed, by_value, is_grounded, text_of
from seetell.jobs.evaluation.tally import Tally
from seetell.models.catalogue import PixelModel

PRICES = {*AMOUNT_FIELDS, "item.amount", "tax.amount"}
CURRENCY_SIGN = re.compile(r"[^\d\s.,'’()+−–-]")


def generated_cases(count: int, seed: int, perfect_reading: bool, language: str | None = None) -> list[Case]:
    """No training run draws from these streams."""
    return [GeneratedCase(Path(f"evaluate/{seed}/{index}"), perfect_reading, language) for index in range(count)]


@dataclass
class GeneratedCase(Case):
    """`file` is no file, but the document's seed."""

    perfect_reading: bool
    language: str | None  # with one, the document is an invoice in it

    def generate(self, rng: random.Random) -> Generated:
        return generate_invoice(rng, self.language, "invoice") if self.language else generate_document(rng)

    def picture(self) -> Picture:
        rng = random.Random(self.file.as_posix())
        return take_picture(rng, self.generate(rng), "scan" if self.language else None)

    def extraction(self, extractor: Extractor, tally: Tally) -> None:
        if self.perfect_reading:
            if isinstance(extractor.model, PixelModel):
                raise UsageError("This model takes pixels and no words, so leave out --perfect-reading.")
            document, settings = self.generate(random.Random(self.file.as_posix())).labelled(), extractor.settings
            pages = [replace(page, lines=in_reading_order(page.lines)) for page in document.pages]
            found = interpret(extractor.model.find(pages), pages, settings.locale, settings.review_threshold)
            result = Extraction(source=str(self.file), model=extractor.model.name, **found)
        else:
            picture = self.picture()
            document, result = picture.document, extractor.extract(picture.data)
        tally.saw(result)
        judge_labelled(document, result, tally)

    def reading(self, extractor: Extractor, tally: Tally) -> None:
        picture = self.picture()
        lines = [line for page in picture.document.pages for line in page.lines]
        transcript = [Printed(line.text, bounds(line.polygon), line.page) for line in lines]
        judge_reading(transcript, extractor.read(picture.data), tally)


def judge_labelled(document: LabelledDocument, result: Extraction, tally: Tally) -> None:
    labels = _expected(document)
    tally.score("type", result.type == document.type, f"{result.type}, not {document.type}")
    for name in FIELDS:
        right = _judge_field(name, result.fields[name], labels[name], document, tally)
        if name == "total" and labels[name]:
            tally.review(result, right)
    for table, columns, rows in ("item", ITEM_COLUMNS, result.items), ("tax", TAX_COLUMNS, result.taxes):
        for column in columns:
            _judge_cells(f"{table}.{column}", rows, labels[f"{table}.{column}"], document, tally)
    if document.type != "other":
        judge_posting(_as_record(document, labels), result, posted := Tally())
        wrong = "; ".join(miss for miss in posted.misses if not miss.startswith("unreviewed"))
        tally.score("postable", posted.scores["postable"][0], wrong)


def _as_record(document: LabelledDocument, labels: dict[str, list[Label]]) -> Record:
    """The booked values. A currency is left open where none is labelled, since any sign on the page shows it."""
    names = [name for name in booked_fields(document.type) if name != "tax" and (labels[name] or name != "currency")]
    fields = {name: [each.value or document.text(each) for each in labels[name]] or None for name in names}
    lines = [Decimal(line.value or 0) for line in {each.row: each for each in labels["tax.amount"]}.values()]
    charged = sum(line for line in lines if line * lines[0] > 0)  # a withheld tax comes last, with the other sign
    tax = Decimal(labels["tax"][0].value or 0) if labels["tax"] else Decimal(charged)
    return Record(file=Path(), fields=dict(fields), type=document.type, tax_sum=tax)


def _judge_field(name: str, found: Value | None, labels: list[Label], document: LabelledDocument, tally: Tally) -> bool:
    """A value that is printed in several forms is right in any of them."""
    got, forms = [by_value(name, found.value)] if found else [], [_value(label, document) for label in labels]
    right = bool(got) and got[0] in forms
    wanted = got if right else forms[:1]
    tally.match(f"field.{name}", got, wanted)
    if got != wanted:
        printed = document.text(labels[0]) if labels else ""
        tally.misses.append(f"field.{name}: {text_of(found)!r} as {found and found.value}, not {printed!r}")
    tally.match("fields_f1", got and {name: got}, wanted and {name: wanted})
    tally.stated("fields", found, right)
    if found and right and name != "currency":  # any sign on the page shows the currency
        same = [label for label in document.labels if _value(label, document) == got[0]]
        tally.score("grounded", is_grounded(found, [p for label in same for p in _places(label, document)]), name)
    return right


def _judge_cells(name: str, rows: list[Row], labels: list[Label], document: LabelledDocument, tally: Tally) -> None:
    by_row = {label.row: _value(label, document) for label in labels}
    cells = [row[name.partition(".")[2]] for row in rows]
    judge_column(name, cells, lambda cell: by_value(name, cell.value), list(by_row.values()), tally)


def _expected(document: LabelledDocument) -> dict[str, list[Label]]:
    """The labels by name, with those that the result's contract derives from others."""
    labels = defaultdict(list)
    for label in document.labels:
        labels[label.name].append(label)
    tax_rows = {label.row for label in document.labels if label.name.startswith("tax.")}
    if len(tax_rows) == 1:  # the only tax line is the tax
        labels["tax"] = labels["tax"] or labels["tax.amount"]
        labels["tax.amount"] = labels["tax.amount"] or labels["tax"][:1]
        base, tax, total = (Decimal(labels[n][0].value or 0) if labels[n] else 0 for n in ("tax.base", "tax", "total"))
        if base and tax and base + tax == total:
            labels["subtotal"] = labels["subtotal"] or labels["tax.base"]
    if not labels["currency"] and "currency" in document.facts:  # a sign set against an amount is in its label
        signed = (each for each in document.labels if each.name in PRICES and _has_sign(document.text(each)))
        labels["currency"] = [Label("currency", each.spans, value=document.facts["currency"]) for each in signed]
    return labels


def _has_sign(amount: str) -> bool:
    return bool(CURRENCY_SIGN.search(amount.removesuffix("CR")))


def _value(label: Label, document: LabelledDocument) -> str:
    return by_value(label.name, label.value or document.text(label))


def _places(label: Label, document: LabelledDocument) -> list[Printed]:
    parts = (
        (span.page, document.pages[span.page - 1].lines[span.line].part(span.start, span.end)) for span in label.spans
    )
    return [Printed("", bounds(polygon), page) for page, (polygon, _) in parts]
