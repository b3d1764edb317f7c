"""From tracks to words."""

import math
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import numpy as np
from PIL import Image

from seetell.core.geometry import as_polygon
from seetell.core.text import Word
from seetell.models.reader.alphabet import BLANK, SPACE
from seetell.models.reader.detection import Track
from seetell.models.reader.strips import HEIGHT, MARGIN, STRIDE, TALLER, pack
from seetell.models.runtime import Network

STRIP = 1536  # px in one call of the network, whose maps then stay in the processor's cache


@dataclass(frozen=True)
class Framing:
    """One way to crop a line."""

    stretch: float = 1.0
    taller: float = TALLER


@dataclass(frozen=True)
class Decoded:
    classes: np.ndarray  # of each character
    places: np.ndarray  # of each character's middle, as a share of the track's length
    confidences: np.ndarray  # that each character is right
    probabilities: np.ndarray  # [columns, alphabet]
    start: float  # of the first column, as a share of the track's length
    pitch: float  # of the columns, likewise

    def along(self, path: np.ndarray) -> "Decoded":
        """The same crop, read by another path through its columns."""
        return _decode(self.probabilities, path, self.start, self.pitch)

    @property
    def confidence(self) -> float:
        return float(self.confidences[self.classes != SPACE].prod()) if len(self.classes) else 0.0


class Pyramid:
    """A page, and smaller copies from which large text is cropped without aliasing."""

    def __init__(self, page: Image.Image) -> None:
        self._levels = {1: page}

    def crop(self, track: Track, framing: Framing) -> np.ndarray:
        """The straightened line, [HEIGHT, width]."""
        height, length = track.height, track.length
        factor = 1 << max(0, int(math.log2(height / 22)))
        if factor not in self._levels:
            self._levels[factor] = self._levels[1].reduce(factor)
        grown = (track.top - track.bottom) * (framing.taller - 1) / 2
        edges = np.stack([track.top + grown, track.bottom - grown], 1) / factor  # [points, 2, 2]
        pieces, margin = len(edges) - 1, MARGIN * height / length
        edges[[0, -1]] += (edges[[0, -1]] - edges[[1, -2]]) * margin * pieces
        scale = length * HEIGHT * framing.stretch / (height * framing.taller)
        xs = [
            0,
            *(round(scale * (margin + piece / pieces)) for piece in range(1, pieces)),
            round(scale * (1 + 2 * margin)),
        ]
        level = self._levels[factor]
        corners = edges.clip(1, np.maximum(1, np.subtract(level.size, 1))).tolist()
        mesh = [
            ((xs[i], 0, xs[i + 1], HEIGHT), (*a[0], *a[1], *b[1], *b[0])) for i, (a, b) in enumerate(pairwise(corners))
        ]
        sampling = Image.Resampling.BICUBIC if height < 22 else Image.Resampling.BILINEAR
        pixels = np.asarray(level.transform((max(STRIDE, xs[-1]), HEIGHT), Image.Transform.MESH, mesh, sampling))
        return 255 - pixels if track.light else pixels


def recognise(network: Network, page: Pyramid, wanted: list[tuple[Track, Framing]]) -> list[Decoded]:
    crops = [page.crop(track, framing) for track, framing in wanted]
    ends, decoded = list(accumulate(crop.shape[1] for crop in crops)), []
    for _, group in groupby(range(len(crops)), lambda index: ends[index] // STRIP):
        indices = list(group)
        strip, places = pack([crops[index] for index in indices])
        logits = network(strip=strip)[0][0]
        probabilities = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -30))
        probabilities /= probabilities.sum(1, keepdims=True)
        for index, place in zip(indices, places, strict=True):
            track, own = wanted[index][0], probabilities[place]
            margin = MARGIN * track.height / track.length
            decoded.append(_decode(own, own.argmax(1), -margin, STRIDE / crops[index].shape[1] * (1 + 2 * margin)))
    return decoded


def _decode(probabilities: np.ndarray, path: np.ndarray, start: float, pitch: float) -> Decoded:
    """The text that a class for each column spells."""
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    stops = np.append(starts[1:], len(path))
    peaks = np.maximum.reduceat(probabilities[np.arange(len(path)), path], starts)
    kept = path[starts] != BLANK
    classes, middles, confidences = path[starts][kept], (starts + stops)[kept] / 2, peaks[kept]
    if len(classes):
        # A character may straddle two columns, and a column that shows none may hide one.
        columns = np.arange(len(path))
        nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, columns + 0.5)
        own = probabilities[columns, classes[nearest]]
        rivals = (1 - own - probabilities[:, BLANK] - probabilities[:, SPACE] * (classes[nearest] != SPACE)).clip(
            0, 0.99
        )
        whole = np.maximum(confidences, np.minimum(1, np.bincount(nearest, own, len(classes))))
        confidences = np.minimum(whole, np.exp(np.bincount(nearest, np.log1p(-rivals), len(classes))))
    return Decoded(classes, start + middles * pitch, confidences, probabilities, start, pitch)


def words(track: Track, decoded: Decoded, alphabet: str) -> list[Word]:
    text = "".join([alphabet[index] for index in decoded.classes])
    places, spans, start = decoded.places.tolist(), [], 0
    for word in text.split(" "):
        if word:
            spans.append((start, start + len(word)))
        start += len(word) + 1
    if not spans:
        return []
    half = (places[-1] - places[0]) / (len(text) - 1) / 2 if len(text) > 1 else 0.5
    shares = np.array([(places[start] - half, places[stop - 1] + half) for start, stop in spans]).clip(0, 1)
    # The detector's ends are the finer ones, unless something unread lies between them and the text.
    slack = 0.6 * track.height / track.length
    shares[0, 0] *= shares[0, 0] > slack
    shares[-1, 1] = 1 if shares[-1, 1] > 1 - slack else shares[-1, 1]
    along = np.linspace(0, 1, len(track.top))
    top, bottom = (
        np.stack([np.interp(shares, along, axis) for axis in edge.T], -1) for edge in (track.top, track.bottom)
    )
    corners = np.concatenate([top, bottom[:, ::-1]], 1)
    return [
        Word(text[start:stop], round(float(decoded.confidences[start:stop].prod()), 4), as_polygon(polygon))
        for (start, stop), polygon in zip(spans, corners, strict=True)
    ]
