"""pdfium's functions, called for many objects or glyphs at once.

A page has thousands of glyphs. Passing handles as plain addresses, with results written straight into an array, spares
the Python object that pypdfium2 would make for each pointer.
"""

import ctypes
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from seetell.core.geometry import Box, Transform

Handle = int
_HANDLE, _INT = ctypes.c_void_p, ctypes.c_int


def _plain(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, *arguments))


page_object = _plain(raw.FPDFPage_GetObject, _HANDLE, _HANDLE, _INT)
form_size = _plain(raw.FPDFFormObj_CountObjects, _INT, _HANDLE)
form_object = _plain(raw.FPDFFormObj_GetObject, _HANDLE, _HANDLE, ctypes.c_ulong)
object_type = _plain(raw.FPDFPageObj_GetType, _INT, _HANDLE)
set_active = _plain(raw.FPDFPageObj_SetIsActive, _INT, _HANDLE, _INT)
path_segments = _plain(raw.FPDFPath_CountSegments, _INT, _HANDLE)
render_mode = _plain(raw.FPDFTextObj_GetTextRenderMode, _INT, _HANDLE)
text_font = _plain(raw.FPDFTextObj_GetFont, _HANDLE, _HANDLE)
is_embedded = _plain(raw.FPDFFont_GetIsEmbedded, _INT, _HANDLE)

glyph_code = _plain(raw.FPDFText_GetUnicode, ctypes.c_uint, _HANDLE, _INT)
glyph_object = _plain(raw.FPDFText_GetTextObject, _HANDLE, _HANDLE, _INT)
glyph_font_size = _plain(raw.FPDFText_GetFontSize, ctypes.c_double, _HANDLE, _INT)
glyph_is_generated = _plain(raw.FPDFText_IsGenerated, _INT, _HANDLE, _INT)
glyph_is_unmapped = _plain(raw.FPDFText_HasUnicodeMapError, _INT, _HANDLE, _INT)
glyph_origin = _plain(raw.FPDFText_GetCharOrigin, _INT, _HANDLE, _INT, *[_HANDLE] * 2)
glyph_ink_box = _plain(raw.FPDFText_GetCharBox, _INT, _HANDLE, _INT, *[_HANDLE] * 4)
glyph_loose_box = _plain(raw.FPDFText_GetLooseCharBox, _INT, _HANDLE, _INT, _HANDLE)
glyph_matrix = _plain(raw.FPDFText_GetMatrix, _INT, _HANDLE, _INT, _HANDLE)


def address(pointer: Any) -> Handle:
    return ctypes.addressof(pointer.contents)


def as_object(handle: Handle) -> raw.FPDF_PAGEOBJECT:
    return ctypes.cast(handle, raw.FPDF_PAGEOBJECT)


def each(function: Callable[..., Any], parent: Handle, indices: Iterable[int]) -> list[Any]:
    return list(map(function, repeat(parent), indices))


def table(function: Callable[..., Any], parent: Handle, indices: list[int], width: int, dtype: type) -> np.ndarray:
    """[indices, width], from a function that fills either one structure of floats or several separate doubles."""
    values: np.ndarray = np.zeros((len(indices), width), dtype)
    first, step = values.ctypes.data, width * values.itemsize
    pointers = 1 if dtype is np.float32 else width
    columns = [range(first + k * values.itemsize, first + values.nbytes, step) for k in range(pointers)]
    list(map(function, repeat(parent), indices, *columns))
    return values.astype(float)


def show(handles: Iterable[Handle], is_shown: bool) -> None:
    """Switch objects on or off for rendering. The change lasts until the page is closed."""
    list(map(set_active, handles, repeat(is_shown)))


def render(page: pdfium.PdfPage, size: tuple[int, int], box: Box | None = None, colour: bool = False) -> np.ndarray:
    """The page drawn at `size` pixels, or only the pixels within `box`. [height, width], with RGB last if in colour."""
    left, top, right, bottom = map(int, box or (0, 0, *size))
    layout = raw.FPDFBitmap_BGR if colour else raw.FPDFBitmap_Gray
    pixels = np.full((bottom - top, right - left, 3) if colour else (bottom - top, right - left), 255, np.uint8)
    handle = raw.FPDFBitmap_CreateEx(right - left, bottom - top, layout, pixels.ctypes.data, pixels.strides[0])
    raw.FPDF_RenderPageBitmap(handle, page, -left, -top, *size, 0, raw.FPDF_ANNOT)
    raw.FPDFBitmap_Destroy(handle)
    return pixels[..., ::-1] if colour else pixels


def to_viewer(page: pdfium.PdfPage, unit: float) -> Transform:
    """From PDF coordinates to points from the top left, after the crop box, /Rotate and /UserUnit."""
    left, bottom, right, top = page.get_bbox()
    rows = {
        0: [[1, 0, -left], [0, -1, top]],
        90: [[0, 1, -bottom], [1, 0, -left]],
        180: [[-1, 0, right], [0, 1, -bottom]],
        270: [[0, -1, top], [-1, 0, right]],
    }[page.get_rotation()]
    return Transform(np.vstack([unit * np.array(rows, float), [0, 0, 1]]))
