"""Fits the splitter's regressions on batches and sheets that are put together from single documents."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from seetell.core.result import Findings
from seetell.core.text import PageText
from seetell.models.manifest import Manifest
from seetell.models.splitter import compose
from seetell.models.splitter.copies import is_copy
from seetell.models.splitter.cuts import Direction, find_cuts
from seetell.models.splitter.evidence import (
    Measures,
    Turn,
    cut_by_findings,
    cut_by_text,
    turn_by_findings,
    turn_by_text,
)
from seetell.models.splitter.pieces import Find, Piece
from seetell.models.splitter.splitter import FILE, UNLIKELY, Regression, Stages, Weights

Document = list[Piece]  # its pages that are not blank
PENALTY = 0.5  # on the squared weights
# The share of a page's found values that is hidden. The model knows its own training documents too well, and on a poor
# scan or in an unknown script it finds little.
MISSED = (0, 0, 0, 0.2, 0.6)
SINGLE = 6  # the weight of a page that holds one document, as nearly all pages do
MIN_LINES = 12  # of a page that is rearranged


class Example(NamedTuple):
    subject: Any  # a Turn or a Cut
    starts: bool
    weight: float = 1.0


def fit_splitter(sets: Sequence[Sequence[Sequence[PageText]]], find: Find, folder: Path, count: int, seed: int) -> None:
    """`sets` hold documents, and each set is drawn from equally often. `count` examples of each kind are made."""
    rng, find = random.Random(seed), _forgetful(find)
    pools = [as_pieces(documents, find) for documents in sets]
    weights = Weights(
        turn=_stages(list(_turns(rng, pools, count)), turn_by_text, turn_by_findings),
        beside=_stages(list(_cuts(rng, pools, count // 2, "beside")), cut_by_text, cut_by_findings),
        under=_stages(list(_cuts(rng, pools, count // 2, "under")), cut_by_text, cut_by_findings),
    )
    folder.mkdir(parents=True, exist_ok=True)
    Manifest(kind="splitter").write(folder)
    (folder / FILE).write_text(weights.model_dump_json(indent=1) + "\n", encoding="utf-8")


def as_pieces(documents: Sequence[Sequence[PageText]], find: Find) -> list[Document]:
    pieces = ([piece for page in pages if (piece := Piece.of(page, find)).legible] for pages in documents)
    return [pages for pages in pieces if pages and len(pages[0].legible) >= MIN_LINES]


def _forgetful(find: Find) -> Find:
    def find_less(pages: Sequence[PageText]) -> Findings:
        findings, rng = find(pages), random.Random(" ".join(line.text for line in pages[0].lines))
        missed = rng.choice(MISSED)
        fields = {name: value for name, value in findings.fields.items() if rng.random() >= missed}
        return findings.model_copy(update={"fields": fields})

    return find_less


def _turns(rng: random.Random, pools: Sequence[list[Document]], count: int) -> Iterator[Example]:
    def pieces(pages: Sequence[PageText]) -> Document:
        return [piece for page in pages if (piece := Piece.of(page, pools[0][0][0].find)).legible]

    def within(document: Document, weight: float) -> Iterator[Example]:
        for place in range(1, len(document)):
            if not is_copy(document[0], document[place]):
                yield Example(Turn(document[0], document[place - 1], document[place]), False, weight)

    for pool in pools:  # Pages that really go on are few, and count for more.
        turns = sum(len(document) - 1 for document in pool)
        for document in pool:
            yield from within(document, min(5, count / 6 / max(turns, 1)))
    # Terms, stamps and the backs of forms look nothing like the page before them, so they may follow any document.
    backs = [page for pool in pools for document in pool for page in document[1:] if not page.has.amount]
    for _ in range(count // 3 if backs else 0):
        before = rng.choice(rng.choice(pools))
        yield Example(Turn(before[0], before[-1], rng.choice(backs)), False)
    for _ in range(count):
        before, after = (rng.choice(rng.choice(pools)) for _ in range(2))
        if len(before) == 1 and abs(before[0].tilt) < 0.05:
            longer = pieces(compose.in_two_pages(rng, before[0]))
            yield from within(longer, 1.3)
            before = longer if rng.random() < 0.2 else before
        if len(after) == 1 and abs(after[0].tilt) < 0.05 and rng.random() < 0.15:
            after = pieces(compose.in_two_pages(rng, after[0]))
        if not is_copy(before[0], after[0]):
            yield Example(Turn(before[0], before[-1], after[0]), True)
        if rng.random() < 0.1 and not is_copy(
            after[0], again := Piece.of(compose.scanned_again(rng, after[0]), after[0].find)
        ):
            yield Example(Turn(after[0], after[-1], again), False)
        if rng.random() < 0.6 and (following := compose.next_from_vendor(rng, before)):
            yield Example(Turn(before[0], before[-1], pieces(following)[0]), True)


def _cuts(rng: random.Random, pools: Sequence[list[Document]], count: int, direction: Direction) -> Iterator[Example]:
    for piece in (piece for pool in pools for document in pool for piece in document):
        yield from (Example(cut, False, SINGLE) for cut in find_cuts(piece) if cut.direction == direction)
    for _ in range(count):
        pieces = [
            rng.choice(rng.choice(pools))[0] for _ in range(rng.choice([2, 2, 3]) if direction == "beside" else 2)
        ]
        if rng.random() < 0.3 and (following := compose.next_from_vendor(rng, pieces[:1])):
            pieces[1] = Piece.of(following[0], pieces[0].find)
        page, owned = compose.sheet(rng, pieces, direction)
        for cut in find_cuts(Piece.of(page, pieces[0].find)):
            if cut.direction == direction:
                first = {entry.line for entry in cut.first.legible}
                second = {entry.line for entry in cut.second.legible}
                between = not any(lines & first and lines & second for lines in owned)
                # A cut a little off the right one looks much like it. It only has to rank lower.
                yield Example(cut, between, 1 if between else 0.1)


def _stages(
    examples: list[Example], by_text: Callable[[Any], Measures], by_findings: Callable[[Any], Measures]
) -> Stages:
    """The second regression is fitted on the examples that the first lets through."""
    measures = [by_text(example.subject) for example in examples]
    text = _regression(examples, measures)
    left = [example for example, each in zip(examples, measures, strict=True) if text.probability(each) >= UNLIKELY]
    return Stages(text=text, findings=_regression(left, [by_findings(example.subject) for example in left]))


def _regression(examples: Sequence[Example], measures: Sequence[Measures]) -> Regression:
    names = list(measures[0])
    inputs = np.array([[1.0, *(each[name] for name in names)] for each in measures])  # [examples, 1 + measures]
    signs, counts = np.array([(1 if example.starts else -1, example.weight) for example in examples]).T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins, penalised = signs * (inputs @ weights), np.append(0, weights[1:])
        slope = -(counts * signs * special.expit(-margins)) @ inputs + 2 * PENALTY * penalised
        return -counts @ special.log_expit(margins) + PENALTY * penalised @ penalised, slope

    limits = [(None, None), *[(0, None)] * len(names)]
    constant, *weights = optimize.minimize(loss, np.zeros(len(names) + 1), jac=True, bounds=limits).x.round(2).tolist()
    return Regression(constant=constant, weights={name: w for name, w in zip(names, weights, strict=True) if w})
