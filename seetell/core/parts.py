"""The parts of a file that are documents of their own, and the way back from a result to its pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from seetell.core.documents import Page, load_pages, member_bytes
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Check, Findings, Outcome
from seetell.core.text import Line, PageText

Groups = Sequence[Sequence[int]]  # each document's page numbers


@dataclass(frozen=True)
class Part:
    """One document among the pages of a PDF or an image."""

    # The pages keep their numbers in the file. One that is shared with another document holds only this document's
    # lines, and a page of a second copy holds none.
    texts: Sequence[PageText]
    checks: Sequence[Check] = ()  # on where it begins and ends
    findings: Findings | None = None  # where the splitter has already asked the model about exactly these lines
    einvoice: Findings | None = None  # what the file's XML says of this document


def check_groups(groups: Groups, pages: int) -> None:
    if not all(groups) or {number for group in groups for number in group} != set(range(1, pages + 1)):
        raise UsageError(f"The groups must name each of the pages 1 to {pages}.")


def part_of(result: Outcome) -> int:
    """A document's place among those of its PDF or image, from 1, or 0 where it is the only one."""
    found = re.search(r"#(\d+)\Z", result.source[len(result.file) :])
    return int(found[1]) if found else 0


def pages_of(data: bytes, result: Outcome) -> list[Page]:
    """A result's pages, from the bytes of its `file`, numbered as its regions count them. Raises `DocumentError`."""
    return pages_in(member_of(data, result), result)


def member_of(data: bytes, result: Outcome) -> bytes:
    """The PDF or image that a result is from, out of the bytes of its `file`, which may be a mail or a zip."""
    return member_bytes(data, result.source[len(result.file) + 1 :])


def pages_in(member: bytes, result: Outcome) -> list[Page]:
    """As `pages_of`, from the bytes of the PDF or image itself."""
    numbers = [size.number for size in result.pages]
    pages = {page.number: page for page in islice(load_pages(member), max(numbers, default=0))}
    if not pages.keys() >= set(numbers):
        raise DocumentError("changed", "The file has changed since it was read.")
    return [renumbered(pages[number], place) for place, number in enumerate(numbers, 1)]


def renumbered(page: Page, number: int) -> Page:
    """The page at another place in a document."""
    return replace(page, number=number, lines=page.lines and on_page(page.lines, number))


def on_page(lines: Sequence[Line], number: int) -> tuple[Line, ...]:
    return tuple(line if line.page == number else replace(line, page=number) for line in lines)
