"""A second reading of marked lines, without the marks' ink, which in grey hides full stops and joins letters."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from seetell.core.documents import Page
from seetell.core.geometry import bounds, box_iou
from seetell.core.marks import Mark
from seetell.core.marks.claim import touched
from seetell.core.result import Region
from seetell.core.text import Line, PageText

ALONG, ACROSS = 3, 0.5  # line heights by which ink may pass the words that it marks
INK = 30  # grey levels by which taking out the colour must brighten a pixel
SAME_LINE = 0.7  # IoU
AS_GOOD = 0.97  # of the first reading's right characters


def reread(page: Page, marks: Sequence[Mark], read: Callable[[Page], PageText]) -> tuple[Line, ...]:
    """The lines of a page that has been read. Coloured print fades with the ink, so a worse reading is not taken."""
    lines = page.lines or ()
    is_marked = touched([Region(page=line.page, polygon=line.polygon) for line in lines], marks)
    doubtful = {id(line) for line, marked in zip(lines, is_marked, strict=True) if marked and line.confidence < 1}
    if not doubtful or not (image := _without_ink(page, marks)):
        return lines
    again = read(replace(page, lines=None, draw=image.convert)).lines
    return tuple(_better(line, again) if id(line) in doubtful else line for line in lines)


def _without_ink(page: Page, marks: Sequence[Mark]) -> Image.Image | None:
    """The page in grey, and around the marks in each pixel's brightest channel. None if their ink has no colour."""
    image = page.image("RGB")
    grey, colours, scale = np.array(image.convert("L")), np.asarray(image), image.width / page.width
    # The paper keeps its grey, whatever the colour of the light.
    balance = np.median(grey[::8, ::8]) / np.median(colours[::8, ::8], (0, 1)).clip(1)
    has_ink = False
    for region in (region for mark in marks for region in mark.regions):
        corners = np.array(region.polygon) * scale
        across, along = corners[3] - corners[0], corners[1] - corners[0]
        reach = ACROSS * np.abs(across) + ALONG * np.abs(along) * np.hypot(*across) / max(1, np.hypot(*along))
        (left, top), (right, bottom) = np.array([corners.min(0) - reach, corners.max(0) + reach], int).clip(0)
        brightest = (colours[top:bottom, left:right] * balance).max(2).clip(0, 255)
        has_ink |= bool((brightest - grey[top:bottom, left:right] > INK).any())
        grey[top:bottom, left:right] = brightest
    return Image.fromarray(grey) if has_ink else None


def _better(line: Line, others: Sequence[Line]) -> Line:
    box = bounds(line.polygon)
    same = (other for other in others if box_iou(box, bounds(other.polygon)) > SAME_LINE)
    return next((other for other in same if _right_characters(other) >= AS_GOOD * _right_characters(line)), line)


def _right_characters(line: Line) -> float:
    """How many characters are expected to be in words that were read right."""
    return sum(len(word.text) * word.confidence for word in line.words)
