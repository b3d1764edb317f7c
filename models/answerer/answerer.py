"""Answers questions with the extracted fields or with any other text of the pages."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from seetell.core.geometry import rectangle, rounded
from seetell.core.result import Region, Row, Value
from seetell.core.text import Line, PageText, Span, Word
from seetell.models.answerer.decoding import Candidate, Ranking, Scores, find_pairs, text_of
from seetell.models.answerer.inputs import network_inputs
from seetell.models.answerer.layout import layouts_of
from seetell.models.manifest import digest, read_manifest
from seetell.models.probabilities import softmax
from seetell.models.runtime import Network

FILE, CALIBRATION = "answerer.onnx", "calibration.json"
THRESHOLD = 0.5  # An answer with a lower confidence is not given.
# Most questions that calibrate have an answer, so the fit says little of those that the network all but rules out.
UNANSWERABLE = 0.03
NAMES_A_FIELD = 0.8  # the probability above which a question is taken to ask for one of the schema's fields
TOGETHER = 16  # questions in one run of the network
_ANY_PAGE = PageText(1, 1, 1, "px", (Line.of([Word("0", 1.0, rectangle(0, 0, 1, 1))], 1),))


class Pair(BaseModel):
    caption: Value
    value: Value


class Calibration(BaseModel):
    """A logistic regression from a candidate's two probabilities to the probability that it is right."""

    format: Literal[1] = 1
    weights: tuple[float, float, float] | None = None  # of `evidence`; without them the two are multiplied

    def __call__(self, candidate: Candidate) -> float:
        if self.weights is None or candidate.answerable < UNANSWERABLE:
            return min(1.0, candidate.probability * candidate.answerable)
        return 1 / (1 + math.exp(-np.dot(self.weights, self.evidence(candidate))))

    @staticmethod
    def evidence(candidate: Candidate) -> np.ndarray:
        """The logits of the two probabilities, and a constant."""
        probabilities = np.clip([candidate.probability, candidate.answerable], 1e-4, 1 - 1e-4)
        return np.append(np.log(probabilities / (1 - probabilities)), 1)


def rank(
    run: Callable[..., Sequence[Any]], questions: Sequence[str], pages: Sequence[PageText]
) -> tuple[list[Candidate | None], np.ndarray]:
    """Each question's likeliest answer, and the probabilities [questions, classes] of the field that it asks for."""
    rankings, fields = [Ranking(pages) for _ in questions], dict[int, np.ndarray]()
    for layout in layouts_of(pages):
        for first in range(0, len(questions), TOGETHER):
            scores = Scores(*run(**network_inputs(layout, questions[first : first + TOGETHER])))
            for number, logits in enumerate(scores.fields):
                rankings[first + number].add(layout, scores, number)
                fields[first + number] = logits
    if questions and not fields:  # Which field is asked for does not depend on the page, but the network needs one.
        return [None] * len(questions), rank(run, questions, [_ANY_PAGE])[1]
    return [ranking.best() for ranking in rankings], softmax(np.array(list(fields.values())))


class Answerer:
    def __init__(self, folder: Path) -> None:
        self._fields = read_manifest(folder, "answerer").classes
        self.network = Network(folder / FILE)
        self.name = f"answerer {digest(folder)}"
        file = folder / CALIBRATION
        self.calibration = Calibration.model_validate_json(file.read_bytes()) if file.is_file() else Calibration()

    def answer(
        self,
        questions: Sequence[str],
        pages: Sequence[PageText],
        fields: Callable[[], Row],
        threshold: float = THRESHOLD,
    ) -> dict[str, Value]:
        """By question, without those that have no answer. Only a field's answer has its normalised `value`.

        `fields` gives the extracted fields. It is called at most once, and only if a question asks for one.
        """
        questions = [question for question in dict.fromkeys(questions) if any(map(str.isalnum, question))]
        if not questions:
            return {}
        candidates, asked = rank(self.network, questions, pages)
        names = [self._field(probabilities) for probabilities in asked]
        extracted = fields() if any(names) else {}
        answers = {}
        for question, candidate, name in zip(questions, candidates, names, strict=True):
            found = _value(pages, candidate.spans, self.calibration(candidate)) if candidate else None
            likely = found if found and found.confidence >= threshold else None
            if answer := extracted.get(name or "") or likely:
                answers[question] = answer
        return answers

    def field_asked(self, question: str) -> str | None:
        """The schema's field that a question asks for, such as `total` for "How much is it in all?"."""
        return self._field(rank(self.network, [question], [])[1][0])

    def pairs(self, pages: Sequence[PageText]) -> list[Pair]:
        """The captions of the pages with their values, in reading order. The cells of tables of items are left out."""
        return [
            Pair(caption=_value(pages, *caption[:2]), value=_value(pages, *value[:2]))
            for layout in layouts_of(pages)
            for caption, value in find_pairs(layout, Scores(*self.network(**network_inputs(layout, [""]))))
        ]

    def _field(self, probabilities: np.ndarray) -> str | None:
        return (self._fields[probabilities.argmax()] or None) if probabilities.max() > NAMES_A_FIELD else None


def _value(pages: Sequence[PageText], spans: list[Span], confidence: float) -> Value:
    polygons = (pages[span.page - 1].lines[span.line].part(span.start, span.end)[0] for span in spans)
    regions = [Region(page=span.page, polygon=rounded(each)) for span, each in zip(spans, polygons, strict=True)]
    return Value(text=text_of(pages, spans), confidence=confidence, regions=regions)
