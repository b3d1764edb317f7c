"""A second opinion on the vendor's name, from a logistic regression on each candidate's measures.

The network goes mostly by layout, and an unusual one misleads it. The two err in different places, so their
product is right more often than either, and is less sure where they disagree.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ValidationError

from seetell.core.errors import UsageError
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.name_measures import name_measures
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.probabilities import against_none

FILE = "ranking.json"
SETTLED = 0.99  # A name that a hint has made this likely needs no second opinion.
LEAST_PICK = 1e-5  # The network is not trusted to tell smaller probabilities apart.


class Ranker(BaseModel):
    format: Literal[1] = 1
    weights: dict[str, float]  # by measure
    shares: tuple[float, float, float]  # the weights of the three `opinions`

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A folder that has none takes the shipped one."""
        path = folder / FILE if (folder / FILE).exists() else Path(__file__).parent / "weights" / FILE
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise UsageError(f"{path} is damaged, or was written by a later seetell.") from error

    def write(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json(indent=1) + "\n")

    def reranked(self, predictions: TokenPredictions, names: list[Candidate]) -> list[Candidate]:
        """The candidates with their picks by both opinions."""
        hinted = {token for run in predictions.hinted.get("vendor_name", ()) for token in run}
        if not names or sum(found.pick for found in names if hinted.intersection(found.tokens)) > SETTLED:
            return names
        picks = against_none(self.opinions(predictions, names) @ np.array(self.shares)).tolist()
        ranked = (replace(found, pick=pick) for found, pick in zip(names, picks, strict=True))
        return sorted(ranked, key=lambda found: -found.pick)

    def opinions(self, predictions: TokenPredictions, names: Sequence[Candidate]) -> np.ndarray:
        """[names, 3]: log odds against "not printed" by the network and by the measures, and a constant."""
        picks = np.array([found.pick for found in names])
        by_network = np.log(picks + LEAST_PICK) - np.log(max(0.0, 1 - picks.sum()) + 100 * LEAST_PICK)
        measured = name_measures(predictions, names)
        own = [sum(weight * measures[name] for name, weight in self.weights.items()) for measures in measured]
        return np.column_stack([by_network, own, np.ones(len(names))])
