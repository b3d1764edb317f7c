"""Questions and captions as sets of terms, and how well one matches the other."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from seetell.core.values.words import fold, table

TOKEN = re.compile(r"[#№]|[^\W\d_]+|\d+")
MAX_TERMS = 16  # of a question


class Term(NamedTuple):
    word: str  # folded, with one spelling for each set of synonyms
    start: int
    end: int
    is_short: bool  # it ends in a full stop, so it may be an abbreviation


@cache
def words_of(kind: str) -> frozenset[str]:
    return frozenset(table("questions")[kind].split())


@cache
def _synonyms() -> dict[str, str]:
    return {other: word for word, others in table("questions")["synonyms"].items() for other in others.split()}


@lru_cache(maxsize=4096)
def terms_of(text: str) -> tuple[Term, ...]:
    """The text's words and numbers, with those that carry no meaning."""
    terms = []
    for found in TOKEN.finditer(text):
        word, is_short = fold(found[0]), text[found.end() : found.end() + 1] == "."
        ending = next((e for e in table("questions")["compounds"] if word.endswith(e) and len(word) > len(e) + 2), "")
        for part in filter(None, (word.removesuffix(ending), ending)):
            terms.append(Term(_synonyms().get(part, part), found.start(), found.end(), is_short))
    return tuple(terms)


def content(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if term.word not in words_of("ignored")]


def is_same(word: str, term: Term) -> bool:
    """Equal but for a plural, an abbreviation or a misread letter."""
    other = term.word
    if word == other or word + "s" == other or other + "s" == word:
        return True
    if term.is_short and len(other) >= 3 and word.startswith(other):
        return True
    # Another first letter makes another word, and so does a letter more in a short one: contact, contract.
    size = min(len(word), len(other))
    if size < 6 or word.isdigit() or word[0] != other[0] or (size < 9 and len(word) != len(other)):
        return False
    return Levenshtein.distance(word, other, score_cutoff=1) <= 1


class Question:
    def __init__(self, text: str) -> None:
        text = re.sub(
            r"(?i)\b(on|in|of|for) th(is|e) (document|page)\b|\b(on|in|of|for) this (receipt|invoice|bill)\b", "", text
        )
        self.opening = next((term.word for term in terms_of(text)), "")
        self.words = list(dict.fromkeys(term.word for term in content(terms_of(text))))[:MAX_TERMS]
        # A caption may lack these.
        self.optional = words_of("optional") | ({"date", "time"} if self.opening == "when" else set())
        if re.search(r"(?i)how many", text):
            self.optional |= {"quantity"}
        self.needed = [word for word in self.words if word not in self.optional] or self.words
        self.is_numeric = bool(words_of("numeric").intersection(self.words)) or self.opening == "when"
        self.glued = "".join(self.words)

    def has(self, term: Term) -> bool:
        return any(is_same(word, term) for word in self.words)

    def match(self, caption: Sequence[Term]) -> float:
        """1 for a caption with the question's words and no others; 0 for one that lacks a needed word."""
        caption = content(caption)
        if "".join(term.word for term in caption) == self.glued:  # `check in` and `checkin`
            return 1.0
        found = {word for word in self.words if any(is_same(word, term) for term in caption)}
        if not found.issuperset(self.needed):
            return 0.0
        extra = {term.word for term in caption if not self.has(term)}
        lacking = set(self.words) - found
        if {"name", "number"} <= extra | lacking and extra & {"name", "number"} and lacking:
            return 0.0
        inexact = not found <= {term.word for term in caption}
        return 1 - 0.08 * len(lacking | (extra & self.optional)) - 0.45 * len(extra - self.optional) - 0.05 * inexact


def field_asked(question: str) -> str | None:
    """The standard field that a question plainly asks for, such as `total` for "What is the total?"."""
    asked = Question(question)
    words = frozenset(asked.words)
    bare = words - words_of("document")
    if asked.opening == "when":
        return _fields().get((bare - {"purchase", "payment"}) | {"date"}) if words else None
    name = _fields().get(words) or _fields().get(bare)
    return "vendor_address" if name == "vendor_name" and asked.opening == "where" else name


@cache
def _fields() -> dict[frozenset[str], str]:
    phrases = table("questions")["fields"].items()
    return {frozenset(Question(phrase).words): name for name, text in phrases for phrase in text.split("|")}
