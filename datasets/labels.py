"""A document's words with the values that they spell: what extraction models learn from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from seetell.core.result import DocumentType
from seetell.core.text import PageText


class Span(NamedTuple):
    """`pages[page - 1].lines[line].text[start:end]`"""

    page: int
    line: int
    start: int
    end: int


@dataclass
class Label:
    """One printing of a value. A value that is printed twice has two labels."""

    name: str  # a field, "item.COLUMN", "tax.COLUMN", "caption.NAME" for the words that announce one, or "custom"
    spans: list[Span]  # one for each printed line, in reading order
    row: int | None = None  # which item or tax line
    value: str | None = None  # normalised, where known


@dataclass
class LabelledDocument:
    pages: list[PageText]
    type: DocumentType
    labels: list[Label]
    # The names for which the labels are complete, so that an unlabelled word is none of them. None means all.
    known: frozenset[str] | None = None
    facts: dict[str, str] = field(default_factory=dict)  # locale, source and the like

    def text(self, label: Label) -> str:
        return " ".join(self.pages[s.page - 1].lines[s.line].text[s.start : s.end] for s in label.spans)
