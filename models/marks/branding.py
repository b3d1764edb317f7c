"""Rubber stamps, letterheads and ornaments, whose rings, emblems and rules are print and not marks."""

import math
import random
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from seetell.core.geometry import Box, bounds
from seetell.datasets.augmentation import degrade
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.haur.pages import MarkedPage, photographed
from seetell.datasets.haur.strokes import Colour, colour
from seetell.datasets.rendering.render import Style, draw_text
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.datasets.rendering.typefaces import choose_face

SIZE = 26  # px: the height of the main text
STAMP_HUES = (0.6, 0.64, 0.68, 0.75, 0.0)


def branding_scene(rng: random.Random) -> MarkedPage:
    texts = [run.text.strip() for run in generate_document(rng).sheets[0].runs]
    texts = [text for text in texts if len(text) > 2 and text.isascii()] or ["PAID"]
    page = (_stamp if rng.random() < 0.45 else _letterhead)(rng, texts)
    return photographed(rng, page, SIZE) if rng.random() < 0.3 else page


def _stamp(rng: random.Random, texts: list[str]) -> MarkedPage:
    """A few short lines in a round border with lettering along it, or in a heavy frame."""
    sheet, style, count = Sheet(20 * SIZE, 20 * SIZE), _style(rng, SIZE), rng.randint(1, 3)
    middle, is_round = sheet.width / 2, rng.random() < 0.7
    boxes = [
        sheet.write(middle, middle + (row - count / 2) * 1.15 * SIZE, rng.choice(texts)[:10].strip(), style, "centre")
        for row in range(count)
    ]
    left, top, right, bottom = bounds(corner for box in boxes for corner in (box[:2], box[2:]))
    image = sheet.draw()
    pen = ImageDraw.Draw(image)
    if is_round:
        radius = math.hypot(right - left, bottom - top) / 2 + SIZE * rng.uniform(0, 0.6)
        rim = replace(style, size=SIZE * rng.uniform(0.6, 1.1))
        for beyond in 0, 1.3 * rim.size, 1.3 * rim.size + SIZE * rng.choice([0, 0.2]):
            pen.circle((middle, middle), radius + beyond, None, 0, rng.randint(1, 5))
        _write_round(image, " * ".join(rng.choices(texts, k=12)), rim, radius + 1.1 * rim.size)
    else:
        pad, corner = SIZE * rng.uniform(0.4, 0.8), SIZE * rng.uniform(0, 0.8)
        pen.rounded_rectangle((left - pad, top - pad, right + pad, bottom + pad), corner, None, 0, rng.randint(5, 9))
    ink = (
        colour(rng.choice(STAMP_HUES), rng.uniform(0.4, 0.9), rng.uniform(0.5, 0.9)) if rng.random() < 0.7 else (0,) * 3
    )
    image = degrade.printed(rng, image, SIZE)
    if rng.random() < 0.5:  # a small picture of it, as a PDF holds one
        image = image.reduce(rng.choice([2, 3])).resize(image.size, degrade.BILINEAR)
    return _page(ImageOps.colorize(image, ink, "white"), sheet)


def _write_round(image: Image.Image, text: str, style: Style, radius: float) -> None:
    """Set as much of the text as fits round the picture's centre, with its top on that circle."""
    side = round(1.5 * style.size)
    for char, edge in zip(text, style.edges(text), strict=False):
        if (angle := edge / (radius - style.size)) < 6.1:
            tile = Image.new("L", (side, side))
            draw_text(tile, (side - style.width(char)) / 2, (side - style.size) / 2, char, replace(style, grey=255))
            reach = radius - style.size / 2
            corner = (image.width - side) / 2 + reach * np.array([math.sin(angle), -math.cos(angle)])
            image.paste(0, tuple(corner.round().astype(int)), tile.rotate(-math.degrees(angle), degrade.BILINEAR))


def _letterhead(rng: random.Random, texts: list[str]) -> MarkedPage:
    """A name over some smaller lines: beside an emblem, over a heavy rule, or on a panel in the house colour."""
    sheet, left, y, boxes = Sheet(26 * SIZE, 10 * SIZE), 7 * SIZE, 3.0 * SIZE, []
    form = rng.choice(["emblem", "emblem", "emblem", "rule", "panel"])
    for size in [SIZE, *rng.choices([SIZE, 0.7 * SIZE, 0.5 * SIZE], k=rng.randint(1, 2))]:
        boxes.append(sheet.write(left, y, rng.choice(texts)[:22].strip(), _style(rng, size)))
        y += size * rng.uniform(1.05, 1.3) + 0.5 * SIZE * (form == "rule" and len(boxes) == 1)
    house = colour(rng.random(), rng.uniform(0.5, 1), rng.uniform(0.3, 0.9)) if rng.random() < 0.55 else (0, 0, 0)
    layer = Image.new("RGB", (round(sheet.width), round(sheet.height)), "white")
    pen, (_, top, right, bottom) = ImageDraw.Draw(layer), boxes[0]
    if form == "emblem":
        side, end = SIZE * rng.uniform(1.7, 3.5), left - SIZE * rng.uniform(0.1, 0.8)
        top = (top + y - side) / 2 + SIZE * rng.uniform(-0.5, 0.3)
        _emblem(rng, pen, (end - side, top, end, top + side), house)
    elif form == "rule":
        start, under = left - SIZE * rng.uniform(0, 0.3), bottom + SIZE * rng.uniform(0.05, 0.3)
        pen.line((start, under, right + SIZE * rng.uniform(2, 12), under), house, rng.randint(5, 8))
    else:
        fill = colour(rng.random(), rng.uniform(0.15, 0.6), rng.uniform(0.7, 0.95))
        pen.rectangle((left - SIZE * rng.uniform(0.1, 2), top - SIZE * rng.uniform(0.5, 2), *layer.size), fill)
    print_ = degrade.printed(rng, sheet.draw(), SIZE) if rng.random() < 0.4 else sheet.draw()
    return _page(degrade.as_image(np.asarray(layer) * (np.asarray(print_)[..., None] / 255)), sheet)


def ornament(rng: random.Random, image: Image.Image, box: Box) -> None:
    """What a printer sets where a star would be: a bullet, a tick box, a small emblem or a patterned block."""
    pen, (left, top, right, bottom) = ImageDraw.Draw(image), box
    side, ink = right - left, colour(rng.random(), rng.choice([0, 0, 0, 0.8]), rng.choice([0, 0.3, 0.6]))
    match rng.choice(["bullet", "emblem", "emblem", "pattern", "pattern"]):
        case "bullet":
            circle = (left + right) / 2, (top + bottom) / 2, side * rng.uniform(0.2, 0.5)
            pen.regular_polygon(
                circle, rng.choice([3, 4, 4, 30]), rng.choice([0, 0, 30, 45]), rng.choice([None, ink]), ink
            )
        case "emblem":
            _emblem(rng, pen, box, ink)
        case "pattern":
            across, down = np.abs(np.linspace(-1, 1, round(side))), np.linspace(-1, 1, round(side))[:, None]
            waves = np.sin(rng.uniform(5, 14) * (down + rng.uniform(-1, 1) * across + rng.uniform(-1, 1) * down**2))
            image.paste(ink, (round(left), round(top)), degrade.as_image(255 * (1.5 * waves + rng.uniform(0.3, 1.5))))


def _emblem(rng: random.Random, pen: ImageDraw.ImageDraw, box: Box, ink: Colour) -> None:
    """Rings, polygons and bars about one centre, some solid and some cut out of the others."""
    centre, radius = np.add(box[:2], box[2:]) / 2, (box[2] - box[0]) / 2
    for layer in range(rng.randint(2, 5)):
        shade, sides = (
            ink if layer % 2 == 0 or rng.random() < 0.3 else (255, 255, 255),
            rng.choice([2, 3, 4, 6, 40, 40]),
        )
        angles = rng.uniform(0, 6.3) + np.linspace(0, 2 * math.pi, sides + 1)
        reach = radius * (rng.uniform(0.4, 1) if layer else 1) * np.array([rng.choice([1, 1, 0.5]), 1])
        points = (centre + reach * np.stack([np.cos(angles), np.sin(angles)], 1)).ravel().tolist()
        if rng.random() < 0.4:
            pen.polygon(points, shade)
        pen.line(points, shade, round(radius * rng.uniform(0.08, 0.25)), "curve")


def _style(rng: random.Random, size: float) -> Style:
    return Style(choose_face(rng, rng.choice(["sans", "sans", "serif", "display"])), size)


def _page(image: Image.Image, sheet: Sheet) -> MarkedPage:
    return MarkedPage(image, list(Generated([sheet], "other").labelled().pages[0].lines))
