"""What STNet learns from: lines, SynthDoG-style pages, tables and labelled documents, each with its samples."""

import random
import string
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from faker import Faker
from PIL import Image

from seetell.core.geometry import Polygon, Transform, bounds, rectangle
from seetell.core.schema import FIELDS
from seetell.datasets.augmentation import degrade
from seetell.datasets.augmentation.pictures import capture_sheet
from seetell.datasets.generators import text_lines
from seetell.datasets.generators.commerce import markets
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.datasets.rendering.typefaces import Face, choose_face, choose_printer_face, families, has_glyph
from seetell.datasets.tables import Table
from seetell.datasets.tvg import Pair
from seetell.models.stnet.batches import Sample, Scene
from seetell.models.stnet.config import SPOT_CLASSES
from seetell.models.stnet.tasks import ITEM_KEYS, QUESTIONS, Clues, Mark, Piece, Prompt, flatten

TextLine = tuple[Polygon, str]
SPOTS = 768  # of a page, at most
SPOT_INDEX = {name: index for index, name in enumerate(SPOT_CLASSES)}
REAL_LINE = 24  # px: the usual height of a line on a scanned receipt
OCR_LINES = 6  # lines of a page that OCR is asked for


def read_sample(lines: Sequence[TextLine]) -> Sample:
    return Prompt(Mark.READ), [Piece(Mark.SEE, text, polygon) for polygon, text in lines]


def ocr_samples(rng: random.Random, lines: Sequence[TextLine]) -> list[Sample]:
    chosen = rng.sample(lines, min(OCR_LINES, len(lines)))
    return [(Prompt(Mark.OCR, polygon=polygon), [Piece(Mark.TEXT, text)]) for polygon, text in chosen]


def vqa_sample(question: str, text: str, polygon: Polygon | None = None, clues: Clues = (None, None)) -> Sample:
    """An answer without a polygon has its <see> too, but no see loss."""
    return Prompt(Mark.VQA, question, clues=clues), [Piece(Mark.SEE, text, polygon)] if text else []


def text_scene(rng: random.Random, image: Image.Image, lines: Sequence[TextLine]) -> Scene:
    return Scene(image, [*ocr_samples(rng, lines), read_sample(lines)])


def tvg_scene(rng: random.Random, table: Table, pairs: Sequence[Pair]) -> Scene:
    samples = [vqa_sample(pair.question, pair.answer, pair.polygon, _clues(table, pair)) for pair in pairs]
    samples += ocr_samples(rng, table.lines())
    return Scene(table.image(), rng.sample(samples, len(samples)) or [read_sample([])])


def _clues(table: Table, pair: Pair) -> Clues:
    """The cells of the answer's row and of its column whose text the question has."""
    answer = next((cell for cell in table.cells if pair.polygon and cell.polygon == pair.polygon), None)
    if not answer:
        return None, None
    named = sorted((c for c in table.cells if c.text and c.text in pair.question), key=lambda cell: -len(cell.text))
    return (
        next((c.polygon for c in named if c.row == answer.row and c.column < answer.column), None),
        next((c.polygon for c in named if c.header and (c.row, answer.column) in c.places), None),
    )


@cache
def english_words() -> list[str]:
    return Faker("en_US").get_words_list()


def _token(rng: random.Random) -> str:
    """A word or a figure, most of which cannot be guessed from their start."""
    if rng.random() < 0.5:
        return text_lines.figures(rng).split()[0][:10]
    word = text_lines.scrambled(rng, rng.choice(english_words()), string.ascii_lowercase)[:10]
    return rng.choice([str.lower, str.upper, str.title])(word)


def _style(rng: random.Random) -> Style:
    face = choose_printer_face(rng) if rng.random() < 0.3 else choose_face(rng, rng.choice(["sans", "serif", "mono"]))
    return Style(face, rng.uniform(20, 28))


def line_scene(rng: random.Random) -> Scene:
    """The curriculum's start: one short line, anywhere on a small clean strip."""
    sheet, style, text = Sheet(192, 64), _style(rng), _token(rng)
    while style.width(text) > sheet.width - 8:
        text = text[:-1]
    x, y = rng.uniform(4, sheet.width - 4 - style.width(text)), rng.uniform(2, sheet.height - 2 - style.size)
    lines = [(rectangle(*sheet.write(x, y, text, style)), text)]
    return text_scene(rng, sheet.draw(), lines)


def pairs_scene(rng: random.Random) -> Scene:
    """A few captions with their values, so that an answer must be found before it is read."""
    sheet, style, y = Sheet(384, 128), _style(rng), rng.uniform(2, 20)
    lines, samples = list[TextLine](), []
    for caption in rng.sample(english_words(), 4):
        printed, value, left = rng.choice([str.upper, str.title])(caption), _token(rng), rng.uniform(4, 24)
        room = sheet.width - left - style.width(printed + value) - 4
        if y + style.size < sheet.height and room > 1.2 * style.size:
            box = sheet.write(left, y, printed, style)
            polygon = rectangle(*sheet.write(box[2] + rng.uniform(1.2 * style.size, room), y, value, style))
            lines += [(rectangle(*box), printed), (polygon, value)]
            samples.append(vqa_sample(f"What is the {caption.lower()}?", value, polygon, (rectangle(*box), None)))
        y += style.size * rng.uniform(1.05, 1.6)
    image = degrade.printed(rng, sheet.draw(), style.size) if rng.random() < 0.5 else sheet.draw()
    return Scene(image, [*samples, *ocr_samples(rng, lines)[:2], read_sample(lines)])


@cache
def han_faces() -> list[Face]:
    return [face for family in families("foreign") if has_glyph(face := Face(family[0]), "货")]


@cache
def chinese_words() -> list[str]:
    return Faker("zh_CN").get_words_list()


def synthdog_scene(rng: random.Random, words: Sequence[str], chinese: bool) -> Scene:
    """As Donut's SynthDoG: blocks of running text on a sheet, which lies on a ground and is photographed."""
    sheet, lines = Sheet(rng.randint(480, 860), rng.randint(400, 1100)), list[TextLine]()
    columns, margin, space = rng.choice([1, 1, 2, 3]), rng.uniform(15, 50), "" if chinese else " "
    measure, at = (sheet.width - margin) / columns - margin, rng.randrange(len(words))
    for column in range(columns):
        y = margin
        while y < sheet.height - margin - 30:
            style = Style(rng.choice(han_faces()), rng.uniform(20, 28)) if chinese else _style(rng)
            for _ in range(rng.randint(1, 6)):
                text = ""
                while style.width(longer := f"{text}{space}{words[at % len(words)]}".strip()) < measure:
                    text, at = longer, at + 1
                if text and y + style.size < sheet.height - margin:
                    lines.append((rectangle(*sheet.write(margin + column * (measure + margin), y, text, style)), text))
                y, at = y + style.size * 1.2, at + (not text)
            y += rng.uniform(0, 3) * style.size
    image, transform = capture_sheet(rng, sheet, "photo" if rng.random() < 0.6 else "scan")
    return moved(text_scene(rng, image, lines), image, transform)


def document_scene(rng: random.Random, image: Image.Image, document: LabelledDocument, page: int) -> Scene:
    """Questions on fields, some of which are not printed, and the line items or the whole text."""
    lines = document.pages[page - 1].lines

    def pieces(label: Label) -> list[Piece]:
        spans = [(lines[span.line], span.start, span.end) for span in label.spans if span.page == page]
        return [Piece(Mark.SEE, line.text[start:end], line.part(start, end)[0]) for line, start, end in spans]

    printed = [(label, found) for label in document.labels if (found := pieces(label))]
    first = {label.name: found for label, found in reversed(printed)}
    names = [name for name in FIELDS if name in first or rng.random() < 0.3]
    samples: list[Sample] = [(Prompt(Mark.VQA, QUESTIONS[name]), first.get(name, [])) for name in names]
    samples.append(vqa_sample(QUESTIONS["type"], document.type))
    texts = [(line.polygon, line.text) for line in lines]
    samples = rng.sample(samples, len(samples)) + ocr_samples(rng, texts)[:3]
    long = [(Prompt(Mark.VQA, QUESTIONS["parse"]), _menu(printed)), read_sample(texts)]  # last, as they may be cut
    return Scene(image, [*samples, rng.choice(long)], _spots(rng, document, page))


def _spots(rng: random.Random, document: LabelledDocument, page: int) -> np.ndarray:
    """A sample of the page's characters, which favours those of values and captions."""
    names = {
        (span.line, at): SPOT_INDEX.get(label.name, 0)
        for label in document.labels
        for span in label.spans
        if span.page == page
        for at in range(span.start, span.end)
    }
    spots = []
    for number, line in enumerate(document.pages[page - 1].lines):
        start = 0
        for word in line.words:
            left, top, right, bottom = bounds(word.polygon)
            for at, char in enumerate(word.text):
                if (name := names.get((number, start + at), 0)) or rng.random() < 0.5:
                    x = left + (right - left) * (at + 0.5) / len(word.text)
                    spots.append((x, (top + bottom) / 2, char.encode()[-1], name))
            start += len(word.text) + 1
    return np.array(rng.sample(spots, min(SPOTS, len(spots)))).reshape(-1, 4)


def _menu(printed: list[tuple[Label, list[Piece]]]) -> list[Piece]:
    rows: dict[int, dict[str, Any]] = {}
    for key, column in ITEM_KEYS.items():
        for label, found in printed:
            if label.name == f"item.{column}":
                rows.setdefault(label.row or 0, {}).setdefault(key, found)
    items = [rows[row] for row in sorted(rows)]
    polygons = (piece.polygon for item in items for found in item.values() for piece in found)
    menu = [{key: [piece.text for piece in found] for key, found in item.items()} for item in items]
    return list(flatten({"menu": menu} if menu else {}, lambda key, text: next(polygons)))


def in_latin(rng: random.Random, generate: Callable[[random.Random], Generated]) -> Generated:
    """A document in Latin letters, which are all that the compact encoder's stem has learned to read."""
    while True:
        generated = generate(rng)
        if markets()[generated.facts["locale"]].is_latin:
            return generated


def latin_scene(rng: random.Random, generate: Callable[[random.Random], Generated] = generate_document) -> Scene:
    return generated_scene(rng, in_latin(rng, generate))


def generated_scene(rng: random.Random, generated: Generated) -> Scene:
    page = rng.randint(1, len(generated.sheets))
    image, transform = capture_sheet(rng, generated.sheets[page - 1], rng.choice(["clean", "scan", "scan", "photo"]))
    return moved(document_scene(rng, image, generated.labelled(), page), image, transform)


def moved(scene: Scene, image: Image.Image, transform: Transform) -> Scene:
    def carried(part: Any) -> Any:
        return part._replace(polygon=part.polygon and transform.polygon(part.polygon))

    spots = np.hstack([transform(scene.spots[:, :2]), scene.spots[:, 2:]])
    return Scene(image, [(carried(prompt), list(map(carried, pieces))) for prompt, pieces in scene.samples], spots)


def augmented(rng: random.Random, scene: Scene) -> Scene:
    """A real page at another size, a little turned, and often captured once more. Printing it again could erase it."""
    scale, image = rng.uniform(0.7, 1.15), scene.image.convert("L")
    size = max(1, round(image.width * scale * rng.uniform(0.9, 1.1))), max(1, round(image.height * scale))
    scaling, turn = Transform.scale(size[0] / image.width, size[1] / image.height), Transform.turn(rng.gauss(0, 0.012))
    left, top, right, bottom = bounds(turn(rectangle(0, 0, *size)))
    placing = turn.then(Transform.shift(-left, -top))
    image = placing.warp(image.resize(size, degrade.BICUBIC), (round(right - left), round(bottom - top)), 255)
    if rng.random() < 0.5:
        image = degrade.captured(rng, image, REAL_LINE * scale)
    return moved(scene, image, scaling.then(placing))


def band(rng: random.Random, scene: Scene, height: int) -> Scene:
    """A strip across a page, round one of its answers, with the samples that can be answered from it."""
    answers = [piece.polygon for _, pieces in scene.samples for piece in pieces if piece.polygon]
    if scene.image.height <= height or not answers:
        return scene
    top = int(np.clip(rng.choice(answers)[0][1] - rng.uniform(0.2, 0.8) * height, 0, scene.image.height - height))
    return rows_of(scene, top, height)


def rows_of(scene: Scene, top: int, height: int) -> Scene:
    """Those rows of a page. If they answer nothing, it is the whole page."""

    def inside(part: Piece | Prompt) -> bool:
        return not part.polygon or top <= bounds(part.polygon)[1] <= bounds(part.polygon)[3] <= top + height

    samples = [
        (prompt, list(filter(inside, pieces)))
        for prompt, pieces in scene.samples
        if prompt.task == Mark.READ or (inside(prompt) and all(map(inside, pieces)))
    ]
    strip = scene.image.crop((0, top, scene.image.width, top + height))
    spots = scene.spots[(top < scene.spots[:, 1]) & (scene.spots[:, 1] < top + height)]
    return moved(Scene(strip, samples, spots), strip, Transform.shift(0, -top)) if samples else scene
