"""A page, or a part of one, with what can be seen on it at little cost. The model's findings are made when needed."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from seetell.core.order import in_reading_order, upright
from seetell.core.parts import on_page
from seetell.core.result import Findings
from seetell.core.text import Line, PageText
from seetell.core.values.words import fold

Find = Callable[[Sequence[PageText]], Findings]
STEM = 6  # the letters by which words.toml's words are known
LETTERS = re.compile(r"[^\W\d_]{2,}")
NOT_ALPHANUMERIC, NOT_DIGITS = re.compile(r"[\W_]+"), re.compile(r"\D+")
AMOUNT = re.compile(r"(?<![\d.,/-])\d[\d.,' ]*(?:[.,] ?\d\d|[., ]\d{3})(?![\d/]|[.,-]\d)|[$€£¥₹₩] ?\d|\d ?[円元원]")
DATE = re.compile(r"\d[./-] ?\d\d?[./-] ?\d\d|\d[ ./-]*[^\W\d]{3,10}[ .,/-]+(?:\d\d?, ?)?(?:20)?\d\d\b|\b20[0-3]\d\b")
TIME = re.compile(r"\d:[0-5]\d")


class Vocabulary(NamedTuple):
    title: frozenset[str]
    total: frozenset[str]
    unspaced: re.Pattern[str]  # the words of both lists in scripts that put no space between words
    page_number: re.Pattern[str]
    bare_page_number: re.Pattern[str]
    continued: re.Pattern[str]


@cache
def vocabulary() -> Vocabulary:
    words = tomllib.loads(fold(Path(__file__).with_name("words.toml").read_text("utf-8")))
    title, total = words["title"].split(), words["total"].split()
    page, of = ("|".join(words[name].split()) for name in ("page", "of"))
    return Vocabulary(
        frozenset(word[:STEM] for word in title),
        frozenset(word[:STEM] for word in total),
        re.compile("|".join(word for word in title + total if word >= "\u0e00" and not "\u1e00" <= word < "\u2000")),
        re.compile(rf"\b(?:{page})(?: n[or])?[\s.:#]*(\d{{1,3}})(?:\s*(?:/|\(|{of})\s*(\d{{1,3}}))?(?![\d.,/]?\d)"),
        re.compile(rf"[-(: ]*(\d{{1,2}})(?: ?(?:/|\(|{of}) ?(\d{{1,2}}))?[-) ]*"),
        re.compile("|".join(" ".join(phrase.split()) for phrase in words["continued"].split(","))),
    )


class Cues(NamedTuple):
    """Which of the things that nearly every document has are printed in a line."""

    amount: bool
    date: bool
    time: bool
    title: bool
    total: bool


class Entry(NamedTuple):
    line: Line
    folded: str
    cues: Cues
    legible: bool  # False for specks, and for print that shows through from the back

    @classmethod
    def of(cls, line: Line) -> "Entry":
        text, known = fold(line.text), vocabulary()
        stems = {word[:STEM] for word in LETTERS.findall(text)}
        if not text.isascii():
            stems.update(word[:STEM] for word in known.unspaced.findall(text))
        numbers = (bool(pattern.search(text)) for pattern in (AMOUNT, DATE, TIME))
        cues = Cues._make([*numbers, not stems.isdisjoint(known.title), not stems.isdisjoint(known.total)])
        return cls(line, text, cues, len(text) > 2 and max(word.confidence for word in line.words) > 0.5)


@dataclass(frozen=True)
class Piece:
    page: PageText
    entries: Sequence[Entry]  # the legible ones decide, and the others go with them
    find: Find

    @classmethod
    def of(cls, page: PageText, find: Find) -> "Piece":
        return cls(page, [Entry.of(line) for line in page.lines], find)

    @cached_property
    def text(self) -> PageText:
        """Each of several receipts on a sheet has its own tilt, and so its own reading order."""
        if len(self.entries) == len(self.page.lines):
            return self.page
        return replace(self.page, lines=in_reading_order(entry.line for entry in self.entries))

    @cached_property
    def findings(self) -> Findings:
        """As if the piece were a document of one page."""
        return self.find([replace(self.text, number=1, lines=on_page(self.text.lines, 1))])

    @property
    def known_findings(self) -> Findings | None:
        return self.__dict__.get("findings")

    @cached_property
    def legible(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.legible]

    @cached_property
    def cues(self) -> np.ndarray:
        """[legible lines, cues]"""
        return np.array([entry.cues for entry in self.legible], bool).reshape(-1, len(Cues._fields))

    @cached_property
    def has(self) -> Cues:
        return Cues._make(bool(column.any()) for column in self.cues.T)

    @cached_property
    def polygons(self) -> np.ndarray:
        """[legible lines, 4, 2] in the page's frame."""
        return np.array([entry.line.polygon for entry in self.legible], float).reshape(-1, 4, 2)

    @cached_property
    def tilt(self) -> float:
        """The text's direction in radians, clockwise."""
        matrix = upright([entry.line.polygon for entry in self.legible]).matrix
        return float(np.arctan2(matrix[0, 1], matrix[0, 0]))

    @cached_property
    def level(self) -> np.ndarray:
        """[legible lines, 4] corners as x + iy, in the frame in which the text stands upright."""
        return self.polygons @ np.array([1, 1j]) * np.exp(-1j * self.tilt)

    @cached_property
    def heights(self) -> np.ndarray:
        return np.abs(self.level[:, 3] - self.level[:, 0]).clip(0.1)

    @cached_property
    def line_height(self) -> float:
        return float(np.median(self.heights))

    @cached_property
    def depths(self) -> np.ndarray:
        """How far down the text each legible line stands, from 0 to 1."""
        middles = self.level.imag.mean(1)
        return (middles - middles.min()) / max(np.ptp(middles), 1e-6)

    @cached_property
    def folded(self) -> str:
        return "\n".join(entry.folded for entry in self.entries)

    @cached_property
    def squashed(self) -> str:
        return NOT_ALPHANUMERIC.sub("", self.folded)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for word in LETTERS.findall(self.folded) if len(word) > 3)

    @cached_property
    def numbers(self) -> frozenset[str]:
        """The digits of each word that has any."""
        return frozenset(NOT_DIGITS.sub("", word) for word in self.folded.split()) - {""}

    @cached_property
    def page_number(self) -> tuple[int, int]:
        """The printed number of the page and the count of pages. Each is 0 where it is not printed."""
        known = vocabulary()
        found = [*known.page_number.finditer(self.folded)]
        for entry in (*self.entries[:2], *self.entries[-3:]):
            # Without a caption, a lone number counts only between dashes.
            if (bare := known.bare_page_number.fullmatch(entry.folded)) and (bare[2] or entry.folded.count("-") == 2):
                found.append(bare)
        pairs = [(int(match[1]), int(match[2] or 0)) for match in found]
        possible = [(number, count) for number, count in pairs if 0 < number <= (count or 99)]
        return max(possible, key=lambda pair: pair[1] > 0, default=(0, 0))

    def repeats(self, other: "Piece", name: str) -> bool:
        """Whether the other piece's value of a field is printed anywhere here, however it is spaced."""
        if not (value := other.findings.fields.get(name)):
            return False
        digits, squashed = NOT_DIGITS.sub("", value.text), NOT_ALPHANUMERIC.sub("", fold(value.text))
        if name == "vendor_name":
            return fuzz.partial_ratio(squashed, self.squashed) > 85
        if name == "date" and LETTERS.search(value.text):  # The digits leave out a month that is spelled.
            return squashed in self.squashed
        # Shorter texts would match by chance.
        return (len(digits) > 2 and digits in self.numbers) or (len(squashed) > 5 and squashed in self.squashed)
