"""Laid-out words as pages, each with its lines and a picture of them."""

import math
import unicodedata
from functools import lru_cache, partial
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from seetell.core.documents.html.layout import MARGIN, PAGE_WIDTH, Placed
from seetell.core.documents.page import Mode, Page, check_pages
from seetell.core.geometry import rectangle, rounded
from seetell.core.order import in_reading_order
from seetell.core.text import Line, Word

MIN_HEIGHT, MAX_HEIGHT = 600, 2400  # px
PICTURE_WIDTH = 2 * PAGE_WIDTH  # pixels
FONTS = ("LiberationSans-Regular.ttf", "Arial.ttf", "arial.ttf", "DejaVuSans.ttf", "NotoSans-Regular.ttf")


def paginate(runs: list[list[Placed]]) -> list[Page]:
    def sheet(run: list[Placed]) -> int:
        return int((run[0].top + run[0].size) // MAX_HEIGHT)

    pages: list[Page] = []
    for number, (_, group) in enumerate(groupby(sorted(runs, key=sheet), sheet), 1):
        check_pages(number)
        on_page = list(group)
        shift = MARGIN - min(word.top for run in on_page for word in run)
        on_page = [[word._replace(top=word.top + shift) for word in run] for run in on_page]
        words = [word for run in on_page for word in run]
        width = max(PAGE_WIDTH, math.ceil(max(word.left + word.width for word in words)) + MARGIN)
        height = max(MIN_HEIGHT, math.ceil(max(word.top + word.size for word in words)) + MARGIN)
        lines = in_reading_order(Line.of(list(map(_word, run)), number) for run in on_page)
        pages.append(Page(number, width, height, "px", lines, partial(_draw, words, width, height)))
    return pages


def _word(word: Placed) -> Word:
    polygon = rectangle(word.left, word.top, word.left + max(word.width, 1), word.top + word.size)
    return Word(unicodedata.normalize("NFC", word.text), 1.0, rounded(polygon))


@lru_cache(maxsize=64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font is the last resort, since it has few letters beyond ASCII."""
    for name in FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)


def _draw(words: list[Placed], width: int, height: int, mode: Mode) -> Image.Image:
    """Each word is stretched to its box, so the polygons fit whichever font the machine has."""
    scale = PICTURE_WIDTH / width
    picture = Image.new(mode, (PICTURE_WIDTH, math.ceil(height * scale)), "white")
    for word in words:
        size = max(1, round(word.size * scale))
        font = _font(size)
        ink = Image.new("L", (math.ceil(font.getlength(word.text)) + 1, 2 * size))
        ImageDraw.Draw(ink).text((0, 1.35 * size), word.text, 255, font, anchor="ls")
        ink = ink.resize((max(1, round(word.width * scale)), ink.height))
        picture.paste("black", (round(word.left * scale), round((word.top - word.size / 2) * scale)), ink)
    return picture
