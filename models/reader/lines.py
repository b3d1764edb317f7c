"""Training crops for the recogniser: rendered lines and real ones, cut as loosely as the detector cuts them."""

import math
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from seetell.core import storage
from seetell.core.documents import load_pages
from seetell.core.geometry import Polygon, Transform, rectangle
from seetell.core.text import UNKNOWN, Line
from seetell.datasets.augmentation import degrade
from seetell.datasets.haur.strokes import scribble
from seetell.datasets.rendering.render import OVERHANG, Style, draw_ink
from seetell.datasets.rendering.typefaces import (
    CANVAS,
    LINE,
    Face,
    Kind,
    choose_face,
    choose_printer_face,
    families,
    has_glyph,
)
from seetell.models.catalogue import load_reader
from seetell.models.reader.alphabet import ALPHABET
from seetell.models.reader.strips import HEIGHT, MARGIN, STRIDE, TALLER

BORDER = 0.6  # line heights of surroundings that a patch keeps on every side
CONFIDENT = 0.9  # a reader's confidence in a line, from which its reading serves as a label
FACES_TRIED = 20
OFFICE: list[Kind] = ["sans", "serif", "display"]


class Patch(NamedTuple):
    """A level line with its surroundings."""

    image: Image.Image
    height: float  # the line's, in px
    text: str
    cased: bool = True  # False where the transcript is upper-cased


def real_patch(page: Image.Image, polygon: Polygon, text: str, cased: bool) -> Patch:
    length, height = math.dist(polygon[0], polygon[1]), math.dist(polygon[0], polygon[3])
    border = BORDER * height
    level = Transform.between(polygon, rectangle(border, border, border + length, border + height))
    return Patch(level.warp(page, (round(length + 2 * border), round(height + 2 * border)), 255), height, text, cased)


def confident_lines(folder: str, reader_name: str) -> Iterator[tuple[Image.Image, list[tuple[Polygon, str]]]]:
    """Each page of unlabelled documents, with the short, straight lines that the reader is sure of.

    Once `crop` has degraded them, these are no longer easy, and they bring in typefaces that no font file has.
    """
    reader = load_reader(reader_name)
    for document in storage.documents([folder]):
        for page in load_pages(document.read()):
            image = page.image()
            found = (Line.of(words, page.number) for words in reader.read(image))
            yield image, [(line.polygon, line.text) for line in found if _is_usable_label(line)]


def _is_usable_label(line: Line) -> bool:
    (a, b, _, d), sure = line.polygon, math.prod(word.confidence for word in line.words) >= CONFIDENT
    heights = [math.dist(word.polygon[0], word.polygon[3]) for word in line.words]
    straight = math.dist(a, d) < 1.15 * max(heights)
    return sure and straight and UNKNOWN not in line.text and math.dist(a, b) < 26 * math.dist(a, d)


def rendered_patch(rng: random.Random, text: str, from_printer: bool, marked: bool = False) -> tuple[Patch, float]:
    """The patch, and a stretch that suits its typeface."""
    face = _face_for(rng, text, from_printer)
    tracking, shown = rng.choice([0, 0, 0, rng.uniform(-0.04, 0.1)]), text
    if not from_printer and rng.random() < 0.4 and has_glyph(face, "ﬁ"):
        shown = text.replace("fi", "ﬁ").replace("fl", "ﬂ")
    ink, edges = draw_ink(shown, face, tracking), Style(face, tracking=tracking).edges(shown)
    words = [(edges[word.start()], edges[word.end()]) for word in re.finditer(r"\S+", shown)] if marked else []
    advance = (ink.shape[1] - 2 * OVERHANG) / len(text) / LINE
    # Receipt printers print about 0.47 line heights a character, or half or twice that.
    wanted = rng.uniform(0.36, 0.62) * rng.choices([1, 0.62, 1.8], [10, 1.2, 1.2])[0]
    patch = _on_paper(rng, ink, text)
    return _marked(rng, patch, words) if words else patch, wanted / advance if from_printer else rng.uniform(0.82, 1.15)


def _face_for(rng: random.Random, text: str, from_printer: bool) -> Face:
    """One that has the text's letters, if any does, since a fallback typeface would give a rare letter away."""
    letters = {char for char in text if char.isalpha() and not char.isascii()}
    for _ in range(FACES_TRIED):
        if from_printer:
            face = choose_printer_face(rng)
        else:
            face = choose_face(rng, rng.choices(OFFICE, [6, 4, 1])[0], italic=rng.random() < 0.08)
        if all(has_glyph(face, letter) for letter in letters):
            break
    return face


def _marked(rng: random.Random, patch: Patch, words: list[tuple[float, float]]) -> Patch:
    """With a mark on some of its words, or on the line above, whose underline may reach into the crop."""
    border, (first, last) = round(BORDER * LINE), sorted(rng.choices(range(len(words)), k=2))
    left, right = border + words[first][0], border + words[last][1]
    tops = [border, border - rng.uniform(1.15, 1.4) * LINE][: rng.choice([1, 1, 2])]
    boxes = [(left, top, max(right, left + 4), top + LINE) for top in tops]
    return patch._replace(image=scribble(rng, patch.image, boxes, star=first == 0))


def foreign_patch(rng: random.Random, text: str) -> Patch | None:
    faces = [face for (path, *_) in families("foreign") if has_glyph(face := Face(path), text[0])]
    label = "".join(char if char in ALPHABET else UNKNOWN for char in text)
    return _on_paper(rng, draw_ink(text, rng.choice(faces)), label) if faces else None


def junk_patch(rng: random.Random) -> Patch:
    """Specks, bars or a crease, such as the detector sometimes takes for a line."""
    width = rng.randint(30, 140)
    ink = Image.new("L", (width, CANVAS))
    pen, bars = ImageDraw.Draw(ink), rng.random() < 0.25
    for _ in range(width // 5 if bars else rng.randint(2, 12)):
        x, y = rng.uniform(0, width), rng.uniform(0, CANVAS)
        ends = (x, 0, x, CANVAS) if bars else (x, y, x + rng.gauss(0, 5), y + rng.gauss(0, 3))
        pen.line(ends, rng.randint(90, 255), rng.randint(1, 4))
    return _on_paper(rng, np.asarray(ink), " ")


def _on_paper(rng: random.Random, ink: np.ndarray, text: str) -> Patch:
    border = round(BORDER * LINE)
    size = ink.shape[1] - 2 * OVERHANG + 2 * border, LINE + 2 * border
    paper, top = Image.new("L", size, 255), border - (CANVAS - LINE) // 2
    paper.paste(0, (border - OVERHANG, top), Image.fromarray(ink))
    pen = ImageDraw.Draw(paper)
    for side in -1, 1:
        draw = rng.random()
        if draw < 0.5:  # a neighbouring line
            neighbour = Image.fromarray(np.roll(ink, rng.randrange(ink.shape[1]), 1))
            paper.paste(0, (rng.randint(-20, 40), top + side * rng.randint(27, 38)), neighbour)
        elif draw < 0.6:  # a rule, whole or dashed
            y, dash = size[1] // 2 + side * rng.randint(14, 21), rng.choice([size[0], size[0], 10, 4])
            for x in range(0, size[0], dash + 5):
                pen.line((x, y, x + dash, y), 0, 2)
        elif draw < 0.63:  # a table's border
            x = size[0] // 2 + side * (size[0] // 2 - border + rng.randint(4, 12))
            pen.line((x, 0, x, size[1]), 0, 2)
    if rng.random() < 0.04:  # print on the back of the paper, or a stamp
        zoom = rng.choice([1, 1, 2, 3])
        faint = Image.fromarray((ink[:, ::-1] * rng.uniform(0.1, 0.45)).astype(np.uint8))
        faint = faint.resize((faint.width * zoom, faint.height * zoom), degrade.BILINEAR)
        paper.paste(0, (rng.randint(-30, 30), rng.randint(-20 * zoom, 30)), faint)
    if rng.random() < 0.03:  # a pen stroke
        pen.line([(rng.uniform(0, size[0]), rng.uniform(0, size[1])) for _ in range(2)], rng.randint(0, 130), 2)
    return Patch(degrade.printed(rng, paper, LINE) if rng.random() < 0.8 else paper, LINE, text)


def crop(rng: random.Random, patch: Patch, stretch: float, degraded: bool) -> np.ndarray:
    """[HEIGHT, width]. A degraded crop was stored at a lower resolution, and is enlarged again as in reading."""
    image, line = patch.image, patch.height
    half = line * TALLER * rng.uniform(0.87, 1.14) / 2
    left, right = (line * (BORDER - (MARGIN + rng.uniform(-0.22, 0.22)) / max(1.0, stretch)) for _ in range(2))
    right = image.width - right
    ends = [image.height / 2 + line * rng.gauss(0, 0.05) for _ in range(2)]
    slant = line * rng.gauss(0, 0.05) / stretch
    quad = (left + slant, ends[0] - half, left - slant, ends[0] + half,
            right - slant, ends[1] + half, right + slant, ends[1] - half)  # fmt: skip
    size = max(4, round(right - left)), max(4, round(2 * half))
    image = image.transform(size, Image.Transform.QUAD, quad, degrade.BILINEAR, fillcolor=255)
    # CTC needs a column for each character, and one more between doubled letters.
    columns = len(patch.text) + sum(a == b for a, b in zip(patch.text, patch.text[1:], strict=False)) + 2
    width = max(round(image.width * stretch * HEIGHT / image.height), round(columns * STRIDE * 1.1))
    if degraded:
        # A character under about 4 px wide cannot be read by anyone.
        least = max(9.0, 4.2 * len(patch.text) * HEIGHT / width)
        stored = min(HEIGHT, max(least, math.exp(rng.uniform(math.log(9), math.log(40)))))
        small = max(2, round(width * stored / HEIGHT)), round(stored)
        image = image.resize(small, rng.choice([Image.Resampling.BOX, degrade.BILINEAR, degrade.BICUBIC]))
        image = degrade.captured(rng, image, min(stored / TALLER, 2.3 * small[0] / len(patch.text)))
    pixels = np.asarray(image.resize((width, HEIGHT), degrade.BICUBIC))
    return 255 - pixels if rng.random() < 0.01 else pixels
