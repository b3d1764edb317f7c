"""A document's currency, from the sign or code that shows it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from seetell.core.geometry import Polygon
from seetell.core.result import Region, Value
from seetell.core.text import Line, PageText
from seetell.core.values.conventions import GUESS, PROOF, Conventions
from seetell.core.values.words import table

CONFIRMED = 0.99  # the confidence of a sign that the document's country bears out, however faintly it is printed
FAINT = 0.9  # a confidence
FAR = 0.95  # the factor for a sign that stands beside no amount
# A word or a lone sign, with no letter before it: `RM12.50`, `US$`, `zł`, `S/`.
CANDIDATE = re.compile(r"(?<![^\W\d_])(?:[A-Z]{1,2}\$S?|S/|[^\W\d_]{1,7}(?![^\W\d_]))|[$£¥€฿₠-₿￥元円]")


class Sign(NamedTuple):
    text: str
    line: Line
    start: int


def find_currency(amounts: Sequence[Value], pages: Sequence[PageText], conventions: Conventions) -> Value | None:
    """The sign on or beside the first of the amounts that has one, or else the commonest on the pages."""
    signs = [sign for page in pages for line in page.lines for sign in _signs(line, conventions)]
    counts = Counter(_codes(sign.text) for sign in signs)
    # One faint sign of a currency that is not the country's is a misread letter or a stroke of a pen.
    signs = [s for s in signs if counts[_codes(s.text)] > 1 or not _is_stray(s.text, _read(s)[1], conventions)]
    if not signs:
        return None
    for amount in amounts:
        near = [(_distance(sign, region), sign) for region in amount.regions for sign in signs]
        if beside := [pair for pair in near if pair[0] < math.inf]:
            return _value(min(beside, key=lambda pair: pair[0])[1], signs, conventions, 1.0)
    # Away from the amounts, `RM` may be a room and `Rs` someone's initials.
    signs = [s for s in signs if not s.text.isalpha() or len(s.text) > 2 or conventions.is_local(_codes(s.text))]
    if not signs:
        return None
    sign = max(signs, key=lambda sign: (counts[_codes(sign.text)], conventions.is_local(_codes(sign.text))))
    is_odd = counts[_codes(sign.text)] == 1 and sign.text.isalpha() and not conventions.is_local(_codes(sign.text))
    return _value(sign, signs, conventions, GUESS if is_odd else FAR)


def name_currency(value: Value, conventions: Conventions) -> Value | None:
    """The currency that the extraction model pointed at, if its text is one."""
    codes = next(filter(None, map(_codes, CANDIDATE.findall(value.text))), None)
    if not codes or _is_stray(value.text, value.confidence, conventions):
        return None
    code, factor = _resolve(codes, conventions)
    confidence = max(value.confidence, CONFIRMED) if conventions.is_local(codes) else value.confidence
    return value.model_copy(update={"value": code, "confidence": confidence * factor})


def _is_stray(text: str, confidence: float, conventions: Conventions) -> bool:
    if confidence >= FAINT or not conventions.countries or conventions.countries[0][1] < PROOF:
        return False
    return not any(conventions.is_local(_codes(sign)) for sign in CANDIDATE.findall(text))


def _read(sign: Sign) -> tuple[Polygon, float]:
    return sign.line.part(sign.start, sign.start + len(sign.text))


@cache
def _known() -> dict[str, tuple[str, ...]]:
    data = table("currencies")
    return {code: (code,) for code in data["codes"].split()} | {s: tuple(c.split()) for s, c in data["signs"].items()}


def _codes(sign: str) -> tuple[str, ...]:
    return _known().get(sign.upper(), ())


def _signs(line: Line, conventions: Conventions) -> Iterator[Sign]:
    for found in CANDIDATE.finditer(line.text):
        text, start = found[0], found.start()
        if "$" in text and not _codes(text):  # a tax flag or a short word against the sign
            text, start = "$", start + text.index("$")
        if not (codes := _codes(text)):
            continue
        if text.upper() in table("currencies")["doubtful"].split() and not conventions.is_local(codes):
            continue
        is_prefix = len(text) <= 2 and text.isalpha() and re.match(r"\d{7}|\d\d \w{4} ", line.text[found.end() :])
        if not is_prefix and not (len(text) > 3 and line.text[found.end() : found.end() + 2].strip().isalpha()):
            yield Sign(text, line, start)  # neither the `FR` of a VAT number nor the `Euro` of a name


def _distance(sign: Sign, region: Region) -> float:
    """From an amount to a sign in the same row, and infinity to one in another."""
    if sign.line.page != region.page:
        return math.inf
    a, b, c, d = (complex(*corner) for corner in region.polygon)
    left, right, *_ = corners = [complex(*corner) for corner in sign.line.polygon]
    middle = sum(corners) / 4 + (right - left) * ((sign.start + len(sign.text) / 2) / len(sign.line.text) - 0.5)
    run = b - a + right - left  # the longer of the two sets the row's direction
    offset = (middle - (a + b + c + d) / 4) * (abs(run) / run if run else 1)
    return abs(offset) if abs(offset.imag) < 0.6 * abs(d - a) else math.inf


def _resolve(codes: Sequence[str], conventions: Conventions) -> tuple[str, float]:
    if len(codes) == 1:
        return codes[0], 1.0
    # `All amounts in USD` outweighs the address.
    stated = set(re.findall(rf"(?<![A-Za-z])(?:{'|'.join(codes)})(?![A-Za-z])", conventions.text))
    code = stated.pop() if len(stated) == 1 else conventions.currency_among(codes)
    return (code, 1.0) if code else (codes[0], GUESS)


def _value(sign: Sign, signs: Sequence[Sign], conventions: Conventions, factor: float) -> Value:
    codes = _codes(sign.text)
    code, certainty = _resolve(codes, conventions)
    polygon, confidence = _read(sign)
    if confidence < CONFIRMED and (sum(_codes(s.text) == codes for s in signs) > 1 or conventions.is_local(codes)):
        confidence = CONFIRMED
    region = Region(page=sign.line.page, polygon=polygon)
    return Value(text=sign.text, value=code, confidence=confidence * certainty * factor, regions=[region])
