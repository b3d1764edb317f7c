"""What a reader finds on a page."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from seetell.core.geometry import Polygon, cut, join

UNKNOWN = "\ufffd"  # stands for each character of a script that the reader does not know
Unit = Literal["px", "pt"]


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # never empty, never with a space
    confidence: float
    polygon: Polygon


@dataclass(frozen=True, slots=True)
class Line:
    """Words printed close together on one baseline. A gap wider than the text is high ends a line."""

    text: str  # the words, joined by single spaces
    confidence: float
    page: int
    polygon: Polygon
    words: tuple[Word, ...]

    @classmethod
    def of(cls, words: list[Word], page: int) -> "Line":
        text, confidence = " ".join(word.text for word in words), min(word.confidence for word in words)
        return cls(text, confidence, page, join(words[0].polygon, words[-1].polygon), tuple(words))

    def part(self, start: int, end: int) -> tuple[Polygon, float]:
        """Where `text[start:end]` is printed, and the probability that it was read right."""
        polygons, confidence, offset = [], 1.0, 0
        for word in self.words:
            size = len(word.text)
            if start < offset + size and offset < end:
                polygons.append(cut(word.polygon, max(0, start - offset) / size, min(size, end - offset) / size))
                confidence *= word.confidence
            offset += size + 1
        return join(polygons[0], polygons[-1]), confidence


@dataclass(frozen=True, slots=True)
class PageText:
    """A page's lines in reading order, in the frame that a viewer shows."""

    number: int
    width: float
    height: float
    unit: Unit
    lines: tuple[Line, ...]


class Span(NamedTuple):
    """`pages[page - 1].lines[line].text[start:end]`"""

    page: int
    line: int
    start: int
    end: int
