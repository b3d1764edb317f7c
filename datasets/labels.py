"""A document's words with the values that they spell: what extraction models learn from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from seetell.core.schema import DocumentType, Subtype
from seetell.core.text import PageText, Span

HELD_OUT = "held_out"  # as a fact: the document is for validation
UNSURE = "unsure"  # as a label's name: nothing is known of these words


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
    subtype: Subtype | None = None

    def text(self, label: Label) -> str:
        return " ".join(self.pages[s.page - 1].lines[s.line].text[s.start : s.end] for s in label.spans)


class _File(BaseModel):
    format: Literal[1] = 1
    document: LabelledDocument


def write_labelled(path: Path, documents: Iterable[LabelledDocument]) -> None:
    """One JSON record a line."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(_File(document=document).model_dump_json() + "\n" for document in documents)


def read_labelled(path: Path) -> list[LabelledDocument]:
    """A file that `write_labelled` wrote, or a folder of them."""
    files = sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]
    return [_File.model_validate_json(line).document for file in files for line in file.read_bytes().splitlines()]
