"""Documents with lines left out, and with lines of other documents put in, so that no layout is learned by heart."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from seetell.core.geometry import Polygon, rectangle
from seetell.core.text import Line, Word
from seetell.datasets.augmentation.clutter import PITCH, words_over
from seetell.datasets.labels import LabelledDocument

# Fields that many documents do without. Each goes with its captions.
OPTIONAL = (
    "vendor_address", "vendor_phone", "vendor_tax_id", "customer_address", "customer_tax_id", "customer_number",
    "document_number", "purchase_order", "due_date", "payment_terms", "iban", "bic", "subtotal", "amount_due",
)  # fmt: skip
LONG = 45  # characters; a longer line is small print, and a shorter one may be a heading or a slogan


def with_lines_left_out(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    """Some optional fields go, and some lines that hold no label."""
    names = {name for name in OPTIONAL if rng.random() < 0.07}
    owners = defaultdict(set)
    for label in document.labels:
        for span in label.spans:
            owners[span.page, span.line].add(label.name.removeprefix("caption."))
    rate, pages, moved = rng.choice([0, 0, 0.05, 0.2]), [], {}
    for page in document.pages:
        lines: list[Line] = []
        for index, line in enumerate(page.lines):
            own = owners.get((page.number, index))
            # A short line that holds no label may be a caption or the title, which a reader needs.
            is_spare = own <= names if own else len(line.words) > 3 and rng.random() < rate
            if not is_spare:
                moved[page.number, index] = len(lines)
                lines.append(line)
        pages.append(replace(page, lines=tuple(lines)))
    labels = [
        replace(label, spans=[span._replace(line=moved[span[:2]]) for span in label.spans if span[:2] in moved])
        for label in document.labels
    ]
    return replace(document, pages=pages, labels=[label for label in labels if label.spans])


class Borrower:
    """Called, puts slogans, notices and small print from other documents of the language into one."""

    def __init__(self, documents: Sequence[LabelledDocument]) -> None:
        short, long = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        # A title or a notice of another type, such as a reminder's, would make the label wrong.
        for document in (each for each in documents if each.type in ("invoice", "receipt")):
            labelled = {span[:2] for label in document.labels for span in label.spans}
            for page in document.pages:
                for index, line in enumerate(page.lines):
                    is_prose = len(line.words) > 2 and sum(map(str.isdigit, line.text)) < len(line.text) / 8
                    if is_prose and (page.number, index) not in labelled and not _is_emphasised(line, page.lines):
                        (long if len(line.text) > LONG else short)[document.facts.get("language", "")].add(line.text)
        self._short, self._long = ({key: sorted(texts) for key, texts in pool.items()} for pool in (short, long))

    def __call__(self, rng: random.Random, document: LabelledDocument) -> LabelledDocument:
        language, page = document.facts.get("language") or document.facts.get("locale", "")[:2], document.pages[0]
        if len(page.lines) < 5 or language not in self._short or language not in self._long or rng.random() < 0.4:
            return document
        lines = list(page.lines)
        height = sorted(map(_height, lines))[len(lines) // 2]
        left, right = min(line.polygon[0][0] for line in lines), max(line.polygon[1][0] for line in lines)
        for _ in range(rng.choice([1, 1, 2, 3])):
            tops = sorted(line.polygon[0][1] for line in lines)
            if rng.random() < 0.6:
                texts, size = [rng.choice(self._short[language])], height * rng.choice([0.9, 1, 1, 1.2, 1.5])
                top = rng.choice([tops[0], rng.choice(tops[:12]), tops[-1] + 2 * height])
            else:
                count = rng.choice([1, 2, 3, 5, 10] if document.type != "receipt" else [1, 2])
                texts, size = rng.choices(self._long[language], k=count), height * rng.uniform(0.7, 1)
                top = rng.choice([tops[-1] + 2 * height, tops[-1] + 2 * height, rng.choice(tops[len(tops) * 3 // 4 :])])
            top = _clear_above(top, lines)
            room = 1.25 * size * len(texts) + rng.uniform(0, 1.5) * height
            lines = [_lowered(line, room) if line.polygon[0][1] >= top else line for line in lines]
            indent = rng.choice([0, 0, 0.5, 1])
            for row, text in enumerate(texts):
                width = min(right - left, len(text) * PITCH * size)
                x, y = left + indent * (right - left - width), top + 1.25 * size * row
                lines.append(Line.of(words_over(text, rectangle(x, y, x + width, y + size)), page.number))
        return replace(document, pages=[replace(page, lines=tuple(lines)), *document.pages[1:]])


def _height(line: Line) -> float:
    return abs(line.polygon[3][1] - line.polygon[0][1])


def _is_emphasised(line: Line, lines: Sequence[Line]) -> bool:
    """The largest print on a page is its title or its logo."""
    return _height(line) >= max(map(_height, lines[:20]))


def _clear_above(top: float, lines: Sequence[Line]) -> float:
    """The nearest height, at or above this one, that cuts through no row."""
    for line in sorted(lines, key=lambda line: -line.polygon[0][1]):
        if line.polygon[0][1] < top < line.polygon[0][1] + 0.7 * _height(line):
            top = line.polygon[0][1]
    return top


def _lowered(line: Line, by: float) -> Line:
    def down(polygon: Polygon) -> Polygon:
        a, b, c, d = ((x, y + by) for x, y in polygon)
        return a, b, c, d

    words = tuple(Word(word.text, word.confidence, down(word.polygon)) for word in line.words)
    return Line(line.text, line.confidence, line.page, down(line.polygon), words)
