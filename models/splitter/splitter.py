"""The splitter at work: it cuts each page where it holds several documents, and then groups the pages."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, tee, zip_longest
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from seetell.core.errors import UsageError
from seetell.core.parts import Groups, Part, check_groups
from seetell.core.result import Check
from seetell.core.text import PageText
from seetell.models.manifest import read_manifest
from seetell.models.splitter.copies import is_copy
from seetell.models.splitter.cuts import find_cuts
from seetell.models.splitter.evidence import (
    Measures,
    Turn,
    cut_by_findings,
    cut_by_text,
    turn_by_findings,
    turn_by_text,
)
from seetell.models.splitter.pieces import Find, Piece

FILE = "splitter.json"
UNLIKELY = 0.03  # Below this probability by the text alone, the extraction model is not asked.
# A wrong split is worse than a missed one. On either side of SPLIT, as far as these, a person is asked to look.
SUSPECTED, SPLIT, CERTAIN = 0.35, 0.6, 0.85
CLEAR_LEAD = 10  # how many times the odds of the next best a cut must have to be certain
TRIED = 3  # the likeliest cuts of a page that the extraction model is asked about


class Regression(BaseModel):
    """A logistic regression."""

    constant: float
    weights: dict[str, float]

    def probability(self, measures: Measures) -> float:
        log_odds = self.constant + sum(weight * measures[name] for name, weight in self.weights.items())
        return 1 / (1 + math.exp(-log_odds))


class Stages(BaseModel):
    text: Regression
    findings: Regression


class Weights(BaseModel):
    turn: Stages
    beside: Stages
    under: Stages


class Section(NamedTuple):
    """A page's share of one document."""

    piece: Piece
    starts: float | None = None  # the probability of the cut before it; None at the start of a page
    hides: float = 0.0  # the probability of the likeliest cut through it that was not made


@dataclass
class _Document:
    """The pages of a document so far."""

    texts: list[PageText] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)  # without blank pages and copies
    copied: int = 0  # how many of the pieces the latest pages have repeated
    failed: dict[str, str] = field(default_factory=dict)  # a check's name and its detail

    def add(self, section: Section) -> None:
        self.texts.append(section.piece.text)
        if section.piece.legible:
            self.pieces.append(section.piece)
            self.copied = 0
        if section.hides >= SUSPECTED:
            self.failed["one_invoice"] = f"Page {section.piece.page.number} may hold more than one document."

    def add_if_copy(self, piece: Piece) -> bool:
        """A copy starts at the first page. It stays among the pages, but with no lines for the model to see."""
        for place in {self.copied % len(self.pieces), 0}:
            if is_copy(self.pieces[place], piece):
                self.texts.append(replace(piece.text, lines=()))
                self.copied = place + 1
                return True
        return False

    def part(self, split: bool) -> Part:
        passed = {"one_invoice": "No page starts another document."} if len(self.texts) > 1 else {}
        passed |= {"split_certain": "It is clear where this document begins and ends."} if split else {}
        details = passed | self.failed
        checks = [Check(name=name, passed=name not in self.failed, detail=details[name]) for name in details]
        is_one_piece = len(self.texts) == len(self.pieces) == 1
        return Part(self.texts, checks, self.pieces[0].known_findings if is_one_piece else None)


class Splitter:
    def __init__(self, folder: Path) -> None:
        read_manifest(folder, "splitter")
        self.weights = Weights.model_validate_json((folder / FILE).read_bytes())

    def split(self, pages: Iterable[PageText], find: Find) -> Iterator[Part]:
        """Each document as soon as the next has begun. `find` is the extraction model's."""
        document, split = _Document(), False
        current, ahead = tee(Piece.of(page, find) for page in pages)
        for piece, following in zip_longest(current, islice(ahead, 1, None)):
            page = piece.page
            for section in self.sections(piece):
                starts = section.starts
                if starts is None and document.pieces and section.piece.legible:
                    if document.add_if_copy(section.piece):
                        continue
                    starts = self.starts(Turn(document.pieces[0], document.pieces[-1], section.piece, following))
                if starts and starts >= SPLIT:
                    doubts = {"split_certain": _doubt(page.number, section)} if starts < CERTAIN else {}
                    document.failed |= doubts
                    yield document.part(split=True)
                    document, split = _Document(failed=doubts), True
                elif starts and starts >= SUSPECTED:
                    document.failed["one_invoice"] = f"Page {page.number} may be the start of another document."
                document.add(section)
        yield document.part(split)

    def by_hand(self, pages: list[PageText], groups: Groups, find: Find) -> Iterator[Part]:
        """The documents that a person has named. A page that is named once for each document on it is cut as before."""
        named = [number for group in groups for number in group]
        check_groups(groups, len(pages))
        shares = {}
        for page in pages:
            piece, count = Piece.of(page, find), named.count(page.number)
            shares[page.number] = [s.piece for s in self.sections(piece)] if count > 1 else [piece]
            if len(shares[page.number]) != count:
                raise UsageError(f"Page {page.number} is named {count} times, but it does not hold {count} documents.")
        for group in groups:
            document = _Document()
            for piece in (shares[number].pop(0) for number in group):
                if not (document.pieces and document.add_if_copy(piece)):
                    document.add(Section(piece))
            yield Part(document.texts)

    def starts(self, turn: Turn) -> float:
        """The probability that a page starts a new document."""
        by_text = self.weights.turn.text.probability(turn_by_text(turn))
        return by_text if by_text < UNLIKELY else self.weights.turn.findings.probability(turn_by_findings(turn))

    def sections(self, piece: Piece) -> list[Section]:
        """The documents on a page, from the left and from the top."""
        plausible = []
        for cut in find_cuts(piece):
            if is_copy(cut.first, cut.second):
                return self.sections(cut.first)
            stages: Stages = getattr(self.weights, cut.direction)
            if (by_text := stages.text.probability(cut_by_text(cut))) >= UNLIKELY:
                plausible.append((by_text, stages, cut))
        plausible.sort(key=lambda each: -each[0])
        scored = [(stages.findings.probability(cut_by_findings(cut)), cut) for _, stages, cut in plausible[:TRIED]]
        if not scored:
            return [Section(piece)]
        probability, cut = max(scored, key=lambda each: each[0])
        if probability < SPLIT:
            return [Section(piece, hides=probability)]
        before, (following, *others) = self.sections(cut.first), self.sections(cut.second)
        # Another cut that is nearly as likely, and was not made too, may be the true one.
        made = set(accumulate(len(section.piece.entries) for section in (*before, following, *others)))
        rivals = [p for p, other in scored if other.direction == cut.direction and len(other.first.entries) not in made]
        if _odds(max(rivals, default=0)) > _odds(probability) / CLEAR_LEAD:
            probability = SPLIT  # The cut is still made, but as a doubtful one.
        return [*before, following._replace(starts=probability), *others]


def _odds(probability: float) -> float:
    return probability / (1 - probability + 1e-9)


def _doubt(page: int, section: Section) -> str:
    if section.starts is None:
        return f"Page {page} was taken for the start of a new document, but it may belong to the one before."
    return f"Page {page} was cut into several documents, but the cut may be wrong."
