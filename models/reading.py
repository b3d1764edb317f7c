"""A page's text: its own, and what a reader finds in the pixels that its own text does not explain."""

import hashlib
from collections.abc import Callable
from weakref import WeakKeyDictionary

from PIL import Image

from seetell.core.documents import Page
from seetell.core.documents.merging import verified, without_repeats
from seetell.core.geometry import Box, Transform, bounds, corners_of
from seetell.core.order import in_reading_order
from seetell.core.text import UNKNOWN, Line, PageText, Word
from seetell.models.catalogue import PageReader

LEGIBLE = 0.3  # the confidence of a word in artwork
MAX_REMEMBERED = 100  # patches
_PATCHES_READ: WeakKeyDictionary[PageReader, dict[object, list[list[Word]]]] = WeakKeyDictionary()


def page_text(page: Page, load: Callable[[], PageReader]) -> PageText:
    """A plain born-digital page does not wait for the reader to load."""
    if page.lines is None:
        reader = load()
        image = page.image(reader.mode)
        lines = in_reading_order(_placed(reader.read(image), image, (0, 0, page.width, page.height), page.number))
    elif page.patches or page.unverified:
        reader = load()
        own = verified(page.lines, page.unverified, _read_unverified(page, reader))
        lines = in_reading_order([*own, *without_repeats(_read_patches(page, reader), own)])
    else:
        lines = page.lines
    return PageText(page.number, page.width, page.height, page.unit, lines)


def _read_unverified(page: Page, reader: PageReader) -> list[Line]:
    """What the pixels say where the fonts are in doubt. All else is blanked, to save reading it."""
    if not page.unverified:
        return []
    whole = page.image(reader.mode)
    image, scale = Image.new(whole.mode, whole.size, "white"), whole.width / page.width
    for line in page.unverified:
        left, top, right, bottom = (scale * side for side in bounds(line.polygon))
        margin = 0.2 * min(right - left, bottom - top) + 2
        box = max(0, int(left - margin)), max(0, int(top - margin)), int(right + margin), int(bottom + margin)
        image.paste(whole.crop((*box[:2], min(box[2], whole.width), min(box[3], whole.height))), box[:2])
    return _placed(reader.read(image), image, (0, 0, page.width, page.height), page.number)


def _read_patches(page: Page, reader: PageReader) -> list[Line]:
    lines = []
    for box, draw in page.patches:
        image = draw(reader.mode)
        lines += _placed(_without_drawings(_read_once(reader, image)), image, box, page.number)
    return lines


def _read_once(reader: PageReader, image: Image.Image) -> list[list[Word]]:
    """A letterhead comes again on each page, and on each of a vendor's documents."""
    known = _PATCHES_READ.setdefault(reader, {})
    key = image.size, hashlib.sha256(image.tobytes()).digest()
    if (lines := known.get(key)) is None:
        if len(known) >= MAX_REMEMBERED:
            known.clear()
        lines = known[key] = reader.read(image)
    return lines


def _without_drawings(lines: list[list[Word]]) -> list[list[Word]]:
    """An emblem, an icon or a bar code reads as a stray character or with no confidence."""

    def has_word(words: list[Word]) -> bool:
        return any(word.confidence >= LEGIBLE and len(word.text.replace(UNKNOWN, "")) > 1 for word in words)

    is_print = sum(map(has_word, lines)) > 3  # among several lines, a lone digit is a quantity
    return [words for words in lines if has_word(words) or (is_print and words[0].text.isdigit())]


def _placed(lines: list[list[Word]], image: Image.Image, box: Box, number: int) -> list[Line]:
    """Lines in the page's frame, from those in an image that shows `box`."""
    left, top, right, bottom = box
    to_page = Transform.scale((right - left) / image.width, (bottom - top) / image.height).then(
        Transform.shift(left, top)
    )
    corners = to_page(corners_of(word.polygon for words in lines for word in words)).round(1).reshape(-1, 8)
    polygons = (((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in corners.tolist())
    return [Line.of([Word(word.text, word.confidence, next(polygons)) for word in words], number) for words in lines]
