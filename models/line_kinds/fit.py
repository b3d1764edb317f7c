"""Fits the kinds of line: python -m seetell.models.line_kinds.fit"""

import numpy as np
from scipy import optimize, sparse

from seetell.core.values.words import fold
from seetell.datasets.letterhead_lines import labelled_lines, written
from seetell.models.line_kinds import BUCKETS, FILE, KINDS, line_features
from seetell.models.probabilities import softmax

PENALTY = 0.7


def fit() -> None:
    texts, kinds = zip(*dict.fromkeys(labelled_lines()), strict=True)
    buckets, meanings = zip(*map(line_features, texts), strict=True)
    columns, starts = np.concatenate(buckets), np.cumsum([0, *map(len, buckets)])
    spellings = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(texts), BUCKETS))
    vectors, right = np.array(meanings, float), np.array(kinds)[:, None] == np.array(KINDS)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(KINDS))
        found = softmax(spellings @ weights[:BUCKETS] + vectors @ weights[BUCKETS:], 1)
        gradient = np.vstack([spellings.T @ (found - right), vectors.T @ (found - right)])
        return PENALTY * flat @ flat / 2 - np.log(found[right]).sum(), gradient.ravel() + PENALTY * flat

    start = np.zeros((BUCKETS + vectors.shape[1]) * len(KINDS))
    weights = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    brands = " ".join(sorted({"".join(filter(str.isalnum, fold(name))) for name in written("brand")}))
    np.savez_compressed(
        FILE,
        weights=weights.reshape(-1, len(KINDS)).round(2).astype(np.float16),
        brands=np.frombuffer(brands.encode(), np.uint8),
    )


if __name__ == "__main__":
    fit()
