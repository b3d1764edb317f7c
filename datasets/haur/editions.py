"""HAUR-5 as the paper describes it, a harder edition, and the short passages that compact OCR-Mix learns from."""

import random

from seetell.core.marks import KINDS, Kind
from seetell.datasets.haur.novels import Paragraph, Split, chunks, novels, short_sentences
from seetell.datasets.haur.pages import MarkedPage, Passage, book_face, photographed
from seetell.datasets.rendering.render import Style

PARAGRAPH_IMAGES = 6_703  # the other styles have 7,750 (boxes 7,749), which makes 37,702


def place(index: int) -> tuple[Kind, Split, int]:
    """An image's style, its split, and its number within the style. The first 37,702 have the paper's counts."""
    number, style = divmod(index, 5)
    if number >= PARAGRAPH_IMAGES:
        number, style = divmod(index - PARAGRAPH_IMAGES, 4)
    tenth = (number + 2 * style) % 10
    return KINDS[style], "test" if tenth == 9 else "validation" if tenth == 8 else "train", number


def choose_chunk(rng: random.Random, folder: str, split: Split, least_paragraphs: int = 1) -> list[Paragraph]:
    return rng.choice([chunk for chunk in chunks(rng.choice(novels(folder, split))) if len(chunk) >= least_paragraphs])


def plain_page(rng: random.Random, folder: str, split: Split, kind: Kind) -> MarkedPage:
    """One chunk with one mark drawn by software (section IV-A)."""
    chunk = choose_chunk(rng, folder, split, 1 + (kind == "paragraph"))
    return _marked_once(rng, chunk, Style(book_face(rng, split), rng.uniform(22, 30)), rng.uniform(28, 40), kind)


def hard_page(rng: random.Random, folder: str, split: Split, kind: Kind) -> MarkedPage:
    """None to three marks drawn by hand, the first of them of `kind`. Some cover only part of a sentence."""
    chunk, columns = choose_chunk(rng, folder, split, 1 + (kind == "paragraph")), rng.choice([1, 1, 2])
    style = Style(book_face(rng, split), rng.uniform(22, 30))
    passage = Passage(rng, chunk, style, rng.uniform(28, 40) if columns == 1 else rng.uniform(17, 23), columns)
    for each in [kind, *rng.choices(KINDS, k=2)][: rng.choices(range(4), [1, 5, 3, 1])[0]]:
        in_part = each not in ("box", "paragraph") and rng.random() < 0.3
        passage.mark(each, by_hand=True, span=passage.phrase(8) if in_part else None)
    return photographed(rng, passage.page, style.size) if rng.random() < 0.6 else passage.page


def short_page(rng: random.Random, folder: str, split: Split, kind: Kind) -> MarkedPage:
    """Three to five short sentences, each from anywhere in a novel, with one mark drawn by software."""
    sentences = rng.choices(short_sentences(rng.choice(novels(folder, split))), k=rng.choice([3, 3, 4, 5]))
    cuts = sorted(rng.sample(range(1, len(sentences)), rng.choice([1, 2] if kind == "paragraph" else [0, 0, 1])))
    chunk = [sentences[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return _marked_once(rng, chunk, Style(book_face(rng, split), rng.uniform(18, 26)), rng.uniform(14, 34), kind)


def _marked_once(rng: random.Random, chunk: list[Paragraph], style: Style, measure: float, kind: Kind) -> MarkedPage:
    starred = rng.randrange(len(chunk)) if kind == "paragraph" else None
    passage = Passage(rng, chunk, style, measure, starred=starred)
    passage.mark(kind, by_hand=False, span=None if starred is None else passage.paragraphs[starred])
    return passage.page


EDITIONS = {"haur5": plain_page, "haur5-hard": hard_page, "haur5-short": short_page}
