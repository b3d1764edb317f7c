"""Pages from image files."""

import io
import itertools
import math
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFilter, ImageStat

from seetell.core.documents.formats import Format
from seetell.core.documents.page import FETCH_AGAIN, MAX_PIXELS, Mode, Page, check_pages, check_pixels
from seetell.core.errors import DocumentError

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
FULL_SIZE_PIXELS = 64_000_000  # a larger JPEG decodes at half its size
DECODER_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, struct.error)


def image_pages(data: bytes, format: Format) -> Iterator[Page]:
    kind = format.name
    with _decoding(kind):
        image = _open(data, format)
        if kind == "TIFF":
            return iter(_tiff_pages(image))
    check_pixels(*image.size)
    orientation = _orientation(image)

    def draw(mode: Mode) -> Image.Image:
        with _decoding(kind):
            stored = _open(data, format)
            if kind == "JPEG":
                step = 2 if stored.width * stored.height > FULL_SIZE_PIXELS else 1
                stored.draft(mode, (stored.width // step, stored.height // step))
            flat = _flatten(stored, mode)
        return flat.transpose(TURNS[orientation]) if orientation in TURNS else flat

    width, height = image.size[::-1] if orientation >= 5 else image.size
    return iter([Page(1, width, height, "px", None, draw)])


@contextmanager
def _decoding(kind: str) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:  # the GIF decoder applies Pillow's own limit
        raise DocumentError("too_many_pixels", f"The {kind} file has too many pixels. Scale it down.") from error
    except DECODER_ERRORS as error:
        message = f"The {kind} file is truncated or damaged ({str(error).strip()}). {FETCH_AGAIN}"
        raise DocumentError("damaged", message) from error


def _open(data: bytes, format: Format) -> Any:
    """`Image.open` would import every plugin, and refuse photos that are within our limit."""
    module, _, name = format.decoder.rpartition(".")
    return getattr(import_module(module), name)(io.BytesIO(data))


def _orientation(image: Image.Image) -> int:
    try:
        # The base method reads the header alone; PNG's own decodes every pixel first.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    except DECODER_ERRORS:  # viewers show a photo with broken EXIF as it is stored
        return 1
    return orientation if orientation in TURNS else 1


def _tiff_pages(tiff: Any) -> list[Page]:
    """Pillow applies a TIFF's orientation itself. The pages share one decoder, as finding a frame anew is linear."""
    lock = threading.Lock()

    def draw(frame: int, size: tuple[int, int], mode: Mode) -> Image.Image:
        with lock, _decoding("TIFF"):
            if Image.MAX_IMAGE_PIXELS and math.prod(size) > Image.MAX_IMAGE_PIXELS:
                Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # this decoder alone applies Pillow's limit while it loads
            tiff.seek(frame)
            return _flatten(tiff, mode).resize(size, Image.Resampling.BILINEAR)

    pages: list[Page] = []
    for frame in itertools.count():
        try:
            tiff.seek(frame)
        except EOFError:
            break
        check_pages(frame // 2)  # each page may have a thumbnail
        if tiff.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 0b101:  # a thumbnail or a mask
            continue
        size = _with_square_pixels(tiff)
        check_pixels(*size)
        check_pages(len(pages) + 1)
        pages.append(Page(len(pages) + 1, *size, "px", None, partial(draw, frame, size)))
    if not pages:
        raise DocumentError("empty", "The TIFF file holds only thumbnails.")
    return pages


def _with_square_pixels(tiff: Any) -> tuple[int, int]:
    """A fax has half as many rows as columns to the inch, and viewers stretch it."""
    across, down = (float(tiff.tag_v2.get(tag, 0)) for tag in (ExifTags.Base.XResolution, ExifTags.Base.YResolution))
    if tiff.tag_v2.get(ExifTags.Base.Orientation, 1) >= 5:
        across, down = down, across
    if not (across > 0 and down > 0 and 1.2 < max(across, down) / min(across, down) < 5):
        return tiff.size
    return round(tiff.width * max(1, down / across)), round(tiff.height * max(1, across / down))


def _flatten(image: Image.Image, mode: Mode) -> Image.Image:
    """Eight opaque bits a channel."""
    image.load()
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.array(image, np.float32), copy=False).clip(0)
        levels *= 255 / (levels.max() or 1)  # scanners put 10, 12 or 16 bits into these modes
        image = Image.fromarray(levels.round().astype(np.uint8))
    elif image.mode == "LAB":
        image = image.getchannel("L")
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)  # which would copy a 600 dpi sheet for nothing
    image = image.convert("RGBA")
    ink, alpha = image.convert(mode), image.getchannel("A")
    if ImageStat.Stat(alpha).extrema[0][0] == 255:
        return ink
    # Print has far more outline than a panel has, so the outlines' shade tells which ground it was made for.
    shade = ImageStat.Stat(ink, alpha.filter(ImageFilter.FIND_EDGES))
    ground = Image.new(mode, image.size, "black" if shade.count[0] and min(shade.mean) > 170 else "white")
    ground.paste(ink, mask=alpha)
    return ground
