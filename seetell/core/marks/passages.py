"""From strokes on lines to the passages that they mean."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from seetell.core.geometry import Point, Polygon, as_polygon, join
from seetell.core.marks import Annotation, Kind, Mark
from seetell.core.marks.flow import Flow
from seetell.core.result import Region
from seetell.core.text import UNKNOWN, Line

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # scripts in which any character may end a passage
LOST_SPACE = r"(?<=[a-z][.!?,])(?:[A-Z]|l\b)"  # as in "home.I", or "home.l" where the reader took I for l
LETTER = rf"[^\s{UNSPACED}{UNKNOWN}—]"
TOKEN = re.compile(rf"{LETTER}(?:(?!{LOST_SPACE}){LETTER})*—*[\"'”’]*|—+|\S")
SENTENCE_END = re.compile(r"[.!?][\"'”’)]*$")
SURE_COMMA = 0.98  # the reader's confidence in its word
OVERSHOOT = 2.6  # characters
GAP_WORDS, GAP_CHARACTERS = 3, 12  # the longest gap that a passage may have
STAR_REACH = 3.5  # line heights between a star and its paragraph
SIDES = "|/\\[]{}"  # what a reader makes of a box's side
STAR_SIGNS = f"*•{UNKNOWN}"  # and of a star
WIDTHS = dict.fromkeys("ijlftrI.,;:'!|/-", 0.6) | dict.fromkeys("mwMW", 1.55)  # in usual letters


class Stroke(NamedTuple):
    """Ink along a line, between two distances from the line's start, in the page's units."""

    kind: Kind
    line: Line
    start: float
    end: float
    confidence: float = 1.0


class Token(NamedTuple):
    """`line.text[start:end]`: a word, or a part of one at which a passage may end."""

    line: Line
    start: int
    end: int
    row: int
    printed: int  # the same for all pieces of one printed line
    share: float = 1.0  # that is marked
    confidence: float = 1.0

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]


def along(line: Line, points: Sequence[Point] | Polygon) -> np.ndarray:
    """[points, 2]: how far each lies along the line from its start, and how far below its middle."""
    a, b, c, d = np.array(line.polygon)
    start, run = (a + d) / 2, (b + c - a - d) / 2
    x, y = run / max(1e-9, math.hypot(*run))
    return (np.asarray(points) - start) @ np.array([[x, -y], [y, x]])


def passages(lines: Sequence[Line], strokes: Sequence[Stroke], annotations: Sequence[Annotation] = ()) -> list[Mark]:
    """A page's marks in reading order. Where an annotation and a stroke cover the same words, the annotation holds."""
    if not strokes and not annotations:
        return []
    flow = Flow(lines)
    tokens, lines = tokens_of(flow), [line for row in flow.rows for line in row.lines]
    strokes = [moved for stroke in strokes for moved in _onto(flow.pieces[id(stroke.line)], stroke)]
    found: list[tuple[Kind, list[Token]]] = [
        (annotation.kind, _exact(tokens, annotation, lines)) for annotation in annotations
    ]
    exact = {(id(t.line), t.start) for _, run in found for t in run}
    for kind in dict.fromkeys(stroke.kind for stroke in strokes):
        own = [stroke for stroke in strokes if stroke.kind == kind]
        parts = _parted(tokens, own) if kind == "box" else tokens
        runs = _starred(flow, tokens, own) if kind == "paragraph" else _runs(flow, _covered(parts, own), kind)
        found += [(kind, rest) for run in runs for rest in ([run] if kind == "paragraph" else _outside(run, exact))]
    place = {id(line): index for index, line in enumerate(lines)}
    ordered = sorted(
        ((kind, run) for kind, run in found if run), key=lambda pair: (place[id(pair[1][0].line)], pair[1][0].start)
    )
    page_text = " ".join(line.text for line in lines)
    following = {(id(token.line), token.end): after.text for token, after in pairwise(tokens)}
    return [
        _with_full_stop(mark_of(kind, run, page_text), run[-1], following.get((id(run[-1].line), run[-1].end), ""))
        for kind, run in ordered
    ]


def _with_full_stop(mark: Mark, last: Token, following: str) -> Mark:
    """Ink under a full stop gives it a tail. A doubtful comma before a new sentence is such a one."""
    starts_sentence = following.lstrip("\"'“‘")[:1].isupper() or not following
    if last.text.endswith(",") and starts_sentence and last.line.part(last.start, last.end)[1] < SURE_COMMA:
        return mark.model_copy(update={"text": f"{mark.text[:-1]}."})
    return mark


def _outside(run: list[Token], annotated: set[tuple[int, int]]) -> list[list[Token]]:
    """The parts of a run that no annotation has. A single word beside an annotation is only the edge of its ink."""
    groups = groupby(run, lambda token: (id(token.line), token.start) in annotated)
    parts = [list(group) for is_annotated, group in groups if not is_annotated]
    return [part for part in parts if len(part) > 1 or len(run) == 1]


def _onto(pieces: list[Line], stroke: Stroke) -> Iterator[Stroke]:
    """The stroke, measured from each piece of its line that it is near."""
    for piece in pieces:
        start, end = along(stroke.line, piece.polygon)[:2, 0].tolist()
        start *= piece is not pieces[0]
        if stroke.start < end and start - STAR_REACH * _height(piece) < stroke.end:
            yield stroke._replace(line=piece, start=stroke.start - start, end=stroke.end - start)


def tokens_of(flow: Flow) -> list[Token]:
    printed = {id(piece): key for key, pieces in flow.pieces.items() for piece in pieces}
    return [
        Token(line, *found.span(), index, printed[id(line)])
        for index, row in enumerate(flow.rows)
        for line in row.lines
        for found in TOKEN.finditer(line.text)
    ]


def mark_of(kind: Kind | None, run: Sequence[Token], page_text: str) -> Mark:
    text, regions = "", []
    for _, on_line in groupby(run, lambda token: (token.printed, token.row)):
        parts = []
        for _, group in groupby(on_line, lambda token: id(token.line)):
            first, *rest = group
            line, end = first.line, (rest or [first])[-1].end
            text = _joined(text, line.text[first.start : end], page_text)
            parts.append(line.part(first.start, end)[0])
        regions.append(Region(page=line.page, polygon=as_polygon(np.round(join(parts[0], parts[-1]), 2))))
    confidence = sum(token.confidence for token in run) / len(run)
    return Mark(kind=kind, text=text, confidence=round(confidence, 3), regions=regions)


def _joined(text: str, more: str, page_text: str) -> str:
    """A word broken over two lines is whole again. It keeps its hyphen if the page has it so elsewhere."""
    head, tail = re.search(r"[^\W\d]{2,}-$", text[-40:]), re.match(r"[^\W\d]+", more)
    if head and tail and more[0].islower():
        return text + more if head[0] + tail[0] in page_text else text[:-1] + more
    return text + more if not text or re.match(f"[{UNSPACED}]", more) else f"{text} {more}"


def _extent(token: Token) -> tuple[float, float]:
    a, b, c, d = along(token.line, token.line.part(token.start, token.end)[0])[:, 0].tolist()
    return (a + d) / 2, max((b + c) / 2, (a + d) / 2 + 1e-6)


def _parted(tokens: Iterable[Token], boxes: Iterable[Stroke]) -> Iterator[Token]:
    """A box's side fills the space between two words, so that they may be read as one. Part them again."""
    sides: dict[int, list[float]] = defaultdict(list)
    for box in boxes:
        sides[id(box.line)] += box.start, box.end
    for token in tokens:
        for side in sorted(sides.get(id(token.line), [])):
            (left, right), text, height = _extent(token), token.text, _height(token.line)
            if len(text) < 2 or not left - 0.3 * height < side < right + 0.3 * height:
                continue
            edges = np.cumsum([0, *(WIDTHS.get(char, 1 + 0.25 * char.isupper()) for char in text)])
            at = int(np.abs(left + (right - left) * (edges + 0.25) / (edges[-1] + 0.5) - side).argmin())
            stray = next((n for n in (at, at - 1, at + 1, at - 2) if 0 <= n < len(text) and text[n] in SIDES), None)
            if stray is not None:
                end, start = stray, stray + 1
            elif left + 0.55 * height < side < right - 0.55 * height:
                end = start = min(max(at, 1), len(text) - 1)
            else:
                continue
            if start == len(text):
                token = token._replace(end=token.start + end)
                continue
            if end:
                yield token._replace(end=token.start + end)
            token = token._replace(start=token.start + start)
        yield token


def _covered(tokens: Iterable[Token], strokes: Iterable[Stroke]) -> Iterator[Token]:
    """Every token, with the share of it that the strokes cover."""
    by_line = defaultdict(list)
    for stroke in strokes:
        by_line[id(stroke.line)].append(stroke)
    for token in tokens:
        share = confidence = 0.0
        if own := by_line.get(id(token.line)):
            left, right = _extent(token)
            parts = [max(0.0, min(right, stroke.end) - max(left, stroke.start)) / (right - left) for stroke in own]
            share, confidence = min(1.0, sum(parts)), own[parts.index(max(parts))].confidence
        yield token._replace(share=share, confidence=confidence)


def _bridged(flow: Flow, tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens, with short gaps inside a passage marked too.

    A hand starts a row late or lifts early, and its ink fades in places. A gap in the middle of a row that has no ink
    at all was left on purpose.
    """
    groups = [list(group) for _, group in groupby(tokens, lambda token: token.share > 0.5)]
    for before, gap, after in zip([[], *groups], groups, [*groups[1:], []], strict=False):
        is_short = len(gap) <= GAP_WORDS and sum(len(token.text) for token in gap) <= GAP_CHARACTERS
        if gap[0].share <= 0.5 and is_short and min(len(before), len(after)) >= 2:
            last, first = before[-1], after[0]
            wraps = first.row == last.row + 1 and flow.runs_on(last.row)
            has_ink = first.row == last.row and any(token.share > 0.15 for token in gap)
            if (wraps or has_ink) and not any(SENTENCE_END.search(token.text) for token in (last, *gap)):
                gap = [token._replace(share=1.0, confidence=last.confidence) for token in gap]
        yield from gap


def _runs(flow: Flow, tokens: Iterable[Token], kind: Kind) -> Iterator[list[Token]]:
    for marked, group in groupby(tokens if kind == "box" else _bridged(flow, tokens), lambda token: token.share > 0.5):
        if marked:
            run: list[Token] = []
            for token in group:
                if run and token.row != run[-1].row and (kind == "box" or not flow.runs_on(run[-1].row)):
                    yield _meant(run, kind)
                    run = []
                run.append(token)
            yield _meant(run, kind)


def _meant(run: list[Token], kind: Kind) -> list[Token]:
    """Without the ends that a stroke reached only by running a little past a sentence."""

    def is_overshoot(token: Token) -> bool:
        covered = token.share * len(token.text)
        slight = covered < OVERSHOOT or (token.share < 0.85 and covered < OVERSHOOT + 1)
        return slight and not any(map(str.isdigit, token.text))

    if kind != "box":
        if len(run) > 1 and SENTENCE_END.search(run[-2].text) and is_overshoot(run[-1]):
            run = run[:-1]
        if len(run) > 1 and SENTENCE_END.search(run[0].text) and is_overshoot(run[0]):
            run = run[1:]
    return run if any(char.isalnum() for token in run for char in token.text) else []


def _starred(flow: Flow, tokens: list[Token], stars: list[Stroke]) -> Iterator[list[Token]]:
    """The paragraphs before which a star stands. What the reader made of the star itself is left out."""
    text = [token for token in _covered(tokens, stars) if token.share < 0.5]
    rows = {row: list(group) for row, group in groupby(text, lambda token: token.row)}
    for row, (first, *rest) in rows.items():
        if first.text == UNKNOWN and rest and rest[0].text != UNKNOWN:
            rows[row] = rest
        before = [star for star in stars if star.line is first.line and star.start + star.end < 2 * _extent(first)[1]]
        if before:
            if len(first.text) > 1 and first.text[0] in STAR_SIGNS:  # it was read into the first word
                rows[row] = [first._replace(start=first.start + 1), *rest]
            sure = max(star.confidence for star in before)
            yield [token._replace(confidence=sure) for index in flow.paragraph(row) for token in rows.get(index, [])]


def strokes_under(annotation: Annotation, lines: Sequence[Line]) -> list[Stroke]:
    """The parts of the lines whose middle the annotation's polygons cover."""
    strokes, corners = [], np.array([line.polygon for line in lines]).reshape(-1, 4, 2)
    for polygon in annotation.polygons:
        near = (corners.max(1) >= np.min(polygon, 0)).all(1) & (corners.min(1) <= np.max(polygon, 0)).all(1)
        for line in (lines[index] for index in np.flatnonzero(near).tolist()):
            (start, top), (end, bottom) = np.sort(along(line, polygon), 0)[[0, -1]].tolist()
            if top < 0 < bottom:
                strokes.append(Stroke(annotation.kind, line, start, end))
    return strokes


def _exact(tokens: list[Token], annotation: Annotation, lines: Sequence[Line]) -> list[Token]:
    """The words under an annotation, without the punctuation at its ends that it leaves bare."""
    strokes = strokes_under(annotation, lines)
    touched = {id(stroke.line) for stroke in strokes}
    run = [token for token in _covered((t for t in tokens if id(t.line) in touched), strokes) if token.share > 0.5]
    for index, pattern in (0, r"^[^\w]+(?=\w)"), (-1, r"(?<=\w)[^\w]+$"):
        if run and (sign := re.search(pattern, (token := run[index]).text)):
            left, right = _extent(token)
            edge = (left, right)[index] + (1, -1)[index] * 0.12 * _height(token.line)
            if not any(stroke.line is token.line and stroke.start <= edge <= stroke.end for stroke in strokes):
                size = len(sign[0])
                run[index] = token._replace(end=token.end - size) if index else token._replace(start=token.start + size)
    return run


def _height(line: Line) -> float:
    return math.dist(line.polygon[0], line.polygon[3])
