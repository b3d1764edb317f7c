"""A document's currency, from the sign, code or name that shows it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from seetell.core.geometry import Polygon
from seetell.core.result import Region, Value
from seetell.core.text import Line, PageText
from seetell.core.values.amounts import CENTS, last_mark
from seetell.core.values.conventions import GUESS, PROOF, Conventions
from seetell.core.values.signs import Sign, decimals_of, names_in, signs_in

CONFIRMED = 0.99  # the confidence of a sign that the document's country bears out, however faintly it is printed
FAINT = 0.9  # a confidence
FAR = 0.95  # the factor for a sign that stands beside no amount
FEW = 6  # printings; a currency that has more does not merely convert a sum
REPEATED = 3  # printings, after which even a code that is also a word counts beside the total


class Printing(NamedTuple):
    sign: Sign
    line: Line

    def read(self) -> tuple[Polygon, float]:
        return self.line.part(self.sign.start, self.sign.start + len(self.sign.text))

    @property
    def touches_amount(self) -> bool:
        """Whether a number with decimals stands directly before or after it."""
        before, after = self.line.text[: self.sign.start], self.line.text[self.sign.start + len(self.sign.text) :]
        return bool(re.search(r"\d[.,]\d{2,3} ?$", before) or re.match(r"\.? ?-?\d[\d,.' ]*[.,]\d\d", after))


def find_currency(amounts: Sequence[Value], pages: Sequence[PageText], conventions: Conventions) -> Value | None:
    """The first of: the total's own sign, what the model pointed at, a sign beside another amount, a name in words,
    and the commonest sign on the pages. `amounts` start with the total."""
    search = _Search(amounts, pages, conventions)
    pointed = conventions.findings.fields.get("currency")
    return (
        search.beside(amounts[:1], filter(search.is_possible, search.printings))
        or (pointed and search.pointed_at(pointed))
        or search.beside(amounts[1:], filter(search.is_likely, search.printings))
        or (search.anywhere() if amounts else None)
    )


def name_currency(value: Value, conventions: Conventions) -> Value | None:
    """The currency that a text names, if it is one."""
    return _Search([], [], conventions).pointed_at(value)


class _Search:
    def __init__(self, amounts: Sequence[Value], pages: Sequence[PageText], conventions: Conventions) -> None:
        self.amounts, self.conventions = amounts, conventions
        self.lines = [line for page in pages for line in page.lines]
        printings = [Printing(sign, line) for line in self.lines for sign in signs_in(line.text)]
        self.counts = Counter(printing.sign.codes for printing in printings)
        # A single letter is a tax flag or an initial, unless it touches an amount.
        self.printings = [
            printing
            for printing in printings
            if (not re.fullmatch("[A-Za-zА-я]", printing.sign.text) or printing.touches_amount)
            and (self.counts[printing.sign.codes] > 1 or not self._is_smudge(printing.sign, printing.read()[1]))
        ]

    @cached_property
    def names(self) -> list[Printing]:
        return [Printing(name, line) for line in self.lines for name in names_in(line.text)]

    @property
    def country_is_known(self) -> bool:
        return bool(self.conventions.countries) and self.conventions.countries[0][1] >= PROOF

    def _is_smudge(self, sign: Sign, confidence: float) -> bool:
        """One faint sign of a currency that is not the country's is a misread letter or a stroke of a pen."""
        return confidence < FAINT and self.country_is_known and not self.conventions.is_local(sign.codes)

    def is_likely(self, printing: Printing) -> bool:
        """Whether this is a currency wherever it stands."""
        sign = printing.sign
        if sign.kind == "plain" or self.conventions.is_local(sign.codes):
            return sign.kind != "doubtful" or len(sign.text) != 3 or sign.text.isupper() or printing.touches_amount
        return sign.kind == "short" and not self.country_is_known

    def is_possible(self, printing: Printing) -> bool:
        """Whether this is a currency where one is expected, as beside the total."""
        sign = printing.sign
        if self.is_likely(printing) or sign.kind == "rare":
            return True
        is_repeated = len(sign.text) > 1 and self.counts[sign.codes] >= REPEATED
        return printing.touches_amount and (sign.kind == "short" or is_repeated)

    def beside(self, amounts: Sequence[Value], candidates: Iterable[Printing]) -> Value | None:
        """The nearest sign in the row of the first amount that has one."""
        printings = list(candidates)
        for amount in amounts:
            near = [(_distance(printing, region), printing) for region in amount.regions for printing in printings]
            if in_row := [pair for pair in near if pair[0] < math.inf]:
                return self._value(min(in_row, key=lambda pair: pair[0])[1], 1.0)
        return None

    def pointed_at(self, value: Value) -> Value | None:
        for sign in (*names_in(value.text), *signs_in(value.text)):
            is_local = self.conventions.is_local(sign.codes)
            is_sign = is_local or sign.kind in ("plain", "rare") or (sign.kind == "short" and not self.country_is_known)
            if is_sign and not self._is_smudge(sign, value.confidence):
                code, factor = self._resolve(sign.codes)
                confidence = max(value.confidence, CONFIRMED) if is_local else value.confidence
                return value.model_copy(update={"value": code, "confidence": confidence * factor})
        return None

    def anywhere(self) -> Value | None:
        is_local = self.conventions.is_local
        # Away from the amounts, `RM` may be a room and `Rs` someone's initials.
        found = [p for p in self.printings if self.is_likely(p) and (p.sign.kind == "plain" or is_local(p.sign.codes))]
        found = [*self.names, *found]
        if len(found) <= FEW and self.country_is_known:
            found = [each for each in found if is_local(each.sign.codes) or not self._is_conversion(each)]
        if not found:
            return None
        counts = Counter(printing.sign.codes for printing in found)
        best = max(found, key=lambda printing: (counts[printing.sign.codes], is_local(printing.sign.codes)))
        is_odd = counts[best.sign.codes] == 1 and best.sign.text.isalpha() and not is_local(best.sign.codes)
        return self._value(best, GUESS if is_odd else FAR)

    def _resolve(self, codes: Sequence[str]) -> tuple[str, float]:
        """Which of the currencies that share a sign is meant, and a factor for the confidence."""
        if len(codes) == 1:
            return codes[0], 1.0
        # `All amounts in USD` outweighs the address.
        stated = {
            printing.sign.codes[0]
            for printing in (*self.printings, *self.names)
            if len(printing.sign.codes) == 1 and printing.sign.codes[0] in codes
            if self.is_likely(printing)
            and (self.counts[printing.sign.codes] > FEW or not self._is_conversion(printing))
        }
        if code := stated.pop() if len(stated) == 1 else self.conventions.currency_among(codes):
            return code, 1.0
        has_cents = any(last_mark(amount.text)[1] == 2 for amount in self.amounts)  # Yuan have them, and yen do not.
        return next((code for code in codes if decimals_of(code) or not has_cents), codes[0]), GUESS

    def _is_conversion(self, printing: Printing) -> bool:
        """Whether its row has an amount that is none of the document's own."""
        own = {found[0] for amount in self.amounts for found in CENTS.finditer(amount.text)}
        row = {
            found[0]
            for line in self.lines
            for found in CENTS.finditer(line.text)
            if _distance(printing, Region(page=line.page, polygon=line.polygon)) < math.inf
        }
        return bool(row) and own.isdisjoint(row)

    def _value(self, printing: Printing, factor: float) -> Value:
        codes = printing.sign.codes
        code, certainty = self._resolve(codes)
        polygon, confidence = printing.read()
        if confidence < CONFIRMED and (self.counts[codes] > 1 or self.conventions.is_local(codes)):
            confidence = CONFIRMED
        region = Region(page=printing.line.page, polygon=polygon)
        return Value(text=printing.sign.text, value=code, confidence=confidence * certainty * factor, regions=[region])


def _distance(printing: Printing, region: Region) -> float:
    """From an amount to a sign in the same row, and infinity to one in another."""
    sign, line = printing
    if line.page != region.page:
        return math.inf
    a, b, c, d = (complex(*corner) for corner in region.polygon)
    left, right, *_ = corners = [complex(*corner) for corner in line.polygon]
    middle = sum(corners) / 4 + (right - left) * ((sign.start + len(sign.text) / 2) / len(line.text) - 0.5)
    run = b - a + right - left  # the longer of the two sets the row's direction
    offset = (middle - (a + b + c + d) / 4) * (abs(run) / run if run else 1)
    return abs(offset) if abs(offset.imag) < 0.6 * abs(d - a) else math.inf
