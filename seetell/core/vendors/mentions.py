"""The places on a page that may be a company's name, a tax id or an IBAN."""

import re
from collections.abc import Iterator, Sequence

from seetell.core.text import PageText, Span
from seetell.core.vendors.names import Name, parse_name

# A name stands by itself, or is parted from a caption or an address by one of these.
SEGMENT = re.compile(r"(?:(?! [-–/] )[^:,;|·•])+")
CODE = re.compile(r"[A-Za-z]*\d[A-Za-z\d]*|[A-Z]+")
MAX_GROUPS = 9  # an IBAN is printed in up to nine groups
MAX_WORDS = 12  # of a name


def lines_of(pages: Sequence[PageText]) -> Iterator[tuple[int, int, str]]:
    """Each line's page, its index there and its text."""
    return ((page.number, index, line.text) for page in pages for index, line in enumerate(page.lines))


def printed(pages: Sequence[PageText], span: Span) -> str:
    return pages[span.page - 1].lines[span.line].text[span.start : span.end]


def name_mentions(pages: Sequence[PageText]) -> Iterator[tuple[Span, Name]]:
    """Each segment of a line, and each start of one that ends in a legal form, as in `Acme GmbH Purchasing`."""
    for page, line, text in lines_of(pages):
        for segment in SEGMENT.finditer(text):
            words = list(re.finditer(r"[^\s/–-]\S*", segment[0]))
            for count, word in enumerate(words[:MAX_WORDS], 1):
                start, end = segment.start() + words[0].start(), segment.start() + word.end()
                name = parse_name(text[start:end])
                if name.key and (name.form or count == len(words)):
                    yield Span(page, line, start, end), name


def code_mentions(pages: Sequence[PageText]) -> Iterator[tuple[Span, str]]:
    """Each run of groups of digits and capitals, since ids are printed with spaces and punctuation inside them."""
    for page, line, text in lines_of(pages):
        groups = list(CODE.finditer(text)) if sum(map(str.isdigit, text)) >= 5 else []
        for first, group in enumerate(groups):
            if group[0].isalpha() and len(group[0]) > 2 and text[group.end() : group.end() + 1] != "-":
                continue  # a caption such as `VAT`
            for last in range(first, min(len(groups), first + MAX_GROUPS)):
                if last > first and groups[last].start() - groups[last - 1].end() > 1:
                    break
                if (end := groups[last].end()) - group.start() >= 5:
                    yield Span(page, line, group.start(), end), text[group.start() : end]
