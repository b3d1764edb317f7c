"""A generated document as a file that a user might have, with its words and labels in that file's pixels."""

import io
import math
import random
import statistics
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image

from seetell.core.geometry import Transform, rectangle
from seetell.core.text import Line, PageText
from seetell.datasets.augmentation import degrade
from seetell.datasets.labels import LabelledDocument
from seetell.datasets.rendering.sheet import Generated, Sheet

Capture = Literal["clean", "scan", "photo"]
Format = Literal["JPEG", "PNG", "TIFF"]
SUFFIXES = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tiff"}
OPTIONS: dict[Format, dict[str, int | str]] = {
    "JPEG": {"quality": 90},
    "PNG": {"compress_level": 3},
    "TIFF": {"compression": "tiff_deflate"},
}
LINE_HEIGHTS = {"scan": (19, 32), "photo": (14, 30)}  # px in the file


@dataclass(frozen=True)
class Picture:
    data: bytes
    suffix: str
    document: LabelledDocument


def take_picture(
    rng: random.Random, generated: Generated, capture: Capture | None = None, format: Format | None = None
) -> Picture:
    """Unless told, receipts are mostly photographed and the rest mostly scanned. Several pages make a TIFF."""
    capture = capture or ("photo" if rng.random() < (0.65 if generated.type == "receipt" else 0.2) else "scan")
    format = format or ("TIFF" if len(generated.sheets) > 1 else "JPEG" if capture == "photo" else "PNG")
    if len(generated.sheets) > 1 and format != "TIFF":
        raise ValueError(f"A {format} file cannot hold {len(generated.sheets)} pages.")
    document, images, pages = generated.labelled(), [], []
    for sheet, page in zip(generated.sheets, document.pages, strict=True):
        image, transform = capture_sheet(rng, sheet, capture)
        images.append(image)
        pages.append(_moved(page, transform, image.size))
    file = io.BytesIO()
    images[0].save(file, format, save_all=len(images) > 1, append_images=images[1:], **OPTIONS[format])
    return Picture(file.getvalue(), SUFFIXES[format], replace(document, pages=pages))


def capture_sheet(rng: random.Random, sheet: Sheet, capture: Capture) -> tuple[Image.Image, Transform]:
    """The picture, and the map from the sheet into it."""
    image = sheet.draw()
    if capture == "clean" or not sheet.runs:
        return image, Transform()
    return capture_image(rng, image, statistics.median(run.style.size for run in sheet.runs), capture)


def capture_image(
    rng: random.Random, image: Image.Image, line: float, capture: Capture
) -> tuple[Image.Image, Transform]:
    """A scan or a photo of a clean page whose text is `line` px high, and the map from the page into it."""
    stored = rng.uniform(*LINE_HEIGHTS[capture])
    # Warping samples without averaging, so the change of size is a step of its own.
    size = round(image.width * stored / line), round(image.height * stored / line)
    paper = degrade.printed(rng, image, line).resize(size, degrade.BICUBIC)
    placing, frame = _place(rng, size, capture)
    ground = _desk(rng, frame) if capture == "photo" else Image.new("L", frame, 255)
    ground.paste(placing.warp(paper, frame, 255), mask=placing.warp(Image.new("L", size, 255), frame))
    scaling = Transform.scale(size[0] / image.width, size[1] / image.height)
    return degrade.captured(rng, ground, stored), scaling.then(placing)


def _place(rng: random.Random, size: tuple[int, int], capture: Capture) -> tuple[Transform, tuple[int, int]]:
    """How the paper lies in the frame, and the size of a frame that holds all of it."""
    corners, side = np.array(rectangle(0, 0, *size), float), min(size)
    tilt, slant, margin = (0.07, 0.035, rng.uniform(0.03, 0.2)) if capture == "photo" else (0.01, 0, 0)
    seen = corners + [[rng.uniform(-slant, slant) * side for _ in "xy"] for _ in corners]
    seen = Transform.turn(rng.gauss(0, tilt))(seen)
    seen += margin * side - seen.min(0)
    width, height = seen.max(0) + margin * side
    return Transform.between(corners, seen), (math.ceil(width), math.ceil(height))


def _desk(rng: random.Random, size: tuple[int, int]) -> Image.Image:
    shape = size[::-1]
    grain = degrade.clouds(rng, shape, rng.uniform(4, 30), rng.uniform(30, 600))
    return degrade.as_image(rng.uniform(30, 190) + rng.uniform(2, 20) * grain + 10 * degrade.clouds(rng, shape, 300))


def _moved(page: PageText, transform: Transform, size: tuple[int, int]) -> PageText:
    lines = (
        Line.of([replace(word, polygon=transform.polygon(word.polygon)) for word in line.words], page.number)
        for line in page.lines
    )
    return PageText(page.number, *size, "px", tuple(lines))
