"""Where a document is from, by the clues in `data/countries.toml` and `data/languages/`."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from seetell.core.values.words import LETTER, UNSPACED, cldr, fold, languages, table

WEIGHTS = {"names": 4.0, "places": 2.0, "hints": 1.0}
CODE, LANGUAGE_WORD, LANGUAGE = 3.0, 1.0, 4.0  # a calling, country or currency code; one word; a language at most
VENDOR, ELSEWHERE = 3.0, 0.4  # factors for a clue in the vendor's details, and in the customer's or in an item
GLUED = 8  # letters: a name this long is also found inside a word, since readers drop spaces
ADDRESS_END = 2.0  # the weight of a country's name that ends a line, alone or after a comma
NOT_COUNTRIES = ("chad", "georgia", "jersey", "jordan", "togo", "turkey", "china", "chile")  # These are often not one.

CODES = re.compile(
    r"\+ ?\(?(?P<phone>\d{1,3})(?=[-.() \d]{7})"
    r"|\b(?P<country>[A-Z]{2})(?:U?\d{8}|\d\d(?: [A-Z\d]{4}){3})"
    r"|(?i:(?:www\.|@|//)[\w.-]{2,60}?\.(?P<domain>(?:com\.co|[a-z]{2}))\b(?![.-]\w))"
)

Clue = tuple[str, str]  # its kind, and what was found


@dataclass(frozen=True)
class _Index:
    votes: dict[Clue, dict[str, float]]  # by country, or by language in lower case
    words: frozenset[str]
    glued: dict[str, list[str]]  # by their first letters
    unspaced: list[str]
    shapes: list[re.Pattern[str]]


@cache
def countries() -> dict[str, dict[str, Any]]:
    """Every country's facts by its code. Where `countries.toml` lists one, its order and mark replace the CLDR's."""
    facts = dict(cldr()["countries"])
    for code, own in table("countries").items():
        known = facts.get(code, {})
        facts[code] = {"currency": known.get("currency"), "currencies": known.get("currencies", "EUR")} | own
    return {code: country | {"code": code} for code, country in facts.items()}


@lru_cache(4)  # The pointer and the result each ask about the same document.
def rank_countries(text: str, vendor: str = "", elsewhere: str = "") -> list[tuple[str, float]]:
    """Countries and the weight of their clues, likeliest first. Each clue counts once, however often it is printed."""
    factors = dict.fromkeys(_clues(text), 1.0) | dict.fromkeys(_clues(elsewhere), ELSEWHERE)
    factors |= dict.fromkeys(_clues(vendor), VENDOR)
    scores: dict[str, float] = defaultdict(float)
    for clue, factor in factors.items():
        for name, weight in _index().votes.get(clue, {}).items():
            scores[name] += weight * factor
    for name, language in languages().items():
        if score := min(scores.pop(name, 0.0), LANGUAGE):
            for rank, country in enumerate(language["countries"].split()):
                scores[country] += score * (0.9 if rank else 1)
    return sorted(scores.items(), key=lambda pair: (-round(pair[1], 6), pair[0]))


def _clues(text: str) -> set[Clue]:
    if not text:
        return set()
    index, text = _index(), f"\n{text}\n"
    folded = fold(text)
    tokens = re.findall(rf"{LETTER}+|\n", folded)
    pairs = list(map(str.__add__, tokens, tokens[1:]))
    words = {*tokens, *map(str.__add__, pairs, tokens[2:])} & index.words
    # Two short words make a third by chance, as in `US A`.
    words |= {pair for pair in index.words.intersection(pairs) if len(pair) > 3}
    for token in {token for token in tokens if len(token) > GLUED}:
        for start in range(len(token) - GLUED + 1):
            words.update(word for word in index.glued.get(token[start : start + GLUED], ()) if word in token)
    if UNSPACED.search(text):
        words.update(word for word in index.unspaced if word in folded)
    clues = {("word", word) for word in words} | {("shape", s.pattern) for s in index.shapes if s.search(text)}
    clues |= {("address", line.rpartition(",")[2].strip(" .")) for line in folded.split("\n")}
    for found in CODES.finditer(text):
        kind = found.lastgroup or ""
        code = found[kind].lower()
        clues.update((kind, start) for start in ({code[:1], code[:2], code} if kind == "phone" else {code}))
    return clues


@cache
def _index() -> _Index:
    votes: dict[Clue, dict[str, float]] = defaultdict(dict)
    doubtful = table("currencies")["doubtful"].split()
    for code, country in countries().items():
        for name in country.get("called", "").split("|"):
            if name and name not in NOT_COUNTRIES:
                votes["address", name][code] = ADDRESS_END
        if code not in table("countries"):
            continue
        for kind, weight in WEIGHTS.items():
            for word in fold(country.get(kind, "")).split():
                votes["word", word][code] = weight
        for weight, pattern in country.get("shapes", []):
            votes["shape", pattern][code] = weight
        votes["phone", str(country.get("phone"))][code] = CODE
        if code in table("tax_ids")["prefixes"].split():
            votes["country", code.lower()][code] = CODE
        votes["domain", country.get("domain", code.lower())][code] = CODE
        if country["currency"] not in doubtful and (country["currency"] != "EUR" or code == "EU"):
            votes["word", country["currency"].lower()][code] = CODE
    for name, language in languages().items():
        for word in fold(language["words"]).split():
            votes["word", word][name] = LANGUAGE_WORD
    words, glued = frozenset(word for kind, word in votes if kind == "word"), defaultdict(list)
    for word in words:
        if len(word) >= GLUED:
            glued[word[:GLUED]].append(word)
    shapes = [re.compile(shape) for kind, shape in votes if kind == "shape"]
    return _Index(dict(votes), words, dict(glued), list(filter(UNSPACED.search, words)), shapes)
