"""Fits the weights that turn evidence into a probability."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from seetell.models.pointer.confidence import Measures

Priors = dict[str, tuple[float, float]]
# Each measure's weight before any fitting, and how firmly it is held there. Doubtful values are few, and slips in the
# labels would otherwise persuade the fit that the network's own certainty does not matter.
OF_VALUES: Priors = {
    "constant": (-1.0, 0.3), "picked": (0.2, 30), "share": (0.4, 30), "read": (0.4, 10), "weakest": (0.3, 3),
    "rival": (-1.0, 1), "repeated": (0.5, 1), "holds": (1.0, 2), "fails": (-1.0, 2),
}  # fmt: skip
OF_SHARES: Priors = {"constant": (0.0, 1), "share": (1.0, 5)}
OF_DOCUMENTS: Priors = {"constant": (0.0, 0.5), "values": (1.0, 2), "log_values": (0.0, 1), "failed_check": (0.0, 1)}
PRIORS = {"type": OF_SHARES, "missed": OF_SHARES, "document": OF_DOCUMENTS}
KINDS = ("total", "currency", "vendor_name", "date", "amount", "name", "prose", "code", "type", "missed")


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
