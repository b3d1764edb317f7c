"""The parts of a file that are documents of their own, and the way back from a result to its pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from seetell.core.documents import Page, load_pages, member_bytes
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Check, Outcome
from seetell.core.text import Line, PageText

Groups = Sequence[Sequence[int]]  # each document's page numbers


@dataclass(frozen=True)
class Part:
    """One document among the pages of a PDF or an image."""

    # The pages keep their numbers in the file. One that is shared with another document holds only this document's
    # lines, and a page of a second copy holds none.
    texts: Sequence[PageText]
    checks: Sequence[Check] = ()  # on where it begins and ends


def parts_by_hand(texts: Sequence[PageText], groups: Groups) -> list[Part]:
    if not all(groups) or sorted(number for group in groups for number in group) != list(range(1, len(texts) + 1)):
        raise UsageError(f"The groups must name each of the pages 1 to {len(texts)} exactly once.")
    return [Part([texts[number - 1] for number in group]) for group in groups]


def part_of(result: Outcome) -> int:
    """A document's place among those of its PDF or image, from 1, or 0 where it is the only one."""
    found = re.search(r"#(\d+)\Z", result.source[len(result.file) :])
    return int(found[1]) if found else 0


def pages_of(data: bytes, result: Outcome) -> list[Page]:
    """A result's pages, from the bytes of its `file`, numbered as its regions count them. Raises `DocumentError`."""
    numbers = [size.number for size in result.pages]
    member = member_bytes(data, result.source[len(result.file) + 1 :])
    pages = {page.number: page for page in islice(load_pages(member), max(numbers, default=0))}
    if not pages.keys() >= set(numbers):
        raise DocumentError("changed", "The file has changed since it was read.")
    return [renumbered(pages[number], place, pages[number].lines) for place, number in enumerate(numbers, 1)]


def renumbered(page: Page, number: int, lines: Sequence[Line] | None) -> Page:
    """The page with these lines, at another place in a document."""
    return replace(page, number=number, lines=None if lines is None else on_page(lines, number))


def on_page(lines: Sequence[Line], number: int) -> tuple[Line, ...]:
    return tuple(line if line.page == number else replace(line, page=number) for line in lines)
