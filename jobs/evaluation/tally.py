"""The observations behind the figures. One document's tally adds to another's, wherever each was made."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from seetell.core.metrics import field_f1, ted_accuracy
from seetell.core.result import Extraction, Outcome, Value


class Tally(BaseModel):
    scores: dict[str, list[float]] = {}  # each from 0 to 1; the figure is their mean
    pairs: dict[str, list[tuple[Any, Any]]] = {}  # (found, labelled); the figure is their F1
    confidences: dict[str, list[tuple[float, bool]]] = {}  # (stated confidence, whether it was right)
    misses: list[str] = []
    models: set[str] = set()
    failed: int = 0

    def saw(self, result: Outcome) -> None:
        self.models |= {result.model} if result.model else set()
        if result.error:
            self.failed += 1
            self.misses.append(f"failed: {result.error.message}")

    def score(self, figure: str, score: float, miss: str | None = None) -> None:
        self.scores.setdefault(figure, []).append(float(score))
        if miss and score < 1:
            self.misses.append(f"{figure}: {miss}")

    def match(self, figure: str, found: Any, labelled: Any) -> None:
        """Towards Donut's F1. Each side is a list of strings, or a nest of them."""
        if found or labelled:
            self.pairs.setdefault(figure, []).append((found, labelled))

    def match_all(self, figure: str, found: Sequence[str], labelled: Sequence[str]) -> None:
        """As `match`, with a note of what differs."""
        self.match(figure, list(found), list(labelled))
        if sorted(found) != sorted(labelled):
            self.misses.append(f"{figure}: {list(found)}, not {list(labelled)}")

    def match_trees(self, measure: str, found: dict[str, Any], labelled: dict[str, Any]) -> None:
        self.match(f"{measure}_f1", found, labelled)
        self.score(f"{measure}_ted", ted_accuracy(found, labelled))

    def stated(self, kind: str, found: Value | None, right: bool) -> None:
        if found:
            self.confidences.setdefault(kind, []).append((found.confidence, right))

    def absent(self, name: str, right: bool) -> None:
        """The result has no such field, rightly or not. Only calibration needs to know."""

    def review(self, result: Extraction, total_is_right: bool) -> None:
        self.score("unreviewed", not result.needs_review)
        if not result.needs_review:
            self.score("unreviewed_right", total_is_right, "passed with a wrong total")

    def add(self, other: "Tally") -> None:
        for name in "scores", "pairs", "confidences":
            for figure, observed in getattr(other, name).items():
                getattr(self, name).setdefault(figure, []).extend(observed)
        self.misses += other.misses
        self.models |= other.models
        self.failed += other.failed

    def repeat_under(self, group: str) -> None:
        """Count every observation towards `group`.FIGURE too."""
        self.scores |= {f"{group}.{figure}": list(scores) for figure, scores in self.scores.items()}
        self.pairs |= {f"{group}.{figure}": list(pairs) for figure, pairs in self.pairs.items()}

    def figures(self) -> dict[str, float]:
        """Percentages."""
        shares = {figure: fmean(scores) for figure, scores in self.scores.items()}
        shares |= {figure: field_f1(*zip(*pairs, strict=True)) for figure, pairs in self.pairs.items()}
        return {figure: round(100 * shares[figure], 1) for figure in self.counts()}

    def counts(self) -> dict[str, int]:
        """How many observations each figure rests on; for an F1, how many documents."""
        counts = {figure: len(observed) for kind in (self.scores, self.pairs) for figure, observed in kind.items()}
        return {figure: counts[figure] for figure in sorted(counts, key=lambda figure: ("." in figure, figure))}
