"""The highlights, underlines, squiggles and boxes that a PDF page holds as annotations."""

import ctypes

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.documents.pdf_text import to_viewer
from seetell.core.geometry import Polygon, rectangle
from seetell.core.marks import Annotation, Kind

KINDS: dict[int, Kind] = {
    raw.FPDF_ANNOT_HIGHLIGHT: "highlight",
    raw.FPDF_ANNOT_UNDERLINE: "underline",
    raw.FPDF_ANNOT_SQUIGGLY: "squiggly",
    raw.FPDF_ANNOT_SQUARE: "box",
    raw.FPDF_ANNOT_CIRCLE: "box",
}
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def annotations(page: pdfium.PdfPage) -> tuple[Annotation, ...]:
    """In the viewer's frame. Their corners are in no fixed order, since programs disagree on it."""
    found = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        handle = raw.FPDFPage_GetAnnot(page, index)
        kind = KINDS.get(raw.FPDFAnnot_GetSubtype(handle))
        if kind and not raw.FPDFAnnot_GetFlags(handle) & UNSEEN and (kind != "box" or _has_border(handle)):
            found.append(Annotation(kind, list(map(to_viewer(page).polygon, _areas(handle)))))
        raw.FPDFPage_CloseAnnot(handle)
    return tuple(found)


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
