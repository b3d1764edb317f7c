"""Words and lines from a born-digital page's glyphs."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seetell.core.documents.pdf.glyphs import Glyphs
from seetell.core.geometry import Transform
from seetell.core.order import in_reading_order
from seetell.core.text import UNKNOWN, Line, Word

# In font sizes.
ABOVE, BELOW = 0.85, 0.15  # a box's reach from the baseline, which centres it on capitals 0.7 high
WORD_GAP, TRACKING, LINE_GAP = 0.15, 0.6, 1.1
SAME_BASELINE = 0.3

DOUBTFUL = 0.3  # the confidence of a word that its font does not vouch for, until its pixels are read
SPACING, COMBINING = (
    "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
    "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
)
ACCENTS = dict(zip(SPACING + COMBINING, 2 * COMBINING, strict=True))
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
WHOLE_AMOUNT = re.compile(r"[^\d.,]{0,5}\d{1,3}(?:[.,'’]?\d{3})*([.,]?)")


@dataclass(slots=True)
class Run:
    """Glyphs that belong to one word, in the frame in which they are upright."""

    text: str
    start: float
    end: float
    baseline: float
    size: float
    after_space: bool
    is_doubtful: bool


def read_lines(glyphs: Glyphs, is_suspect: np.ndarray, frame: Transform, number: int) -> tuple[Line, ...]:
    """The glyphs' text in reading order. `frame` leads from PDF coordinates to the viewer's."""
    lines: list[Line] = []
    is_doubtful = is_suspect | (glyphs.code == ord(UNKNOWN))
    for angle in dict.fromkeys(glyphs.angle.tolist()):
        chosen = glyphs.angle == angle
        groups = _lines(_with_raised_cents(_runs(glyphs.select(chosen), is_doubtful[chosen])))
        start, end, baseline, size = np.array([(r.start, r.end, r.baseline, r.size) for g in groups for r in g]).T
        top, bottom = baseline - ABOVE * size, baseline + BELOW * size
        boxes = np.stack([start, top, end, top, end, bottom, start, bottom], 1).reshape(-1, 4, 2)
        corners = iter(Transform.scale(1, -1).then(Transform.turn(angle)).then(frame)(boxes).round(2).tolist())
        for group in groups:
            words = [
                Word(
                    _composed(run.text), DOUBTFUL if run.is_doubtful else 1.0, (tuple(a), tuple(b), tuple(c), tuple(d))
                )
                for run, (a, b, c, d) in zip(group, corners, strict=False)
            ]
            lines.append(Line.of(words, number))
    return in_reading_order(lines)


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(LIGATURES))


def _place_accents(glyphs: Glyphs, texts: list[str]) -> None:
    """Move each accent that is drawn apart onto the letter under it."""
    accents = [index for index, text in enumerate(texts) if text in ACCENTS][:5000]
    is_letter = np.array([text.isalpha() and text not in ACCENTS for text in texts])
    for index in accents:
        middle = (glyphs.start[index] + glyphs.end[index]) / 2
        is_under = (glyphs.start < middle - 0.01 * glyphs.size[index]) & (middle <= glyphs.end + 0.02 * glyphs.size)
        is_level = np.abs(glyphs.baseline - glyphs.baseline[index]) < 0.5 * glyphs.size
        if len(letters := np.flatnonzero(is_letter & is_under & is_level)):
            letter = letters[glyphs.start[letters].argmax()]
            texts[letter], texts[index] = texts[letter].replace("ı", "i") + ACCENTS[texts[index]], ""


def _runs(glyphs: Glyphs, is_doubtful: np.ndarray) -> list[Run]:
    """Join glyphs that are drawn one after another. Sorting them instead would interleave texts that overlap."""
    texts = list(map(chr, glyphs.code.tolist()))
    # A glyph is struck twice to look bold. The two halves of an "ff" ligature share both an object and a place.
    step, is_same_object = np.diff(glyphs.start), glyphs.source[1:] == glyphs.source[:-1]
    is_again = (glyphs.code[1:] == glyphs.code[:-1]) & (np.abs(step) < 0.3 * (glyphs.end - glyphs.start)[1:])
    is_again &= (np.abs(np.diff(glyphs.baseline)) <= SAME_BASELINE * glyphs.size[1:]) & ((step != 0) | ~is_same_object)
    kept = np.append(True, ~is_again)
    if not ACCENTS.keys().isdisjoint(texts):
        _place_accents(glyphs, texts)
        kept &= np.array(texts) != ""
    if not kept.all():
        glyphs, is_doubtful, texts = glyphs.select(kept), is_doubtful[kept], [texts[i] for i in np.flatnonzero(kept)]

    size, after_space = glyphs.size[:-1], np.diff(glyphs.spaces) > 0
    is_tracked = (glyphs.source[1:] == glyphs.source[:-1]) & (np.diff(glyphs.gaps) == 0)
    shift = np.abs(np.diff(glyphs.baseline))
    is_apart = after_space | (shift > SAME_BASELINE * size) | (np.diff(glyphs.start) < -0.1 * size)
    is_apart |= glyphs.start[1:] - glyphs.end[:-1] > np.where(is_tracked, TRACKING, WORD_GAP) * size
    is_apart |= (shift > 0.1 * size) & (glyphs.size[1:] < 0.9 * size)  # a superscript, which may be cents
    firsts = np.flatnonzero(np.append(True, is_apart))
    edges = [*firsts.tolist(), len(texts)]
    columns = (
        glyphs.start[firsts],
        np.maximum.reduceat(glyphs.end, firsts),
        glyphs.baseline[firsts],
        np.maximum.reduceat(glyphs.size, firsts),
        np.append(glyphs.spaces[0] > 0, after_space)[firsts],
        np.logical_or.reduceat(is_doubtful, firsts),
    )
    words = ("".join(texts[first:after]) for first, after in pairwise(edges))
    return list(map(Run, words, *(column.tolist() for column in columns)))


def _with_raised_cents(runs: list[Run]) -> list[Run]:
    """Two small, raised digits after a whole number are its cents. They get the decimal mark that they stand for."""
    if len({run.size for run in runs}) == 1:
        return runs
    ends_in_digit = [run for run in runs if run.text.rstrip(".,")[-1:].isdigit()][:2000]
    for cents in (run for run in ends_in_digit if len(run.text) == 2 and run.text.isdigit()):
        for whole in ends_in_digit:
            if (
                0.1 < (whole.baseline - cents.baseline) / whole.size < 0.6
                and 0.35 < cents.size / whole.size < 0.9
                and -0.3 < (cents.start - whole.end) / whole.size < 0.35
                and (amount := WHOLE_AMOUNT.fullmatch(whole.text))
            ):
                mark = "" if amount[1] else "," if "." in whole.text else "."
                whole.text, whole.end, cents.text = whole.text + mark + cents.text, cents.end, ""
                whole.is_doubtful |= cents.is_doubtful
                break
    return [run for run in runs if run.text]


def _lines(runs: list[Run]) -> list[list[Run]]:
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if not rows or run.baseline - rows[-1][0].baseline > SAME_BASELINE * min(run.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(run)
    lines: list[list[Run]] = []
    for row in rows:
        previous, *rest = sorted(row, key=lambda run: run.start)
        lines.append([previous])
        last_text, last_start = previous.text, previous.start
        for run in rest:
            gap, size = run.start - previous.end, min(run.size, previous.size)
            if run.text == last_text and run.start - last_start < 0.15 * size:
                continue  # the whole text, drawn again to look bold
            last_text, last_start = run.text, run.start
            if abs(gap) < WORD_GAP * size and not (run.after_space and gap > -0.01 * size):
                previous.text, previous.end = previous.text + run.text, run.end
                previous.is_doubtful |= run.is_doubtful
                continue
            if not -0.5 * size < gap <= LINE_GAP * size or max(run.size, previous.size) > 2 * size:
                lines.append([])
            lines[-1].append(previous := run)
    return lines
