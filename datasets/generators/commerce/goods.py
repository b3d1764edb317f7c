"""What each trade sells, and under what names. The words are in each language's `goods` table."""

import random
import re
from typing import NamedTuple

from seetell.datasets.generators.commerce.markets import Market
from seetell.datasets.generators.commerce.patterns import expand, invent_word
from seetell.datasets.generators.commerce.wording import pattern_of


class Trade(NamedTuple):
    wares: str  # a pattern over the keys of a language's file
    price: float  # the median, in US dollars
    spread: float  # of its logarithm
    several: float  # how often an item's quantity is above one


TRADES = {
    "grocery": Trade("<grocery>|<grocery>|<packed>|<packed>|<packed>|<produce>|<household>", 3, 0.7, 0.2),
    "restaurant": Trade("<dish>|<dish>|<dish>|<drink>|<drink>|<dish>|<alcohol>|<snack>", 9, 0.7, 0.25),
    "fastfood": Trade("<fast>|<fast>|<fast>|<dish>|<drink>", 4, 0.6, 0.2),
    "cafe": Trade("<snack>|<drink>", 4, 0.45, 0.25),
    "bar": Trade("<alcohol>|<alcohol>|<alcohol>|<dish>|<drink>", 8, 0.5, 0.4),
    "hardware": Trade("<tool>|<part>|<part>|<household>", 7, 1.1, 0.4),
    "clothing": Trade("<garment>|<brand> <garment>|<garment> {S|M|L|XL|[%#]}", 20, 0.8, 0.08),
    "stationery": Trade("<office>|<brand> <office>|<office> <model>", 3.5, 1.0, 0.4),
    "electronics": Trade("<device>|<brand> <device> <model>|<brand> <device>", 35, 1.2, 0.12),
    "pharmacy": Trade("<medicine>|<brand> <medicine>|<household>|<word> [%]{0|00}mg {[%]0s|N[%]|[%]0}", 7, 0.7, 0.12),
    "fuel": Trade("<fuel>", 1.6, 0.2, 0),
    "parking": Trade("<parking>", 6, 0.8, 0),
    "taxi": Trade("<fare>", 14, 0.8, 0),
    "hotel": Trade("<stay>", 50, 0.9, 0.35),
    "travel": Trade("<fare>", 25, 1.2, 0.15),
    "utility": Trade("<service>|<service> <model>|<word> {Basic|Plus|Flat|[%]0}", 25, 1.0, 0.3),
    "services": Trade("<service>|<service>|<service> <word>|<service> - <word> <model>", 120, 1.1, 0.55),
    "wholesale": Trade("<part>|<tool>|<office> <model>|<brand> <device> <model>|<packed>|<garment>", 22, 1.3, 0.75),
}


def goods_text(rng: random.Random, market: Market, pattern: str) -> str:
    """Expand a pattern whose references are keys of the market's vocabulary, which English completes."""
    language = market.language
    if market.country == "MY":
        language = "ms" if rng.random() < (0.35 if language == "en" else 0.8) else "en"
    elif rng.random() < (0.4 if language == "id" else 0.06):
        language = "en"

    def resolve(name: str) -> str:
        return expand(rng, pattern_of(language, f"goods.{name}"), resolve)

    return expand(rng, pattern, resolve)


def describe(rng: random.Random, market: Market, wares: str, terse: bool = False) -> str:
    """An item's name. A `terse` one is cut down as a till's is."""
    words = goods_text(rng, market, wares).split()
    draw = rng.random() * (1 if market.is_latin else 4)  # An invented word is in Latin letters.
    if draw < 0.14:
        words.insert(rng.randint(0, len(words)), invent_word(rng))
    elif draw < 0.24:
        words[rng.randrange(len(words))] = invent_word(rng)
    elif draw < 0.27:
        words = [invent_word(rng) for _ in range(rng.randint(1, 3))]
    if terse:
        words = [_shorten(rng, word) if len(word) > 4 and word.isalpha() else word for word in words]
    return " ".join(words)


def _shorten(rng: random.Random, word: str) -> str:
    draw = rng.random()
    if draw < 0.3:
        return (word[0] + re.sub("[aeiou]", "", word[1:]))[: rng.randint(3, 6)]
    return word[: rng.randint(3, 5)] + rng.choice(["", "", "", "."]) if draw < 0.55 else word
