"""Where on the pages a known value is printed, in whichever form."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio
from rapidfuzz.utils import default_process

from seetell.core.geometry import join, rounded
from seetell.core.result import Region, Value
from seetell.core.schema import Kind
from seetell.core.text import Line, PageText, Word
from seetell.core.values.amounts import parse_amount, parse_quantity
from seetell.core.values.dates import read_date
from seetell.core.values.words import letters

NUMBERS = ("amount", "quantity", "rate")


class Place(NamedTuple):
    line: int  # counted through all pages, in reading order
    text: str
    region: Region


def means(text: str, kind: Kind, value: Value) -> bool:
    """Whether a printed text can stand for the value. Signs are left aside, as credit notes print them either way."""
    if kind in NUMBERS:
        return value.value is not None and abs(Decimal(value.value)) in _numbers(text)
    if kind == "date":
        return value.value is not None and date.fromisoformat(value.value) in _days(text)
    if kind in ("name", "address"):  # a page shortens a legal name, and orders an address in its own way
        return len(text) > 3 and token_set_ratio(text, value.text, processor=default_process) >= 85
    return bool((key := letters(value.text)) and re.search(rf"(?<!\d){re.escape(key)}(?!\d)", letters(text)))


class Places:
    def __init__(self, pages: Sequence[PageText]) -> None:
        self._lines = [(number, line) for number, page in enumerate(pages, 1) for line in page.lines]

    def of(self, kind: Kind, value: Value) -> list[Place]:
        """In reading order."""
        if kind in NUMBERS:
            return self._number_places.get(abs(Decimal(value.value)), []) if value.value else []
        if kind == "date":
            return list(self._date_places(value)) if value.value else []
        # A text may wrap within its cell, so that only its first words stand together.
        words = value.text.split()
        starts = (letters("".join(words[:count])) for count in {"text": (3, 2, 1), "address": (3, 2)}.get(kind, ()))
        keys = [letters(value.text), *(start for start in starts if len(start) > 3)]
        return next(filter(None, map(self._text_places, keys)), [])

    def _place(self, index: int, words: Sequence[Word]) -> Place:
        polygon = rounded(join(words[0].polygon, words[-1].polygon))
        return Place(index, " ".join(word.text for word in words), Region(page=self._lines[index][0], polygon=polygon))

    @cached_property
    def _number_places(self) -> dict[Decimal, list[Place]]:
        places = defaultdict(list)
        for index, (_, line) in enumerate(self._lines):
            for words in _windows(line, 4):
                text = " ".join(word.text for word in words)
                if re.fullmatch(r"\D*\d[\d.,'’]*\D*|\D*\d{1,3}( \d{3})+([.,]\d+)?\S*", text) and all(
                    re.search(r"\d", word.text) for word in words
                ):
                    for number in _numbers(text):
                        places[number].append(self._place(index, words))
        return places

    def _date_places(self, value: Value) -> Iterator[Place]:
        year = (value.value or "")[2:4]
        for index, (_, line) in enumerate(self._lines):
            for words in _windows(line, 5) if year in line.text else ():
                text = " ".join(word.text for word in words)
                if year in text and means(text, "date", value):
                    yield self._place(index, words)
                    break

    @cached_property
    def _letters(self) -> tuple[str, list[int], list[tuple[int, Word]]]:
        """All words' letters and digits in one string, where each word starts in it, and the words."""
        words = [(index, word) for index, (_, line) in enumerate(self._lines) for word in line.words]
        keys = [letters(word.text) for _, word in words]
        return "".join(keys), list(accumulate(map(len, keys), initial=0)), words

    def _text_places(self, key: str) -> list[Place]:
        letters, starts, words = self._letters
        places = []
        for found in re.finditer(re.escape(key), letters) if key else ():
            first, last = bisect(starts, found.start()) - 1, bisect(starts, found.end() - 1) - 1
            # "471" is not printed in "4711", but it is in "No.471".
            before, after = letters[starts[first] : found.start()], letters[found.end() : starts[last + 1]]
            if _continues(before[-1:], key[0]) or _continues(after[:1], key[-1]):
                continue
            index = words[first][0]
            places.append(self._place(index, [word for line, word in words[first : last + 1] if line == index]))
        return places


def _continues(neighbour: str, character: str) -> bool:
    return bool(neighbour) and neighbour.isdigit() == character.isdigit()


def _windows(line: Line, longest: int) -> Iterator[Sequence[Word]]:
    """Runs of a line's words, the shortest first."""
    for size in range(1, longest + 1):
        yield from (line.words[start : start + size] for start in range(len(line.words) - size + 1))


def _numbers(text: str) -> set[Decimal]:
    readings = (parse(text, mark) for parse in (parse_amount, parse_quantity) for mark in ".,")
    return {abs(number) for number in readings if number is not None}


def _days(text: str) -> list[date]:
    return list(printed.readings.values()) if (printed := read_date(text)) else []
