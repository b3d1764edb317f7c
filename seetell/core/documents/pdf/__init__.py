"""Pages from PDF files, as a viewer shows them."""

import math
import os
import re
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from seetell.core.documents.page import FETCH_AGAIN, Mode, Page, Patch, check_pages
from seetell.core.documents.pdf import calls
from seetell.core.documents.pdf.annotations import annotations, merge_forms
from seetell.core.documents.pdf.content import Content, survey
from seetell.core.documents.pdf.fonts import in_suspect_font
from seetell.core.documents.pdf.glyphs import read_glyphs
from seetell.core.documents.pdf.structure import Structure, from_header
from seetell.core.documents.pdf.text import read_lines
from seetell.core.documents.pdf.visibility import Rendering
from seetell.core.errors import DocumentError
from seetell.core.geometry import Box, bounds
from seetell.core.text import UNKNOWN, Line

LOCK = threading.RLock()  # pdfium is not thread-safe, even across documents
if hasattr(os, "register_at_fork"):
    # A fork waits until no thread is inside pdfium. The child would otherwise inherit a lock that nobody releases.
    os.register_at_fork(before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release)

TEXT_SCALE, MAX_SCALE = 200 / 72, 600 / 72  # pixels a point
MIN_SIDE, TEXT_SIDE, MAX_SIDE = 500, 6_000, 30_000  # pixels along the longer side
MAX_RENDERED = 36_000_000  # pixels
STAMP_GLYPHS = 200  # a stamp, a header or a caption has fewer


def pdf_pages(data: bytes) -> Iterator[Page]:
    document = _Document(from_header(data))
    return map(document.page, range(document.count))


def count_pdf_pages(data: bytes) -> int:
    with _using_pdfium(), closing(pdfium.PdfDocument(from_header(data))) as pdf:
        return len(pdf)


class _Document:
    """An open PDF. It closes, under the lock, when the last of its pages is dropped."""

    def __init__(self, data: bytes) -> None:
        # pdfium would open what is left of a cut file, and silently lose the rest.
        end = max(data.rfind(b"%%EOF"), data.rfind(b"startxref"))
        if end < 0 or re.search(rb"\d \d+ obj\b", data[end:]):
            raise DocumentError("damaged", f"The PDF file is truncated: its end is missing. {FETCH_AGAIN}")
        with _using_pdfium():
            self.pdf = pdfium.PdfDocument(data)
            weakref.finalize(self, _close, self.pdf)
            self.count = len(self.pdf)
            check_pages(self.count)
            form_type = self.pdf.get_formtype()
            if form_type == raw.FORMTYPE_XFA_FULL:
                message = "The PDF file is a dynamic XFA form, which has no pages of its own."
                raise DocumentError("xfa_form", f"{message} Open it in Adobe Reader and print it to a new PDF.")
            self.structure = Structure(data)
            if form_type != raw.FORMTYPE_NONE:
                self.pdf.init_forms()

    def page(self, index: int) -> Page:
        with _using_pdfium():
            self.structure.check_page(index)
            unit = self.structure.user_unit(index)
            with closing(self.pdf[index]) as page:
                marked = annotations(page, calls.to_viewer(page, unit))  # merging would flatten these too
                if not merge_forms(page):
                    return replace(self._describe(page, index, unit), annotations=marked)
            with closing(self.pdf[index]) as page:  # only a reloaded page shows what was merged
                return replace(self._describe(page, index, unit), annotations=marked)

    def _describe(self, page: pdfium.PdfPage, index: int, unit: float) -> Page:
        content = survey(page, unit)
        width, height = content.size
        if min(width, height) < 1:
            raise DocumentError("damaged", f"Page {index + 1} of the PDF file has no area.")
        size = _pixel_size(content)
        lines, artwork = _own_text(page, content, index + 1)
        patches = []
        for box in artwork:
            low, high = (np.reshape(box, (2, 2)) / content.size).clip(0, 1)
            pixels = (*np.floor(low * size).tolist(), *np.ceil(high * size).tolist())
            left, top, right, bottom = (np.reshape(pixels, (2, 2)) / size * content.size).ravel().tolist()
            if left < right and top < bottom:
                patches.append(Patch((left, top, right, bottom), partial(self._render, index, size, pixels)))
        draw = partial(self._render, index, size, None)
        unverified = tuple(line for line in lines or () if line.confidence < 1)
        return Page(index + 1, round(width, 2), round(height, 2), "pt", lines, draw, (), tuple(patches), unverified)

    def _render(self, index: int, size: tuple[int, int], patch: Box | None, mode: Mode) -> Image.Image:
        """The whole page, or the pixels of a patch without the page's own text."""
        with _using_pdfium(), closing(self.pdf[index]) as page:
            if patch:
                calls.show(survey(page, 1).texts, False)
            return Image.fromarray(calls.render(page, size, patch, colour=mode == "RGB"))


def _own_text(page: pdfium.PdfPage, content: Content, number: int) -> tuple[tuple[Line, ...] | None, list[Box]]:
    """The text that shows, or None if all must be read from pixels; and where artwork may show further words."""
    if not content.has_painted_text or not len((glyphs := read_glyphs(page)).code):
        return (None if content.has_graphics or content.has_painted_text else ()), []
    rendering = Rendering(page, content, glyphs)
    glyphs = glyphs.select(rendering.shown_glyphs())
    if 2 * np.count_nonzero(glyphs.code == ord(UNKNOWN)) >= len(glyphs.code):
        return None, []
    lines = read_lines(glyphs, in_suspect_font(glyphs), content.frame, number)
    is_mostly_picture = sum(picture.area for picture in content.pictures) > 0.1 * math.prod(content.size)
    if is_mostly_picture and len(glyphs.code) < STAMP_GLYPHS:
        # This may be a faded scan, whose print the quick rendering would miss, so all of it is read.
        return lines, [bounds(np.reshape(content.artwork, (-1, 2)).tolist())]
    return lines, rendering.unexplained_ink()


@contextmanager
def _using_pdfium() -> Iterator[None]:
    with LOCK:
        try:
            yield
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise DocumentError("password", "The PDF file needs a password; save a copy without one.") from error
            if error.err_code == raw.FPDF_ERR_SECURITY:
                message = "The PDF file is locked by a certificate or by DRM; open it and print it to a new PDF."
                raise DocumentError("password", message) from error
            raise DocumentError("damaged", f"The PDF file is truncated or damaged. {error} {FETCH_AGAIN}") from error


def _close(pdf: pdfium.PdfDocument) -> None:
    with LOCK:
        pdf.close()


def _pixel_size(content: Content) -> tuple[int, int]:
    """A scan's own resolution, and enough for small print on any other page."""
    width, height = content.size
    area, side = width * height, max(width, height)
    scale = max((picture.scale for picture in content.pictures if picture.area > 0.02 * area), default=TEXT_SCALE)
    if content.has_painted_text or sum(picture.area for picture in content.pictures) < 0.5 * area:
        scale = max(scale, min(TEXT_SCALE, TEXT_SIDE / side))
    scale = min(max(min(scale, MAX_SCALE), MIN_SIDE / side), MAX_SIDE / side, math.sqrt(MAX_RENDERED / area))
    return max(1, round(width * scale)), max(1, round(height * scale))
