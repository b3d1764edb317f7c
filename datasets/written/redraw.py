"""A written document with new values each time that it is drawn, so that a model learns none by heart."""

import random
import re
import weakref
from collections.abc import Iterable

from seetell.core.text import Span
from seetell.datasets.labels import LabelledDocument
from seetell.datasets.written.dates import Dates
from seetell.datasets.written.figures import Amounts, Identifiers
from seetell.datasets.written.names import Names
from seetell.datasets.written.rewrite import measure_room, rewrite

RECASED = 0.15  # the share of printed names that change between capitals and title case


class _Template:
    """What can change in a document. Finding that takes longer than drawing new values, so it is kept."""

    def __init__(self, document: LabelledDocument) -> None:
        self.rooms = [measure_room(page) for page in document.pages]
        # Where two claim the same text, the earlier one has it.
        self.parts = Dates(document), Amounts(document), Identifiers(document), Names(document)


_templates: dict[int, _Template] = {}  # by the id of a document, for as long as that lives


def redraw(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    """A copy with other names, addresses, identifiers, dates and amounts, which agree as the old ones did."""
    if id(document) not in _templates:
        _templates[id(document)] = _Template(document)
        weakref.finalize(document, _templates.pop, id(document))
    template = _templates[id(document)]
    texts = _without_overlaps(change for part in template.parts for change in part.draw(rng))
    document = rewrite(document, texts, template.rooms)
    recased = _recased(rng, document)
    return rewrite(document, recased, template.rooms) if recased else document


def _without_overlaps(changes: Iterable[tuple[Span, str]]) -> dict[Span, str]:
    kept: dict[Span, str] = {}
    in_line: dict[tuple[int, int], list[Span]] = {}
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
