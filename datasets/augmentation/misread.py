"""A labelled document as a reader might give it from a poor photo: slips of letters, spaces, lines and place."""

import random
from dataclasses import replace
from itertools import groupby

import numpy as np

from seetell.core.geometry import Transform, cut, join
from seetell.core.order import in_rows
from seetell.core.schema import SCHEMA
from seetell.core.text import Line, Span, Word
from seetell.datasets.augmentation.clutter import with_clutter
from seetell.datasets.labels import Label, LabelledDocument

ALIKE = [
    "0OD8Q",
    "1lI7i",
    "5S6",
    "8B63",
    "2Z",
    ".,",
    "aoe",
    "ce",
    "HMNW",
    "EF",
    "rn",
    "tfl",
    "uv",
    "CG",
    "TI",
    "$S3",
    ":;.",
]
SLIPS = {char: group.replace(char, "") for group in reversed(ALIKE) for char in group}
SLIPS |= {".": ",,,,:-", ",": ".....;", "/": "17l", "%": "X8&"}
CLUTTERED = 0.35  # the share of photos with stamps, notes or smudges
SKEWED = 0.06  # the share of photos in which a row's ends may lie as far apart as two rows do
Owned = tuple[Word, list[int]]  # a word, and for each character the index of its label or -1


def misread(rng: random.Random, document: LabelledDocument, rate: float, photo: bool) -> LabelledDocument:
    """`rate` is the share of words that go wrong in some way."""
    if photo and rng.random() < CLUTTERED:
        document = with_clutter(rng, document)
    owners = [[[-1] * len(line.text) for line in page.lines] for page in document.pages]
    # Labels on the same words share one owner. Where labels overlap in part, a value keeps its words.
    places = {tuple(label.spans): number for number, label in enumerate(document.labels)}
    for place, number in sorted(places.items(), key=lambda pair: _is_value(document.labels[pair[1]])):
        for span in place:
            owners[span.page - 1][span.line][span.start : span.end] = [number] * (span.end - span.start)
    spans: dict[int, list[Span]] = {}
    pages = []
    for page, page_owners in zip(document.pages, owners, strict=True):
        kept: list[list[Owned]] = []
        for line, owned in zip(page.lines, page_owners, strict=True):
            if rng.random() > rate * (0.08 if len(line.text) > 1 else 1.5):
                words = _slipped(rng, line, owned, rate)
                gap = (line.polygon[0][0] - kept[-1][-1][0].polygon[1][0]) / _height(line.words[0]) if kept else 0
                if (
                    photo
                    and 0 < gap < 1.5
                    and abs(line.polygon[0][1] - kept[-1][-1][0].polygon[1][1]) < 2
                    and rng.random() < 0.4
                ):
                    kept[-1] += words
                elif photo and len(words) > 1 and rng.random() < 0.02 + rate / 4:
                    kept += _parted(rng, words)
                else:
                    kept.append(words)
        lines = [[word for word, _ in words] for words in kept]
        for index, words in enumerate(kept):
            _add_spans(spans, page.number, index, words)
        lines = _bent(rng, lines) if photo and lines else lines
        pages.append(replace(page, lines=tuple(Line.of(words, page.number) for words in lines)))
    moved = ((label, spans.get(places[tuple(label.spans)])) for label in document.labels)
    labels = [replace(label, spans=where) for label, where in moved if where]
    return replace(document, pages=pages, labels=labels)


def _is_value(label: Label) -> bool:
    return label.name in SCHEMA


def thinned(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    """A receipt cut down to a bare slip: the vendor, date, items and total, with the rows closed up.

    Some are torn off above the total, or the last line would always be one.
    """
    page, kept = document.pages[0], {"vendor_name", "vendor_address", "date"}
    kept |= {"total", "caption.total"} if rng.random() < 0.7 else set()
    wanted = {
        span.line
        for label in document.labels
        if label.name in kept or label.name.startswith("item.")
        for span in label.spans
    }
    index_of = {id(line): index for index, line in enumerate(page.lines)}
    lines: list[Line] = []
    moved: dict[int, int] = {}
    y, leading = 0.0, rng.uniform(1.1, 1.6)
    for row in in_rows(page.lines):
        if wanted.intersection(index_of[id(line)] for line in row):
            up = Transform.shift(0, y - row[0].polygon[0][1])
            for line in row:
                moved[index_of[id(line)]] = len(lines)
                lines.append(Line.of([replace(word, polygon=up.polygon(word.polygon)) for word in line.words], 1))
            y += _height(row[0].words[0]) * leading * rng.choice([1, 1, 1, 1, 1, 2])
    labels = [
        replace(label, spans=[span._replace(line=moved[span.line]) for span in label.spans])
        for label in document.labels
        if all(span.line in moved for span in label.spans)
    ]
    return replace(document, pages=[replace(page, lines=tuple(lines))], labels=labels)


def _height(word: Word) -> float:
    return max(1.0, abs(word.polygon[3][1] - word.polygon[0][1]))


def _slipped(rng: random.Random, line: Line, owned: list[int], rate: float) -> list[Owned]:
    words: list[Owned] = []
    offset = 0
    for word in line.words:
        owners, text = owned[offset : offset + len(word.text)], word.text
        offset += len(text) + 1
        if rate and word.confidence == 1 and rng.random() < 2 * rate:  # a reader also doubts what it gets right
            word = replace(word, confidence=1 - rng.random() ** 3)
        if rng.random() >= rate:
            words.append((word, owners))
            continue
        draw, at = rng.random(), rng.randrange(len(text))
        word = replace(word, confidence=word.confidence * rng.uniform(0.2, 1))
        if draw < 0.2 and words and not (text[0].isdigit() and words[-1][0].text[-1].isdigit()):  # a lost space
            before, its = words.pop()
            words.append((Word(before.text + text, word.confidence, join(before.polygon, word.polygon)), its + owners))
        elif draw < 0.32 and at and (not text[at].isdigit() or text[at - 1] in ".,/-"):  # a false one
            share = at / len(text)
            words.append((Word(text[:at], word.confidence, cut(word.polygon, 0, share)), owners[:at]))
            words.append((Word(text[at:], word.confidence, cut(word.polygon, share, 1)), owners[at:]))
        elif draw < 0.42 and len(text) > 2 and not text[at].isdigit():
            words.append((replace(word, text=text[:at] + text[at + 1 :]), owners[:at] + owners[at + 1 :]))
        elif text[at].isdigit() and draw < 0.75:  # digits are read better than letters
            words.append((word, owners))
        else:
            slip = rng.choice(SLIPS.get(text[at]) or ("AEHNRU" if text[at].isupper() else "aeinos"))
            words.append((replace(word, text=text[:at] + slip + text[at + 1 :]), owners))
    return words


def _parted(rng: random.Random, words: list[Owned]) -> list[list[Owned]]:
    """A line that was found as two. Where they overlap, the second starts with the first one's last character."""
    at = rng.randrange(1, len(words))
    last = words[at - 1][0]
    echo = (Word(last.text[-1], 0.5, cut(last.polygon, 1 - 0.5 / len(last.text), 1)), [-1])
    return [words[:at], [echo] * (rng.random() < 0.25) + words[at:]]


def _add_spans(spans: dict[int, list[Span]], page: int, line: int, words: list[Owned]) -> None:
    runs, offset = list[list[int]](), 0  # owner, start, end
    for _, owners in words:
        for owner, run in groupby(owners):
            start, offset = offset, offset + len(list(run))
            if runs and runs[-1][0] == owner:
                runs[-1][2] = offset
            else:
                runs.append([owner, start, offset])
        offset += 1
    for owner, start, end in runs:
        if owner >= 0:
            spans.setdefault(owner, []).append(Span(page, line, start, end))


def _bent(rng: random.Random, lines: list[list[Word]]) -> list[list[Word]]:
    """Perspective and crumple, as far as the words' own slopes do not reveal them, and loose boxes."""
    corners = np.array([word.polygon for line in lines for word in line], float)
    noise = np.random.default_rng(rng.getrandbits(32))
    low, size = corners.min((0, 1)), np.maximum(np.ptp(corners, axis=(0, 1)), 1)
    height = float(np.median(corners[:, 3, 1] - corners[:, 0, 1]))
    x, y = ((corners.mean(1) - low) / size - 0.5).T
    owner = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    tilt = rng.gauss(0, 0.8 if rng.random() < SKEWED else 0.22)
    drift = x * (tilt + rng.gauss(0, 0.2) * np.sin(y * rng.uniform(2, 12) + rng.uniform(0, 6)))
    corners[..., 1] += (height * (drift + noise.normal(0, 0.05, len(lines))[owner]))[:, None]
    corners[..., 1] += (height * noise.normal(0, 0.035, len(lines))[owner])[:, None] * [-1, -1, 1, 1]
    corners[..., 0] += (size[0] * y * (rng.gauss(0, 0.08) * x + rng.gauss(0, 0.04)))[:, None]
    corners[..., 0] += height * noise.normal(0, 0.08, (len(corners), 2))[:, [0, 1, 1, 0]]
    polygons = iter(corners.tolist())
    return [[Word(w.text, w.confidence, tuple(map(tuple, next(polygons)))) for w in line] for line in lines]  # type: ignore[arg-type]
