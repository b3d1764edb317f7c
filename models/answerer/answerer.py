"""Answers questions with the extracted fields or with any other text of the pages."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from seetell.core.geometry import rectangle
from seetell.core.result import Region, Row, Value
from seetell.core.text import Line, PageText, Word
from seetell.models.answerer.decoding import Candidate, Ranking, Scores, find_pairs, softmax, text_of
from seetell.models.answerer.inputs import network_inputs
from seetell.models.answerer.layout import layouts_of
from seetell.models.manifest import digest, read_manifest
from seetell.models.runtime import Network

FILE, CALIBRATION = "answerer.onnx", "calibration.json"
THRESHOLD = 0.5  # An answer with a lower confidence is not given.
NAMES_A_FIELD = 0.8  # the probability above which a question is taken to ask for one of the schema's fields
TOGETHER = 16  # questions in one run of the network
_ANY_PAGE = PageText(1, 1, 1, "px", (Line.of([Word("0", 1.0, rectangle(0, 0, 1, 1))], 1),))


class Pair(BaseModel):
    caption: Value
    value: Value


class Calibration(BaseModel):
    """Platt scaling of the network's probability. The defaults leave it as it is."""

    format: Literal[1] = 1
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * logit(probability) - self.intercept))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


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
        self._network = Network(folder / FILE)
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
        candidates, asked = rank(self._network, questions, pages)
        names = [self._field(probabilities) for probabilities in asked]
        extracted = fields() if any(names) else {}
        answers = {}
        for question, candidate, name in zip(questions, candidates, names, strict=True):
            found = _value(pages, candidate, self.calibration) if candidate else None
            likely = found if found and found.confidence >= threshold else None
            if answer := extracted.get(name or "") or likely:
                answers[question] = answer
        return answers

    def field_asked(self, question: str) -> str | None:
        """The schema's field that a question asks for, such as `total` for "How much is it in all?"."""
        return self._field(rank(self._network, [question], [])[1][0])

    def pairs(self, pages: Sequence[PageText]) -> list[Pair]:
        """The captions of the pages with their values, in reading order. The cells of tables of items are left out."""
        return [
            Pair(caption=_value(pages, caption), value=_value(pages, value))
            for layout in layouts_of(pages)
            for caption, value in find_pairs(layout, Scores(*self._network(**network_inputs(layout, [""]))))
        ]

    def _field(self, probabilities: np.ndarray) -> str | None:
        return (self._fields[probabilities.argmax()] or None) if probabilities.max() > NAMES_A_FIELD else None


def _value(pages: Sequence[PageText], candidate: Candidate, calibrated: Callable[[float], float] = float) -> Value:
    parts = [pages[span.page - 1].lines[span.line].part(span.start, span.end) for span in candidate.spans]
    regions = [
        Region(page=span.page, polygon=polygon) for span, (polygon, _) in zip(candidate.spans, parts, strict=True)
    ]
    confidence = calibrated(candidate.probability * math.prod(read for _, read in parts))
    return Value(text=text_of(pages, candidate.spans), confidence=confidence, regions=regions)
