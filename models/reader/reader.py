"""The built-in reader: find the lines, turn them upright, read them, and look again at the doubtful ones."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from PIL import Image

from seetell.core.text import UNKNOWN, Word
from seetell.models.manifest import digest, read_manifest
from seetell.models.reader.crops import Framing, Pyramid
from seetell.models.reader.detection import detect
from seetell.models.reader.language import Language
from seetell.models.reader.recognition import Decoded, recognise, words
from seetell.models.reader.tracks import Track
from seetell.models.runtime import Network

RECOGNISERS = {"quick": "recogniser.onnx", "close": "close.onnx"}
DOUBTFUL = 0.9  # a line of lower confidence gets a second look
USUAL_PITCH = 0.5  # line heights a character
RULE = re.compile(r"[-=*_.~#+|]{3,}|[|_]+")


class Reader:
    mode: Literal["L", "RGB"] = "L"

    def __init__(self, folder: Path) -> None:
        self._alphabet = read_manifest(folder, "reader").alphabet
        self._detector = Network(folder / "detector.onnx")
        self._recogniser, self._close = (Network(folder / file) for file in RECOGNISERS.values())
        self._language = Language(folder, self._alphabet)
        self.name = f"reader {digest(folder)}"

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""
        page, tracks = Pyramid(image), detect(self._detector, image)
        tracks, decoded = self._upright(page, tracks)
        # Very bold print can pass for light on dark.
        unclear = [index for index, line in enumerate(decoded) if tracks[index].light and line.legibility < 0.85]
        plain = [(replace(tracks[index], light=False), Framing()) for index in unclear]
        for index, (track, _), line in zip(unclear, plain, recognise(self._recogniser, page, plain), strict=True):
            if line.legibility > decoded[index].legibility:
                tracks[index], decoded[index] = track, line
        doubtful = [index for index, line in enumerate(decoded) if _worth_another_look(line)]
        looks = [(tracks[index], _second_framing(tracks[index], decoded[index])) for index in doubtful]
        for index, second in zip(doubtful, recognise(self._close, page, looks), strict=True):
            decoded[index] = self._settled(decoded[index], second)
        lines = [
            [word for word in words(track, line, line.text(self._alphabet)) if not RULE.fullmatch(word.text)]
            for track, line in zip(tracks, decoded, strict=True)
            if line.legibility > 0.4
        ]
        return [line for line in lines if line]

    def _upright(self, page: Pyramid, tracks: list[Track]) -> tuple[list[Track], list[Decoded]]:
        """The tracks the way up in which they read better, and their text."""

        def read(some: list[Track]) -> list[Decoded]:
            return recognise(self._recogniser, page, [(track, Framing()) for track in some])

        decoded, unknown = read(tracks), self._alphabet.index(UNKNOWN)
        sample = sorted(range(len(tracks)), key=lambda index: abs(tracks[index].length / tracks[index].height - 8))[:6]
        now = _legibility([decoded[index] for index in sample], unknown)
        if now < 0.95 and _legibility(read([tracks[index].turned() for index in sample]), unknown) > now + 0.05:
            tracks = [track.turned() for track in tracks]
            decoded = read(tracks)
        return tracks, decoded

    def _settled(self, first: Decoded, second: Decoded) -> Decoded:
        """The second reading, decoded with the language model if it is doubtful. Agreement raises its confidence."""
        if second.confidence < DOUBTFUL:
            second = second.along(self._language.best_path(second.probabilities))
        if first.classes == second.classes:
            both = zip(first.confidences, second.confidences, strict=True)
            return replace(second, confidences=[max(new, 0.75 * old + 0.25 * new) for old, new in both])
        return second


def _legibility(lines: list[Decoded], unknown: int) -> float:
    """The mean confidence of a character. One of the class `unknown` counts as half read."""
    read = [pair for line in lines for pair in zip(line.classes, line.confidences, strict=True)]
    return sum(sure / 2 if index == unknown else sure for index, sure in read) / max(1, len(read))


def _worth_another_look(line: Decoded) -> bool:
    # In a crowded line, CTC has no room for a blank between doubled letters.
    crowded = len(line.classes) > 0.42 * len(line.probabilities)
    return crowded or (line.confidence < DOUBTFUL and line.legibility > 0.4)


def _second_framing(track: Track, first: Decoded) -> Framing:
    """Wider and closer; much wider for a receipt printer's double-height print."""
    pitch = track.length / track.height / max(1, len(first.classes))
    return Framing(stretch=min(max(0.65, 1.15 * USUAL_PITCH / pitch), 1.8), taller=1.1)
