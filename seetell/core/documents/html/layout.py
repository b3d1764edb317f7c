"""Where each word of a tree of boxes stands. Widths are estimates, so a page is the same on every machine."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from seetell.core.documents.html.boxes import Box, Text
from seetell.core.errors import DocumentError

PAGE_WIDTH, MARGIN, COLUMN_GAP = 794, 40, 24  # px; the width is A4's
LEADING = 1.45  # in font sizes
MAX_WORDS, MAX_COLUMNS = 200_000, 100


class Placed(NamedTuple):
    text: str
    left: float
    top: float
    width: float
    size: float


class _Token(NamedTuple):
    text: str  # a word, or a newline
    width: float
    size: float
    gap: float  # before it


def lay_out(body: Box) -> list[list[Placed]]:
    """Runs of words that share a baseline and stand close together, on a page of endless height."""
    if _count_words(body) > MAX_WORDS:
        raise DocumentError("too_many_objects", f"The page has more than {MAX_WORDS:,} words. Split it.")
    runs: list[list[Placed]] = []
    _place(body, MARGIN, 0, max(PAGE_WIDTH - 2 * MARGIN, _widths(body)[0]), runs)
    return runs


def _count_words(box: Box) -> int:
    return sum(_count_words(c) if isinstance(c, Box) else len(c.text.split()) + len(c.text) // 50 for c in box.children)


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    """In font sizes, close to a common sans-serif."""
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if unicodedata.combining(character):
        return 0.0
    if character in " .,:;'|!()/-ijlftrI":
        return 0.3
    return 0.85 if character in "mwMW@%" else 0.68 if character.isupper() else 0.56


def _tokens(texts: list[Text]) -> list[_Token]:
    tokens: list[_Token] = []
    gap = 0.0
    for text, size, is_fixed in texts:
        shown = re.sub(r"[\x00-\x08\x0e-\x1b\xad\u034f\u200b-\u200f\u2060\ufeff]", "", text.expandtabs())
        for piece in re.findall(r"\n|[^\S\n]+|\S{1,80}", shown):
            width = size * (0.6 * len(piece) if is_fixed else sum(map(_advance, piece.replace("\xa0", " "))))
            if piece != "\n" and piece.isspace():
                gap = gap + width if is_fixed or "\xa0" in piece else max(gap, width)
                continue
            last = tokens[-1] if tokens else None
            if last and not gap and "\n" not in (last.text, piece) and len(last.text) < 80:  # as in <b>$</b>12.50
                tokens[-1] = _Token(last.text + piece, last.width + width, max(last.size, size), last.gap)
            else:
                starts_line = last is None or last.text == "\n"
                tokens.append(_Token(piece, width, size, 0.0 if starts_line and not is_fixed else gap))
            gap = 0.0
    return tokens


def _flows(box: Box) -> Iterator[Box | list[_Token]]:
    """A block's boxes, and the paragraphs between them."""
    for is_box, group in groupby(box.children, lambda child: isinstance(child, Box)):
        if is_box:
            yield from (child for child in group if isinstance(child, Box))
        elif tokens := _tokens([child for child in group if isinstance(child, Text)]):
            yield tokens


def _wrap(tokens: list[_Token], room: float) -> Iterator[tuple[list[_Token], float, float]]:
    """Each line's words, width and font size."""
    line: list[_Token] = []
    width = 0.0
    for token in tokens:
        if token.text == "\n" or (line and width + token.gap + token.width > room + 0.01):
            yield line, width, max((word.size for word in line), default=token.size)
            line, width, token = [], 0.0, token._replace(gap=0.0)
        if token.text != "\n":
            if not line and token.gap + token.width > room:  # an indent yields to its word
                token = token._replace(gap=max(0.0, room - token.width))
            line.append(token)
            width += token.gap + token.width
    if line:
        yield line, width, max(word.size for word in line)


def _rows(box: Box) -> list[list[tuple[int, int, Box]]]:
    """Each row's cells, with their first column and the one after their last."""

    def boxed(child: Box | Text) -> Box:
        return child if isinstance(child, Box) else Box("block", [child], box.alignment)

    rows = []
    for row in [box] if box.display == "row" else map(boxed, box.children):
        cells = list(map(boxed, row.children)) if row.display == "row" else [row]
        ends = [min(end, MAX_COLUMNS) for end in accumulate(cell.span for cell in cells)]
        rows.append([(max(0, end - cell.span), end, cell) for end, cell in zip(ends, cells, strict=True)])
    return rows


def _columns(box: Box) -> tuple[list[float], list[float]]:
    """Each column's narrowest and widest width, with the gap that follows it."""
    cells = sorted((cell for row in _rows(box) for cell in row), key=lambda cell: cell[1] - cell[0])
    count = max((end for _, end, _ in cells), default=0)
    bounds = [0.0] * count, [0.0] * count
    for start, end, cell in cells:
        for columns, width in zip(bounds, _widths(cell), strict=True):
            lack = max(0.0, width + COLUMN_GAP - sum(columns[start:end])) if width else 0.0
            columns[start:end] = [column + lack / (end - start) for column in columns[start:end]]
    return bounds[0], list(map(max, *bounds))


def _widths(box: Box) -> tuple[float, float]:
    if box.widths is None:
        if box.display == "block":
            ranges = [_widths(flow) if isinstance(flow, Box) else _paragraph_widths(flow) for flow in _flows(box)]
            box.widths = max((low for low, _ in ranges), default=0.0), max((high for _, high in ranges), default=0.0)
        else:
            narrowest, widest = _columns(box)
            box.widths = max(0.0, sum(narrowest) - COLUMN_GAP), max(0.0, sum(widest) - COLUMN_GAP)
    return box.widths


def _paragraph_widths(tokens: list[_Token]) -> tuple[float, float]:
    words = [token.width for token in tokens if token.text != "\n"]
    return max(words, default=0.0), max(width for _, width, _ in _wrap(tokens, float("inf")))


def _place(box: Box, left: float, top: float, room: float, runs: list[list[Placed]]) -> float:
    """Add the box's words to `runs`, and give its bottom."""
    top += box.margin
    if box.display != "block":
        return _place_table(box, left, top, room, runs) + box.margin
    for flow in _flows(box):
        if isinstance(flow, Box):
            top = _place(flow, left, top, room, runs)
            continue
        for line, width, size in _wrap(flow, room):
            x = left + box.alignment * max(0.0, room - width)
            for token in line:
                if token is line[0] or token.gap > 1.1 * size:
                    runs.append([])
                runs[-1].append(Placed(token.text, x + token.gap, top + size - token.size, token.width, token.size))
                x += token.gap + token.width
            top += LEADING * size
    return top + box.margin


def _place_table(box: Box, left: float, top: float, room: float, runs: list[list[Placed]]) -> float:
    """A table fills its room. As in a browser, the columns with the most text get most of what is free."""
    narrowest, widest = _columns(box)
    room += COLUMN_GAP
    if sum(widest) <= room:
        widths = [width * room / (sum(widest) or 1) for width in widest]
    else:
        share = max(0.0, room - sum(narrowest)) / (sum(widest) - sum(narrowest) or 1)
        widths = [low + share * (high - low) for low, high in zip(narrowest, widest, strict=True)]
    edges = list(accumulate(widths, initial=left))
    for row in _rows(box):
        bottom = top
        for start, end, cell in row:
            bottom = max(bottom, _place(cell, edges[start], top, edges[end] - edges[start] - COLUMN_GAP, runs))
        top = bottom + 4 * (len(row) > 1)
    return top
