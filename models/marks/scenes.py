"""Small pages for the network to learn from: marks, and the print that looks like them."""

import io
import random
import re
from dataclasses import replace

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from seetell.core.geometry import Box, bounds, cut, rectangle
from seetell.core.marks import KINDS, Kind
from seetell.core.text import Line, Word
from seetell.datasets.augmentation import degrade
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.haur.editions import choose_chunk
from seetell.datasets.haur.novels import Split
from seetell.datasets.haur.pages import MarkedPage, Passage, book_face, photographed
from seetell.datasets.haur.strokes import Pen, colour
from seetell.datasets.public.sroie import Receipt
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.models.marks.branding import ornament

DEPTH = 420  # px: the part of a document that one scene shows


def prose_scene(rng: random.Random, novels: str, split: Split) -> MarkedPage:
    chunk = [paragraph[: rng.randint(1, 2)] for paragraph in choose_chunk(rng, novels, split)[:4]]
    chunk = [[sentence[:130].strip() for sentence in paragraph] for paragraph in chunk]
    style, by_hand = Style(book_face(rng, split), rng.uniform(15, 28), grey=rng.choice([0, 0, 50])), rng.random() < 0.55
    passage = Passage(rng, chunk, style, rng.uniform(14, 30))
    page = passage.page
    for line in rng.sample(page.lines, min(len(page.lines), rng.choice([0, 0, 1, 2]))):
        _print_over(rng, page, line, in_prose=True)
    for line in page.lines:  # stars are small, so they need to be many
        if rng.random() < 0.16:
            _star(rng, page, line, by_hand)
        elif rng.random() < 0.16 and (box := _before(rng, line)):
            ornament(rng, page.image, box)
    for kind in rng.choices(KINDS[:4], [2, 3, 3, 4], k=rng.choice([1, 4, 6, 8])):
        passage.mark(kind, by_hand, passage.phrase(8) if kind != "box" and rng.random() < 0.4 else None)
    return photographed(rng, page, style.size) if rng.random() < (0.55 if by_hand else 0.15) else page


def book_scene(rng: random.Random, novels: str, split: Split) -> MarkedPage:
    """Prose as people really mark it: long passages on close lines, on old or tinted paper or on a screen."""
    chunk = [[" ".join(paragraph)[:330].strip()] for paragraph in choose_chunk(rng, novels, split)[:2]]
    style, by_hand = Style(book_face(rng, split), rng.uniform(15, 26), grey=rng.choice([0, 0, 50])), rng.random() < 0.55
    passage = Passage(rng, chunk, style, rng.uniform(12, 30), leading=rng.choice([(1.0, 1.4), (1.0, 1.4), (1.3, 2.0)]))
    page = passage.page
    if rng.random() < 0.12:
        _panel(rng, page)
    kinds: list[Kind] = ["highlight", "underline", "box"]
    for kind in rng.choices(kinds, [6, 3, 1.2], k=rng.choice([1, 3, 5])):
        span = passage.phrase(3) if kind == "box" else passage.stretch(rng.choice([3, 12, 60, 60]))
        passage.mark(kind, by_hand, span, Pen.choose_widely(rng, kind, by_hand, passage.pitch))
    if rng.random() < 0.4:
        page.image = _tinted(rng, page.image, by_hand)
    if rng.random() < (0.75 if by_hand else 0.15):
        page = photographed(rng, page, style.size)
    if rng.random() < 0.25:  # a small picture, in which JPEG smears the colours
        small = page.image.resize([round(side * rng.uniform(9, 14) / style.size) for side in page.image.size])
        small.save(stored := io.BytesIO(), "JPEG", quality=rng.randint(60, 90))
        page.image = Image.open(stored, formats=["JPEG"]).resize(page.image.size, degrade.BILINEAR)
    return page


def _tinted(rng: random.Random, image: Image.Image, by_hand: bool) -> Image.Image:
    """Yellowed paper under a hand's ink, or a page colour that software's highlights cover."""
    hue = rng.uniform(0.07, 0.14) if by_hand or rng.random() < 0.4 else rng.random()
    paper = colour(hue, rng.uniform(0.05, 0.4 if by_hand else 0.14), rng.uniform(0.75 if by_hand else 0.93, 1))
    tinted = ImageChops.multiply(image, Image.new("RGB", image.size, paper))
    if not by_hand:
        tinted.paste(image, mask=image.convert("HSV").getchannel("S").point(lambda level: 255 * (level > 30)))
    return tinted


def _panel(rng: random.Random, page: MarkedPage) -> None:
    """A printed, tinted box behind several lines. Unlike a highlight, it reaches well past all of their ends."""
    first = rng.randrange(len(page.lines))
    lines = page.lines[first : first + rng.randint(2, 6)]
    height = lines[0].polygon[3][1] - lines[0].polygon[0][1]
    left, _, right, _ = bounds(corner for line in page.lines for corner in line.polygon)
    side, above = height * rng.uniform(0.8, 2), height * rng.uniform(0.1, 0.3)
    box = left - side, lines[0].polygon[0][1] - above, right + side, lines[-1].polygon[3][1] + above
    layer = Image.new("RGB", page.image.size, "white")
    ImageDraw.Draw(layer).rectangle(box, colour(rng.random(), rng.uniform(0, 0.25), rng.uniform(0.85, 1)))
    page.image = ImageChops.multiply(page.image, layer)


def document_scene(rng: random.Random) -> MarkedPage:
    """Part of a generated receipt or invoice, its rules and bands in a house colour."""
    whole = generate_document(rng).sheets[0]
    top = max(0.0, rng.choice(whole.runs).y - DEPTH / 2)

    def moved(box: Box) -> Box:
        return box[0], box[1] - top, box[2], box[3] - top

    sheet = Sheet(
        whole.width,
        min(DEPTH, whole.height - top),
        [run._replace(y=run.y - top) for run in whole.runs if 0 <= run.y - top < DEPTH - run.style.size],
        [(moved(box), grey) for box, grey in whole.fills],
        [(moved(box), picture) for box, picture in whole.pictures],
    )
    image = (degrade.printed(rng, sheet.draw(), 22) if rng.random() < 0.25 else sheet.draw()).convert("RGB")
    if sheet.fills and rng.random() < 0.7:
        under = np.asarray(replace(sheet, runs=[]).draw(), np.float32)[..., None]
        tint = np.array(colour(rng.random(), rng.uniform(0.4, 1), 1), np.float32) / 255
        bare = 1 - np.abs(np.asarray(image)[..., :1] - under) / np.maximum(under, 255 - under)
        image = degrade.as_image(np.asarray(image) + bare * np.minimum(2 * (255 - under), 170) * (tint - tint.mean()))
    page = MarkedPage(image, list(Generated([sheet], "other").labelled().pages[0].lines))
    for line in rng.sample(page.lines, min(len(page.lines), rng.choice([2, 4, 7]))):
        _print_over(rng, page, line, in_prose=False)
    _mark_lines(rng, page)
    return photographed(rng, page, 20) if rng.random() < 0.3 else page


def receipt_scene(rng: random.Random, receipt: Receipt) -> MarkedPage:
    """Part of a real scan. People ring or underline a total or a date, so lines near those are left out."""
    with Image.open(receipt.image) as scan:
        top = max(0, round(rng.choice(receipt.lines)[0][0][1] - DEPTH / 2))
        image = scan.convert("RGB").crop((0, top, scan.width, min(scan.height, top + DEPTH)))
    boxes = [(bounds(polygon), text) for polygon, text in receipt.lines]
    wanted = [receipt.fields[name] for name in ("total", "date") if name in receipt.fields]
    risky = [(box[1] + box[3]) / 2 for box, text in boxes if any(value in text for value in wanted)]
    lines = []
    for (left, upper, right, lower), text in boxes:
        clear = all(abs((upper + lower) / 2 - y) > 1.3 * (lower - upper) for y in risky)
        if clear and top <= upper < lower - 8 < top + DEPTH - 8 and right > left + 4 and text.strip():
            polygon = rectangle(left, upper - top, right, lower - top)
            found = re.finditer(r"\S+", text)
            lines.append(
                Line.of([Word(w[0], 1, cut(polygon, w.start() / len(text), w.end() / len(text))) for w in found], 1)
            )
    page = MarkedPage(image, lines)
    for line in rng.sample(lines, min(len(lines), rng.choice([0, 2]))):
        _print_over(rng, page, line, in_prose=False)
    _mark_lines(rng, page)
    return page


def _some_words(rng: random.Random, line: Line) -> Box:
    first, last = sorted(rng.choices(range(len(line.words)), k=2))
    return bounds(line.words[first].polygon + line.words[last].polygon)


def _before(rng: random.Random, line: Line) -> Box | None:
    """A place for a star, if the margin has room."""
    left, top, _, bottom = bounds(line.polygon)
    height = bottom - top
    right, shift = left - height * rng.uniform(0.1, 1.0), height * rng.gauss(0, 0.1)
    side = height * rng.uniform(0.8, 1.5)
    return (right - side, top + shift, right, bottom + shift) if right > 0.8 * side else None


def _star(rng: random.Random, page: MarkedPage, line: Line, by_hand: bool) -> None:
    if box := _before(rng, line):
        page.stroke(rng, Pen.choose(rng, "paragraph", by_hand), box)


def _mark_lines(rng: random.Random, page: MarkedPage) -> None:
    """Mark words, lines and whole rows of a receipt or an invoice."""
    for line in rng.sample(page.lines, min(len(page.lines), rng.choice([0, 0, 2, 3]))):
        kind, box = rng.choices(KINDS, [5, 2, 1, 3, 0.5])[0], bounds(line.polygon)
        pen, height = Pen.choose(rng, kind, rng.random() < 0.65), box[3] - box[1]
        taken = any(abs(polygon[0][1] - box[1]) < height for _, polygon in page.strokes)
        dark = np.median(np.asarray(page.image.crop(box))) < 130
        if taken or dark:
            continue
        if kind == "paragraph":
            _star(rng, page, line, pen.by_hand)
            continue
        if rng.random() < 0.4 and (pen.by_hand or kind == "highlight"):
            row = [other for other in page.lines if abs(other.polygon[0][1] - box[1]) < 0.3 * height]
            box = (
                bounds(point for other in row for point in other.polygon)[0],
                box[1],
                max(o.polygon[1][0] for o in row),
                box[3],
            )
        elif rng.random() < 0.4:
            box = _some_words(rng, line)
        spare = height * rng.uniform(0, 0.6 if pen.by_hand else 0.2)
        page.stroke(rng, pen, (box[0] - spare, box[1], box[2] + spare, box[3]))


def _print_over(rng: random.Random, page: MarkedPage, line: Line, in_prose: bool) -> None:
    """Something that is no mark, such as a link, a rule, a band, a cell, a logo or a printed underline."""
    left, top, right, bottom = bounds(line.polygon)
    height, layer = bottom - top, Image.new("RGB", page.image.size, "white")
    pen, thick = ImageDraw.Draw(layer), max(1, round(height * rng.uniform(0.03, 0.1)))
    house = rng.choice([(0, 0, 0), (130, 130, 130), colour(rng.random(), rng.uniform(0.5, 1), rng.uniform(0.4, 0.9))])
    start, end = left - height * rng.choice([0, 0.4, 1, 30]), right + height * rng.choice([2.5, 4, 30, 30])
    under, black = bottom + height * rng.uniform(-0.1, 0.2), (rng.choice([0, 0, 0, 60, 120]),) * 3
    forms = ["link", "link", "coloured", "struck", "rule", "band", "underlined", "underlined", "framed"]
    match rng.choice(forms if in_prose else [*forms, "band", "band", "cell", "framed", "underlined", "logo", "screen"]):
        case "link" | "coloured" as what:
            left, _, right, _ = _some_words(rng, line)
            hue = rng.uniform(0.55, 0.72) if what == "link" and rng.random() < 0.85 else rng.random()
            ink = colour(hue, rng.uniform(0.65, 1), rng.uniform(0.55, 1))
            box = round(left), round(top), round(right) + 1, round(bottom + 0.15 * height)
            words = page.image.crop(box)
            page.image.paste(ImageChops.screen(words, Image.new("RGB", words.size, ink)), box)
            if what == "link":
                ImageDraw.Draw(page.image).line((left, under, right, under), ink, thick)
        case "struck":
            left, _, right, _ = _some_words(rng, line)
            pen.line((left, top + 0.58 * height, right, top + 0.58 * height), rng.choice([house, (230, 30, 30)]), thick)
        case "rule":
            y = rng.choice([bottom + height * rng.uniform(0.1, 0.5), top - height * rng.uniform(0.1, 0.4)])
            pen.line((start - height * in_prose, y, end, y), house, thick)
        case "band":
            hue, pad, shade = rng.random(), height * rng.uniform(0.1, 0.6), rng.uniform(0.7, 1)
            like_highlighter = shade > 0.9 and (pad < 0.3 * height or 0.1 < hue < 0.2)
            fill = colour(hue, rng.uniform(0, 0.2 if like_highlighter else 0.5), shade)
            border = rng.choice([None, None, black])
            pen.rectangle((start - 0.3 * height, top - pad, end, bottom + pad), fill, border, thick)
        case "screen":  # a band of dots, as a fax or a laser printer makes it
            dots = degrade.clouds(rng, (round(height * rng.uniform(1.3, 2.6)), round(end - start + height)), 1.5)
            corner = round(start - height), round((top + bottom - len(dots)) / 2)
            layer.paste(degrade.as_image(255 - 200 * (dots - rng.uniform(0, 0.8))), corner)
        case "logo":
            beside, above = height * rng.uniform(0.3, 1), height * rng.uniform(0.5, 1.6)
            shape = Image.new("L", layer.size)
            around = left - beside, top - above, right + beside, bottom + above
            ImageDraw.Draw(shape).rounded_rectangle(around, height * rng.uniform(0, 3), 255)
            reversed_out = ImageChops.screen(ImageChops.invert(page.image), Image.new("RGB", layer.size, house))
            page.image.paste(reversed_out, mask=shape)
        case "framed":
            beside, pad = height * rng.uniform(0.1, 0.6), height * rng.uniform(0.05, 0.35)
            for down in 0, rng.choice([0, 0, -1, 1]) * (height + 2 * pad) * (not in_prose):
                around = left - beside, top - pad + down, right + beside, bottom + pad + down
                pen.rectangle(around, None, black, thick)
        case "cell":
            pad, sides = height * rng.uniform(0.1, 0.6), [height * rng.uniform(0.2, 0.8), height * rng.uniform(0.8, 5)]
            rng.shuffle(sides)
            pen.rectangle((left - sides[0], top - pad, right + sides[1], bottom + pad), None, house, thick)
        case "underlined":
            left, _, right, _ = rng.choice([_some_words(rng, line), bounds(line.polygon)])
            pen.line((left, under, right, under), black, thick)
    page.image = ImageChops.multiply(page.image, layer)
