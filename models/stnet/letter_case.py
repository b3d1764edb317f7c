"""The printed case and place of each character of a transcript in capitals, such as SROIE's.

The built-in reader supplies them. The letters themselves stay the transcript's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from seetell.core.geometry import Polygon, bounds, cut
from seetell.datasets.tables.table import open_image
from seetell.models import catalogue
from seetell.models.stnet.batches import UNKNOWN_CLASS, Scene

_reader = cache(lambda: catalogue.load("reader", "reader"))


class Character(NamedTuple):
    text: str
    x: float
    y: float


@cache
def read_characters(image: Path) -> list[Character]:
    found = []
    for word in (word for line in _reader().read(open_image(str(image)).convert("L")) for word in line):
        for at, char in enumerate(word.text):
            x, y = np.mean(cut(word.polygon, at / len(word.text), (at + 1) / len(word.text)), 0).tolist()
            found.append(Character(char, x, y))
    return found


def _matches(text: str, polygon: Polygon, characters: Sequence[Character]) -> Iterator[tuple[int, Character, bool]]:
    """Each index in the text that has a counterpart in the polygon, with that and whether the two are one letter."""
    left, top, right, bottom = bounds(polygon)
    reach, margin = bottom - top, (bottom - top) / 5
    read = [c for c in characters if left - reach < c.x < right + reach and top + margin < c.y < bottom - margin]
    read.sort(key=lambda character: character.x)
    printed = [at for at, char in enumerate(text) if not char.isspace()]
    for edit in Levenshtein.opcodes([text[at].upper() for at in printed], [c.text.upper() for c in read]):
        if edit.tag in ("equal", "replace"):
            for at, found in zip(printed[edit.src_start : edit.src_end], read[edit.dest_start :], strict=False):
                yield at, found, edit.tag == "equal"


def printed_case(text: str, polygon: Polygon | None, characters: Sequence[Character]) -> str:
    """A letter that the reader missed takes the case of the letter before it."""
    matches = _matches(text, polygon, characters) if polygon else ()
    lower = {at: found.text.islower() for at, found, same in matches if same}
    cased = ""
    for at, char in enumerate(text):
        cased += char.lower() if lower.get(at, cased[-1:].islower()) else char
    return cased


def as_printed(scene: Scene, lines: Sequence[tuple[Polygon, str]], characters: Sequence[Character]) -> Scene:
    """The scene with its answers in their printed case, and with a spot for each character of its lines."""
    samples = [
        (prompt, [p._replace(text=printed_case(p.text, p.polygon or prompt.polygon, characters)) for p in pieces])
        for prompt, pieces in scene.samples
    ]
    spots = []
    for polygon, text in lines:
        cased = printed_case(text, polygon, characters)
        spots += [(c.x, c.y, cased[at].encode()[-1], UNKNOWN_CLASS) for at, c, _ in _matches(text, polygon, characters)]
    return replace(scene, samples=samples, spots=np.reshape(spots, (-1, 4)))
