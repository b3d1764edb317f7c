"""Each language's phrases and markets, from its file in `seetell/core/data/languages`."""

import random
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from seetell.core.values.words import DATA
from seetell.datasets.generators.commerce.patterns import alternatives, load_patterns

T = TypeVar("T")


def language_file(language: str) -> dict[str, Any]:
    return load_patterns(DATA / "languages" / f"{language}.toml")


def defaults() -> dict[str, Any]:
    return load_patterns(Path(__file__).parents[1] / "defaults.toml")


@cache
def pattern_of(language: str, key: str) -> str:
    """The pattern under a key like "caption.date": the language's own, or else the default, or else the English."""
    table, name = key.split(".")
    for source in language_file(language), defaults(), language_file("en"):
        if name in source.get(table, ()):
            return source[table][name]
    raise KeyError(f"No phrase is called {key!r}.")


@cache
def phrases(language: str, key: str) -> list[str]:
    """The pattern's alternatives, the commonest first."""
    return alternatives(pattern_of(language, key))


@cache
def _odds(count: int) -> list[float]:
    return list(accumulate((rank + 1) ** -0.8 for rank in range(count)))


def favour_first(rng: random.Random, options: Sequence[T]) -> T:
    """Any option, the early ones more often."""
    return rng.choices(options, cum_weights=_odds(len(options)))[0]


def capitals(text: str) -> str:
    """In upper case, in which Greek has no accents."""
    if text.isascii():
        return text.upper()
    return unicodedata.normalize("NFC", re.sub("(?<=[Α-Ω])\u0301", "", unicodedata.normalize("NFD", text.upper())))
