"""Where a value stood on an approved document, and the same place on a later one.

A place is known by its caption, by the words around it and by the look of its text, never by coordinates: totals move
down the page as items are added, and no two scans lie alike.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from rapidfuzz import fuzz, process

from seetell.core.values.words import letters
from seetell.core.vendors.layout import SAME_ROW, FormLayout

ANCHORS = 14  # words that are kept around a value
LINES_TRIED = 5
PRINTINGS_TRIED = 30  # of one anchor's word
SAME_TEXT = 0.8  # how like the approved text a printing of a constant value must be


class Anchor(NamedTuple):
    key: str
    across: float  # from the word's left edge to the value's, in line heights
    down: float
    weight: float


class Spot(BaseModel):
    """One printed line of a value."""

    text: str
    edges: tuple[str, str]  # the shapes of the characters before and after it
    width: float
    caption: str
    anchors: list[Anchor]


class Sighting(NamedTuple):
    run: range
    score: float  # from 0 to 1
    context: float  # the part of the score that the caption and the anchors give


def spot_of(layout: FormLayout, run: range, is_stable: np.ndarray) -> Spot:
    """`is_stable` marks the pieces that later documents can be expected to print too."""
    left, right, middle = layout.left[run[0]], layout.right[run[-1]], layout.middle[run[0]]
    down, gap = middle - layout.middle, np.maximum(0, np.maximum(left - layout.right, layout.left - right))
    is_caption = (np.abs(down) < SAME_ROW) & (layout.left < left)
    weights = np.where(is_caption, 2 / (1 + gap / 30), 1 / (1 + np.abs(down) / 2 + gap / 10)) * is_stable
    weights[run.start : run.stop] = 0
    anchors = [
        Anchor(layout.pieces[i].key, round(left - layout.left[i], 1), round(down[i], 1), round(weights[i], 2))
        for i in np.argsort(-weights)[:ANCHORS]
        if weights[i] > 0.05
    ]
    before, text, after = layout.texts(run)
    edges, caption = (_shape(before), _shape(after)), layout.caption(run[0])
    return Spot(text=text, edges=edges, width=round(right - left, 1), caption=caption, anchors=anchors)


def by_place(layout: FormLayout, spot: Spot) -> list[Sighting]:
    """Texts that stand where the value stood and look like it, the best first and one for each line."""
    votes = _votes(layout, spot)
    lines = dict.fromkeys(layout.line_of(piece) for piece in np.argsort(-votes)[:60].tolist() if votes[piece] > 0.1)
    shape, found = _shape(spot.text), []
    for line in list(lines)[:LINES_TRIED]:
        sightings = []
        for run, context in _runs(layout, spot, line, votes, least=0.5 * votes[line.start : line.stop].max()):
            before, text, after = layout.texts(run)
            edges = (_shape(before) == spot.edges[0]) + (_shape(after) == spot.edges[1])
            look = (fuzz.ratio(_shape(text), shape) + 2 * fuzz.ratio(_outline(_shape(text)), _outline(shape))) / 300
            if ("9" in shape) <= ("9" in _shape(text)) and not _cuts_a_word(after, spot):
                sightings.append(Sighting(run, context * (0.25 + 0.55 * look + 0.1 * edges), context))
        found += sorted(sightings, key=lambda each: -each.score)[:1]
    return sorted(found, key=lambda each: -each.score)


def by_text(layout: FormLayout, spot: Spot) -> list[Sighting]:
    """Printings of the same text, such as a name, with the one that stands in the same place first."""
    wanted = letters(spot.text)
    keys = {line: key for line, key in layout.line_keys.items() if len(key) >= SAME_TEXT * len(wanted)}
    lines = process.extract(wanted, keys, scorer=fuzz.partial_ratio, score_cutoff=100 * SAME_TEXT, limit=20)
    votes, found = _votes(layout, spot) if lines else np.zeros(0), []
    for _, _, line in lines:
        sightings = []
        for run, context in _runs(layout, spot, layout.lines[line], votes, least=0):
            likeness = fuzz.ratio(layout.letters(run), wanted, score_cutoff=100 * SAME_TEXT) / 100
            _, text, after = layout.texts(run)
            if likeness and not _cuts_a_word(after, spot):
                likeness += fuzz.ratio(text, spot.text) / 5000  # this settles the punctuation at its ends
                sightings.append(Sighting(run, 0.7 * likeness + 0.28 * context, context))
        found += sorted(sightings, key=lambda each: -each.score)[:1]
    return sorted(found, key=lambda each: -each.score)


def _votes(layout: FormLayout, spot: Spot) -> np.ndarray:
    """For each piece, the share of the anchors that put the value there."""
    votes, total = np.zeros(len(layout.pieces)), 1e-6
    for key, across, down, weight in spot.anchors:
        printings = layout.index.get(key, [])[:PRINTINGS_TRIED]
        total += weight if printings else weight / 2  # a word that is nowhere may have belonged to that one document
        if printings:
            left, middle = layout.left[printings, None] + across, layout.middle[printings, None] + down
            aside = np.maximum(0, np.maximum(left - layout.right, layout.left - left - spot.width))
            misses = (aside / (2 + 0.2 * abs(across))) ** 2 + ((layout.middle - middle) / (0.6 + 0.15 * abs(down))) ** 2
            votes += weight * np.exp(-np.minimum(misses.min(0), 50))
    return votes / total


def _runs(
    layout: FormLayout, spot: Spot, line: range, votes: np.ndarray, least: float
) -> Iterator[tuple[range, float]]:
    """The runs of a line that are short enough to be the value, each with how well its surroundings agree."""
    longest = 2 * len(spot.text) + 12
    trust = min(0.55, 0.15 + 0.1 * len(spot.caption))  # in the caption, against the anchors
    for start in line:
        if votes[start] < least:
            continue
        context = trust * fuzz.ratio(layout.caption(start), spot.caption) / 100 + (1 - trust) * votes[start]
        for stop in range(start + 1, line.stop + 1):
            if layout.pieces[stop - 1].span.end - layout.pieces[start].span.start > longest:
                break
            yield range(start, stop), float(context)


def _cuts_a_word(after: str, spot: Spot) -> bool:
    """A value ends within a word only where the approved one did."""
    return after.isalnum() and not spot.edges[1].isalnum()


def _shape(text: str) -> str:
    """`INV-204` is `aaa-999`."""
    return re.sub(r"\d", "9", re.sub(r"[^\W\d]", "a", text))


def _outline(shape: str) -> str:
    """A shape at any length: `9,999.99` is `9.9`, and `aaa aaaa` is `a`."""
    return re.sub(r"a[a ]*a", "a", re.sub(r"9+(?:[.,' ]999(?!9))*", "9", shape))
