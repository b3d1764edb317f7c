"""Fits the weights that turn evidence into a probability."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from seetell.models.pointer.confidence import Measures

Priors = dict[str, tuple[float, float]]
# Each measure's weight before any fitting, and how firmly it is held there. Doubtful values are few, and slips in the
# labels would otherwise persuade the fit that the network's own certainty does not matter.
OF_VALUES: Priors = {
    "constant": (-1.0, 0.3), "picked": (0.2, 30), "share": (0.4, 30), "read": (0.4, 10), "rival": (-1.0, 1),
    "repeated": (0.5, 1), "holds": (1.0, 2), "fails": (-1.0, 2),
}  # fmt: skip
OF_SHARES: Priors = {"constant": (0.0, 1), "share": (1.0, 5)}
OF_DOCUMENTS: Priors = {"constant": (0.0, 0.5), "values": (1.0, 2), "log_values": (0.0, 1), "failed_check": (0.0, 1)}
PRIORS = {"type": OF_SHARES, "missed": OF_SHARES, "document": OF_DOCUMENTS}
RANKING_SHARE = 0.75  # the network has already weighed some of what the ranking's measures say
KINDS = ("total", "currency", "date", "amount", "name", "prose", "code", "type", "missed")


def fit(kind: str, observed: Sequence[tuple[Measures, bool]]) -> Measures:
    """A logistic regression by Newton's method, from each observation's measures and its outcome."""
    priors = PRIORS.get(kind, OF_VALUES)
    prior, firmness = np.array(list(priors.values())).T
    x = np.array([[measures[name] for name in priors] for measures, _ in observed], float).reshape(-1, len(prior))
    y, weights = np.array([outcome for _, outcome in observed], float), prior.copy()
    for _ in range(50):
        probabilities = special.expit(x @ weights)
        curvature = (x.T * probabilities * (1 - probabilities)) @ x + np.diag(firmness)
        weights -= 0.5 * np.linalg.solve(curvature, x.T @ (probabilities - y) + firmness * (weights - prior))
    return dict(zip(priors, weights.round(3).tolist(), strict=True))


def fit_ranking(documents: Sequence[tuple[list[Measures], list[bool]]]) -> Measures:
    """A conditional logit, from the measures of each document's candidates and which of them are right.

    It does not see the network's own picks, which are too good on documents that the network has learned from.
    """
    names = list(documents[0][0][0])
    choices = [
        (np.array([[each[name] for name in names] for each in measures], float), np.array(right))
        for measures, right in documents
        if any(right) and not all(right)
    ]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = weights @ weights / 2, weights.copy()
        for x, right in choices:
            shares = special.softmax(x @ weights)
            total -= np.log(shares[right].sum())
            gradient += (shares - shares * right / shares[right].sum()) @ x
        return total, gradient

    weights = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, (RANKING_SHARE * weights).round(3).tolist(), strict=True))
