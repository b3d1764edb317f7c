"""How one document prints its values: decided by its own values, then by its origin, then by the locale."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

from seetell.core.result import Findings
from seetell.core.text import PageText
from seetell.core.values.amounts import WHOLE, last_mark, mark_of_amounts, mark_of_text
from seetell.core.values.countries import countries, rank_countries
from seetell.core.values.dates import Printed, order_shown, read_date, read_date_near, same_day
from seetell.core.values.locales import habits_of
from seetell.core.values.signs import decimals_of
from seetell.core.values.words import languages

CLUE, PROOF = 1.0, 2.0  # the lead that a country needs to be a guess, and to leave no doubt
GUESS = 0.8  # the factor on the confidence of a value that rests on a guess


class Conventions:
    """Each question is answered only when a value raises it."""

    def __init__(self, findings: Findings, pages: Sequence[PageText], locale: str | None) -> None:
        self.findings = findings
        self.lines = [line.text for page in pages for line in page.lines]
        self.text = "\n".join(self.lines)
        self.locale = None if locale is None else habits_of(locale)

    @cached_property
    def countries(self) -> list[tuple[dict[str, str], float]]:
        """The countries that there is a clue to, with its weight, likeliest first."""
        fields = self.findings.fields
        vendor = [value.text for name, value in fields.items() if name.startswith("vendor_")]
        elsewhere = [value.text for name, value in fields.items() if name.startswith("customer_")]
        elsewhere += [item["description"].text for item in self.findings.items if "description" in item]
        ranked = rank_countries(self.text, "\n".join(vendor), "\n".join(elsewhere))
        return [(countries()[code], score) for code, score in ranked if score >= CLUE]

    def is_local(self, codes: Sequence[str]) -> bool:
        """Whether one of the currencies is or was the likeliest country's, or is that of the locale."""
        likeliest = [country for country, score in self.countries if score > self.countries[0][1] - 0.05]
        local = [code for country in likeliest for code in country["currencies"].split()]
        return not {*local, *(self.locale.currencies if self.locale else ())}.isdisjoint(codes)

    def currency_among(self, codes: Sequence[str]) -> str | None:
        """Which of the currencies that share a sign is this document's."""
        best = self.countries[0][1] if self.countries else 0
        scores = [(c["currency"], score) for c, score in self.countries if c["currency"] in codes and 2 * score > best]
        leaders = [code for code, score in scores if score > scores[0][1] - 0.05]
        own = self.locale.currencies if self.locale else ()
        if len(set(leaders)) == 1 and (scores[0][1] >= PROOF or not own):
            return leaders[0]
        return next((code for code in (*leaders, *codes) if code in own), None)

    def decimal_mark(self, amounts: Sequence[str], currency: str | None) -> str | None:
        """From the texts of the document's sums of money. None if nothing tells."""
        marks = [last_mark(text) for text in amounts]
        tripled = [mark for mark, digits in marks if digits == 3]
        if not tripled:
            return mark_of_amounts(amounts) or self._assumed_mark(currency)
        currency = currency or (self.countries[0][0]["currency"] if self.countries else None)
        if decimals_of(currency) == 3:
            return max(tripled, key=tripled.count)
        if not decimals_of(currency) or any(
            c["currency"] == currency and c.get("mark") == WHOLE for c in countries().values()
        ):
            return WHOLE
        shown = mark_of_amounts(amounts)
        return self._assumed_mark(currency) if shown is None else shown

    def _assumed_mark(self, currency: str | None) -> str | None:
        if (shown := mark_of_text(self.text)) is not None:
            return shown
        home = countries().get((currency or "")[:2], {})  # A currency's code starts with its country's.
        if self.countries and "mark" in self.countries[0][0]:
            return self.countries[0][0]["mark"]
        return home.get("mark", self.locale.mark if self.locale else None)

    def read(self, text: str) -> Printed | None:
        """A printed date. One that has no year takes it from the document's own date."""
        if printed := read_date(text):
            return printed
        issued = read_date(self.findings.fields["date"].text) if "date" in self.findings.fields else None
        return read_date_near(text, issued.certain or min(issued.readings.values())) if issued else None

    def day(self, printed: Printed, mark: str | None, currency: str | None) -> tuple[date | None, float]:
        """The day that a printed date means, if anything tells, and a factor for its confidence."""
        readings = printed.readings
        if len(set(readings.values())) == 1:
            return printed.certain, 1.0
        if printed.by_language:
            codes = [country["code"] for country, _ in self.countries]
            spoken = [name for code in codes for name in readings if code in languages()[name]["countries"].split()]
            return (readings[spoken[0]], 1.0) if spoken else (None, 1.0)
        is_foreign = printed.separator == "." and (not self.countries or "dots_show_dmy" in self.countries[0][0])
        if printed.certain:  # In `18-12-25`, another printing or the country's habit may put the year first.
            if day := same_day(printed, self.lines):
                return day, 1.0
            order = self._usual_order()[0]
            if order == "YMD" and not is_foreign:
                return readings["YMD"], 1.0
            return printed.certain, GUESS if not order and self.countries and "order" not in self.countries[0][0] else 1
        order, factor = order_shown(printed, self.lines), 1.0
        if not order:
            order, factor = self._usual_order()
        if not order and (mark == "," or currency == "USD"):  # no country that writes 12,50 puts the month first
            order, factor = ("DMY", 1.0) if mark == "," else ("MDY", GUESS)
        if order == "YMD" and (order not in readings or is_foreign):
            # Such a date comes from foreign software, which in East Asia is mostly American.
            is_european = printed.separator == "." or not self.countries or self.countries[0][0].get("mark") == ","
            order, factor = "DMY" if is_european else "MDY", GUESS
        return readings.get(order or ""), factor

    def _usual_order(self) -> tuple[str | None, float]:
        lead, order = 0.0, None
        if self.countries:
            country, score = self.countries[0]
            order = country.get("order")
            lead = score - next((s for c, s in self.countries if c.get("order", order) != order), 0)
        if order and lead >= PROOF:
            return order, 1.0
        if self.locale:
            return self.locale.order, 1.0
        return order if lead >= CLUE else None, GUESS
