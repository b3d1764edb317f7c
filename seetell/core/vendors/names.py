"""Company names and ids as they are compared: in spite of case, punctuation, legal forms and a reader's slips."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from seetell.core.values.identifiers import compact
from seetell.core.values.vocabulary import is_legal_form
from seetell.core.values.words import fold

WORD = re.compile(r"[^\W_]+")
LOOK_ALIKES = str.maketrans("01i5", "olls")
DIGIT_LOOK_ALIKES = str.maketrans("OIL", "011")
UMLAUT = re.compile("(?<=[aou])e")  # `Mueller` is `Müller`
NUMBER = re.compile(r"\b\d+\b|\d{2,}")
LONGEST_FORM = 4  # words
LETTERS_FOR_A_SLIP = 10


class Name(NamedTuple):
    key: str  # its letters and digits, with look-alikes made one
    form: str  # its legal form, if it states one
    numbers: tuple[str, ...]  # `Studio 54` is no misreading of `Studio 55`

    @property
    def slips(self) -> int:
        """How many characters may be misread. Short names that differ in one letter are different companies."""
        return min(2, len(self.key) // LETTERS_FOR_A_SLIP)

    def is_like(self, other: "Name") -> bool:
        if self.key == other.key:
            return bool(self.key)
        slips = min(self.slips, other.slips)
        return self.numbers == other.numbers and Levenshtein.distance(self.key, other.key, score_cutoff=slips) <= slips


def parse_name(text: str) -> Name:
    words, form, forms = WORD.findall(fold(text).replace(".", "")), "", _legal_forms()
    for size in range(min(LONGEST_FORM, len(words) - 1), 0, -1):
        end = "".join(words[-size:])
        if form := forms.get(spelling(end), end if size == 1 and len(end) <= 8 and is_legal_form(end.upper()) else ""):
            del words[-size:]
            break
    if len(words) > 1 and words[0] in vocabulary()["leading_forms"]:
        del words[0]
    words = [word for word in words if word not in ("and", "und")]
    return Name(spelling("".join(words)), form, tuple(NUMBER.findall(" ".join(words))))


def spelling(letters: str) -> str:
    """Lower-case letters and digits, with those that a reader confuses made one."""
    return UMLAUT.sub("", letters.translate(LOOK_ALIKES)).replace("rn", "m")


def id_key(text: str) -> str:
    """A tax id without its country or suffix, which lists and invoices leave out at will. Empty if it is none."""
    key = re.sub(r"^[A-Z]{2,3}(?=.*\d)|(?:MWST|MVA|TVA|IVA)$", "", compact(fold(text))).translate(DIGIT_LOOK_ALIKES)
    # A spreadsheet drops leading zeros, and lists fill the cell of a vendor that has no id with one repeated digit.
    return key.lstrip("0") if sum(map(str.isdigit, key)) >= 5 and len(set(key)) > 1 else ""


def iban_key(text: str) -> str:
    """Empty if it is no whole IBAN."""
    key = compact(fold(text))
    is_whole = re.fullmatch(r"[A-Z]{2}[\dOI]{2}[A-Z\d]{11,30}", key) and not re.search(r"[*•]|XXXX", text.upper())
    return key.translate(DIGIT_LOOK_ALIKES) if is_whole else ""


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))


@cache
def _legal_forms() -> dict[str, str]:
    forms = (form.split("|") for form in vocabulary()["legal_forms"])
    return {spelling(each.replace(" ", "")): spellings[0] for spellings in forms for each in spellings}
