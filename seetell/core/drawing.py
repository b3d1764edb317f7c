"""Pages as pictures for people, bare or with a result's polygons drawn on them."""

import math
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from seetell.core import storage
from seetell.core.documents import Page
from seetell.core.geometry import Polygon, Transform, as_polygon, bounds
from seetell.core.parts import pages_in, part_of
from seetell.core.result import Extraction

MAX_PIXELS, MAX_SIDE = 4_000_000, 16_000  # of a picture; at this size small print on A4 is still legible
MIN_WIDTH = 600  # px; a narrower page is enlarged, so that its captions fit beside it
Colour = tuple[int, int, int]
SURE, DOUBTFUL, TABLE, INK = (15, 118, 110), (194, 101, 0), (67, 86, 190), (30, 36, 44)


class Shape(NamedTuple):
    polygon: Polygon
    colour: Colour
    caption: tuple[str, str] | None  # a name and a confidence


def picture(page: Page) -> Image.Image:
    image = page.image("RGB")
    scale = min(1, math.sqrt(MAX_PIXELS / (image.width * image.height)), MAX_SIDE / max(image.size))
    return _scaled(image, scale)


def draw_pages(data: bytes, result: Extraction, folder: Path, threshold: float) -> list[Path]:
    """Write NAME-DIGEST-PAGE.png for each page, or NAME-DIGEST-DOCUMENT-PAGE.png where `data` holds several documents.

    The digest keeps apart files of one name from different folders.
    """
    name = re.sub(r"[^\w.-]+", "_", PurePath(result.source).stem)[:50]
    stem = f"{name}-{(result.sha256 or '')[:6]}" + (f"-{part}" if (part := part_of(result)) else "")
    paths = []
    with storage.refusing(f"{folder} cannot be written"):
        folder.mkdir(parents=True, exist_ok=True)
        for page in pages_in(data, result):
            paths.append(folder / f"{stem}-{page.number}.png")
            drawn(page, result, threshold).save(paths[-1])
    return paths


def drawn(page: Page, result: Extraction, threshold: float) -> Image.Image:
    """The page, with the fields' names in a margin on its right, where they hide no print."""
    image = picture(page)
    image = _scaled(image, max(1, min(MIN_WIDTH / image.width, MAX_SIDE / image.height)))
    frame = Transform.scale(image.width / page.width, image.height / page.height)
    shapes = [shape._replace(polygon=frame.polygon(shape.polygon)) for shape in _shapes(result, page.number, threshold)]
    captioned = sorted((shape for shape in shapes if shape.caption), key=lambda shape: _anchor(shape)[::-1])
    size = max(14, image.width // 52)
    font, pitch, stroke = ImageFont.load_default(size), 1.45 * size, max(2, size // 9)
    rows = _spread([_anchor(shape)[1] for shape in captioned], pitch, image.height)

    height = max(image.height, round(pitch * (len(rows) + 1)))
    sheet = Image.new("RGB", (image.width + 15 * size, height), (247, 245, 240))
    sheet.paste(image)
    pen = ImageDraw.Draw(sheet, "RGBA")
    for shape in shapes:
        polygon, colour = _grown(shape.polygon, 1.5 * stroke), shape.colour
        pen.polygon(polygon, (*colour, 36))
        pen.line([*polygon, *polygon[:2]], colour, stroke, joint="curve")
    for shape, y in zip(captioned, rows, strict=True):
        name, confidence = shape.caption or ("", "")
        start = _anchor(shape)
        pen.line([start, (image.width, start[1]), (image.width + 1.6 * size, y)], (*shape.colour, 130), stroke // 2)
        pen.text((image.width + 2 * size, y), name[:20], INK, font, "lm")
        pen.text((sheet.width - size, y), confidence, shape.colour, font, "rm")
    return sheet


def _shapes(result: Extraction, page: int, threshold: float) -> Iterator[Shape]:
    named = [(name, value, SURE) for name, value in (*result.fields.items(), *result.custom.items())]
    for kind, rows in ("item", result.items), ("tax", result.taxes):
        for number, row in enumerate(rows, 1):
            named += [(f"{kind} {number}" if column == "amount" else "", cell, TABLE) for column, cell in row.items()]
    for name, value, colour in named:
        if value:
            doubtful = value.confidence < threshold or value.value is None
            for index, region in enumerate(region for region in value.regions if region.page == page):
                caption = (name, f"{value.confidence:.2f}") if name and not index else None
                yield Shape(region.polygon, DOUBTFUL if doubtful else colour, caption)


def _grown(polygon: Polygon, margin: float) -> Polygon:
    """The polygon with a margin, so that its outline does not touch the print."""
    corners = np.array(polygon)
    sides = [corners - np.roll(corners, step, axis=0) for step in (1, -1)]  # each [4, 2], pointing at its corner
    return as_polygon(corners + margin * sum(side / np.hypot(*side.T)[:, None].clip(1e-6) for side in sides))


def _anchor(shape: Shape) -> tuple[float, float]:
    """Where a caption's line starts: under the print, so that it crosses out no text."""
    _, _, right, bottom = bounds(shape.polygon)
    return right, bottom


def _spread(wanted: list[float], pitch: float, height: float) -> list[float]:
    """Heights near the wanted ones, `pitch` apart and, as far as they fit, on the page."""
    rows: list[float] = []
    for index, y in enumerate(wanted):
        rows.append(max(min(y, height - pitch * (len(wanted) - index)), rows[-1] + pitch if rows else pitch))
    return rows


def _scaled(image: Image.Image, scale: float) -> Image.Image:
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
