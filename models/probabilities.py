"""From logits to probabilities. Importing SciPy's would delay a PDF's first result by a fifth of a second."""

import numpy as np
from numpy.typing import ArrayLike


def softmax(logits: ArrayLike, axis: int = -1) -> np.ndarray:
    odds = np.exp(logits - np.max(logits, axis, keepdims=True, initial=-np.inf))
    return odds / odds.sum(axis, keepdims=True)


def against_none(logits: np.ndarray) -> np.ndarray:
    """A softmax with one more option, whose logit is 0 and whose probability is left out."""
    top = float(logits.max(initial=0.0))
    odds = np.exp(logits - top, dtype=float)
    return odds / (odds.sum() + np.exp(-top))
