"""A document as short pieces of text with their boxes, in a frame that is the same however it was scanned."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seetell.core.order import upright
from seetell.core.result import Region
from seetell.core.text import PageText, Span
from seetell.core.values.words import fold, letters

PIECE = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|\S")
EDGE_PAGES = 3  # the fields of a long document stand on its first and last pages
PAGE_PITCH = 10_000  # pages are stacked this far apart
SAME_ROW = 0.6  # line heights


class Piece(NamedTuple):
    """A run of letters, a number or a punctuation mark."""

    key: str  # its text, folded
    span: Span


class FormLayout:
    """`left`, `right` and `middle` have one entry for each piece, in the page's usual line heights."""

    def __init__(self, pages: Sequence[PageText], every_page: bool = False) -> None:
        self.pages = pages
        self.pieces: list[Piece] = []
        self.lines: dict[tuple[int, int], range] = {}  # each line's pieces, by its page and index
        boxes, centres = [np.zeros((0, 3))], [np.zeros((0, 2))]
        for page in pages:
            if page.lines and (every_page or not EDGE_PAGES < page.number <= len(pages) - EDGE_PAGES):
                ends, height = self._add(page)
                centres.append(ends.mean(1))
                ends = upright([line.polygon for line in page.lines])(ends) / height
                boxes.append(np.column_stack([ends[:, :, 0], ends[:, :, 1].mean(1) + PAGE_PITCH * page.number]))
        self.left, self.right, self.middle = np.concatenate(boxes).T
        self._centres = np.concatenate(centres)  # in the page's own frame

    def _add(self, page: PageText) -> tuple[np.ndarray, float]:
        """Note a page's pieces. Gives where each starts and ends, as [pieces, 2, 2], and the usual line height."""
        polygons, shares = [], []
        for index, line in enumerate(page.lines):
            first, offset = len(self.pieces), 0
            for word in line.words:
                for piece in PIECE.finditer(word.text):
                    span = Span(page.number, index, offset + piece.start(), offset + piece.end())
                    self.pieces.append(Piece(fold(piece[0]), span))
                    polygons.append(word.polygon)
                    shares.append((piece.start() / len(word.text), piece.end() / len(word.text)))
                offset += len(word.text) + 1
            self.lines[page.number, index] = range(first, len(self.pieces))
        corners = np.array(polygons, float)
        starts, ends = corners[:, [0, 3]].mean(1, keepdims=True), corners[:, [1, 2]].mean(1, keepdims=True)
        height = np.median(np.linalg.norm(corners[:, 3] - corners[:, 0], axis=1))
        return starts + (ends - starts) * np.array(shares)[:, :, None], max(1e-3, float(height))

    @cached_property
    def index(self) -> dict[str, list[int]]:
        """Where each key is printed."""
        found = defaultdict(list)
        for number, piece in enumerate(self.pieces):
            found[piece.key].append(number)
        return dict(found)

    @cached_property
    def is_word(self) -> np.ndarray:
        return np.array([len(piece.key) > 1 and piece.key.isalpha() for piece in self.pieces], bool)

    @cached_property
    def line_keys(self) -> dict[tuple[int, int], str]:
        return {line: self.letters(run) for line, run in self.lines.items()}

    def letters(self, run: range) -> str:
        return letters("".join(self.pieces[number].key for number in run))

    def line_of(self, piece: int) -> range:
        return self.lines[self.pieces[piece].span[:2]]

    def span(self, run: range) -> Span:
        return self.pieces[run[0]].span._replace(end=self.pieces[run[-1]].span.end)

    def texts(self, run: range) -> tuple[str, str, str]:
        """The character before a run of one line's pieces, its text, and the character after it."""
        page, line, start, end = self.span(run)
        text = self.pages[page - 1].lines[line].text
        return text[max(0, start - 1) : start], text[start:end], text[end : end + 1]

    def caption(self, piece: int) -> str:
        """The letters of the nearest words to the left in the same row, reaching past a currency sign."""
        in_row = (np.abs(self.middle - self.middle[piece]) < SAME_ROW) & (self.left < self.left[piece])
        words = sorted(np.flatnonzero(in_row & self.is_word).tolist(), key=lambda word: -self.left[word])
        caption = ""
        for count, word in enumerate(words[:4]):
            if len(caption) > 3 and self.line_of(word) != self.line_of(words[count - 1]):
                break
            caption = self.pieces[word].key + caption
        return caption

    def runs_in(self, region: Region) -> list[range]:
        """For each line that a region covers, the pieces whose centres lie in it."""
        corners = np.array(region.polygon)
        sides, offsets = np.roll(corners, -1, 0) - corners, self._centres[:, None] - corners
        inside = (sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0] > 0).all(1)
        runs: dict[range, range] = {}
        for piece in np.flatnonzero(inside).tolist():
            if self.pieces[piece].span.page == region.page:
                line = self.line_of(piece)
                runs[line] = range(runs[line].start if line in runs else piece, piece + 1)
        return list(runs.values())
