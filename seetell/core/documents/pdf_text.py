"""Words and lines from a born-digital page's glyphs."""

import ctypes
import math
import statistics
import unicodedata
from bisect import bisect
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.geometry import Transform, as_polygon, rectangle
from seetell.core.order import in_reading_order
from seetell.core.text import UNKNOWN, Line, Word

# In font sizes.
ABOVE, BELOW = 0.85, 0.15  # a box's reach from the baseline, which centres it on capitals 0.7 high
WORD_GAP, TRACKING, LINE_GAP = 0.15, 0.6, 1.1
SAME_BASELINE = 0.3

SPACING, COMBINING = (
    "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
    "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
)
ACCENTS = dict(zip(SPACING + COMBINING, 2 * COMBINING, strict=True))


@dataclass(slots=True)
class Run:
    """A glyph, or several, in the frame in which they are upright."""

    text: str
    start: float
    end: float
    baseline: float
    size: float
    source: int = 0  # the text object that draws it
    after_space: bool = False
    after_gap: bool = False  # pdfium saw a gap before it, having allowed for letter spacing


def to_viewer(page: pdfium.PdfPage) -> Transform:
    """From PDF coordinates to points from the top left, after the crop box and /Rotate."""
    left, bottom, right, top = page.get_bbox()
    corners, turns = rectangle(left, top, right, bottom), page.get_rotation() // 90
    return Transform.between(np.roll(corners, turns, axis=0), rectangle(0, 0, *page.get_size()))


def read_lines(page: pdfium.PdfPage, number: int, unseen: set[int]) -> tuple[Line, ...]:
    """The page's text in reading order, without the text objects at the addresses in `unseen`."""
    with closing(page.get_textpage()) as text:
        directions = _glyphs(text.raw, unseen)
    frame, (width, height), lines = to_viewer(page), page.get_size(), []
    for angle, glyphs in directions.items():
        back = Transform.scale(1, -1).then(Transform.turn(angle)).then(frame)
        groups = _lines(_pieces(_with_accents(glyphs)))
        boxes = [
            rectangle(run.start, run.baseline - ABOVE * run.size, run.end, run.baseline + BELOW * run.size)
            for group in groups
            for run in group
        ]
        corners = back(np.reshape(boxes, (-1, 4, 2))).round(2)
        middles = corners.mean(1)
        placed = zip(corners, ((middles >= 0) & (middles <= (width, height))).all(1).tolist(), strict=True)
        for group in groups:
            words = [
                Word(unicodedata.normalize("NFC", run.text), 1.0, as_polygon(polygon))
                for run, (polygon, on_page) in zip(group, placed, strict=False)
                if on_page and run.text != UNKNOWN  # alone, an unmapped glyph is an icon or a bullet
            ]
            if words:
                lines.append(Line.of(words, number))
    return in_reading_order(lines)


@lru_cache(maxsize=4096)
def _character(code: int) -> str:
    if code in (0x02, 0xAD, 0xFFFE):  # pdfium's marks for a hyphen that ends a line, and the soft hyphen
        return "-"
    character = chr(code) if code <= 0x10FFFF else UNKNOWN
    if character in "\t\r\n" or unicodedata.category(character)[0] == "Z":
        return " "
    if 0xFB00 <= code <= 0xFB06:
        return unicodedata.normalize("NFKC", character)
    category = unicodedata.category(character)
    return "" if category == "Cf" else UNKNOWN if category[0] == "C" else character


def _glyphs(text: raw.FPDF_TEXTPAGE, unseen: set[int]) -> dict[float, list[Run]]:
    """The glyphs of each direction of writing, in the order in which they are drawn."""
    directions: dict[float, list[Run]] = defaultdict(list)
    fonts: dict[bytes, list[Run]] = defaultdict(list)
    unmapped: list[Run] = []
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    current, after_space, after_gap = 0, False, False
    for index in range(raw.FPDFText_CountChars(text)):
        character = _character(raw.FPDFText_GetUnicode(text, index))
        if character == " ":
            after_gap, after_space = True, after_space or not raw.FPDFText_IsGenerated(text, index)
            continue
        handle = raw.FPDFText_GetTextObject(text, index)
        if not character or not handle or (source := ctypes.addressof(handle.contents)) in unseen:
            continue
        if source != current:
            current, font_size = source, raw.FPDFText_GetFontSize(text, index)
            raw.FPDFText_GetMatrix(text, index, matrix)
            angle = round(math.atan2(matrix.b * font_size + 0.0, matrix.a * font_size), 3)
            cos, sin = math.cos(angle), math.sin(angle)
            size = abs(font_size * (matrix.d * cos - matrix.c * sin))
            glyphs, font = directions[angle], fonts[bytes(raw.FPDFTextObj_GetFont(handle))]
            is_unmapped = False
        if not size > 0:
            continue
        if after_gap or is_unmapped or not glyphs or glyphs[-1].source != source:  # asked once a word, for speed
            is_unmapped = raw.FPDFText_HasUnicodeMapError(text, index) == 1
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetLooseCharBox(text, index, box)
        start, baseline = x.value * cos + y.value * sin, x.value * sin - y.value * cos
        end = (box.left + box.right) * cos + (box.top + box.bottom) * sin - start  # the box's middle, mirrored
        glyph = Run(
            character,
            start,
            max(start, end),
            baseline,
            size,
            source,
            after_space,
            after_gap,
        )
        glyphs.append(glyph)
        font.append(glyph)
        if is_unmapped:
            unmapped.append(glyph)
        after_space = after_gap = False
    # With no map to Unicode pdfium passes the font's codes on. Where those are glyph numbers, spaces and digits come
    # out as control characters; where a long text has none, the codes were Unicode all along.
    if len(unmapped) < 50 or any(glyph.text == UNKNOWN for glyph in unmapped):
        for glyph in unmapped:
            glyph.text = UNKNOWN
    for font in fonts.values():
        _mend_size(font)
    return directions


def _mend_size(font: list[Run]) -> None:
    """A Type 3 font has units of its own, so that its stated size can be anything. Its advances tell the truth."""
    advance = statistics.median([(glyph.end - glyph.start) / glyph.size for glyph in font[:50]] or [0])
    if advance > 0 and not 0.12 < advance < 1.6:
        for glyph in font:
            glyph.size *= advance / 0.55


def _with_accents(glyphs: list[Run]) -> list[Run]:
    """Put each accent that is drawn apart onto the letter under it."""
    accents = [glyph for glyph in glyphs if glyph.text in ACCENTS]
    if not accents:
        return glyphs
    letters = sorted(
        (glyph for glyph in glyphs if glyph.text.isalpha() and glyph.text not in ACCENTS), key=lambda g: g.start
    )
    starts = [letter.start for letter in letters]
    for accent in accents:
        middle = (accent.start + accent.end) / 2
        last = bisect(starts, middle - 0.01 * accent.size)
        for letter in reversed(letters[max(0, last - 500) : last]):
            is_under = middle <= letter.end + 0.02 * letter.size
            if is_under and abs(letter.baseline - accent.baseline) < 0.5 * letter.size:
                letter.text, accent.text = letter.text.replace("ı", "i") + ACCENTS[accent.text], ""
                break
    return [glyph for glyph in glyphs if glyph.text]


def _pieces(glyphs: list[Run]) -> list[Run]:
    """Join glyphs that are drawn one after another. Sorting them instead would interleave texts that overlap."""
    pieces: list[Run] = []
    last_text, last_start, last_source = "", 0.0, 0
    for glyph in glyphs:
        piece = pieces[-1] if pieces else None
        step, is_same_object = glyph.start - last_start, glyph.source == last_source
        if piece is None or abs(glyph.baseline - piece.baseline) > SAME_BASELINE * piece.size:
            pieces.append(glyph)
        elif glyph.text == last_text and abs(step) < 0.3 * (glyph.end - glyph.start) and (step or not is_same_object):
            continue  # struck twice to look bold; the two halves of an "ff" ligature share an object and a place
        elif (
            glyph.after_space
            or step < -0.1 * piece.size
            or glyph.start - piece.end > (TRACKING if is_same_object and not glyph.after_gap else WORD_GAP) * piece.size
        ):
            pieces.append(glyph)
        else:
            piece.text += glyph.text
            piece.end, piece.size = max(piece.end, glyph.end), max(piece.size, glyph.size)
        last_text, last_start, last_source = glyph.text, glyph.start, glyph.source
    return pieces


def _lines(pieces: list[Run]) -> list[list[Run]]:
    rows: list[list[Run]] = []
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        if not rows or piece.baseline - rows[-1][0].baseline > SAME_BASELINE * min(piece.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(piece)
    lines: list[list[Run]] = []
    for row in rows:
        previous, *rest = sorted(row, key=lambda piece: piece.start)
        lines.append([previous])
        last_text, last_start = previous.text, previous.start
        for piece in rest:
            gap, size = piece.start - previous.end, min(piece.size, previous.size)
            if piece.text == last_text and piece.start - last_start < 0.15 * size:
                continue  # the whole text, drawn again to look bold
            last_text, last_start = piece.text, piece.start
            if abs(gap) < WORD_GAP * size and not (piece.after_space and gap > -0.01 * size):
                previous.text, previous.end = previous.text + piece.text, piece.end
                continue
            if not -0.5 * size < gap <= LINE_GAP * size or max(piece.size, previous.size) > 2 * size:
                lines.append([])
            lines[-1].append(previous := piece)
    return lines
