"""Shifts all of a document's dates together, and prints each in the format that it had."""

import calendar
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from babel import Locale

from seetell.core.schema import of_kind
from seetell.core.text import Span
from seetell.datasets.labels import LabelledDocument

START, END = r"(?<![\d.,/])", r"(?![\d/]|[.,-]\d)"
DAY, MONTH, YEAR = r"(?P<d>[0-3]?\d)", r"(?P<m>[01]?\d)", r"(?P<y>(?:19|20)?\d\d)"
NAME, SUFFIX = r"(?P<name>[^\W\d]{3,})", r"(?P<suffix>st|nd|rd|th)?"
YEAR_FIRST = re.compile(rf"{START}(?P<y>(?:19|20)\d\d)[-./年년] ?{MONTH}[-./月월] ?{DAY}(?!\d)")
DAY_FIRST = re.compile(rf"{START}{DAY}(?P<mark>[-./] ?){MONTH}(?P=mark){YEAR}{END}")
MONTH_FIRST = re.compile(rf"{START}{MONTH}(?P<mark>[-./]){DAY}(?P=mark){YEAR}{END}")
NAMED = (
    re.compile(rf"{START}{DAY}{SUFFIX}\.?[ /-]?(?:de )?{NAME}\.?,?[ /-]?(?:de )?{YEAR}(?![\d:])", re.IGNORECASE),
    re.compile(rf"\b{NAME}\.? ?{DAY}{SUFFIX},? ?[ /']{YEAR}(?![\d:])", re.IGNORECASE),
)
DATES = of_kind("date")


class _Printed(NamedTuple):
    span: Span
    found: re.Match[str]
    day: date
    months: list[str] | None  # the names, in the printed month's own form


@cache
def _months(language: str) -> dict[str, list[str]]:
    """For each name of a month, the twelve names in the same form."""
    forms = [
        [Locale(code).months[context][width][month].rstrip(".").lower() for month in range(1, 13)]
        for code in ("en", language)
        for width in ("abbreviated", "wide")
        for context in ("stand-alone", "format")
    ]
    return {name: names for names in forms for name in names}


class Dates:
    def __init__(self, document: LabelledDocument) -> None:
        labelled = [(label.name, document.text(label)) for label in document.labels if label.name in DATES]
        months = _months(document.facts.get("language", "en"))

        def spread(pattern: re.Pattern[str]) -> tuple[int, int]:
            """The right order reads the most of the labelled dates, and finds them closest together."""
            days = [day for _, text in labelled if (found := pattern.search(text)) and (day := _read(found, months))]
            return -len(days), (max(days) - min(days)).days if days else 0

        patterns = YEAR_FIRST, min(DAY_FIRST, MONTH_FIRST, key=spread), *NAMED
        self._dates = [
            _Printed(Span(page.number, index, *found.span()), found, day, months.get(_name(found)))
            for page in document.pages
            for index, line in enumerate(page.lines)
            if re.search(r"\d\d", line.text)
            for pattern in patterns
            for found in pattern.finditer(line.text)
            if (day := _read(found, months))
        ]
        starts = {span[:2] for label in document.labels if label.name == "service_start" for span in label.spans}
        self._by_months = any(printed.day.day == 1 and printed.span[:2] in starts for printed in self._dates)
        # Dates that were not understood would be left behind, so then none moves.
        understood = {printed.span[:2] for printed in self._dates}
        self._moves = all(label.spans[0][:2] in understood for label in document.labels if label.name == "date")

    def draw(self, rng: random.Random) -> Iterator[tuple[Span, str]]:
        months, days = rng.randint(-100, 36), timedelta(rng.randint(-3000, 1100))
        for printed in self._dates:
            day = _months_later(printed.day, months) if self._by_months else printed.day + days
            yield printed.span, _print(printed, day) if self._moves else printed.found[0]


def _name(found: re.Match[str]) -> str:
    return found.groupdict().get("name", "").lower()


def _read(found: re.Match[str], months: dict[str, list[str]]) -> date | None:
    name, year = _name(found), int(found["y"])
    with suppress(KeyError, ValueError):
        month = months[name].index(name) + 1 if name else int(found["m"])
        return date(year if year > 99 else year + (2000 if year < 50 else 1900), month, int(found["d"]))
    return None


def _months_later(day: date, months: int) -> date:
    """The last day of a month stays one, so that a billing period still covers whole months."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return date(year, month + 1, last if (day + timedelta(1)).day == 1 else min(day.day, last))


def _print(printed: _Printed, day: date) -> str:
    found = printed.found
    old = {group: text for group, text in found.groupdict().items() if text and group != "mark"}
    is_padded = old["d"][0] == "0" if printed.months else len(old["d"]) == len(old["m"]) == 2
    new = {"y": str(day.year)[-len(old["y"]) :], "d": f"{day.day:0{1 + is_padded}}"}
    new["m"] = f"{day.month:0{1 + is_padded}}"
    new["suffix"] = {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10 if day.day not in (11, 12, 13) else 0, "th")
    if printed.months:
        case = str.upper if old["name"].isupper() else str.lower if old["name"].islower() else str.title
        new["name"] = case(printed.months[day.month - 1])
    text = found[0]
    for group in sorted(old, key=found.start, reverse=True):
        text = text[: found.start(group) - found.start()] + new[group] + text[found.end(group) - found.start() :]
    return " ".join(text.split())
