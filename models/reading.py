"""A page's text: its own, or what a reader finds in its pixels."""

from collections.abc import Callable

from seetell.core.documents import Page
from seetell.core.geometry import Transform
from seetell.core.order import in_reading_order
from seetell.core.text import Line, PageText, Word
from seetell.models.catalogue import PageReader


def page_text(page: Page, load: Callable[[], PageReader]) -> PageText:
    """A born-digital page does not wait for the reader to load."""
    lines = page.lines
    if lines is None:
        reader = load()
        image = page.image(reader.mode)
        to_page = Transform.scale(page.width / image.width, page.height / image.height)
        lines = in_reading_order(Line.of(_moved(words, to_page), page.number) for words in reader.read(image))
    return PageText(page.number, page.width, page.height, page.unit, lines)


def _moved(words: list[Word], transform: Transform) -> list[Word]:
    polygons = transform([word.polygon for word in words]).round(1).tolist()
    return [
        Word(word.text, word.confidence, (tuple(a), tuple(b), tuple(c), tuple(d)))
        for word, (a, b, c, d) in zip(words, polygons, strict=True)
    ]
