"""Dates and times."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from seetell.core.values.words import fold, table

YEAR = r"((?:19|20)\d\d(?!:\d)|\d\d(?!:\d))(?=\D|$|\d\d?:\d\d)"  # a time may follow with no space
SEPARATOR = r"( ?[-./,年月] ?| )"
YEAR_FIRST = re.compile(rf"(?<!\d)((?:19|20)\d\d){SEPARATOR}(\d\d?){SEPARATOR}(\d\d?)(?=\D|$|\d\d:\d\d)")
NUMERIC = re.compile(rf"(?<![\d:])(\d\d?){SEPARATOR}(\d\d?){SEPARATOR}'?{YEAR}")
DAY_MONTH = re.compile(rf"(?<![\d:])(\d\d?)(?=[-./,° ]*([a-z][a-z. ]{{1,22}}?)[-./,' ]*{YEAR})")
MONTH_DAY = re.compile(
    r"(?<![a-z])([a-z]{3,})[-./, ]*(\d\d?)(?:st|nd|rd|th|[-./,' ]|(?=20\d\d))[-./,' ]*"
    rf"(?:[\d:]{{5,8}} (?:[a-z]{{3,4}} )?(?=\d{{4}}))?{YEAR}"  # Unix puts the time and zone before the year
)
YEAR_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-./ ]*([a-z]{3,})[-./ ]*(\d\d?)(?!\d)")
LOOK_ALIKES = re.compile(r"(?<![a-z])[oil](?=\d?[-./]\d|\d)|(?<=\d)[oil](?![a-z ])")
TIME = re.compile(r"(\d\d?) ?(?:[:.h;] ?(\d\d)(?: ?[:.;] ?(\d\d))?|(?= ?[ap]\.?m|h\b| ?uhr)) ?(?:([ap])\.? ?(?:m|\b))?")
DASHES = str.maketrans("‐‑–—−’‘", "-----''")


class Printed(NamedTuple):
    """The days that a printed date can mean."""

    readings: dict[str, date]  # by order: "DMY", "MDY" or "YMD"; "" where the form fixes the order
    separator: str = ""

    @property
    def certain(self) -> date | None:
        """The only likely day. A two-digit year comes first only where the country says so, or nothing else fits."""
        days = {day for order, day in self.readings.items() if order != "YMD"} or set(self.readings.values())
        return days.pop() if len(days) == 1 else None


def read_date(text: str) -> Printed | None:
    """The first date in a text, such as `19.03.24`, `3 février 2024`, `25Dec18` or `Mar19'17`."""
    text = fold(text).translate(DASHES)
    named = _named(re.sub(r"ju[1i](?=[ .]?\d\d)", "jul", text.replace("0ct", "oct").replace("n0v", "nov")))
    return Printed({"": named}) if named else _numeric(LOOK_ALIKES.sub(lambda c: "0" if c[0] == "o" else "1", text))


def order_shown(printed: Printed, lines: Iterable[str]) -> str | None:
    """The order that a document's other dates prove: by being of the same form, or by naming the same day."""
    votes: Counter[str] = Counter()
    year = next(iter(printed.readings.values())).year
    near = re.compile("|".join(rf"(?:(?<!\d)20|[-./]){(year + step) % 100:02}" for step in range(-2, 3)))
    for line in filter(near.search, lines):
        other = read_date(line)
        if not other or not (day := other.certain) or abs(day.year - year) > 2:
            continue
        source = printed if "" in other.readings else other if other.separator == printed.separator else None
        orders = [order for order, reading in source.readings.items() if reading == day] if source else []
        if len(orders) == 1:
            votes[orders[0]] += 1
    ranked = votes.most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None


def parse_time(text: str) -> str | None:
    """`2:32 PM` is 14:32. Seconds stay where they are printed."""
    text = fold(text).strip()
    found = TIME.search(":".join(re.findall("..", text)) if re.fullmatch(r"\d{4}(\d\d)?", text) else text)
    if not found:
        return None
    hour, minute, second = int(found[1]), found[2] or "00", found[3]
    if found[4] and hour <= 12:
        hour = hour % 12 + 12 * (found[4] == "p")
    if hour > 23 or int(minute) > 59 or int(second or 0) > 59:
        return None
    return f"{hour:02}:{minute}" + (f":{second}" if second else "")


def _day(year: str, month: str | int, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _named(text: str) -> date | None:
    for found in YEAR_MONTH.finditer(text):
        if month := _month(found[2]):
            return _day(found[1], month, found[3])
    for found in DAY_MONTH.finditer(text):
        if month := _month(found[2]):
            return _day(found[3], month, found[1])
    for found in MONTH_DAY.finditer(text):
        if month := _month(found[1]) or _month(found[1][-3:]):  # the weekday may run into it
            return _day(found[3], month, found[2])
    return None


def _numeric(text: str) -> Printed | None:
    if found := re.fullmatch(r"\W*(20\d\d)([01]\d)([0-3]\d)\W*", text):
        text = "-".join(found.groups())
    elif found := re.fullmatch(r"\W*(\d\d)(\d\d)(\d\d|20\d\d)\W*", text):
        text = " ".join(found.groups())
    for found in YEAR_FIRST.finditer(text):
        if day := _day(found[1], found[3], found[5]):
            return Printed({"": day})
    for found in NUMERIC.finditer(text):
        first, separator, second, _, last = found.groups()
        days = {"DMY": _day(last, second, first), "MDY": _day(last, first, second)}
        if len(first) == len(last):
            days["YMD"] = _day(first, second, last)
        if readings := {order: day for order, day in days.items() if day}:
            return Printed(readings, separator.strip())
    return None


def _month(words: str) -> int | None:
    """The month in `de enero de`, `th of May` or `Sept.`. Each language loads only if those before it fail."""
    data = table("months")
    name = re.sub(r"[. ]", "", words)
    starts = [name, *(name.removeprefix(word) for word in data["before"] if name.startswith(word))]
    names = [*starts, *(start.removesuffix(word) for start in starts for word in data["after"])]
    for language in data["languages"]:
        if month := next(filter(None, map(_month_names(language).get, names)), None):
            return month
    return None


@cache
def _month_names(language: str) -> dict[str, int]:
    """Names and abbreviations, and every start of three letters or more that only one month has."""
    from babel import Locale

    months = Locale(language).months
    names = {
        fold(name).strip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in months[context][width].items()
    }
    starts = {(name[:length], number) for name, number in names.items() for length in range(3, len(name))}
    counts = Counter(start for start, _ in starts)
    return {start: number for start, number in starts if counts[start] == 1} | names | table("months")["others"]
