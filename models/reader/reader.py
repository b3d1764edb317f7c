"""The built-in reader: find the lines, turn them upright, read them, and look again at the doubtful ones."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from PIL import Image

from seetell.core.text import UNKNOWN, Word
from seetell.models.manifest import digest, read_manifest
from seetell.models.reader.crops import Framing, Pyramid
from seetell.models.reader.detection import detect
from seetell.models.reader.language import LanguageModel
from seetell.models.reader.multiscript.multiscript import Multiscript
from seetell.models.reader.recognition import Decoded, LineReading, recognise
from seetell.models.reader.rereading import reread
from seetell.models.reader.tracks import Track
from seetell.models.runtime import Network, locate

RECOGNISERS = {"quick": "recogniser.onnx", "close": "close.onnx"}


class Reader:
    mode: Literal["L", "RGB"] = "L"

    def __init__(self, folder: Path) -> None:
        self._alphabet = read_manifest(folder, "reader").alphabet
        self._detector = Network(folder / "detector.onnx")
        self._recogniser, self._close = (Network(folder / file) for file in RECOGNISERS.values())
        self._language = LanguageModel(folder, self._alphabet)
        self._multiscript = Multiscript(locate("multiscript"))
        self.name = f"reader {digest(folder)}+{digest(locate('multiscript'))}"

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""
        page = Pyramid(image)
        lines = self._as_latin(page, *self._upright(page, detect(self._detector, image)))
        script = self._multiscript.script(page, lines)
        if script and script.is_turned:
            tracks = [line.track.turned() for line in lines]
            lines = self._as_latin(page, tracks, self._quickly(page, tracks))
        found = self._multiscript.read(page, lines, script.name) if script else [line.words() for line in lines]
        return [words for words in found if words]

    def _as_latin(self, page: Pyramid, tracks: list[Track], decoded: list[Decoded]) -> list[LineReading]:
        """The lines, from their first readings."""
        # Very bold print can pass for light on dark.
        unclear = [index for index, line in enumerate(decoded) if tracks[index].light and line.legibility < 0.85]
        plain = [replace(tracks[index], light=False) for index in unclear]
        for index, track, line in zip(unclear, plain, self._quickly(page, plain), strict=True):
            if line.legibility > decoded[index].legibility:
                tracks[index], decoded[index] = track, line
        return self._spelled(tracks, reread(self._close, self._language, page, self._spelled(tracks, decoded)))

    def _spelled(self, tracks: list[Track], lines: list[Decoded]) -> list[LineReading]:
        return [LineReading(track, line, line.text(self._alphabet)) for track, line in zip(tracks, lines, strict=True)]

    def _quickly(self, page: Pyramid, tracks: list[Track]) -> list[Decoded]:
        return recognise(self._recogniser, page, [(track, Framing()) for track in tracks])

    def _upright(self, page: Pyramid, tracks: list[Track]) -> tuple[list[Track], list[Decoded]]:
        """The tracks the way up in which they read better, and their text."""
        read = partial(self._quickly, page)
        decoded, unknown = read(tracks), self._alphabet.index(UNKNOWN)
        sample = sorted(range(len(tracks)), key=lambda index: abs(tracks[index].length / tracks[index].height - 8))[:6]
        now = _legibility([decoded[index] for index in sample], unknown)
        if now < 0.95 and _legibility(read([tracks[index].turned() for index in sample]), unknown) > now + 0.05:
            tracks = [track.turned() for track in tracks]
            decoded = read(tracks)
        return tracks, decoded


def _legibility(lines: list[Decoded], unknown: int) -> float:
    """The mean confidence of a character. One of the class `unknown` counts as half read."""
    read = [pair for line in lines for pair in zip(line.classes, line.confidences, strict=True)]
    return sum(sure / 2 if index == unknown else sure for index, sure in read) / max(1, len(read))
