"""A document as the pointer sees it: pieces of words, row by row, on a page flattened and turned upright."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from seetell.core.geometry import corners_of, rectangle
from seetell.core.order import in_rows, upright
from seetell.core.text import Line, PageText, Span
from seetell.core.values.identifiers import compact, iban_holds

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"  # scripts that put no space between a caption and its value
# Where a printed word holds a value together with something else.
SEAMS = re.compile(
    r"""
      (?<=[^\d\s]:)(?=[^/])  |  (?<=^:)  |  (?<=\#)(?=\w)  |  (?<=[@=])(?=[\w$£€])  |  (?<=\d)(?=[@=])  # Date:, #12, 2@
    | (?<=[^\W\d]{2}\.)(?<![Rr][PpSsMm]\.)(?=\d)                 # No.123, but not Rp.500
    | (?<=[^\W\d]{4})(?=[$£€]?\d+[.,/]\d\d)                      # TOTAL12.50
    | (?<=\d[.,]\d\d)(?!CR|zł|kr|Kč)(?=[^\W\d]|[*\#]|/[^\W\d])   # 12.50T, 2.49/lb
    | (?<=\d)(?=[xX*]$|[xX*]\d+[.,]\d)  |  (?<=^[xX*])(?=\d)  |  (?<=\d[xX*])(?=\d+[.,]\d)  # 2x, x2, 2x1.50
    | (?<=[/.-](?:19|20)\d\d)(?=[-,T/]?\d\d?:\d\d|[^\W\d]{3})  |  (?<=\d[/.-]\d\d)(?=\d\d:\d\d)  # a date, then a time
    | (?<=[/.-]20\d\d)(?=\d\d?\.\d\d\.\d\d$)  |  (?<=^20\d{6})(?=[/-]\d{6}$)  # likewise, without colons
    | (?<=\w)(?=\(\d{5}|\(\d\d?[/.-]\d\d?[/.-])                  # a number or a date in brackets
    | (?<=[^\W\d]{3})(?=\(\w)  |  (?<=[^\W\d]{3}\.)(?=\(\w)      # a name, then its number in brackets
    | (?<=^IBAN\W)  |  (?<=^IBAN)(?=[A-Z]{2}\d\d)
    | (?<=[№º°])(?=\d)  |  (?<=\bč\.)(?=\w)  |  (?<=[：，、）】])  |  (?=[（【])     # Nº123, and full-width marks
    | (?<=[CJK])(?<![年月년월和成國国])(?=[\d¥￥₩])  |  (?<=\d)(?![年月日년월일])(?=[CJK])  |  (?<=\d[日일])
    | (?<=[CJK])(?=(?:御中|様|귀하)$)                              # a name, then the title of its addressee
    """.replace("CJK", CJK),
    re.VERBOSE,
)
# A word in spaced letters, some of which a reader has run together, is one token.
SPACED = re.compile(r"(?<!\S)[^\W\d](?: [^\W\d]){2}(?: [^\W\d]{2,3}(?= [^\W\d](?!\S))| [^\W\d](?!\S))+")
IBAN_START = re.compile(r"[A-Z]{2}\d\d")


class Token(NamedTuple):
    """`pages[page - 1].lines[line].text[start:end]`, less any spaces."""

    text: str
    page: int
    line: int
    start: int
    end: int


@dataclass(frozen=True)
class TokenLayout:
    """One entry a token, in reading order."""

    tokens: list[Token]
    boxes: np.ndarray  # [tokens, 4], in the page's usual line heights from its text's top left; pages are stacked
    places: np.ndarray  # [tokens, 4]: left, right and middle height as shares of the page's text, and the row in it
    lines: np.ndarray  # which line, counted through the document
    rows: np.ndarray  # which row of lines, likewise
    confidences: np.ndarray  # the reader's, in the token's word

    @cached_property
    def by_line(self) -> dict[tuple[int, int], list[int]]:
        """The tokens of each page's each line."""
        runs = groupby(range(len(self.tokens)), lambda index: self.tokens[index][1:3])
        return {place: list(run) for place, run in runs}

    @cached_property
    def ibans(self) -> list[list[int]]:
        """The runs of tokens that spell an IBAN with the right check digits."""
        found = []
        for first in (index for index, token in enumerate(self.tokens) if IBAN_START.match(token.text)):
            in_row = (
                last for last in range(first, min(first + 9, len(self.tokens))) if self.rows[last] == self.rows[first]
            )
            runs = (list(range(first, last + 1)) for last in in_row)
            found += [run for run in runs if _is_iban(self.text(run))][:1]
        return found

    def text(self, tokens: Sequence[int]) -> str:
        return " ".join(self.tokens[token].text for token in tokens)

    def are_joined(self, first: int, second: int) -> bool:
        """Whether the two are cut from one printed word."""
        return self.lines[first] == self.lines[second] and self.tokens[first].end == self.tokens[second].start

    def covered(self, spans: Sequence[Span]) -> list[int]:
        """The tokens of which the spans hold a good part."""
        return [
            index
            for span in spans
            for index in self.by_line.get((span.page, span.line), ())
            if min(span.end, (each := self.tokens[index]).end) - max(span.start, each.start) > 0.29 * len(each.text)
        ]


def _is_iban(text: str) -> bool:
    account = compact(text)
    return 15 <= len(account) <= 34 and bool(iban_holds(account))


@lru_cache(50_000)
def _cuts(word: str) -> tuple[int, ...]:
    if word.isascii() and (word.isdigit() or (word.isalpha() and len(word) > 2)):
        return 0, len(word)
    return tuple(sorted({0, len(word), *(seam.start() for seam in SEAMS.finditer(word))}))


def lay_out(pages: Sequence[PageText]) -> TokenLayout:
    tokens: list[Token] = []
    boxes, places = [np.zeros((0, 4))], [np.zeros((0, 4))]
    lines: list[int] = []
    rows: list[int] = []
    confidences: list[float] = []
    below = 0.0
    for page in (page for page in pages if page.lines):
        flat = _flat_words(page.lines)
        level = {id(line): (index, line) for index, line in enumerate(map(_spanning, page.lines, flat))}
        found: list[tuple[float, ...]] = []
        for number, row in enumerate(in_rows(line for _, line in level.values())):
            row_id = rows[-1] + 1 if rows else 0
            for line in row:
                index, offset, line_id = level[id(line)][0], 0, lines[-1] + 1 if lines else 0
                spaced = [match.span() for match in SPACED.finditer(line.text)] if len(line.words) > 3 else []
                for word, (left, top, right, bottom) in zip(line.words, flat[index], strict=True):
                    if any(start < offset < end for start, end in spaced):
                        tokens[-1] = tokens[-1]._replace(text=tokens[-1].text + word.text, end=offset + len(word.text))
                        found[-1] = (*found[-1][:2], right, *found[-1][3:])
                        confidences[-1] *= word.confidence
                        offset += len(word.text) + 1
                        continue
                    cuts, pitch = _cuts(word.text), (right - left) / len(word.text)
                    for start, end in pairwise(cuts):
                        tokens.append(Token(word.text[start:end], page.number, index, offset + start, offset + end))
                        found.append((left + start * pitch, top, left + end * pitch, bottom, number))
                        lines.append(line_id)
                        rows.append(row_id)
                        confidences.append(word.confidence)
                    offset += len(word.text) + 1
        box, row_numbers = (table := np.array(found))[:, :4], table[:, 4]
        box = (box - np.tile(box[:, :2].min(0), 2)) / max(1e-3, np.median(box[:, 3] - box[:, 1]))
        width, height = np.maximum(box[:, 2:].max(0), 1)
        places.append(np.stack([box[:, 0] / width, box[:, 2] / width, box[:, 1::2].mean(1) / height, row_numbers], 1))
        box[:, 1::2] += below
        boxes.append(box)
        below += height + 3
    return TokenLayout(
        tokens,
        np.concatenate(boxes),
        np.concatenate(places),
        np.array(lines, int),
        np.array(rows, int),
        np.array(confidences),
    )


def _spanning(line: Line, boxes: list[list[float]]) -> Line:
    return replace(
        line,
        polygon=rectangle(
            boxes[0][0], (boxes[0][1] + boxes[-1][1]) / 2, boxes[-1][2], (boxes[0][3] + boxes[-1][3]) / 2
        ),
    )


def _flat_words(lines: Sequence[Line]) -> list[list[list[float]]]:
    """Each line's word boxes, with the page's turn, perspective and curl taken out."""
    corners = upright(line.polygon for line in lines)(corners_of(word.polygon for line in lines for word in line.words))
    starts, ends = corners[:, [0, 3]].mean(1), corners[:, [1, 2]].mean(1)
    heights = np.maximum(1e-3, np.linalg.norm(corners[:, 3] - corners[:, 0], axis=1))
    centres, runs = (starts + ends) / 2, ends - starts
    middles = centres[:, 1] - _sag(centres, runs, float(np.median(heights)))
    lefts, rights = np.minimum(starts[:, 0], ends[:, 0]), np.maximum(starts[:, 0], ends[:, 0])
    boxes = iter(np.stack([lefts, middles - heights / 2, rights, middles + heights / 2], 1).tolist())
    return [[next(boxes) for _ in line.words] for line in lines]


def _sag(centres: np.ndarray, runs: np.ndarray, height: float) -> np.ndarray:
    """How far each word lies below where its row crosses the page's middle.

    The words' slopes sample a smooth field, which is fitted and then integrated along the row.
    """
    slopes = runs[:, 1] / np.maximum(runs[:, 0], 1e-3)
    weights = (runs[:, 0] / height).clip(0, 8) * (np.abs(slopes) < 0.3)
    if np.abs(slopes * weights).sum() < 1e-3 * weights.sum() or not weights.any():
        return np.zeros(len(centres))
    half = np.maximum(np.ptp(centres, axis=0) / 2, height)
    x, y = ((centres - centres.min(0)) / half - 1).T
    bands = np.maximum(0, 1 - np.abs((y[:, None] + 1) * 2.5 - np.arange(6)))  # the slope varies freely down the page
    terms = np.column_stack([np.ones_like(x), y, bands, x, x * y])
    stiffness = np.diag([1.0, 3] + [10] * 6 + [20, 40])
    fit = np.linalg.solve((terms.T * weights) @ terms + stiffness, (terms.T * weights) @ slopes.clip(-1, 1))
    terms[:, -2:] /= 2
    return terms @ fit * x * half[0]
