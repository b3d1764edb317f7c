"""A vendor's name as real letterheads give it: as a logo that is misread or not read at all, or in spaced letters."""

import random
from dataclasses import replace

from seetell.core.text import UNKNOWN, Line, Span
from seetell.datasets.augmentation.clutter import words_over
from seetell.datasets.labels import UNSURE, Label, LabelledDocument

CHANGED = 0.3  # the share of documents
FATES = ("lost", "lost", "misread", "misread", "spaced")
FATES_OF_ONLY_NAME = ("spaced",) * 4 + ("lost",) + ("kept",) * 10
LOGO_SLIPS = "ADEILNORSTU" * 2 + "aeiox01%&'^*" + UNKNOWN


def with_other_letterhead(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    """Changes the name's first printing, if it has its lines to itself. Where that is lost, another must serve."""
    names = [label for label in document.labels if label.name == "vendor_name"]
    if not names or rng.random() > CHANGED:
        return document
    first = min(names, key=lambda label: label.spans[0])
    page = document.pages[first.spans[0].page - 1]
    old = {span.line: page.lines[span.line] for span in first.spans}
    is_alone = all(span.end - span.start == len(old[span.line].text) for span in first.spans)
    if not is_alone or any(span.page != page.number for span in first.spans):
        return document
    fate = rng.choice(FATES if len(names) > 1 else FATES_OF_ONLY_NAME)
    if fate == "spaced":
        new = {index: _retyped(line, " ".join(line.text.upper().replace(" ", "")), 1.0) for index, line in old.items()}
    elif fate == "misread":
        new = {index: _retyped(line, _garbled(rng, line.text), rng.random() ** 2) for index, line in old.items()}
    elif fate == "lost":
        new = {index: _retyped(line, rng.choice(LOGO_SLIPS), rng.random() / 2) for index, line in old.items()}
    else:
        return document
    spans = [Span(page.number, index, 0, len(line.text)) for index, line in new.items()]
    labels = [
        label for label in document.labels if not any(s.page == page.number and s.line in new for s in label.spans)
    ]
    if fate != "lost":
        labels.append(Label("vendor_name" if fate == "spaced" and len(names) == 1 else UNSURE, spans))
    lines = tuple(new.get(index, line) for index, line in enumerate(page.lines))
    pages = [replace(page, lines=lines) if each is page else each for each in document.pages]
    return replace(document, pages=pages, labels=labels)


def _garbled(rng: random.Random, text: str) -> str:
    rate = rng.uniform(0.25, 0.6)
    slipped = "".join(rng.choice([*LOGO_SLIPS, "", "", " "]) if rng.random() < rate else char for char in text)
    return " ".join(slipped.split()) or UNKNOWN


def _retyped(line: Line, text: str, confidence: float) -> Line:
    return Line.of(words_over(text, line.polygon, confidence), line.page)
