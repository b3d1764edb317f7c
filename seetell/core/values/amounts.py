"""Amounts, quantities and rates."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

WHOLE = ""  # as a decimal mark: the document counts in whole units, and groups with either mark

NUMBER = re.compile(r"(?:(?<![^\W\d_])(?<![.,])[.,](?=\d\d?(?!\d)))?\d+(?:(?: ?[.,] ?|[' €$:·])\d+)*")
SEPARATOR = re.compile(r"(\D+)")
LOOK_ALIKES = re.compile(r"(?<=[\d.,])[OoIl](?=[.,]?\d)|(?<=[.,]\d)[Oo]\b")
PLAIN = str.maketrans("’‘`´ʼ\xa0\u202f\u2009−–—‐‑△▲", "'''''   -------")  # Japanese bills write a minus as △.
RAISED_CENTS = re.compile(r"(?<=\d)[.,]? ?(?=[⁰¹²³⁴-⁹]{2})")
MINUS_BEFORE = re.compile(r"(?<!-)- ?[^\s\d-]{0,4} ?$|\bCR ?\W?$")
MINUS_AFTER = re.compile(r" ?(?:[$£¥₠-₿]|[^\W\d]{1,4}\.?)? ?(?:-(?![-\d])|CR\b)", re.IGNORECASE)
CENTS = re.compile(r"(?<![\d.,:/-])\d+(?:[.,']\d{3})*([.,])\d\d(?![.,:/-]?\d)")
# An impact printer's point is often read as a dash, and Russian bookkeeping writes one.
DASH_FOR_POINT = re.compile(r"^(\D{0,4}(?:\d{1,3}|\d[\d ]{3,9}(?=-\d\d$)))-(\d{2,3})$")
TRIPLES = re.compile(r"(?<![\d.,:/-])[1-9]\d{0,2}(?:[.,]\d{3})+(?![.,:/-]?\d)")
MAX_LENGTH = 22  # of a number's text: a longer one is an id, and would overflow the precision of sums


@lru_cache(50_000)
def parse_amount(text: str, decimal_mark: str | None = None) -> Decimal | None:
    """The signed amount in a text such as `-$1,190.00`, `(12.50)`, `1 190,00 €`, `11.25 CR` or `12,-`.

    A mark before one or two last digits is always decimal, since readers confuse the two marks. `decimal_mark`
    decides only before three digits, as in `1.250`; without it, such a mark groups thousands.
    """
    text = _plain(text)
    found = _last_number(text)
    size = _size(found[0], decimal_mark) if found else None
    if not found or not size:
        return size
    before, after = text[: found.start()], text[found.end() :]
    is_negative = ("(" in before[-6:] and ")" not in before and ")" in after[:6]) or MINUS_BEFORE.search(before)
    return -size if is_negative or MINUS_AFTER.match(after) else size


def parse_quantity(text: str, decimal_mark: str | None = None) -> Decimal | None:
    """The first number in `2 x`, `0,450 kg` or `1/2`."""
    text = _plain(text)
    if part := re.fullmatch(r"(\d{1,6} )?([13])/([24])", text):
        return int(part[1] or 0) + Decimal(part[2]) / int(part[3])
    if hours := re.match(r"(\d{1,6}):([0-5]\d)\b", text):
        return int(hours[1]) + round(Decimal(hours[2]) / 60, 2)
    found = NUMBER.search(text)
    return parse_amount(text[: found.end()], decimal_mark) if found else None


def parse_rate(text: str) -> Decimal | None:
    """A percentage: `8.250%` is 8.250, and `19,0` is 19.0."""
    number = r"(\d{1,3}(?: ?[.,] ?\d{1,5})?|[.,]\d{1,5})"
    found = re.search(number + " ?%", text) or re.search(number, text)
    return Decimal(found[1].replace(",", ".").replace(" ", "")) if found else None


@lru_cache(50_000)
def last_mark(text: str) -> tuple[str, int]:
    """An amount's last point or comma and how many digits follow it; ("", 0) if it has none."""
    found = _last_number(_plain(text))
    tail = re.search(r"([.,]) ?(\d+)$", found[0]) if found else None
    return (tail[1], len(tail[2])) if tail else ("", 0)


def mark_of_amounts(texts: Iterable[str]) -> str | None:
    """The decimal mark that a document's sums of money show, in a currency with at most two decimals."""
    cents: Counter[str] = Counter()
    triples: Counter[str] = Counter()
    sizes, grouped = [], set()
    for text in texts:
        mark, digits = last_mark(text)
        if mark and (size := abs(parse_amount(text) or Decimal(0))):
            if digits == 3:
                triples[mark] += 1
                grouped.add(size)
            else:
                cents[mark] += 1
                sizes.append(size)
    is_round = any(size % 100 == 0 for size in grouped)
    if cents:
        mark, count = cents.most_common(1)[0]
        return WHOLE if triples[mark] and (triples[mark] + is_round > count or min(sizes) >= 1000) else mark
    # One `1.250` proves nothing. Several, a round one or one with two marks are not prices to a tenth of a cent.
    return WHOLE if len(grouped) > 1 or is_round or any(size >= 10**6 for size in grouped) else None


def mark_of_text(text: str) -> str | None:
    """The mark that most numbers with two decimals have. With none, several grouped numbers show whole units."""
    marks = CENTS.findall(text)
    if not marks and len(set(TRIPLES.findall(text))) > 2:
        return WHOLE
    points, commas = marks.count("."), marks.count(",")
    return None if points == commas else "." if points > commas else ","


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", RAISED_CENTS.sub(" ", text.translate(PLAIN)))  # also full-width digits
    text = DASH_FOR_POINT.sub(r"\1.\2", text)
    return LOOK_ALIKES.sub(lambda letter: "0" if letter[0] in "Oo" else "1", text.translate(PLAIN))


def _last_number(text: str) -> re.Match[str] | None:
    numbers = [found for found in NUMBER.finditer(text) if "%" not in text[found.end() : found.end() + 2]]
    if len(numbers) > 1:  # a tax code or a count stands beside the amount
        return next((found for found in reversed(numbers) if not found[0].isdigit()), None)
    return numbers[0] if numbers else None


def _size(number: str, decimal_mark: str | None) -> Decimal | None:
    if len(number) > MAX_LENGTH:
        return None
    parts = SEPARATOR.split(number)
    groups, marks = parts[::2], [mark.strip() for mark in parts[1::2]]
    if not marks:
        return Decimal(number)
    has_raised_cents = len(groups[-1]) == 2 and len(groups[-2]) == 3  # as in `1,618 80`
    if len(marks) > 1 and not marks[-1] and len(groups[-1]) < 3 and marks[-2] in (".", ",") and not has_raised_cents:
        return _size(number.rpartition(" ")[0], decimal_mark)  # `12.50 1` ends in a tax code
    if len(groups[-1]) != 3:
        is_decimal = len(groups[-1]) < 3 or marks[-1] in (".", ",")
    elif marks[-1] not in (".", ",") or marks[-1] in marks[:-1]:
        is_decimal = False
    else:
        is_plain = len(marks) == 1 and len(groups[0]) <= 3
        is_decimal = groups[0] == "0" or (marks[-1] == decimal_mark if is_plain else decimal_mark != WHOLE)
    decimals = "." + groups.pop() if is_decimal else ""
    # Groups have three digits; lakhs and crores have two, before a last group of three.
    if len(groups) > 1 and (len(groups[-1]) != 3 or any(len(group) not in (2, 3) for group in groups[1:])):
        return None
    return Decimal("".join(groups) + decimals)
