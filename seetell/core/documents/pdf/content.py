"""What a PDF page is made of."""

import ctypes
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.documents.page import check_pixels
from seetell.core.documents.pdf import calls
from seetell.core.documents.pdf.annotations import stamp_boxes
from seetell.core.documents.pdf.calls import Handle
from seetell.core.errors import DocumentError
from seetell.core.geometry import Box, Transform, bounds, rectangle

MAX_DRAWN_PIXELS = 2_000_000_000


class Picture(NamedTuple):
    area: float  # of the part that lies on the page
    scale: float  # pixels a point
    pixels: int


@dataclass
class Content:
    """A page's objects, with those inside its forms. Sizes and boxes are in the viewer's frame."""

    size: tuple[float, float]
    frame: Transform  # from PDF coordinates
    texts: list[Handle] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    artwork: list[Box] = field(default_factory=list)  # pictures, stamps and outlines, any of which may show words
    has_graphics: bool = False  # whether anything but text is drawn

    @property
    def has_painted_text(self) -> bool:
        """False for a scan with the usual invisible text, which thus needs no rendering to be known for one."""
        return any(calls.render_mode(text) != raw.FPDF_TEXTRENDERMODE_INVISIBLE for text in self.texts)


def survey(page: pdfium.PdfPage, unit: float) -> Content:
    width, height = page.get_size()
    content = Content((width * unit, height * unit), calls.to_viewer(page, unit))
    content.has_graphics = raw.FPDFPage_GetAnnotCount(page) > 0
    content.artwork += stamp_boxes(page, content.frame)
    handles = calls.each(calls.page_object, calls.address(page.raw), range(raw.FPDFPage_CountObjects(page)))
    _visit(handles, content.frame, content)
    if sum(picture.pixels for picture in content.pictures) > MAX_DRAWN_PIXELS:
        raise DocumentError("too_many_pixels", f"A page's pictures have more than {MAX_DRAWN_PIXELS:,} pixels in all.")
    return content


def _visit(handles: list[Handle], frame: Transform, content: Content) -> None:
    for handle, kind in zip(handles, map(calls.object_type, handles), strict=True):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            content.texts.append(handle)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(calls.as_object(handle), m := raw.FS_MATRIX())
            inner = Transform(np.array([[m.a, m.c, m.e], [m.b, m.d, m.f], [0, 0, 1]])).then(frame)
            _visit(calls.each(calls.form_object, handle, range(calls.form_size(handle))), inner, content)
        else:
            content.has_graphics = True
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                content.artwork.append(box := _box(handle, frame))
                content.pictures.append(_picture(handle, box, content.size))
            elif kind == raw.FPDF_PAGEOBJ_SHADING:  # letters that are filled with a gradient
                content.artwork.append(_box(handle, frame))
            elif (segments := calls.path_segments(handle)) > 6 and _is_intricate(box := _box(handle, frame), segments):
                content.artwork.append(box)


def _is_intricate(box: Box, segments: int) -> bool:
    """An outlined letter has about 20 segments, so a frame or a rule has too few for its size."""
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return short > 0.5 and segments > max(long / 4, 2 * long / short)


def _box(handle: Handle, frame: Transform) -> Box:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(calls.as_object(handle), *sides)
    return bounds(frame(rectangle(*(side.value for side in sides))).tolist())


def _picture(handle: Handle, box: Box, size: tuple[float, float]) -> Picture:
    columns, rows = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(calls.as_object(handle), columns, rows)
    check_pixels(columns.value, rows.value)
    left, top, right, bottom = box
    shown = max(0, min(right, size[0]) - max(left, 0)) * max(0, min(bottom, size[1]) - max(top, 0))
    pixels = columns.value * rows.value
    return Picture(shown, math.sqrt(pixels / max((right - left) * (bottom - top), 1e-6)), pixels)
