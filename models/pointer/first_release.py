"""Runs a pointer from seetell 0.1, which has no heads for picks and spans. Its tokens' classes stand in for them."""

import numpy as np

from seetell.models.pointer.classes import NAMES, PICKS
from seetell.models.probabilities import softmax

SUREST = 4.0  # a logit; more would let a long run of words outweigh every other name


def missing_outputs(classes: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The logits of the picks and of the spans' parts, from those of the classes. Each is [tokens]."""
    probabilities = softmax(np.array(list(classes.values())), 0).clip(1e-6, 1 - 1e-6)
    odds = dict(zip(classes, np.log(probabilities / (1 - probabilities)), strict=True))
    zeros = np.zeros(probabilities.shape[1])
    parts = {f"{name}.{part}": zeros for name in NAMES for part in ("first", "last")}
    parts |= {f"{name}.inside": odds[name].clip(max=SUREST) for name in NAMES}
    return {name: odds[name] for name in PICKS if name in odds}, parts
