"""Fits the second opinion on the vendor's name, and its share in the choice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize

from seetell.models.pointer.ranking import Ranker

PENALTY = 2.0
PRIOR_SHARES, FIRMNESS = (0.5, 0.5, 0.0), 3.0


class Choices(NamedTuple):
    """The candidates of many documents, end to end. Where none of a document's is right, "not printed" is."""

    inputs: np.ndarray  # [candidates, inputs]
    right: np.ndarray  # [candidates]
    document: np.ndarray  # [candidates]

    @classmethod
    def of(cls, documents: Sequence[tuple[np.ndarray, Sequence[bool]]]) -> "Choices":
        inputs, right = zip(*documents, strict=True)
        return cls(np.concatenate(inputs), np.concatenate(right), np.repeat(range(len(right)), list(map(len, right))))

    def fit(self, prior: np.ndarray, firmness: float) -> list[float]:
        """A conditional logit, in which choosing any of the right candidates counts."""

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds, off = np.exp((self.inputs @ weights).clip(-60, 60)), weights - prior
            every, good = 1 + np.bincount(self.document, odds), np.bincount(self.document, odds * self.right)
            good[good == 0] = 1
            slopes = odds * (1 / every[self.document] - self.right / good[self.document])
            return np.log(every / good).sum() + firmness * off @ off / 2, slopes @ self.inputs + firmness * off

        return optimize.minimize(loss, prior, jac=True, method="L-BFGS-B").x.round(3).tolist()


def fit_ranker(documents: Sequence[tuple[list[dict[str, float]], list[bool]]]) -> Ranker:
    """From each document's measures and right candidates.

    It does not see the network's picks, which are too good on the documents that the network has learned from.
    """
    names = list(documents[0][0][0])
    choices = Choices.of([(np.array([list(m.values()) for m in each], float), right) for each, right in documents])
    weights = choices.fit(np.zeros(len(names)), PENALTY)
    return Ranker(weights=dict(zip(names, weights, strict=True)), shares=PRIOR_SHARES)


def with_shares(ranker: Ranker, documents: Sequence[tuple[np.ndarray, list[bool]]]) -> Ranker:
    """From the opinions on documents that neither the network nor the ranker has learned from."""
    by_network, own, constant = Choices.of(documents).fit(np.array(PRIOR_SHARES), FIRMNESS)
    return Ranker(weights=ranker.weights, shares=(by_network, own, constant))
