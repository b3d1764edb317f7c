"""Training pages for the splitter, made by rearranging the words of pages that have been read."""

import math
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from seetell.core.geometry import Transform, as_polygon, bounds, rectangle
from seetell.core.order import in_reading_order, in_rows
from seetell.core.text import Line, PageText, Word
from seetell.models.splitter.cuts import Direction
from seetell.models.splitter.pieces import AMOUNT, Piece, vocabulary

PAGE_NUMBERS = ("Page {} of {}", "{} / {}", "Seite {} von {}", "Page {}", "- {} -", "Página {}/{}")


def in_two_pages(rng: random.Random, piece: Piece) -> list[PageText]:
    """A one-page document that runs over onto a second page, with or without a running head, footer and numbers."""
    rows = in_rows(e.line for e in piece.entries if not vocabulary().page_number.search(e.folded))
    turn = round(len(rows) * rng.uniform(0.35, 0.95))
    footer = rows[-rng.randint(1, 3) :] if rng.random() < 0.4 and turn < len(rows) - 4 else []
    number = piece.findings.fields.get("document_number")
    head = rng.choices(
        [
            [],
            rows[: rng.randint(1, 3)],
            rows[: round(turn * rng.uniform(0.3, 0.9))],
            [row for row in rows[:turn] if number and any(number.text in line.text for line in row)][:1],
        ],
        [40, 15, 25, 20],
    )[0]
    head_lines, rest = _flat(head), _flat(rows[turn : len(rows) - len(footer)] or rows[-1:])
    top = _box(head_lines)[3] + 2 * piece.line_height if head else _box(rows[0])[1]
    rest = moved(rest, Transform.shift(0, top - _box(rest)[1]))
    pages = [_flat(rows[:turn] + footer), head_lines + rest + _flat(footer)]
    if rng.random() < 0.45:
        pattern, (_, _, right, bottom) = rng.choice(PAGE_NUMBERS), _box(_flat(rows))
        for place, lines in enumerate(pages, 1):
            lines.append(_line(pattern.format(place, 2), right, bottom + piece.line_height, piece.line_height))
    return [replace(piece.page, lines=in_reading_order(lines)) for lines in pages]


def next_from_vendor(rng: random.Random, pages: Sequence[Piece]) -> list[PageText] | None:
    """The same layout with another number, and mostly another date and other amounts. None if it has no number."""
    fields = pages[0].findings.fields
    if "document_number" not in fields:
        return None
    names = ["document_number", "time", "payment_reference", *["date", "due_date"] * (rng.random() < 0.75)]
    changed = {word for name in names if name in fields for word in fields[name].text.split()}
    digits = str.maketrans("123456789", "".join(rng.sample("123456789", 9))) if rng.random() < 0.8 else {}

    def other(word: Word) -> Word:
        text = word.text.translate(digits) if AMOUNT.search(word.text) else word.text
        for old in sorted(changed):
            if old in word.text and (len(old) > 3 or old == word.text):
                text = word.text.replace(old, re.sub(r"\d(?=\D|$)", lambda d: str((int(d[0]) + 1) % 10), old, count=1))
        return replace(word, text=text)

    def redrawn(page: PageText) -> PageText:
        """Other goods leave the two pages with fewer words in common."""
        share = rng.choice([0, 0.15, 0.4])
        items = {cell.text for item in pages[0].findings.items for cell in item.values()}
        kept = [line for line in page.lines if rng.random() > (share * 2 if line.text in items else share / 4)]
        return replace(page, lines=tuple(Line.of(list(map(other, line.words)), 1) for line in kept))

    return [redrawn(piece.page) for piece in pages]


def scanned_again(rng: random.Random, piece: Piece) -> PageText:
    """The page with other misreadings, as a second copy of it has."""
    rate = rng.uniform(0.02, 0.15)

    def misread(word: Word) -> Word:
        place, slip = rng.randrange(len(word.text)), rng.choice("01358el")
        return replace(word, text=word.text[:place] + slip + word.text[place + 1 :]) if rng.random() < rate else word

    return replace(piece.page, lines=tuple(Line.of(list(map(misread, line.words)), 1) for line in piece.page.lines))


def sheet(rng: random.Random, pieces: Sequence[Piece], direction: Direction) -> tuple[PageText, list[set[Line]]]:
    """Documents laid on one page, and the lines of each."""
    askew, edge, placed = rng.choice([0, 1, 6, 6]), 0.0, list[list[Line]]()
    for piece in pieces:
        scale = 20 / piece.line_height * (rng.uniform(0.8, 1.25) if askew else 1)  # to lines of about 20 px
        turn = Transform.turn(math.radians(rng.uniform(-askew, askew)) - piece.tilt)
        lines = moved(piece.page.lines, turn.then(Transform.scale(scale)))
        left, top, right, bottom = _box(lines)
        edge += 20 * rng.uniform(1.5, 12)
        aside = rng.uniform(0, 40 * askew)
        x, y = (edge, aside) if direction == "beside" else (aside, edge)
        placed.append(moved(lines, Transform.shift(x - left, y - top)))
        edge += right - left if direction == "beside" else bottom - top
    _, _, width, height = _box(_flat(placed))
    return PageText(1, width + 60, height + 60, "px", in_reading_order(_flat(placed))), list(map(set, placed))


def moved(lines: Iterable[Line], transform: Transform) -> list[Line]:
    def move(line: Line) -> Line:
        polygons = transform(np.array([word.polygon for word in line.words])).round(1)
        return Line.of([replace(w, polygon=as_polygon(p)) for w, p in zip(line.words, polygons, strict=True)], 1)

    return list(map(move, lines))


def _line(text: str, right: float, top: float, height: float) -> Line:
    words, left = [], right - len(text) * height / 2
    for word in text.split():
        words.append(Word(word, 1.0, rectangle(left, top, left + len(word) * height / 2, top + height)))
        left += (len(word) + 1) * height / 2
    return Line.of(words, 1)


def _flat(rows: Iterable[Iterable[Line]]) -> list[Line]:
    return [line for row in rows for line in row]


def _box(lines: Iterable[Line]) -> tuple[float, float, float, float]:
    return bounds(corner for line in lines for corner in line.polygon)
