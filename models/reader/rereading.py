"""The second look: the close recogniser reads the doubtful words of a line again."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from seetell.models.reader.alphabet import SPACE
from seetell.models.reader.crops import Pyramid
from seetell.models.reader.language import LanguageModel
from seetell.models.reader.recognition import (
    DOUBTFUL,
    LEGIBLE,
    SHORT_WORDS,
    Decoded,
    LineReading,
    closer_framing,
    recognise,
)
from seetell.models.reader.strips import MARGIN, STRIDE
from seetell.models.reader.tracks import Track
from seetell.models.runtime import Network

SURE_AMOUNT = 0.97  # the confidence from which an amount is not read again; other words need DOUBTFUL
AMOUNT = re.compile(r"\d[.,]\d")
CROWDED = 0.42  # characters a column. Beyond this, CTC has no room for a blank between doubled letters.
CONTEXT = 0.5  # line heights that are shown on either side of the words, and whose reading is dropped
BEYOND = 0.15  # line heights that are shown past a line's end, where the detector may have left out a minus or a point
NEAR = 2.5  # line heights: doubtful words that stand closer than this are read together


class Stretch(NamedTuple):
    """Characters `start` to `stop` of a line, between two spaces or the line's ends."""

    line: int
    start: int
    stop: int


def reread(network: Network, language: LanguageModel, page: Pyramid, readings: Sequence[LineReading]) -> list[Decoded]:
    """The first readings, with the doubtful words replaced."""
    tracks, first = [each.track for each in readings], [each.decoded for each in readings]
    stretches = [Stretch(number, *ends) for number, each in enumerate(readings) for ends in _doubtful(each)]
    shown = [_shown(tracks[line], first[line], start, stop) for line, start, stop in stretches]
    looks = [
        (tracks[line].part(*shares), closer_framing(tracks[line], first[line]))
        for (line, _, _), shares in zip(stretches, shown, strict=True)
    ]
    lines = list(first)
    # From the right, so that the places of a line's earlier characters still hold.
    for stretch, shares, second in reversed(list(zip(stretches, shown, recognise(network, page, looks), strict=True))):
        if second.confidence < DOUBTFUL:
            second = second.along(language.best_path(second.probabilities))
        second = _in_columns_of(first[stretch.line], tracks[stretch.line], second, shares)
        lines[stretch.line] = _spliced(lines[stretch.line], second, stretch.start, stretch.stop)
    return lines


def _doubtful(reading: LineReading) -> list[tuple[int, int]]:
    track, line, count = reading.track, reading.decoded, len(reading.text)
    if count > CROWDED * len(line.probabilities):
        return [(0, count)]
    if line.confidence >= SURE_AMOUNT or line.legibility <= LEGIBLE:
        return []
    if line.confidence < DOUBTFUL and SHORT_WORDS.search(reading.text):  # In letter-spaced print no space is sure.
        return [(0, count)]
    spaces = [at for at, index in enumerate(line.classes) if index == SPACE and line.confidences[at] >= DOUBTFUL]
    near, found = NEAR * track.height / track.length * len(line.probabilities), list[tuple[int, int]]()
    for before, stop in pairwise([-1, *spaces, count]):
        enough = SURE_AMOUNT if AMOUNT.search(reading.text, before + 1, stop) else DOUBTFUL
        if math.prod(line.confidences[before + 1 : stop]) < enough:
            is_near = found and line.middles[before] - line.middles[found[-1][1]] < near
            found.append((found.pop()[0] if is_near else before + 1, stop))
    return found


def _shown(track: Track, line: Decoded, start: int, stop: int) -> tuple[float, float]:
    """The shares of the track between which the second look is cropped."""
    margin, context = MARGIN * track.height / track.length, CONTEXT * track.height / track.length
    pitch = STRIDE / line.width * (1 + 2 * margin)
    beyond = BEYOND * track.height / track.length
    left = line.middles[start - 1] * pitch - margin - context if start else -beyond
    right = line.middles[stop] * pitch - margin + context if stop < len(line.classes) else 1 + beyond
    return min(max(-beyond, left), max(0.0, 1 - context)), max(min(1 + beyond, right), min(1.0, context))


def _in_columns_of(line: Decoded, track: Track, part: Decoded, shares: tuple[float, float]) -> Decoded:
    """The reading of a part of the track, with its characters placed in the columns of the whole line."""
    margin = MARGIN * track.height / track.length
    column = (1 + 2 * margin) / line.width  # as a share of the track, over STRIDE
    scale = (shares[1] - shares[0] + 2 * margin) / part.width / column
    return replace(part, middles=[shares[0] / column / STRIDE + middle * scale for middle in part.middles])


def _spliced(line: Decoded, second: Decoded, start: int, stop: int) -> Decoded:
    """The line with those characters as they were read again. Where both readings agree, the confidence rises."""
    left = line.middles[start - 1] if start else -math.inf
    right = line.middles[stop] if stop < len(line.classes) else math.inf
    kept = [at for at, middle in enumerate(second.middles) if left < middle < right]
    while kept and second.classes[kept[0]] == SPACE:
        del kept[0]
    while kept and second.classes[kept[-1]] == SPACE:
        del kept[-1]
    # A character that only the wider look finds before a line may be a pen stroke or a rule, so it must be sure.
    is_added = not start and [second.classes[at] for at in kept[1:]] == line.classes[:stop]
    if is_added and second.confidences[kept[0]] < DOUBTFUL:
        del kept[0]
    classes, confidences = [second.classes[at] for at in kept], [second.confidences[at] for at in kept]
    if classes == line.classes[start:stop]:
        both = zip(line.confidences[start:stop], confidences, strict=True)
        confidences = [max(new, 0.75 * old + 0.25 * new) for old, new in both]
    return replace(
        line,
        classes=[*line.classes[:start], *classes, *line.classes[stop:]],
        middles=[*line.middles[:start], *(second.middles[at] for at in kept), *line.middles[stop:]],
        confidences=[*line.confidences[:start], *confidences, *line.confidences[stop:]],
    )
