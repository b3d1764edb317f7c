"""A written document with new values each time that it is drawn, so that a model learns none by heart."""

import random
import re
import weakref
from collections.abc import Iterable

from seetell.core.schema import SCHEMA
from seetell.core.text import Span
from seetell.datasets.labels import LabelledDocument
from seetell.datasets.written.dates import Dates
from seetell.datasets.written.figures import Amounts, Identifiers
from seetell.datasets.written.names import Names
from seetell.datasets.written.rewrite import measure_room, rewrite

RECASED = 0.15  # the share of printed names that change between capitals and title case
VENDOR_DETAILS = {name for name, field in SCHEMA.items() if field.group == "vendor"} | {"iban", "bic", "bank_account"}


class _Template:
    """What can change in a document. Finding that takes longer than drawing new values, so it is kept."""

    def __init__(self, document: LabelledDocument) -> None:
        self.rooms = [measure_room(page) for page in document.pages]
        self.figures = Dates(document), Amounts(document), Identifiers(document)
        self.names = Names(document)


_templates: dict[int, _Template] = {}  # by the id of a document, for as long as that lives


def redraw(rng: random.Random, document: LabelledDocument, same_vendor: bool = False) -> LabelledDocument:
    """A copy with other names, addresses, identifiers, dates and amounts, which agree as the old ones did.

    With `same_vendor` it is a later document from the same vendor: all names and the vendor's details stay.
    """
    if id(document) not in _templates:
        _templates[id(document)] = _Template(document)
        weakref.finalize(document, _templates.pop, id(document))
    template = _templates[id(document)]
    kept = [span for label in document.labels if same_vendor and label.name in VENDOR_DETAILS for span in label.spans]
    parts = template.figures if same_vendor else (*template.figures, template.names)
    texts = _without_overlaps((change for part in parts for change in part.draw(rng)), kept)
    document = rewrite(document, texts, template.rooms)
    recased = {} if same_vendor else _recased(rng, document)
    return rewrite(document, recased, template.rooms) if recased else document


def _without_overlaps(changes: Iterable[tuple[Span, str]], taken: list[Span]) -> dict[Span, str]:
    """Of changes that claim the same text, the earliest."""
    kept: dict[Span, str] = {}
    in_line: dict[tuple[int, int], list[Span]] = {}
    for span in taken:
        in_line.setdefault(span[:2], []).append(span)
    for span, text in changes:
        others = in_line.setdefault(span[:2], [])
        if not any(span.start < other.end and other.start < span.end for other in others):
            others.append(span)
            kept[span] = text
    return kept


def _recased(rng: random.Random, document: LabelledDocument) -> dict[Span, str]:
    texts = {}
    for label in document.labels:
        if label.name in ("vendor_name", "customer_name") and rng.random() < RECASED:
            case = _title_case if document.text(label).isupper() else str.upper
            for span in label.spans:
                texts[span] = case(document.pages[span.page - 1].lines[span.line].text[span.start : span.end])
    return texts


def _title_case(text: str) -> str:
    """Short words stay in capitals, as most are initials or legal forms."""
    return re.sub(r"\w{4,}", lambda word: word[0].title(), text)
