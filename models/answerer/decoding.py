"""From the network's outputs to answers and to pairs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from seetell.core.text import PageText, Span
from seetell.models.answerer.layout import CaptionLayout
from seetell.models.probabilities import softmax

STARTS = 6  # the likeliest ones of each layout are followed up


class Scores(NamedTuple):
    """The network's outputs for one layout, as network.py describes them."""

    starts: np.ndarray
    absent: np.ndarray
    fields: np.ndarray
    pairings: np.ndarray
    captions: np.ndarray
    lengths: np.ndarray


class Candidate(NamedTuple):
    spans: list[Span]
    probability: float  # that this is the answer, if the document has one
    answerable: float = 1.0  # the probability that it has one


def text_of(pages: Sequence[PageText], spans: list[Span]) -> str:
    return " ".join(pages[span.page - 1].lines[span.line].text[span.start : span.end] for span in spans)


class Ranking:
    """Gathers one question's candidates from each layout of a document."""

    def __init__(self, pages: Sequence[PageText]) -> None:
        self._pages = pages
        self._candidates: list[tuple[list[Span], float]] = []  # with the log of their odds against no answer
        self._total = -np.inf  # the log of the odds of any answer against none

    def add(self, layout: CaptionLayout, scores: Scores, question: int) -> None:
        odds = scores.starts[question].astype(float) - scores.absent[question]
        self._total = float(np.logaddexp.reduce([self._total, *odds]))
        for start in np.argsort(-odds)[:STARTS]:
            lengths = scores.lengths[question, start]
            for last in np.argsort(-lengths)[:2]:
                if layout.follow[start, last] >= 0:
                    spans = _spans(layout, layout.follow[start, : last + 1])
                    self._candidates.append((spans, odds[start] + lengths[last]))

    def best(self) -> Candidate | None:
        """A value that is printed several times has the sum of its printings' probabilities."""
        alike: dict[str, list[Candidate]] = defaultdict(list)
        for spans, odds in sorted(self._candidates, key=lambda candidate: -candidate[1]):
            key = re.sub(r"[\W_]", "", text_of(self._pages, spans)).casefold()
            alike[key].append(Candidate(spans, float(np.exp(odds - self._total))))
        alike.pop("", None)
        answerable = float(np.exp(-np.logaddexp(0, -self._total)))
        summed = (Candidate(each[0].spans, sum(one.probability for one in each), answerable) for each in alike.values())
        return max(summed, key=lambda candidate: candidate.probability, default=None)


def find_pairs(layout: CaptionLayout, scores: Scores) -> Iterator[tuple[Candidate, Candidate]]:
    """Captions with their values, in reading order. The scores are those of the empty question."""
    pairings, in_caption = softmax(scores.pairings), 1 / (1 + np.exp(-scores.captions.clip(-30, 30)))
    taken: set[int] = set()
    for start in np.flatnonzero(pairings[:, 0] < 0.5).tolist():
        context = int(pairings[start, 1:].argmax())
        words = [t for t in layout.short_sets[layout.short_contexts[start, context]] if t >= 0 and in_caption[t] > 0.4]
        last = int(scores.lengths[0, start].argmax())
        value = layout.follow[start, : last + 1]
        if words and start not in taken:
            taken.update(value.tolist())
            probability = pairings[start, 1 + context] * np.exp(scores.lengths[0, start, last])
            caption = Candidate(_spans(layout, np.array(words)), float(in_caption[words].min()))
            yield caption, Candidate(_spans(layout, value), float(probability))


def _spans(layout: CaptionLayout, tokens: np.ndarray) -> list[Span]:
    lines = (list(group) for _, group in groupby((layout.tokens[t].span for t in tokens), key=lambda span: span.line))
    return [spans[0]._replace(end=spans[-1].end) for spans in lines]
