"""The built-in reader: find the lines, turn them upright, read them, and look again at the doubtful ones."""

import re
from dataclasses import replace
from functools import reduce
from operator import xor
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from seetell.core.text import UNKNOWN, Word
from seetell.models.reader.alphabet import CLASSES
from seetell.models.reader.detection import Track, detect
from seetell.models.reader.language import Language
from seetell.models.reader.recognition import Decoded, Look, Pyramid, recognise, words
from seetell.models.runtime import Network

RECOGNISERS = {"quick": "recogniser.onnx", "close": "close.onnx"}
DOUBTFUL = 0.9  # a line of lower confidence gets a second look
USUAL_PITCH = 0.5  # line heights a character
RULE = re.compile(r"[-=*_.~#+|]{3,}|[|_]+")


class Reader:
    mode: Literal["L", "RGB"] = "L"

    def __init__(self, folder: Path) -> None:
        self._detector, self._recogniser = Network(folder / "detector.onnx"), Network(folder / RECOGNISERS["quick"])
        close = folder / RECOGNISERS["close"]
        self._close = Network(close) if close.exists() else self._recogniser
        self._language = Language(folder)
        recognisers = reduce(xor, {int(network.digest, 16) for network in (self._recogniser, self._close)})
        self.name = f"reader {self._detector.digest[:3]}{recognisers >> 12:03x}"

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""
        page, tracks = Pyramid(image), detect(self._detector, image)
        tracks, decoded = self._upright(page, tracks)
        # Very bold print can pass for light on dark.
        unclear = [index for index, line in enumerate(decoded) if tracks[index].light and _legibility([line]) < 0.85]
        plain = [(replace(tracks[index], light=False), Look()) for index in unclear]
        for index, (track, _), line in zip(unclear, plain, recognise(self._recogniser, page, plain), strict=True):
            if _legibility([line]) > _legibility([decoded[index]]):
                tracks[index], decoded[index] = track, line
        doubtful = [index for index, line in enumerate(decoded) if _worth_another_look(line)]
        looks = [(tracks[index], _other_look(tracks[index], decoded[index])) for index in doubtful]
        for index, second in zip(doubtful, recognise(self._close, page, looks), strict=True):
            decoded[index] = self._settled(decoded[index], second)
        lines = [
            [word for word in words(track, line) if not RULE.fullmatch(word.text)]
            for track, line in zip(tracks, decoded, strict=True)
            if _legibility([line]) > 0.4
        ]
        return [line for line in lines if line]

    def _upright(self, page: Pyramid, tracks: list[Track]) -> tuple[list[Track], list[Decoded]]:
        """The tracks the way up in which they read better, and their text."""

        def read(some: list[Track]) -> list[Decoded]:
            return recognise(self._recogniser, page, [(track, Look()) for track in some])

        decoded = read(tracks)
        sample = sorted(range(len(tracks)), key=lambda index: abs(tracks[index].length / tracks[index].height - 8))[:6]
        now = _legibility([decoded[index] for index in sample], known=True)
        if now < 0.95 and _legibility(read([tracks[index].turned() for index in sample]), known=True) > now + 0.05:
            tracks = [track.turned() for track in tracks]
            decoded = read(tracks)
        return tracks, decoded

    def _settled(self, first: Decoded, second: Decoded) -> Decoded:
        """The second look, with the language's say where it is in doubt. Agreement with the first makes it surer."""
        if second.confidence < DOUBTFUL:
            second = second.along(self._language.best_path(second.probabilities))
        if np.array_equal(first.classes, second.classes):
            return replace(second, chances=np.maximum(second.chances, 0.75 * first.chances + 0.25 * second.chances))
        return second


def _legibility(lines: list[Decoded], known: bool = False) -> float:
    """The mean chance of a character. With `known`, one of an unknown script counts as half read."""
    chances = [line.chances * (1 - 0.5 * known * (line.classes == CLASSES[UNKNOWN])) for line in lines]
    return float(sum(map(np.sum, chances)) / max(1, sum(map(len, chances))))


def _worth_another_look(line: Decoded) -> bool:
    crowded = len(line.classes) > 0.42 * len(line.probabilities)  # CTC then has no room between twins
    return crowded or (line.confidence < DOUBTFUL and _legibility([line]) > 0.4)


def _other_look(track: Track, first: Decoded) -> Look:
    """Wider and closer; much wider for a till's double-height print."""
    pitch = track.length / track.height / max(1, len(first.classes))
    return Look(stretch=float(np.clip(1.15 * USUAL_PITCH / pitch, 0.65, 1.8)), taller=1.1)
