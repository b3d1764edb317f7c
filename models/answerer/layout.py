"""A page's tokens, where they stand, and the texts around each that may say what it is."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from seetell.core.order import upright
from seetell.core.text import Line, PageText, Span
from seetell.models.answerer.grid import GRID_FEATURES, Grid
from seetell.models.answerer.tokens import COLON, COMMA, PUNCTUATION, SEPARATED, SHAPE_SIZE, pieces_of, shape_of

WINDOW = 300  # lines that are looked at together, so that time grows only in step with a dense page's text
LONGEST = 24  # tokens of an answer
SHORT, LONG = 5, 16  # tokens in a context
CELL_GAP = 0.8  # line heights between words, above which they are in different cells
SHORT_CONTEXTS = "before", "left", "above", "column", "header_row", "heading", "own"
LONG_CONTEXTS = "line", "row", "row_above", "row_below"
NEIGHBOURS = "previous", "next", "left", "right", "above", "below"
FEATURES = SHAPE_SIZE + 2 * PUNCTUATION + 6 + GRID_FEATURES  # The six say where a token is in its line and cell.
DIGIT = re.compile(r"\d")


class Token(NamedTuple):
    text: str
    span: Span


class CaptionLayout:
    """Indices are into `tokens`, with -1 for none. A cell is a line, or a part of one between wide gaps."""

    def __init__(self, page: PageText, first: int, lines: Sequence[Line]) -> None:
        self.tokens: list[Token] = []
        self._marks: list[int] = []
        self._cells: list[list[int]] = []
        self._lines: list[list[int]] = []
        self._line_of: list[int] = []  # of each cell
        boxes = self._tokenise(page, first, lines)
        self._has_digit = [bool(DIGIT.search(token.text)) for token in self.tokens]
        if self.tokens:
            grid, cell_of = self._grid(boxes), np.repeat(np.arange(len(self._cells)), list(map(len, self._cells)))
            self._find_contexts(grid, cell_of)
            self._describe(grid, cell_of)

    def _tokenise(self, page: PageText, first: int, lines: Sequence[Line]) -> np.ndarray:
        """Returns the left, right, middle and height of each token, upright."""
        corners = upright([line.polygon for line in lines])([word.polygon for line in lines for word in line.words])
        heights = np.maximum(np.linalg.norm(corners[:, 3] - corners[:, 0], axis=1), 1e-3)
        places = np.c_[corners[..., 0].min(1), corners[..., 0].max(1), corners[..., 1].mean(1), heights]
        words, boxes = iter(places.tolist()), list[tuple[float, ...]]()
        for number, line in enumerate(lines, first):
            offset, end, is_new = 0, -np.inf, True
            for word, (left, right, middle, height) in zip(line.words, words, strict=False):
                step = (right - left) / len(word.text)
                for start, stop, marks in pieces_of(word.text):
                    if start == stop:
                        if self._marks and (marks == COLON or not is_new):
                            self._marks[-1] |= marks
                        continue
                    if is_new:
                        self._lines.append([])
                    if is_new or left - end > CELL_GAP * height:
                        self._cells.append([])
                        self._line_of.append(len(self._lines) - 1)
                    self._lines[-1].append(len(self.tokens))
                    self._cells[-1].append(len(self.tokens))
                    span = Span(page.number, number, offset + start, offset + stop)
                    self.tokens.append(Token(word.text[start:stop], span))
                    self._marks.append(marks)
                    boxes.append((left + start * step, left + stop * step, middle, height))
                    end, is_new = right, False
                offset, end = offset + len(word.text) + 1, right
        return np.array(boxes)

    def _grid(self, boxes: np.ndarray) -> Grid:
        firsts, lasts = _ends(self._cells)
        letters = np.add.reduceat([sum(map(str.isalpha, token.text)) for token in self.tokens], firsts)
        numbers = np.add.reduceat(np.array(self._has_digit, int), firsts)
        return Grid(boxes[firsts, 0], boxes[lasts, 1], boxes[firsts, 2], boxes[firsts, 3], letters, numbers)

    def _find_contexts(self, grid: Grid, cell_of: np.ndarray) -> None:
        """`short_sets` and `long_sets` are runs of tokens. Each token has the number of one for each context."""
        short, long = _Sets(SHORT), _Sets(LONG)
        # The last entry is for the index -1, which stands for no cell.
        starts = np.array([*(short.add(cell[:SHORT]) for cell in self._cells), 0])
        ends = np.array([*(short.add(cell[-SHORT:]) for cell in self._cells), 0])
        whole = np.array([*(long.add(cell[:LONG]) for cell in self._cells), 0])
        before, own, around = np.array([sets for line in self._lines for sets in self._in_line(line, short, long)]).T
        beside = ends[grid.caption], starts[grid.above], starts[grid.column], starts[grid.header], starts[grid.heading]
        rows = whole[grid.row], whole[grid.row_above], whole[grid.row_below]
        self.short_contexts = np.column_stack([before, *(each[cell_of] for each in beside), own])
        self.long_contexts = np.column_stack([around, *(each[cell_of] for each in rows)])
        self.short_sets, self.long_sets = short.array(), long.array()

    def _describe(self, grid: Grid, cell_of: np.ndarray) -> None:
        """Sets each token's `neighbours`, the tokens that `follow` it in an answer, and its `features`."""
        index = np.arange(len(self.tokens))
        line_first, line_last = _ends(self._lines)[:, np.array(self._line_of)[cell_of]]
        first_of, last_of = (np.append(ends, -1) for ends in _ends(self._cells))
        previous, following = np.where(index > line_first, index - 1, -1), np.where(index < line_last, index + 1, -1)
        of_cells = last_of[grid.left], first_of[grid.right], first_of[grid.above], first_of[grid.below]
        self.neighbours = np.column_stack([previous, following, *(each[cell_of] for each in of_cells)])

        # An answer runs along its line, and on into the line directly below.
        wrapped = first_of[grid.wrap][cell_of[line_first]]
        successor = np.append(np.where(following < 0, wrapped, following), -1)
        follow = [index]
        while len(follow) < LONGEST:
            follow.append(successor[follow[-1]])
        self.follow = np.column_stack(follow)

        shapes = np.stack([shape_of(token.text) for token in self.tokens])
        marks = np.array([*self._marks, 0])[:, None] >> np.arange(PUNCTUATION) & 1
        place = [
            previous < 0, following < 0, index == first_of[cell_of], index == last_of[cell_of],
            np.log1p(index - line_first), np.log1p(line_last - index),
        ]  # fmt: skip
        columns = shapes, marks[:-1], marks[index - 1], np.column_stack(place), grid.features()[cell_of]
        self.features = np.concatenate(columns, axis=1, dtype=np.float32)

    def _in_line(self, line: list[int], short: "_Sets", long: "_Sets") -> Iterator[tuple[int, int, int]]:
        """For each token: the words before it back to another value or caption, its own and the next, and its line."""
        start = 0
        for at, token in enumerate(line):
            if at > 1 and (self._has_digit[token - 2] or self._marks[token - 2] & (COLON | COMMA | SEPARATED)):
                start = at - 1 if not self._has_digit[token - 1] else start
            around = max(0, min(at // 4 * 4 - LONG // 2, len(line) - LONG))
            yield (
                short.add(line[max(start, at - SHORT) : at]),
                short.add(line[at : at + 3]),
                long.add(line[around : around + LONG]),
            )


def _ends(runs: list[list[int]]) -> np.ndarray:
    """[2, runs]: the first and the last token of each."""
    return np.array([[run[0], run[-1]] for run in runs]).T


class _Sets:
    """Numbers each distinct run of tokens. Number 0 is the empty one."""

    def __init__(self, size: int) -> None:
        self._size, self._numbers = size, {(0, 0): 0}

    def add(self, run: list[int]) -> int:
        return self._numbers.setdefault((run[0], len(run)), len(self._numbers)) if run else 0

    def array(self) -> np.ndarray:
        """[sets, size], padded with -1."""
        firsts, lengths = np.array(list(self._numbers)).T[..., None]
        return np.where(np.arange(self._size) < lengths, firsts + np.arange(self._size), -1)


def layouts_of(pages: Sequence[PageText]) -> Iterator[CaptionLayout]:
    for page in pages:
        for first in range(0, len(page.lines), WINDOW):
            if (layout := CaptionLayout(page, first, page.lines[first : first + WINDOW])).tokens:
                yield layout
