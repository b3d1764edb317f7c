"""A labelled document as a reader might give it from a poor photo: slips of letters, spaces, lines and place."""

import random
from dataclasses import replace
from itertools import groupby

import numpy as np

from seetell.core.geometry import Transform, cut, join
from seetell.core.order import in_rows
from seetell.core.text import Line, Word
from seetell.datasets.labels import LabelledDocument, Span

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
Owned = tuple[Word, list[int]]  # a word, and for each character the index of its label or -1


def misread(rng: random.Random, document: LabelledDocument, rate: float, photo: bool) -> LabelledDocument:
    """`rate` is the share of words that go wrong in some way."""
    owners = [[[-1] * len(line.text) for line in page.lines] for page in document.pages]
    for number, label in enumerate(document.labels):
        for span in label.spans:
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
                else:
                    kept.append(words)
        lines = [[word for word, _ in words] for words in kept]
        for index, words in enumerate(kept):
            _add_spans(spans, page.number, index, words)
        lines = _bent(rng, lines) if photo and lines else lines
        pages.append(replace(page, lines=tuple(Line.of(words, page.number) for words in lines)))
    labels = [replace(document.labels[number], spans=where) for number, where in sorted(spans.items())]
    return replace(document, pages=pages, labels=labels)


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
        if rng.random() >= rate:
            words.append((word, owners))
            continue
        draw, at = rng.random(), rng.randrange(len(text))
        if draw < 0.2 and words and not (text[0].isdigit() and words[-1][0].text[-1].isdigit()):  # a lost space
            before, its = words.pop()
            words.append((Word(before.text + text, 1.0, join(before.polygon, word.polygon)), its + owners))
        elif draw < 0.32 and at and (not text[at].isdigit() or text[at - 1] in ".,/-"):  # a false one
            share = at / len(text)
            words.append((Word(text[:at], 1.0, cut(word.polygon, 0, share)), owners[:at]))
            words.append((Word(text[at:], 1.0, cut(word.polygon, share, 1)), owners[at:]))
        elif draw < 0.42 and len(text) > 2 and not text[at].isdigit():
            words.append((replace(word, text=text[:at] + text[at + 1 :]), owners[:at] + owners[at + 1 :]))
        elif text[at].isdigit() and draw < 0.75:  # digits are read better than letters
            words.append((word, owners))
        else:
            slip = rng.choice(SLIPS.get(text[at]) or ("AEHNRU" if text[at].isupper() else "aeinos"))
            words.append((replace(word, text=text[:at] + slip + text[at + 1 :]), owners))
    return words


def _add_spans(spans: dict[int, list[Span]], page: int, line: int, words: list[Owned]) -> None:
    printed, offset = list[tuple[int, int]](), 0
    for _, owners in words:
        printed += enumerate(owners, offset)
        offset += len(owners) + 1
    for owner, group in groupby(printed, lambda pair: pair[1]):
        if owner >= 0:
            offsets = [offset for offset, _ in group]
            spans.setdefault(owner, []).append(Span(page, line, offsets[0], offsets[-1] + 1))


def _bent(rng: random.Random, lines: list[list[Word]]) -> list[list[Word]]:
    """Perspective and crumple, as far as the words' own slopes do not reveal them, and loose boxes."""
    corners = np.array([word.polygon for line in lines for word in line], float)
    noise = np.random.default_rng(rng.getrandbits(32))
    low, size = corners.min((0, 1)), np.maximum(np.ptp(corners, axis=(0, 1)), 1)
    height = float(np.median(corners[:, 3, 1] - corners[:, 0, 1]))
    x, y = ((corners.mean(1) - low) / size - 0.5).T
    owner = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    drift = x * (rng.gauss(0, 0.22) + rng.gauss(0, 0.2) * np.sin(y * rng.uniform(2, 12) + rng.uniform(0, 6)))
    corners[..., 1] += (height * (drift + noise.normal(0, 0.05, len(lines))[owner]))[:, None]
    corners[..., 1] += (height * noise.normal(0, 0.035, len(lines))[owner])[:, None] * [-1, -1, 1, 1]
    corners[..., 0] += (size[0] * y * (rng.gauss(0, 0.08) * x + rng.gauss(0, 0.04)))[:, None]
    corners[..., 0] += height * noise.normal(0, 0.08, (len(corners), 2))[:, [0, 1, 1, 0]]
    polygons = iter(corners.tolist())
    return [[Word(word.text, 1.0, tuple(map(tuple, next(polygons)))) for word in line] for line in lines]  # type: ignore[arg-type]
