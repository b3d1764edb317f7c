"""Noticing that a page is in Greek, Cyrillic or Vietnamese, and reading its lines again in that script."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from seetell.core.text import UNKNOWN, Word
from seetell.models.manifest import read_manifest
from seetell.models.reader.crops import Framing, Pyramid
from seetell.models.reader.language import LanguageModel
from seetell.models.reader.multiscript.alphabet import LOOK_ALIKES, OWN_LETTERS, SIGNS
from seetell.models.reader.multiscript.spelling import LETTERS, respelled, script_of
from seetell.models.reader.recognition import DOUBTFUL, Decoded, LineReading, closer_framing, recognise
from seetell.models.reader.tracks import Track
from seetell.models.runtime import Network

FILE = "recogniser.onnx"
PROBED = 5  # lines that are read to find a page's script
PROBED_LENGTH = 16  # line heights of each
SURE = 0.8  # the confidence from which a letter is evidence of its script
KNOWN = 0.85  # the mean confidence of a letter below which the script only resembles a known one, as Armenian does
GARBLED = 0.9  # the mean confidence of a letter below which a page may be upside down
LIKE_VIETNAMESE = "ăâêôãõåůőű"  # what the Latin recognisers make of its vowels
WEB_ADDRESS = re.compile(r"(www\.|https?:|[a-z\d]@[a-z])\S+")


class Script(NamedTuple):
    name: str  # a key of OWN_LETTERS
    is_turned: bool  # whether the page was read upside down


class Multiscript:
    def __init__(self, folder: Path) -> None:
        self._folder, self._alphabet = folder, read_manifest(folder, "multiscript").alphabet

    @cached_property
    def _network(self) -> Network:
        """Loaded late, since most users' pages never need it."""
        return Network(self._folder / FILE)

    @cached_property
    def _language(self) -> LanguageModel:
        return LanguageModel(self._folder, self._alphabet)

    def script(self, page: Pyramid, lines: Sequence[LineReading]) -> Script | None:
        """The script that the page needs besides Latin, if any, judged by the lines that look least like Latin."""
        oddities = [_oddity(line) for line in lines]
        if _is_plainly_latin("".join(line.text for line in lines), sum(oddities)):
            return None
        tracks = [lines[index].track for index in sorted(range(len(lines)), key=oddities.__getitem__)[-PROBED:]]
        tracks = [track.part(0, min(1.0, PROBED_LENGTH * track.height / track.length)) for track in tracks]
        probed = self._probe(page, tracks)
        if name := self._script_of(probed):
            return Script(name, is_turned=False)
        if fmean(line.decoded.legibility for line in lines) >= GARBLED:
            return None
        # The Latin recognisers chose which way is up, and cannot tell that from letters that they do not know.
        # But Latin letters upside down look like Greek ones, so the page must also read better that way.
        turned = self._probe(page, [track.turned() for track in tracks])
        is_better = sum(line.legibility for line in turned) > sum(line.legibility for line in probed)
        name = self._script_of(turned) if is_better else None
        return Script(name, is_turned=True) if name else None

    def _probe(self, page: Pyramid, tracks: Sequence[Track]) -> list[Decoded]:
        return recognise(self._network, page, [(track, Framing()) for track in tracks])

    def _script_of(self, probed: Sequence[Decoded]) -> str | None:
        sure = [
            char
            for line in probed
            if line.legibility > SURE
            for char, confidence in zip(line.text(self._alphabet), line.confidences, strict=True)
            if confidence > SURE and char not in "đĐ"  # Croatian has these too
        ]
        counts = {script: sum(char in own for char in sure) for script, own in OWN_LETTERS.items()}
        best = max(counts, key=counts.__getitem__)
        # Four such letters decide, or fewer where there is little text.
        return best if counts[best] >= min(4, 1 + len(sure) / 20) else None

    def read(self, page: Pyramid, lines: Sequence[LineReading], script: str) -> list[list[Word]]:
        """Each line's words, on a page in this script. `lines` are the Latin recognisers' readings."""
        others = "".join(OWN_LETTERS.values()).translate(str.maketrans("", "", OWN_LETTERS[script]))
        read = partial(recognise, self._network, page, barred=self._classes(others))
        wanted = [index for index, line in enumerate(lines) if not _is_plain_number(line)]
        found = dict(zip(wanted, read([(lines[index].track, Framing()) for index in wanted]), strict=True))
        doubtful = [index for index in wanted if found[index].confidence < DOUBTFUL]
        looks = [(lines[index].track, closer_framing(lines[index].track, found[index])) for index in doubtful]
        for index, second in zip(doubtful, read(looks), strict=True):
            found[index] = max(found[index], second, key=lambda line: line.confidence)
        best = [
            self._better(line, found[index], script) if index in found else line for index, line in enumerate(lines)
        ]
        page_words = [line.words() for line in _unless_guessed(best, script)]
        spelled = respelled([[word.text for word in words] for words in page_words], script)
        return [
            [replace(word, text=text) for word, text in zip(words, texts, strict=True)]
            for words, texts in zip(page_words, spelled, strict=True)
        ]

    def _better(self, latin: LineReading, decoded: Decoded, script: str) -> LineReading:
        """The Latin recognisers have seen far more print, so they may keep a line that has no letter beyond them."""
        scores = self._unmixed(decoded, script) if script in LOOK_ALIKES else decoded.probabilities
        decoded = decoded.along(self._language.best_path(scores))
        text = decoded.text(self._alphabet)
        needs_script = any(char in OWN_LETTERS[script] or char in SIGNS for char in text)
        if needs_script or UNKNOWN in latin.text or decoded.confidence > latin.decoded.confidence:
            return LineReading(latin.track, decoded, text)
        return latin

    def _unmixed(self, line: Decoded, script: str) -> np.ndarray:
        """The line's probabilities, given that a word keeps to one script and that a web address is Latin."""
        text, scores = line.text(self._alphabet), line.probabilities.copy()
        own = OWN_LETTERS[script] + "".join(LOOK_ALIKES[script])
        foreign = "".join(char for char in self._alphabet if char.isalpha() and char not in own) + UNKNOWN
        addresses = [(found, OWN_LETTERS[script]) for found in WEB_ADDRESS.finditer(text)]
        plain = WEB_ADDRESS.sub(lambda found: " " * len(found[0]), text).replace(UNKNOWN, "o")  # any script has an o
        words = [(run, foreign) for run in LETTERS.finditer(plain) if script_of(run[0], script) == script]
        for found, barred in addresses + words:
            first, last = int(line.middles[found.start()]), int(line.middles[found.end() - 1])
            scores[max(0, first - 1) : last + 2, self._classes(barred)] = 0
        return scores / scores.sum(1, keepdims=True)

    def _classes(self, letters: str) -> list[int]:
        return [index for index, char in enumerate(self._alphabet) if char in letters]


def _is_plainly_latin(text: str, oddity: float) -> bool:
    """Whether a page can do without a further look. Few Latin pages fail any of these tests."""
    letters = sum(map(str.isalpha, text))
    # A third of the letters of Latin text resemble no Greek or Cyrillic capital, so a misreading seldom has them.
    has_own_letters = letters < 8 or sum(map(text.upper().count, "DFGJLQRSUVW")) > 0.18 * letters
    return has_own_letters and text.count(UNKNOWN) < 2 and oddity <= 0.035 * letters


def _oddity(line: LineReading) -> float:
    """About how many of the line's letters are doubtful, unknown or perhaps Vietnamese."""
    if line.decoded.legibility < 0.6:  # specks and handwriting are doubtful in any script
        return 0.0
    return sum(
        1.0 if char == UNKNOWN else 1 - confidence + 0.4 * (char.lower() in LIKE_VIETNAMESE)
        for char, confidence in zip(line.text, line.decoded.confidences, strict=True)
        if char.isalpha() or char == UNKNOWN
    )


def _unless_guessed(lines: list[LineReading], script: str) -> list[LineReading]:
    """Where the page's letters are mostly guesses, they become UNKNOWN, so that the document is flagged."""
    in_script = [not set(line.text).isdisjoint(OWN_LETTERS[script]) for line in lines]
    confidences = [
        confidence
        for line in compress(lines, in_script)
        for char, confidence in zip(line.text, line.decoded.confidences, strict=True)
        if char.isalpha()
    ]
    if script not in LOOK_ALIKES or sum(confidences) >= KNOWN * len(confidences):
        return lines
    return [
        replace(line, text=LETTERS.sub(lambda run: UNKNOWN * len(run[0]), line.text)) if is_guessed else line
        for line, is_guessed in zip(lines, in_script, strict=True)
    ]


def _is_plain_number(line: LineReading) -> bool:
    return line.decoded.confidence > 0.98 and line.text.isascii() and not any(map(str.isalpha, line.text))
