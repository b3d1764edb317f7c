"""What the rest of a document says about each token: whether it recurs, names a web domain, or is a tax.

Each clue has a name, and a model is given those that its model.json lists. So a clue can be added, but its meaning
must not change.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

import numpy as np

from seetell.core.text import UNKNOWN
from seetell.core.values.dates import read_date
from seetell.core.values.vocabulary import is_currency, is_legal_form, is_month
from seetell.core.values.words import fold
from seetell.models.pointer.tokens import CJK, TokenLayout
from seetell.models.word_vectors import word_pieces

SHAPES = {
    "is_web_address": re.compile(r"(?i)www\.|https?:|\w@\w|\w\.(?:com|net|org|co|de|fr|nl|eu|in)\b"),
    "is_unread": re.compile(UNKNOWN),
    "is_cjk": re.compile(f"[{CJK}]"),
    "is_percentage": re.compile(r"\d%|^%"),
    "is_masked": re.compile(r"[*xX•#]{3}"),
    "is_negative": re.compile(r"^[-−(]\D{0,3}\d[\d.,']*[.,]\d\d\)?$|\d[.,]\d\d(?:-|CR)$"),
    "starts_iban": re.compile(r"^[A-Z]{2}\d\d(?:$|[A-Z\d]{11})"),
    "is_bic": re.compile(r"^[A-Z]{6}[A-Z\d]{2}(?:[A-Z\d]{3})?\W?$"),
    "is_year": re.compile(r"^(?:19[6-9]|20[0-3])\d\W?$"),
}
WORD_CLUES = (*SHAPES, "is_legal_form", "is_month", "is_currency", "digits", "letters", "word_pieces", "is_one_piece")
NAME_CLUES = (
    "in_domain", "line_in_domain", "lines_with_word", "line_repeats", "line_has_legal_form", "beside_legal_form",
)  # fmt: skip
DATE_CLUES = ("in_date", "date_is_first", "date_is_last", "date_repeats", "date_ends_term", "date_starts_term")
TAX_CLUES = ("is_tax_of_amount", "is_taxed_amount", "is_amount_with_tax", "is_half_of_amount", "negative_share")
CLUES = (
    *WORD_CLUES,
    *NAME_CLUES,
    *DATE_CLUES,
    *TAX_CLUES,
    "reading_doubt",
    "line_reading_doubt",
    "is_spaced",
    "in_iban",
)

DOMAIN = re.compile(r"(?:www\.?|@|://)([a-z\d-]{2,}(?:\.[a-z\d-]{4,})?)|\b([a-z\d-]{3,})\.(?:com|net|org|co)\b")
DATE_START = re.compile(r"\d[-./]\w+[-./]\d|\d[年년]|^\d\d?[A-Za-z]{3}\d\d")
TERMS = (7, 10, 14, 15, 20, 21, 28, 30, 31, 45, 60, 90)  # the usual days to pay
MAX_RATES, MAX_DATES = 8, 200


def token_clues(layout: TokenLayout, cents: np.ndarray) -> np.ndarray:
    """[tokens, CLUES]. `cents` is each token's number in hundredths, or -1."""
    texts = [token.text for token in layout.tokens]
    words = np.array([_word_clues(text) for text in texts], np.float32)
    of_word = dict(zip(WORD_CLUES, words.T, strict=True))
    doubt = 1 - layout.confidences
    columns = [
        *_name_clues(texts, layout.lines, of_word),
        *_date_clues(texts, layout.lines, of_word["is_month"]),
        *_tax_clues(texts, cents, of_word),
        doubt,
        _line_mean(doubt, layout.lines),
        [token.end - token.start > len(token.text) for token in layout.tokens],
        np.isin(np.arange(len(texts)), [token for run in layout.ibans for token in run]),
    ]
    return np.hstack([words, np.array(columns, np.float32).T])


@lru_cache(200_000)
def _word_clues(text: str) -> tuple[float, ...]:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    shapes = (bool(shape.search(text)) for shape in SHAPES.values())
    known = is_legal_form(text), is_month(text), is_currency(text)
    pieces = len(word_pieces(text))  # a common word has few for its length, and a name or a misreading has many
    return *shapes, *known, min(digits, 20) / 10, min(letters, 20) / 10, 2 * pieces / max(2, letters), pieces == 1


@lru_cache(200_000)
def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold(text)))


def _line_mean(measures: np.ndarray, lines: np.ndarray) -> np.ndarray:
    return (np.bincount(lines, measures) / np.bincount(lines))[lines]


def web_domains(texts: Sequence[str]) -> set[str]:
    """The letters of each web or mail domain among the words, without its ending."""
    addresses = [fold(text) for text in texts if _word_clues(text)[WORD_CLUES.index("is_web_address")]]
    return {_letters("".join(found)) for found in DOMAIN.findall(" ".join(addresses[:50]))}


def _name_clues(texts: list[str], lines: np.ndarray, of_word: dict[str, np.ndarray]) -> list[np.ndarray]:
    words, is_address = list(map(_letters, texts)), of_word["is_web_address"] > 0
    domains = " ".join(web_domains(texts))
    in_domain = np.array([len(word) > 2 and word in domains for word in words]) & ~is_address
    places = {(word, line) for word, line in zip(words, lines.tolist(), strict=True) if len(word) > 2}
    counts = Counter(word for word, _ in places)
    repeats = np.array([counts[word] for word in words])
    has_form = _line_mean(of_word["is_legal_form"], lines) > 0
    named = {words[index + step] for index in np.flatnonzero(of_word["is_legal_form"]).tolist() for step in range(-4, 3)
             if 0 <= index + step < len(words) and lines[index + step] == lines[index]}  # fmt: skip
    beside_form = np.array([len(word) > 2 and word in named for word in words])
    return [
        in_domain, _line_mean(in_domain, lines), np.log(repeats.clip(1, 20)) / 2, _line_mean(repeats > 1, lines),
        has_form, beside_form,
    ]  # fmt: skip


def _date_clues(texts: list[str], lines: np.ndarray, is_month: np.ndarray) -> np.ndarray:
    """[DATE_CLUES, tokens]"""
    found: list[tuple[list[int], dict[str, date]]] = []
    for index, text in enumerate(texts):
        if len(found) < MAX_DATES and (is_month[index] or DATE_START.search(text)):
            reach = 2 if is_month[index] or text[-1] in "年년" else 0
            around = range(max(0, index - reach), min(len(texts), index + reach + 1))
            near = [i for i in around if lines[i] == lines[index] and (i == index or texts[i][0].isdigit())]
            if printed := read_date(" ".join(texts[i] for i in near)):
                found.append((near, printed.readings))
    # The document is read in the order that fits more of its dates.
    order = max("DMY", "MDY", key=lambda order: sum(order in readings for _, readings in found))
    days = [(readings.get(order) or min(readings.values())).toordinal() for _, readings in found]
    counts, clues = Counter(days), np.zeros((len(DATE_CLUES), len(texts)), np.float32)
    first, last = min(days, default=0), max(days, default=0)
    for (tokens, _), day in zip(found, days, strict=True):
        ends, starts = (any(day + sign * term in counts for term in TERMS) for sign in (-1, 1))
        clues[:, tokens] = np.array([1, day == first, day == last, np.log(counts[day]) / 2, ends, starts])[:, None]
    return clues


def _tax_clues(texts: list[str], cents: np.ndarray, of_word: dict[str, np.ndarray]) -> np.ndarray:
    """[TAX_CLUES, tokens]: how each amount stands to the others by the percentages that are printed."""
    clues, where = np.zeros((len(TAX_CLUES), len(texts)), np.float32), np.flatnonzero(cents >= 20)
    if not len(where):
        return clues
    printed = (f"{texts[index - 1]} {texts[index]}" for index in np.flatnonzero(of_word["is_percentage"]).tolist())
    rates = {float(rate.replace(",", ".")) for text in printed for rate in re.findall(r"(\d\d?(?:[.,]\d+)?) ?%", text)}
    amounts, kinds = np.unique(cents[where], return_inverse=True)
    flags = np.zeros((4, len(amounts)), bool)

    def matches(wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the wanted amounts are printed to within a cent, and their places in `amounts`."""
        places = np.searchsorted(amounts, wanted - 1.01).clip(0, len(amounts) - 1)
        hits = np.abs(amounts[places] - wanted) <= 1.01
        return hits, places[hits]

    for rate in sorted(rate for rate in rates if 0 < rate <= 30)[:MAX_RATES]:
        for role, share in (1, rate / 100), (2, rate / (100 + rate)):
            bases, taxes = matches(amounts * share)
            flags[role, bases] = flags[0, taxes] = True
    flags[3] = matches(2.0 * amounts)[0]
    clues[:4, where] = flags[:, kinds]
    clues[4] = min(1.0, 4 * of_word["is_negative"].sum() / len(where))
    return clues
