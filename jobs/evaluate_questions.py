"""python jobs/evaluate_questions.py documents readings.jsonl --errors"""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from scipy.optimize import minimize

from seetell.command import run
from seetell.core.interpret import normalise
from seetell.core.result import Row, Value
from seetell.core.text import PageText
from seetell.datasets.questions.asked import Ask, AskedDocument, is_right, load_asked
from seetell.jobs.evaluation.calibration import calibration
from seetell.models.answerer.answerer import CALIBRATION, THRESHOLD, Answerer, Calibration, rank
from seetell.models.answerer.decoding import text_of
from seetell.models.catalogue import Model, load
from seetell.models.runtime import locate


class Outcome(NamedTuple):
    file: str
    ask: Ask
    got: Value | None  # the likeliest answer, however unlikely

    @property
    def is_field(self) -> bool:
        return bool(self.got and self.got.value)

    @property
    def is_given(self) -> bool:
        return self.is_field or bool(self.got and self.got.confidence >= THRESHOLD)

    @property
    def is_right(self) -> bool:
        return bool(self.got and self.ask.answer and is_right(self.got.text, self.ask.answer))


def evaluate_questions(
    folder: Annotated[Path, typer.Argument(help="Its labels.jsonl gives each file's `asks`.")],
    readings: Annotated[Path, typer.Argument(help="What `seetell read --json` wrote for those files.")],
    answerer: str = "answerer",
    model: str = "pointer",
    calibrate: Annotated[bool, typer.Option(help="First fit the answerer's confidence, and store that.")] = False,
    errors: Annotated[bool, typer.Option(help="List the questions that went wrong.")] = False,
) -> None:
    """Score the answers to questions about real documents."""
    documents, extracting = load_asked(folder, readings), load(model, "model")
    answering = Answerer(locate(answerer))
    if calibrate:
        answering.calibration = _fitted(documents, answering)
        (locate(answerer) / CALIBRATION).write_text(answering.calibration.model_dump_json(indent=1) + "\n")
    outcomes = list(_outcomes(documents, answering, extracting))
    for outcome in outcomes if errors else ():
        if outcome.got and not (outcome.is_given and outcome.is_right) and (outcome.ask.answer or outcome.is_given):
            got = f"{outcome.got.text!r} ({'a field' if outcome.is_field else f'{outcome.got.confidence:.2f}'})"
            print(f"{outcome.file}: {outcome.ask.question} {got}; wanted {outcome.ask.answer!r}")
    shares = {
        "answerable_right": [each.is_given and each.is_right for each in outcomes if each.ask.answer],
        "answers_right": [each.is_right for each in outcomes if each.is_given],
        "absent_unanswered": [not each.is_given for each in outcomes if not each.ask.answer],
        "likeliest_right": [each.is_right for each in outcomes if each.ask.answer],
    }
    figures = {name: f"{sum(hits)} of {len(hits)}" for name, hits in shares.items()}
    given = [(each.got.confidence, each.is_right) for each in outcomes if each.got and each.is_given]
    print(json.dumps(figures | {"calibration": calibration(given)}))


def _outcomes(documents: list[AskedDocument], answerer: Answerer, model: Model) -> Iterator[Outcome]:
    def fields(pages: list[PageText]) -> Row:
        return normalise(model.find(pages), pages, None).fields

    for file, pages, asks, _ in documents:
        answers = answerer.answer([ask.question for ask in asks], pages, partial(fields, pages), threshold=0)
        yield from (Outcome(file, ask, answers.get(ask.question)) for ask in asks)


def _fitted(documents: list[AskedDocument], answerer: Answerer) -> Calibration:
    """By maximum likelihood. A field's answer has the confidence of its own model, so its question is left out."""
    evidence, signs = [], []
    for _, pages, asks, _ in documents:
        candidates, _ = rank(answerer.network, [ask.question for ask in asks], pages)
        for ask, candidate in zip(asks, candidates, strict=True):
            if candidate and not answerer.field_asked(ask.question):
                evidence.append(Calibration.evidence(candidate))
                signs.append(1 if ask.answer and is_right(text_of(pages, candidate.spans), ask.answer) else -1)
    signed = np.array(signs)[:, None] * evidence

    def loss(weights: np.ndarray) -> float:
        """A weak penalty keeps the weights finite on a small set."""
        return np.logaddexp(0, -signed @ weights).sum() + 0.01 * weights @ weights

    return Calibration(weights=minimize(loss, np.zeros(3)).x.round(3).tolist())


if __name__ == "__main__":
    run(evaluate_questions)
