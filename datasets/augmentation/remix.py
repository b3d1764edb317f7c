"""Real receipts with new names and addresses. A set has few vendors, and a model would learn them by heart."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from seetell.core.geometry import Polygon
from seetell.core.text import Line, Span, Word
from seetell.core.values.vocabulary import is_legal_form
from seetell.datasets.augmentation.clutter import beside, length, words_over
from seetell.datasets.generators.commerce import invent_word
from seetell.datasets.labels import Label, LabelledDocument

REMIXED = 0.6  # of the draws
HEAD = 14  # lines


class Remixer:
    """Called, draws one of the documents: a vendor with many of them less often than that, and often remixed."""

    def __init__(self, documents: Sequence[LabelledDocument]) -> None:
        self._documents = documents
        vendors = [_vendor(document) or index for index, document in enumerate(documents)]
        counts = Counter(vendors)
        self._odds = list(accumulate(counts[vendor] ** -0.5 for vendor in vendors))
        self._first_words: list[str] = []
        self._signs: list[str] = []  # names without a legal form, as on a shop's sign over the company's name
        self._asides: list[str] = []  # between a name and its address: registration numbers, branches and the like
        self._address_lines: dict[tuple[bool, bool], list[str]] = {}
        for document in dict(zip(vendors, documents, strict=True)).values():
            if head := _head(document):
                self._collect(document, *head)

    def _collect(self, document: LabelledDocument, name: Label, address: Label) -> None:
        lines, taken = document.pages[0].lines, {span.line for label in document.labels for span in label.spans}
        self._first_words.append(document.text(name).split()[0])
        plain = takewhile(lambda word: not is_legal_form(word), document.text(name).split()[1:3])
        self._signs.append(" ".join([self._first_words[-1], *plain]))
        between = range(name.spans[-1].line + 1, address.spans[0].line)
        self._asides += [lines[index].text for index in between if index not in taken]
        for at, span in enumerate(address.spans):
            self._address_lines.setdefault(_place(at, address), []).append(lines[span.line].text[span.start : span.end])

    def __call__(self, rng: random.Random) -> LabelledDocument:
        document = rng.choices(self._documents, cum_weights=self._odds)[0]
        if rng.random() >= REMIXED or not (head := _head(document)):
            return document
        name, address = (next(n for n, each in enumerate(document.labels) if each is label) for label in head)
        for at in range(len(head[1].spans)):
            others = self._address_lines.get(_place(at, head[1]))
            if others and rng.random() < 0.7:
                span = document.labels[address].spans[at]
                document = _rewritten(document, span, _respelled(rng, rng.choice(others)))
        span = document.labels[name].spans[0]
        first, *rest = document.pages[0].lines[span.line].text[span.start : span.end].split(" ")
        # The end of a name stays, since a legal form is what tells the company from a sign over it.
        start = [rng.choice([invent_word(rng), rng.choice(self._first_words)]) for _ in range(rng.choice([1, 1, 2]))]
        case = str.upper if first.isupper() else str.title
        document = _rewritten(document, span, " ".join([*map(case, start), *rest[len(rest) > 3 :]]))
        if self._asides and rng.random() < 0.3:
            document = _with_line(document, head[1].spans[0].line, _respelled(rng, rng.choice(self._asides)))
        if len(head[0].spans) == 1 and len(rest) > 2 and is_legal_form(rest[-1]) and rng.random() < 0.35:
            document = _with_line(document, span.line, case(_respelled(rng, rng.choice(self._signs))))
        return document


def _first(document: LabelledDocument, name: str) -> Label | None:
    return next((label for label in document.labels if label.name == name), None)


def _vendor(document: LabelledDocument) -> str:
    name = _first(document, "vendor_name")
    return "".join(filter(str.isalpha, document.text(name).upper()))[:8] if name else ""


def _head(document: LabelledDocument) -> tuple[Label, Label] | None:
    """The name and the address, where both are known and the one stands over the other at the top."""
    name, address = _first(document, "vendor_name"), _first(document, "vendor_address")
    is_known = document.known is None or {"vendor_name", "vendor_address"} <= document.known
    if name and address and is_known and len(document.pages) == 1:
        return (name, address) if name.spans[-1].line < address.spans[0].line < HEAD else None
    return None


def _place(at: int, address: Label) -> tuple[bool, bool]:
    """Whether the line is the address's first, and whether its last."""
    return at == 0, at == len(address.spans) - 1


def _respelled(rng: random.Random, text: str) -> str:
    def word(found: re.Match[str]) -> str:
        return found[0] if rng.random() > 0.12 else (str.upper if found[0].isupper() else str)(invent_word(rng))

    return re.sub(r"[^\W\d]{4,}", word, re.sub(r"[1-9]", lambda _: rng.choice("123456789"), text))


def _retyped(line: Line, text: str, lines: Sequence[Line]) -> Line:
    """Another text in the line's place and print: centred on it, unless the head is set flush left."""
    old = length(line.polygon)
    new, height = old * len(text) / max(4, len(line.text)), abs(line.polygon[3][1] - line.polygon[0][1])
    is_flush = sum(abs(other.polygon[0][0] - line.polygon[0][0]) < height / 2 for other in lines[:HEAD]) > 4
    return Line.of(words_over(text, beside(line.polygon, 0 if is_flush else (old - new) / 2, 0, new)), 1)


def _rewritten(document: LabelledDocument, span: Span, text: str) -> LabelledDocument:
    lines = list(document.pages[0].lines)
    old, growth = lines[span.line], len(text) - (span.end - span.start)
    lines[span.line] = _retyped(old, old.text[: span.start] + text + old.text[span.end :], lines)

    def moved(other: Span) -> Span:
        if other.line != span.line or other.end <= span.start:
            return other
        return other._replace(start=other.start + growth * (other.start > span.start), end=other.end + growth)

    labels = [replace(label, spans=list(map(moved, label.spans))) for label in document.labels]
    return replace(document, pages=[replace(document.pages[0], lines=tuple(lines))], labels=labels)


def _with_line(document: LabelledDocument, at: int, text: str) -> LabelledDocument:
    """A new row over line `at`, for which all before it moves up."""
    lines = list(document.pages[0].lines)
    (left, top), (x, y) = lines[at].polygon[0], beside(lines[at].polygon, 0, -1.2, 1)[0]

    def up(polygon: Polygon) -> Polygon:
        a, b, c, d = ((corner[0] + x - left, corner[1] + y - top) for corner in polygon)
        return a, b, c, d

    raised = [*lines[:at], _retyped(lines[at], text, lines)]
    raised = [Line.of([Word(word.text, 1.0, up(word.polygon)) for word in line.words], 1) for line in raised]
    labels = [
        replace(label, spans=[span._replace(line=span.line + (span.line >= at)) for span in label.spans])
        for label in document.labels
    ]
    return replace(document, pages=[replace(document.pages[0], lines=(*raised, *lines[at:]))], labels=labels)
