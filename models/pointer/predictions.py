"""What the network made of a document, as probabilities under the schema's names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from seetell.core.hints import Hint
from seetell.core.schema import DOCUMENT_TYPES, DocumentType
from seetell.core.text import PageText
from seetell.models.pointer.classes import NAMES
from seetell.models.pointer.spans import span_logits
from seetell.models.pointer.tokens import TokenLayout
from seetell.models.probabilities import against_none, softmax

UNKNOWN_LOGIT = -30.0  # for a field that the model has not learned
HINTED_LOGIT = -1.0  # for such a field's words where a hint points at them, before the hint's weight
LEAST_HINTED_LOGIT = -6.0  # for any hinted words, so that a strong hint outweighs even a network that is sure
SAME_SPAN = 0.8  # the share of their tokens that a span and a hint must have in common


@dataclass(frozen=True)
class Logits:
    """The network's outputs for a whole document, by name."""

    classes: dict[str, np.ndarray]  # [tokens]
    picks: dict[str, np.ndarray]  # [tokens]
    span_parts: dict[str, np.ndarray]  # for each name, [tokens, 3]
    types: dict[str, float]
    links: list[tuple[int, np.ndarray]]  # for each token: where its window starts, and its logit with each token there


@dataclass(frozen=True)
class TokenPredictions:
    pages: Sequence[PageText]
    layout: TokenLayout
    classes: tuple[str, ...]
    probabilities: np.ndarray  # [tokens, classes]
    # For each field, the probability that a token or a span is its value. What is short of 1 is for "not printed".
    picks: dict[str, np.ndarray]
    names: dict[str, np.ndarray]
    spans: np.ndarray
    types: dict[str, float]
    links: list[tuple[int, np.ndarray]]
    hinted: dict[str, list[list[int]]]  # for each field, the runs of tokens that a hint gives as one value

    @classmethod
    def of(
        cls, pages: Sequence[PageText], layout: TokenLayout, spans: np.ndarray, logits: Logits, hints: Sequence[Hint]
    ) -> Self:
        """Each hint's weight is added to the log odds of its words."""
        classes, picks, count = dict(logits.classes), dict(logits.picks), len(layout.tokens)
        names = {name: span_logits(parts, spans) for name, parts in logits.span_parts.items()}
        hinted: dict[str, list[list[int]]] = {}
        top = np.max(list(logits.classes.values()), 0) if hints else np.zeros(count)
        for hint in hints:
            tokens = layout.covered(hint.spans)
            if not tokens or (hint.weight < 0 and hint.name not in classes):
                continue
            marked = np.isin(np.arange(count), tokens)
            if hint.weight > 0:
                hinted.setdefault(hint.name, []).append(tokens)
            least = top + (LEAST_HINTED_LOGIT if hint.name in logits.classes else HINTED_LOGIT)
            classes[hint.name] = _weighed(classes.get(hint.name, top + UNKNOWN_LOGIT), marked, hint.weight, least)
            if hint.name in NAMES:
                chosen = _hinted_spans(spans, marked, hint.weight)
                names[hint.name] = _weighed(names[hint.name], chosen, hint.weight, LEAST_HINTED_LOGIT)
            else:
                least = LEAST_HINTED_LOGIT if hint.name in logits.picks else HINTED_LOGIT - np.log(len(tokens))
                before = picks.get(hint.name, np.full(count, UNKNOWN_LOGIT))
                picks[hint.name] = _weighed(before, marked, hint.weight, least)
        return cls(
            pages,
            layout,
            tuple(classes),
            softmax(np.array(list(classes.values())).T, 1),
            {name: against_none(each) for name, each in picks.items()},
            {name: against_none(each) for name, each in names.items()},
            spans,
            dict(zip(logits.types, softmax(list(logits.types.values())).tolist(), strict=True)),
            logits.links,
            hinted,
        )

    @cached_property
    def likeliest(self) -> np.ndarray:
        """Each token's class, as an array of names."""
        return np.array(self.classes)[self.probabilities.argmax(1)]

    @cached_property
    def type_probabilities(self) -> dict[DocumentType, float]:
        return {kind: sum(p for name, p in self.types.items() if name.startswith(kind)) for kind in DOCUMENT_TYPES}

    @property
    def type(self) -> DocumentType:
        return max(self.type_probabilities, key=self.type_probabilities.__getitem__)

    @property
    def subtype(self) -> str | None:
        likeliest = max((name for name in self.types if name.startswith(self.type)), key=self.types.__getitem__)
        return likeliest.partition(".")[2] or None

    def of_class(self, name: str) -> np.ndarray:
        """[tokens]"""
        if name not in self.classes:
            return np.zeros(len(self.probabilities))
        return self.probabilities[:, self.classes.index(name)]

    def link(self, token: int, others: Sequence[int]) -> float:
        """The mean logit that the token is of one value or row with the others."""
        start, logits = self.links[token]
        seen = [float(logits[other - start]) for other in others if 0 <= other - start < len(logits)]
        return sum(seen) / len(seen) if seen else -20.0


def _weighed(logits: np.ndarray, marked: np.ndarray, weight: float, least: float | np.ndarray) -> np.ndarray:
    return np.where(marked, (np.maximum(logits, least) if weight > 0 else logits) + weight, logits)


def _hinted_spans(spans: np.ndarray, marked: np.ndarray, weight: float) -> np.ndarray:
    """A hint for a name favours just that name, and one against it counts against all that include a part of it."""
    shared, sizes = (span_logits(np.outer(inside, [0.0, 1, 0]), spans) for inside in (marked, np.ones(len(marked))))
    return shared > 0 if weight < 0 else shared >= SAME_SPAN * (sizes + marked.sum() - shared)
