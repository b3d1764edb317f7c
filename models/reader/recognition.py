"""From crops to words: running a recogniser, and decoding its CTC output."""

import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise

import numpy as np

from seetell.core.text import Word
from seetell.models.reader.alphabet import BLANK, SPACE
from seetell.models.reader.crops import Framing, Pyramid
from seetell.models.reader.strips import MARGIN, STRIDE, pack
from seetell.models.reader.tracks import Track
from seetell.models.runtime import Network

STRIP = 1536  # px in one call of the network, whose maps then stay in the processor's cache
DOUBTFUL = 0.9  # a line of lower confidence gets a second look
LEGIBLE = 0.4  # a line whose characters have no higher confidence on average is not print
USUAL_PITCH = 0.5  # line heights a character
RULE = re.compile(r"[-=*_.~#+|]{3,}|[|_]+")
WORD = re.compile(r"[^ ]+")
SHORT_WORDS = re.compile(r"(?<![^ ])[^\W\d_]{1,2}(?: [^\W\d_]{1,2}){2,}(?![^ ])")
WORD_GAP = 1.4  # between the words of letter-spaced print, in usual distances between its letters


@dataclass(frozen=True)
class Decoded:
    """One reading of a line."""

    classes: list[int]  # of each character
    middles: list[float]  # of each character, in columns
    confidences: list[float]  # that each character is right
    probabilities: np.ndarray  # [columns, alphabet]
    width: int  # px of the crop

    def along(self, path: np.ndarray) -> "Decoded":
        """The same crop, read by another path through its columns."""
        return _decode(self.probabilities, path, [slice(0, len(path))], [self.width])[0]

    def text(self, alphabet: str) -> str:
        return "".join([alphabet[index] for index in self.classes])

    @cached_property
    def confidence(self) -> float:
        letters = [sure for index, sure in zip(self.classes, self.confidences, strict=True) if index != SPACE]
        return math.prod(letters) if self.classes else 0.0

    @cached_property
    def legibility(self) -> float:
        """The mean confidence of a character."""
        return sum(self.confidences) / max(1, len(self.confidences))


def recognise(
    network: Network, page: Pyramid, wanted: Sequence[tuple[Track, Framing]], barred: Sequence[int] = ()
) -> list[Decoded]:
    """Each line's likeliest reading that has none of the `barred` classes."""
    crops = page.crops(wanted)
    ends, decoded = list(accumulate(crop.shape[1] for crop in crops)), []
    for _, group in groupby(range(len(crops)), lambda index: ends[index] // STRIP):
        some = [crops[index] for index in group]
        strip, places = pack(some)
        scores = network(strip=strip)[0][0]  # logits, which become probabilities in place
        scores[:, list(barred)] = -np.inf
        path = scores.argmax(1)
        scores -= scores[np.arange(len(path)), path, None]
        np.exp(np.maximum(scores, -30, out=scores), out=scores)
        scores *= 1 / np.einsum("ij->i", scores)[:, None]
        decoded += _decode(scores, path, places, [crop.shape[1] for crop in some])
    return decoded


def _decode(probabilities: np.ndarray, path: np.ndarray, places: list[slice], widths: list[int]) -> list[Decoded]:
    """The text that a class for each column spells, for each of the lines that lie at these places in a strip."""
    columns, line = np.arange(len(path)), np.full(len(path), -1)
    for number, place in enumerate(places):
        line[place] = number
    path = np.where(line < 0, BLANK, path)
    edges = np.concatenate([[0], np.flatnonzero(path[1:] != path[:-1]) + 1, [len(path)]])
    starts, kept = edges[:-1], path[edges[:-1]] != BLANK
    classes, middles, owner = path[starts[kept]], (starts + edges[1:])[kept] / 2, line[starts[kept]]
    confidences = np.maximum.reduceat(probabilities[columns, path], starts)[kept]
    cuts = np.searchsorted(owner, np.arange(len(places) + 1))
    # A character may straddle two columns, and a column that shows none may hide one. So each column counts for or
    # against the nearest character of its line.
    columns = columns[(line >= 0) & (cuts[line] < cuts[line + 1])]
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, columns + 0.5)
    nearest = np.minimum(np.maximum(nearest, cuts[line[columns]]), cuts[line[columns] + 1] - 1)
    own, spaces = probabilities[columns, classes[nearest]], probabilities[columns, SPACE] * (classes[nearest] != SPACE)
    rivals = (1 - own - probabilities[columns, BLANK] - spaces).clip(0, 0.99)
    whole = np.maximum(confidences, np.minimum(1, np.bincount(nearest, own, len(classes))))
    confidences = np.minimum(whole, np.exp(np.bincount(nearest, np.log1p(-rivals), len(classes))))
    return [
        Decoded(
            classes[a:b].tolist(), (middles[a:b] - at.start).tolist(), confidences[a:b].tolist(), probabilities[at], px
        )
        for (a, b), at, px in zip(pairwise(cuts.tolist()), places, widths, strict=True)
    ]


@dataclass(frozen=True)
class LineReading:
    track: Track
    decoded: Decoded
    text: str  # with a character for each of the decoded classes

    def words(self) -> list[Word]:
        """With their polygons, and without rules. A line that is illegible has none."""
        track, line, text = self.track, self.decoded, self.text
        if line.legibility <= LEGIBLE:
            return []
        margin = MARGIN * track.height / track.length
        pitch = STRIDE / line.width * (1 + 2 * margin)
        places = [middle * pitch - margin for middle in line.middles]  # as shares of the track's length
        half = (places[-1] - places[0]) / (len(text) - 1) / 2 if len(text) > 1 else 0.5
        # The detector's ends are the finer ones, unless something unread lies between them and the text.
        slack, spans, found = 0.6 * track.height / track.length, _word_spans(text, line.middles), []
        for number, (start, stop) in enumerate(spans):
            left, right = min(max(0, places[start] - half), 1), min(max(0, places[stop - 1] + half), 1)
            if number == 0 and left <= slack:
                left = 0
            if number == len(spans) - 1 and right > 1 - slack:
                right = 1
            confidence = round(math.prod(line.confidences[at] for at in range(start, stop) if text[at] != " "), 4)
            found.append(Word(text[start:stop].replace(" ", ""), confidence, track.between(left, right)))
        return [word for word in found if not RULE.fullmatch(word.text)]


def _word_spans(text: str, middles: list[float]) -> list[tuple[int, int]]:
    """Letter-spaced print, such as `A C M E  T O O L S`, is parted into words only at its wider gaps."""
    for run in SHORT_WORDS.finditer(text):
        sizes = [len(word) for word in run[0].split()]
        pairs = list(pairwise(at for at in range(*run.span()) if text[at] != " "))
        gaps = [middles[b] - middles[a] for a, b in pairs]
        # Where a space was missed, the two letters still stand as far apart as the others.
        is_even = len(gaps) > 2 and max(gaps) < WORD_GAP * min(gaps)
        if is_even or sizes.count(1) >= max(4, 2 * sizes.count(2)):
            widest = WORD_GAP * statistics.median(gaps)
            for a, b in pairs:
                if middles[b] - middles[a] <= widest:
                    text = text[: a + 1] + "_" * (b - a - 1) + text[b:]
    return [word.span() for word in WORD.finditer(text)]


def closer_framing(track: Track, first: Decoded) -> Framing:
    """For a second look: wider and closer, and much wider for a receipt printer's double-height print."""
    pitch = track.length / track.height / max(1, len(first.classes))
    return Framing(stretch=min(max(0.65, 1.15 * USUAL_PITCH / pitch), 1.8), taller=1.1)
