"""A layout's tags as labels, with the gaps that the tagging left."""

import math
import re
import statistics
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from seetell.core.schema import SCHEMA, of_kind
from seetell.core.text import Line, Span
from seetell.core.values.amounts import parse_amount
from seetell.datasets.labels import HELD_OUT, UNSURE, Label, LabelledDocument
from seetell.datasets.written.browser import Measurements
from seetell.datasets.written.captions import CaptionFinder
from seetell.datasets.written.pages import Pages
from seetell.datasets.written.rows import assign_rows

HELD_OUT_PERCENT = 8
ANSWER = "custom"  # The label of an answer. Its `row` is N, and its question is the fact "question.N".
PAIR, CELL = "pair", "cell"  # The labels of other captioned values, and of an item's cells in other columns.
# Fields that the tagging sometimes marks only once, though they are printed again.
REPEATED = of_kind("name", "address", "reference", "phone", "tax_id", "iban", "bic", "account", "card_digits") | {
    "date", "due_date", "service_start", "service_end", "currency", "total", "amount_due", "tax", "payment_method",
}  # fmt: skip
DUE = re.compile(
    r"\bdue\b|payable|\bpay\b|zu zahlen|zahlbetrag|à payer|à régler|a pagar|da pagare|te betalen|te voldoen|do zapłaty"
    r"|att betala|å betale|at betale|til betaling|maksettava|k úhradě|na úhradu|de plată|fizetendő|ödenecek|za platiti"
    r"|tasuda|mokėti|к оплате|до сплати|за плащане|πληρωτέο",
    re.IGNORECASE,
)
RATE = re.compile(r"\d[\d.,]* ?%")
CURRENCY_SIGN = re.compile(r"(?<!\S)(?:[$€£¥₹₽₩₺₫₴]|EUR|USD|GBP|CHF|AUD|CAD|SEK|NOK|DKK|PLN|CZK|INR|zł|Kč|kr\.?)(?!\S)")


def label_layout(layout: Measurements, pages: Pages, file: str) -> LabelledDocument:
    indices: dict[int, list[int]] = defaultdict(list)
    for index, run in enumerate(layout.runs):
        if run.tag is not None:
            indices[run.tag].append(index)
    rows = assign_rows(layout, {tag: [layout.runs[i] for i in found] for tag, found in indices.items()})
    facts = {"source": "written", "file": file, "language": layout.language, "kind": layout.kind}
    if is_held_out(file):
        facts[HELD_OUT] = "layout"
    # Captions are labelled only where they are plain, so they are not among the known names.
    document = LabelledDocument(pages.texts, layout.type, [], frozenset(SCHEMA), facts, layout.subtype)

    finder, captions = CaptionFinder(layout), dict[int, Label]()
    addresses: dict[str, Label] = {}
    for tag, found in indices.items():
        name, question = layout.tags[tag]
        label = Label(name, _joined(pages.spans[i] for i in found), rows.get(tag))
        if question:
            label.name, label.row, facts[f"question.{tag}"] = ANSWER, tag, question
        elif name in addresses and _continues(document, addresses[name], label):
            addresses[name].spans += label.spans
            continue
        elif name.endswith("_address"):
            addresses[name] = label
        document.labels.append(label)
        if caption := finder.find(found[0]):
            row = label.row if question else None
            captions.setdefault(
                caption[0], Label(f"caption.{label.name}", _joined(pages.spans[i] for i in caption), row)
            )
    document.labels += captions.values()
    document.labels += _lone_sum(document)
    unsure = [Label(UNSURE, [span]) for span in _untagged_repeats(document)]
    for number, (caption, value) in enumerate(finder.untagged()):
        item = finder.item_at(value[0])
        name, row = (PAIR, number) if item is None else (CELL, rows[item])
        document.labels.append(Label(name, _joined(pages.spans[i] for i in value), row))
        if caption[0] not in captions:
            captions[caption[0]] = Label(f"caption.{name}", _joined(pages.spans[i] for i in caption))
            document.labels.append(captions[caption[0]])
    document.labels += unsure
    return document


def is_held_out(file: str) -> bool:
    return zlib.crc32(file.encode()) % 100 < HELD_OUT_PERCENT


def questions(document: LabelledDocument) -> list[tuple[str, Label]]:
    """Each question that was written for the document, with its answer."""
    answers = ((f"question.{label.row}", label) for label in document.labels if label.name == ANSWER)
    return [(document.facts[key], label) for key, label in answers if key in document.facts]


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and joined[-1][:2] == span[:2] and 0 <= span.start - joined[-1].end <= 1:
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    return joined


def _continues(document: LabelledDocument, earlier: Label, label: Label) -> bool:
    """Whether this is the next line of an address that is tagged line by line."""
    last, first = earlier.spans[-1], label.spans[0]
    above, below = (document.pages[span.page - 1].lines[span.line].polygon for span in (last, first))
    height = above[3][1] - above[0][1]
    is_near = last.page == first.page and -0.5 < (below[0][1] - above[0][1]) / max(height, 1) < 2.6
    return (
        is_near and abs(below[0][0] - above[0][0]) < 12 * height and document.text(label) not in document.text(earlier)
    )


def _lone_sum(document: LabelledDocument) -> list[Label]:
    """A lone final sum that is captioned as due is also the total, and so is a lone item's amount with no sum."""
    named: dict[str, list[Label]] = defaultdict(list)
    for label in document.labels:
        named[label.name].append(label)
    if any(parse_amount(document.text(label)) for label in named["previous_balance"]):
        return []
    if not named["amount_due"] and any(DUE.search(document.text(label)) for label in named["caption.total"]):
        return [Label("amount_due", list(label.spans)) for label in named["total"]]
    is_paid = any(parse_amount(document.text(label)) for label in named["amount_paid"])
    if not named["total"] and not is_paid and document.type != "other":
        only_item = named["item.amount"] if len(named["item.amount"]) == 1 and not named["tax.amount"] else []
        return [Label("total", list(label.spans)) for label in named["amount_due"] or only_item]
    return []


def _untagged_repeats(document: LabelledDocument) -> Iterator[Span]:
    """Untagged text that may be a value: repeats, logos with the vendor's name, currency signs and tax rates."""
    values = {
        text
        for label in document.labels
        if label.name in REPEATED and "." not in label.name
        for text in (document.text(label), *(document.text(Label("", [span])) for span in label.spans))
        if len(text) > 3 or (len(text) == 3 and not text.isdigit())
    }
    repeat = "|".join(map(re.escape, sorted(values, key=len, reverse=True))) or "(?!)"
    patterns = re.compile(rf"(?<![\w.,@/-])(?:{repeat})(?![\w@]|[.,/-]\w)", re.IGNORECASE), CURRENCY_SIGN
    names = [_letters(document.text(label)) for label in document.labels if label.name == "vendor_name"]
    taken: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for label in document.labels:
        for span in label.spans:
            taken[span[:2]].append(span)
    tax_lines = {span[:2] for label in document.labels if label.name == "caption.tax" for span in label.spans}
    for page in document.pages:
        usual_height = statistics.median(map(_height, page.lines))
        for index, line in enumerate(page.lines):
            places = [found.span() for pattern in patterns for found in pattern.finditer(line.text)]
            if (page.number, index) in tax_lines:
                places += [found.span() for found in RATE.finditer(line.text)]
            parts = [line.text, *line.text.split()] if _height(line) > 1.4 * usual_height else [line.text]
            if any(len(part) > 3 and part in name for part in map(_letters, parts) for name in names):
                places.insert(0, (0, len(line.text)))
            for start, end in places:
                if not any(start < span.end and span.start < end for span in taken[page.number, index]):
                    taken[page.number, index].append(span := Span(page.number, index, start, end))
                    yield span


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _height(line: Line) -> float:
    return math.dist(line.polygon[0], line.polygon[3])
