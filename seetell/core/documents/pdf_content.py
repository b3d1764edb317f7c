"""What a PDF page is made of, and whether its own text is what a person sees on it."""

import ctypes
import math
import re
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.documents.page import check_pixels
from seetell.core.documents.pdf_text import read_lines, to_viewer
from seetell.core.geometry import Box, Transform, bounds, rectangle
from seetell.core.text import UNKNOWN, Line

AMOUNT = re.compile(r"(?<![\d.,])\d+([.,']\d{3})*[.,]\d{2,3}(?![.,]?\d)")
UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
MAX_DEPTH = 20  # of forms within forms


class Picture(NamedTuple):
    box: Box  # in the viewer's frame
    area: float
    scale: float  # pixels a point
    texts_below: int  # how many text objects were painted before it


class Text(NamedTuple):
    handle: Any
    frame: Transform  # from the coordinates of the form that holds it to the viewer's


@dataclass
class Content:
    """A page's objects, in the order in which they are painted."""

    pictures: list[Picture] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    invisible: list[Any] = field(default_factory=list)
    segments: int = 0  # of paths that are too intricate to be rules or boxes


def survey(page: pdfium.PdfPage) -> Content:
    content, size = Content(), page.get_size()

    def visit(handles: list[Any], frame: Transform, depth: int) -> None:
        for handle in handles:
            match raw.FPDFPageObj_GetType(handle):
                case raw.FPDF_PAGEOBJ_TEXT if _is_painted(handle):
                    content.texts.append(Text(handle, frame))
                case raw.FPDF_PAGEOBJ_TEXT:
                    content.invisible.append(handle)
                case raw.FPDF_PAGEOBJ_PATH if (segments := raw.FPDFPath_CountSegments(handle)) > 8:
                    content.segments += segments
                case raw.FPDF_PAGEOBJ_IMAGE:
                    content.pictures.append(_picture(handle, frame, size, len(content.texts)))
                case raw.FPDF_PAGEOBJ_FORM if depth < MAX_DEPTH:
                    m = raw.FS_MATRIX()
                    raw.FPDFPageObj_GetMatrix(handle, m)
                    inner = Transform(np.array([[m.a, m.c, m.e], [m.b, m.d, m.f], [0, 0, 1]])).then(frame)
                    count = raw.FPDFFormObj_CountObjects(handle)
                    visit([raw.FPDFFormObj_GetObject(handle, i) for i in range(count)], inner, depth + 1)

    visit([raw.FPDFPage_GetObject(page, i) for i in range(raw.FPDFPage_CountObjects(page))], to_viewer(page), 0)
    return content


def own_text(page: pdfium.PdfPage, content: Content, number: int) -> tuple[Line, ...] | None:
    """The page's visible text, or None where the pixels say more than it does."""
    if not content.texts:
        return None if raw.FPDFPage_CountObjects(page) or raw.FPDFPage_GetAnnotCount(page) else ()
    page_area = math.prod(page.get_size())
    pictures = sorted(content.pictures, key=lambda picture: -picture.area)
    picture_area, pictures = sum(picture.area for picture in pictures), pictures[:64]
    unseen = content.invisible
    if picture_area > 0.05 * page_area:
        unseen = unseen + _hidden(page, content.texts, pictures)
        if 2 * len(unseen) > len(content.texts) + len(content.invisible):
            return None
    lines = read_lines(page, number, {ctypes.addressof(handle.contents) for handle in unseen})
    text = " ".join(line.text for line in lines or ())
    if not lines or _is_garbled(text):
        return None
    words = [word for line in lines for word in line.words]
    if len(words) >= 150 or len(AMOUNT.findall(text)) >= 3:
        return lines
    if content.segments > max(500, 10 * len(text)):  # an outlined glyph has about 20 segments
        return None
    text_area = sum(math.dist(*word.polygon[:2]) * math.dist(*word.polygon[1:3]) for word in words)
    if picture_area > max(0.05 * page_area, 3 * text_area):
        # A letterhead lies under the text; a scan has a stamp on it, or a header and a caption around it.
        on_top = sum(any(_holds(picture.box, bounds(word.polygon)) for picture in pictures) for word in words)
        return lines if on_top >= 30 else None
    return lines


def _colour(handle: Any) -> list[int]:
    channels = [ctypes.c_uint(0), ctypes.c_uint(0), ctypes.c_uint(0), ctypes.c_uint(255)]
    raw.FPDFPageObj_GetFillColor(handle, *channels)
    return [channel.value for channel in channels]


def _is_painted(handle: Any) -> bool:
    mode = raw.FPDFTextObj_GetTextRenderMode(handle)
    return mode not in UNPAINTED and (mode != raw.FPDF_TEXTRENDERMODE_FILL or _colour(handle)[3] > 0)


def _box(handle: Any, frame: Transform) -> Box:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *sides)
    return bounds(frame(rectangle(*(side.value for side in sides))).tolist())


def _picture(handle: Any, frame: Transform, size: tuple[float, float], texts_below: int) -> Picture:
    columns, rows = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(handle, columns, rows)
    check_pixels(columns.value, rows.value)
    left, top, right, bottom = box = _box(handle, frame)
    shown = max(0, min(right, size[0]) - max(left, 0)) * max(0, min(bottom, size[1]) - max(top, 0))
    scale = math.sqrt(columns.value * rows.value / max((right - left) * (bottom - top), 1e-6))
    return Picture(box, shown, scale, texts_below)


def _holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]


def _hidden(page: pdfium.PdfPage, texts: list[Text], pictures: list[Picture]) -> list[Any]:
    """Text that a scanner put under its picture, or on it in white."""
    suspects = []
    for index, (handle, frame) in enumerate(texts):
        is_white = min(_colour(handle)) > 250
        covers = [picture.box for picture in pictures if is_white or index < picture.texts_below]
        if covers and (box := _box(handle, frame)) and any(_holds(cover, box) for cover in covers):
            suspects.append(handle)
    if 3 * len(suspects) < len(texts):
        return []
    # The picture may be a watermark that lets the text through. Only drawing the page without the text tells.
    before = _thumbnail(page)
    for handle in suspects:
        raw.FPDFPageObj_SetIsActive(handle, False)
    after = _thumbnail(page)
    for handle in suspects:
        raw.FPDFPageObj_SetIsActive(handle, True)
    lost = np.count_nonzero(np.abs(before - after) > 40)
    inked = np.count_nonzero(np.abs(before - np.median(before)) > 40)
    return suspects if lost <= 0.02 * inked else []


def _thumbnail(page: pdfium.PdfPage) -> np.ndarray:
    with closing(page.render(scale=600 / max(page.get_size()), grayscale=True)) as bitmap:
        return bitmap.to_numpy().astype(np.int16)


def _is_garbled(text: str) -> bool:
    """Fonts with no map to Unicode, or a wrong one, give unknown characters or a jumble of signs."""
    text = re.sub(r"(\W|_)\1{2,}", " ", text) if UNKNOWN not in text else text  # rules and leaders
    marks = re.sub(r"[\s.,:*=_|-]", "", text)
    if text.count(UNKNOWN) > 0.03 * len(marks) or re.search(rf"\d{UNKNOWN}|{UNKNOWN}\d", text):
        return True
    return len(re.findall(r"[!-/:-@\[-`{-~]", marks)) > 0.4 * len(marks)
