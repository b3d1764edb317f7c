"""One document's way of printing amounts, dates and times, as pieces tagged with their normalised values."""

import datetime as dt
import random
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path

from babel.dates import get_day_names, get_month_names

from seetell.core.values.words import UNSPACED
from seetell.datasets.generators.commerce.markets import Market
from seetell.datasets.generators.commerce.patterns import expand, load_patterns
from seetell.datasets.rendering.sheet import Piece, Tag

ALWAYS_POSITIVE = ("discount", "item.discount")
JAPANESE_ERAS = ("令和", dt.date(2019, 5, 1)), ("平成", dt.date(1989, 1, 8)), ("昭和", dt.date(1926, 12, 25))


def _tag(name: str | None, row: int | None, value: str) -> Tag | None:
    return Tag(name, row, value) if name else None


@cache
def _names(language: str) -> dict[str, list[str]]:
    return {
        "month": [get_month_names("wide", locale=language)[n] for n in range(1, 13)],
        "mon": [get_month_names("abbreviated", locale=language)[n].rstrip(".") for n in range(1, 13)],
        "wide": [get_day_names("wide", locale=language)[n] for n in range(7)],
        "abbreviated": [get_day_names("abbreviated", locale=language)[n].rstrip(".") for n in range(7)],
    }


def _japanese_year(day: dt.date) -> str:
    name, start = next(era for era in JAPANESE_ERAS if day.toordinal() >= era[1].toordinal())
    return f"{name}{day.year - start.year + 1}"


@dataclass(frozen=True)
class Formatter:
    """With `name=None` a method gives untagged pieces. `dataclasses.replace` makes a variant."""

    market: Market
    point: str
    grouping: str
    decimals: int
    sign: str  # of the currency
    sign_first: bool
    sign_spaced: bool
    negative: str  # "-x", "x-", "(x)", "x CR", or "$-x" for a minus inside the currency sign
    date_form: str  # of (d) (dd) (m) (mm) (mon) (MON) (month) (yy) (yyyy) (th) (era)
    time_form: str  # of (H) (HH) (h) (hh) (mm) (ss) (AM) (am) (A)

    def digits(self, value: Decimal, decimals: int | None = None) -> str:
        """The bare number, without its sign. With no `decimals` it has as few as it needs."""
        plain = f"{abs(value).normalize():f}" if decimals is None else f"{abs(value):.{decimals}f}"
        whole, _, fraction = plain.partition(".")
        if len(whole) > 3:
            groups = r"(?<=\d)(?=(\d\d)*\d{3}$)" if self.market.country == "IN" else r"(?<=\d)(?=(\d{3})+$)"
            whole = re.sub(groups, self.grouping, whole)
        return whole + (self.point + fraction if fraction else "")

    def amount(
        self, value: Decimal, name: str | None = None, row: int | None = None,
        currency: bool = False, decimals: int | None = None,
    ) -> list[Piece]:  # fmt: skip
        """Money, with the currency sign if asked. Pass a discount as negative to print it so."""
        decimals = self.decimals if decimals is None else decimals
        text, glued = self.digits(value, decimals), currency and not self.sign_spaced
        if value < 0 and self.negative == "$-x":
            text = "-" + text
        if glued:
            text = self.sign + text if self.sign_first else text + self.sign
        if value < 0 and self.negative != "$-x":
            text = self.negative.replace("x", text)
        number = text, _tag(name, row, f"{abs(value) if name in ALWAYS_POSITIVE or not value else value:.{decimals}f}")
        if not currency or glued:
            return [number]
        return [*self.currency(), " ", number] if self.sign_first else [number, " ", *self.currency()]

    def currency(self, code: bool = False) -> list[Piece]:
        """The sign, or the ISO code, standing alone."""
        return [(self.market.currency if code else self.sign, Tag("currency", None, self.market.currency))]

    def number(
        self, value: Decimal, name: str | None = None, row: int | None = None, decimals: int | None = None
    ) -> list[Piece]:
        """A quantity or any other plain number."""
        plain = f"{value.normalize():f}" if decimals is None else f"{value:.{decimals}f}"
        return [(plain.replace(".", self.point), _tag(name, row, plain))]

    def rate(
        self, value: Decimal, name: str | None = None, row: int | None = None,
        decimals: int | None = None, mark: str = "%",
    ) -> list[Piece]:  # fmt: skip
        """A percentage, with at least that many decimals. The tag covers `mark` unless a space sets it off."""
        plain = f"{value.normalize():f}"
        shown = f"{value:.{max(decimals or 0, len(plain.partition('.')[2]))}f}".replace(".", self.point)
        tag = _tag(name, row, plain)
        if self.market.percent_first:
            return [(mark.strip() + shown, tag)]
        return [(shown, tag), mark] if mark.startswith(" ") else [(shown + mark, tag)]

    def date(self, day: dt.date, name: str | None = "date", form: str | None = None) -> list[Piece]:
        names = _names(self.market.language)
        short = names["mon"][day.month - 1]
        parts = {
            "d": day.day, "dd": f"{day.day:02}", "m": day.month, "mm": f"{day.month:02}", "mon": short,
            "MON": short.upper(), "month": names["month"][day.month - 1], "yy": f"{day.year % 100:02}",
            "yyyy": day.year, "th": {1: "st", 2: "nd", 3: "rd"}.get(day.day % 20 if day.day < 31 else 1, "th"),
            "era": _japanese_year(day),
        }  # fmt: skip
        text = re.sub(r"\((\w+)\)", lambda part: str(parts[part[1]]), form or self.date_form)
        return [(text, _tag(name, None, f"{day:%Y-%m-%d}"))]

    def weekday(self, day: dt.date, wide: bool = False) -> str:
        return _names(self.market.language)["wide" if wide else "abbreviated"][day.weekday()]

    def time(self, moment: dt.time | dt.datetime, name: str | None = "time", form: str | None = None) -> list[Piece]:
        form, hour, half = form or self.time_form, moment.hour % 12 or 12, "PM" if moment.hour > 11 else "AM"
        parts = {
            "H": moment.hour, "HH": f"{moment.hour:02}", "h": hour, "hh": f"{hour:02}", "mm": f"{moment.minute:02}",
            "ss": f"{moment.second:02}", "AM": half, "am": half.lower(), "A": half[0],
        }  # fmt: skip
        text = re.sub(r"\((\w+)\)", lambda part: str(parts[part[1]]), form)
        return [(text, _tag(name, None, moment.strftime("%H:%M:%S" if "(ss)" in form else "%H:%M")))]


def choose_formatter(rng: random.Random, market: Market, formal: bool = False) -> Formatter:
    """`formal` is an office's habits and not a till's: more month names, and nearly always grouping."""
    forms = load_patterns(Path(__file__).with_suffix(".toml"))
    marks, sign = expand(rng, market.marks), expand(rng, market.signs)
    if formal and len(marks) == 1:
        marks = expand(rng, market.marks)
    if not formal and rng.random() < 0.5:
        sign = market.signs.partition("|")[0]
    first = rng.random() < market.sign_first
    if UNSPACED.search(market.country_name) and len(sign) == 1:
        first, spaced = not sign.isalpha(), rng.random() < 0.15
    elif len(sign) == 3 and sign.isalpha():
        spaced = rng.random() < 0.93
    else:
        spaced = rng.random() < (0.1 if first and len(sign) == 1 and market.language == "en" else 0.6)
    if rng.random() < market.named_date_share * (
        1 if formal else 0.4 if market.language in ("en", "id", "ja") else 0.1
    ):
        date_form = expand(rng, market.named_dates)
    elif rng.random() < (0.4 if market.country in ("PL", "PT", "CA", "ZA") else 0.04):
        date_form = expand(rng, forms["iso"])
    else:
        date_form = expand(rng, forms["numeric"][market.date_order]).replace("/", expand(rng, market.date_marks))
    return Formatter(
        market, marks[0], marks[1:], market.decimals or (2 if rng.random() < 0.06 else 0), sign, first, spaced,
        expand(rng, market.negatives), date_form,
        expand(rng, forms["time"]["twelve" if rng.random() < market.twelve_hour else "day"]),
    )  # fmt: skip
