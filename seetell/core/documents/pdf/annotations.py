"""A PDF page's annotations: the marks that people made, stamps, and form fields."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.geometry import Box, Polygon, Transform, bounds, rectangle
from seetell.core.marks import Annotation, Kind

KINDS: dict[int, Kind] = {
    raw.FPDF_ANNOT_HIGHLIGHT: "highlight",
    raw.FPDF_ANNOT_UNDERLINE: "underline",
    raw.FPDF_ANNOT_SQUIGGLY: "squiggly",
    raw.FPDF_ANNOT_SQUARE: "box",
    raw.FPDF_ANNOT_CIRCLE: "box",
}
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def annotations(page: pdfium.PdfPage, frame: Transform) -> tuple[Annotation, ...]:
    """In the viewer's frame. Their corners are in no fixed order, since programs disagree on it."""
    return tuple(
        Annotation(kind, list(map(frame.polygon, _areas(handle))))
        for subtype, handle in _shown(page)
        if (kind := KINDS.get(subtype)) and (kind != "box" or _has_border(handle))
    )


def stamp_boxes(page: pdfium.PdfPage, frame: Transform) -> list[Box]:
    """Where stamps and watermarks lie, whose words are no part of the page's text."""
    stamps = (handle for subtype, handle in _shown(page) if subtype in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK))
    return [bounds(frame.polygon(area)) for handle in stamps for area in _areas(handle)]


def merge_forms(page: pdfium.PdfPage) -> bool:
    """Make filled fields and typed-on text part of the page, in memory. Says whether there were any."""
    if not {subtype for subtype, _ in _shown(page)} & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT}:
        return False
    for handle in _handles(page):
        if raw.FPDFAnnot_GetFlags(handle) & UNSEEN:  # flattening heeds only the first of these flags
            raw.FPDFAnnot_SetFlags(handle, raw.FPDF_ANNOT_FLAG_HIDDEN)
    box = page.get_bbox()
    page.set_mediabox(*box)  # flattening forgets boxes that the page inherits
    page.set_cropbox(*box)
    return raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS


def _handles(page: pdfium.PdfPage) -> Iterator[raw.FPDF_ANNOTATION]:
    """Each handle is valid until the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = raw.FPDFPage_GetAnnot(page, index)
        yield handle
        raw.FPDFPage_CloseAnnot(handle)


def _shown(page: pdfium.PdfPage) -> Iterator[tuple[int, raw.FPDF_ANNOTATION]]:
    for handle in _handles(page):
        if not raw.FPDFAnnot_GetFlags(handle) & UNSEEN:
            yield raw.FPDFAnnot_GetSubtype(handle), handle


def _has_border(handle: raw.FPDF_ANNOTATION) -> bool:
    """A rectangle without one only holds a drawing of some other shape, which its pixels tell better."""
    across, down, width = (ctypes.c_float() for _ in range(3))
    return not raw.FPDFAnnot_GetBorder(handle, across, down, width) or width.value > 0


def _areas(handle: raw.FPDF_ANNOTATION) -> list[Polygon]:
    quad, box, areas = raw.FS_QUADPOINTSF(), raw.FS_RECTF(), []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(handle)):
        if raw.FPDFAnnot_GetAttachmentPoints(handle, index, quad):
            areas.append(((quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x4, quad.y4), (quad.x3, quad.y3)))
    if not areas and raw.FPDFAnnot_GetRect(handle, box):
        areas.append(rectangle(box.left, box.top, box.right, box.bottom))
    return areas
