"""The phrases of phrases/, and the chances that one document takes."""

import random
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from seetell.datasets.generators.commerce import load_patterns

FOLDER = Path(__file__).parent
T = TypeVar("T")


def customs() -> dict[str, Any]:
    return load_patterns(FOLDER / "customs.toml")


@cache
def phrases(language: str, key: str) -> list[str]:
    """The alternatives under a key like "caption.date"."""
    table, name = key.split(".")
    return load_patterns(FOLDER / "phrases" / f"{language}.toml")[table][name].split("|")


@cache
def _odds(count: int) -> list[float]:
    return list(accumulate((rank + 1) ** -0.8 for rank in range(count)))


def favour_first(rng: random.Random, options: Sequence[T]) -> T:
    """Any option, the early ones more often."""
    return rng.choices(options, cum_weights=_odds(len(options)))[0]
