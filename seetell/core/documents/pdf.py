"""Pages from PDF files."""

import math
import re
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from seetell.core.documents.page import FETCH_AGAIN, Mode, Page, check_pages
from seetell.core.documents.pdf_annotations import annotations
from seetell.core.documents.pdf_content import Content, own_text, survey
from seetell.core.errors import DocumentError

LOCK = threading.RLock()  # pdfium is not thread-safe, even across documents
TEXT_SCALE, MAX_SCALE = 200 / 72, 600 / 72  # pixels a point
MIN_SIDE, TEXT_SIDE, MAX_SIDE = 500, 6_000, 30_000  # pixels along the longer side
MAX_RENDERED = 36_000_000  # pixels


def pdf_pages(data: bytes) -> Iterator[Page]:
    document = _Document(data[data.index(b"%PDF-") :])  # pdfium itself skips only 1 kB before the header
    return map(document.page, range(document.count))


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
            if self.pdf.get_formtype() != raw.FORMTYPE_NONE:
                self.pdf.init_forms()

    def page(self, index: int) -> Page:
        with _using_pdfium():
            with closing(self.pdf[index]) as page:
                marked = annotations(page)  # merging would flatten these too
                if not _merge_forms(page):
                    return replace(self._describe(page, index), annotations=marked)
            with closing(self.pdf[index]) as page:  # only a reloaded page shows what was merged
                return replace(self._describe(page, index), annotations=marked)

    def _describe(self, page: pdfium.PdfPage, index: int) -> Page:
        width, height = page.get_size()
        if min(width, height) < 1:
            raise DocumentError("damaged", f"Page {index + 1} of the PDF file has no area.")
        content = survey(page)
        draw = partial(self._render, index, _pixel_size(width, height, content))
        return Page(index + 1, round(width, 2), round(height, 2), "pt", own_text(page, content, index + 1), draw)

    def _render(self, index: int, size: tuple[int, int], mode: Mode) -> Image.Image:
        layout = raw.FPDFBitmap_Gray if mode == "L" else raw.FPDFBitmap_BGR
        with (
            _using_pdfium(),
            closing(self.pdf[index]) as page,
            closing(pdfium.PdfBitmap.new_native(*size, layout)) as bitmap,
        ):
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
            raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, *size, 0, raw.FPDF_ANNOT)
            return bitmap.to_pil().convert(mode)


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


def _merge_forms(page: pdfium.PdfPage) -> bool:
    """Make filled fields and typed-on text part of the page, in memory. Says whether there were any."""
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if not kinds & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT}:
        return False
    box = page.get_bbox()
    page.set_mediabox(*box)  # flattening forgets boxes that the page inherits
    page.set_cropbox(*box)
    return raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS


def _pixel_size(width: float, height: float, content: Content) -> tuple[int, int]:
    """A scan's own resolution, and enough for small print on any other page."""
    area, side = width * height, max(width, height)
    scale = max((picture.scale for picture in content.pictures if picture.area > 0.02 * area), default=TEXT_SCALE)
    if content.texts or sum(picture.area for picture in content.pictures) < 0.5 * area:
        scale = max(scale, min(TEXT_SCALE, TEXT_SIDE / side))
    scale = min(max(min(scale, MAX_SCALE), MIN_SIDE / side), MAX_SIDE / side, math.sqrt(MAX_RENDERED / area))
    return max(1, round(width * scale)), max(1, round(height * scale))
