"""A page's glyphs: what the file says that each one is, and where it stands."""

import unicodedata
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.documents.pdf import calls
from seetell.core.errors import DocumentError
from seetell.core.text import UNKNOWN

MAX_GLYPHS = 200_000  # on one page
SPACE, NOTHING = ord(" "), 0


class Glyphs(NamedTuple):
    """One array for each property, in the order of drawing. Spaces are left out."""

    code: np.ndarray  # the Unicode code point
    source: np.ndarray  # the text object that draws it
    font: np.ndarray
    angle: np.ndarray  # of the baseline, in PDF coordinates
    # These four are in the frame in which the glyph is upright, with y pointing down.
    start: np.ndarray
    end: np.ndarray
    baseline: np.ndarray
    size: np.ndarray
    ink: np.ndarray  # [glyphs, 4]: left, right, bottom and top in PDF coordinates
    spaces: np.ndarray  # how many spaces the page draws before it
    gaps: np.ndarray  # the same, with those that pdfium infers from distances after allowing for letter spacing

    def select(self, chosen: np.ndarray) -> "Glyphs":
        return Glyphs(*(column[chosen] for column in self))


def read_glyphs(page: pdfium.PdfPage) -> Glyphs:
    with closing(page.get_textpage()) as text_page:
        text, count = calls.address(text_page.raw), raw.FPDFText_CountChars(text_page)
        if count > MAX_GLYPHS:
            raise DocumentError("too_many_objects", f"A page has more than {MAX_GLYPHS:,} characters.")
        codes = np.array(list(map(_cleaned, calls.each(calls.glyph_code, text, range(count)))), np.uint32)
        is_gap, is_space = codes == SPACE, np.zeros(count, bool)
        is_space[is_gap] = np.logical_not(calls.each(calls.glyph_is_generated, text, np.flatnonzero(is_gap).tolist()))
        drawn = np.flatnonzero(~is_gap & (codes != NOTHING))
        sources = np.array([handle or 0 for handle in calls.each(calls.glyph_object, text, drawn.tolist())], np.uint64)
        drawn, sources = drawn[sources > 0], sources[sources > 0]
        indices = drawn.tolist()
        objects, firsts, owner = np.unique(sources, return_index=True, return_inverse=True)
        font_sizes = np.array(calls.each(calls.glyph_font_size, text, drawn[firsts].tolist()))
        a, b, c, d, _, _ = calls.table(calls.glyph_matrix, text, drawn[firsts].tolist(), 6, np.float32).T * font_sizes
        x, y = calls.table(calls.glyph_origin, text, indices, 2, np.float64).T
        left, top, right, bottom = calls.table(calls.glyph_loose_box, text, indices, 4, np.float32).T
        ink = calls.table(calls.glyph_ink_box, text, indices, 4, np.float64)
        is_unmapped = np.array(calls.each(calls.glyph_is_unmapped, text, indices)) == 1
    fonts = np.array([calls.text_font(handle) or 0 for handle in objects.tolist()], np.uint64)[owner]
    angle = np.arctan2(b + 0.0, a).round(3)[owner]  # adding zero makes one angle of a half turn either way
    cos, sin = np.cos(angle), np.sin(angle)
    start, baseline, size = x * cos + y * sin, x * sin - y * cos, np.abs(d[owner] * cos - c[owner] * sin)
    end = np.maximum(start, (left + right) * cos + (top + bottom) * sin - start)  # mirrored in the box's middle
    codes = codes[drawn]
    # Some programs map a font's ASCII alone, and use Unicode as the codes of its accented letters.
    if is_unmapped.any():
        is_unmapped &= ~((codes >= 0xC0) & (codes < 0x180) & np.isin(fonts, fonts[~is_unmapped]))
    # With no map to Unicode pdfium passes the font's codes on. Where those are glyph numbers, spaces and digits come
    # out as control characters; where a long text has none, the codes were Unicode all along.
    if is_unmapped.sum() < 50 or (codes[is_unmapped] == ord(UNKNOWN)).any():
        codes[is_unmapped] = ord(UNKNOWN)
    spaces, gaps = is_space.cumsum()[drawn], is_gap.cumsum()[drawn]
    glyphs = Glyphs(codes, sources, fonts, angle, start, end, baseline, size, ink, spaces, gaps)
    return _with_true_sizes(glyphs.select((size > 0) & np.isfinite(ink.sum(1) + end + baseline + size)))


@lru_cache(maxsize=4096)
def _cleaned(code: int) -> int:
    if code in (0x02, 0xAD, 0xFFFE):  # pdfium's marks for a hyphen that ends a line, and the soft hyphen
        return ord("-")
    category = unicodedata.category(chr(code)) if code <= 0x10FFFF else "Cn"
    if category[0] == "Z" or code in (0x09, 0x0A, 0x0D):
        return SPACE
    return NOTHING if category == "Cf" else ord(UNKNOWN) if category[0] == "C" else code


def _with_true_sizes(glyphs: Glyphs) -> Glyphs:
    """A Type 3 font has units of its own, so that its stated size can be anything. Its advances tell the truth."""
    advances = (glyphs.end - glyphs.start) / glyphs.size
    for font in set(glyphs.font.tolist()):
        own = np.sort(advances[glyphs.font == font])
        if (advance := own[len(own) // 2]) > 0 and not 0.12 < advance < 1.6:
            glyphs.size[glyphs.font == font] *= advance / 0.55
    return glyphs
