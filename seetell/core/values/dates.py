"""Dates and times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from seetell.core.values.vocabulary import month_names
from seetell.core.values.words import fold

YEAR = r"((?:19|20)\d\d(?!:\d)|\d\d(?!:\d))(?=\D|$|\d\d?:\d\d)"  # a time may follow with no space
SEPARATOR = r"( ?[-./,年月년월] ?| )"
LETTERS = "a-zа-яіїєα-ω"  # after folding
YEAR_FIRST = re.compile(rf"(?<!\d)((?:19|20)\d\d){SEPARATOR}(\d\d?){SEPARATOR}(\d\d?)(?=\D|$|\d\d:\d\d)")
NUMERIC = re.compile(rf"(?<![\d:])(\d\d?){SEPARATOR}(\d\d?){SEPARATOR}'?{YEAR}")
DAY_MONTH = re.compile(rf"(?<![\d:])(\d\d?)(?=[-./,° ]*([{LETTERS}][{LETTERS}. ]{{0,22}}?)[-./,' ]*{YEAR})")
MONTH_DAY = re.compile(
    r"(?<![a-z])([a-z]{3,})[-./, ]*(\d\d?)(?:st|nd|rd|th|[-./,' ]|(?=20\d\d))[-./,' ]*"
    rf"(?:[\d:]{{5,8}} (?:[a-z]{{3,4}} )?(?=\d{{4}}))?{YEAR}"  # Unix puts the time and zone before the year
)
YEAR_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-./ ]*(?:m\.? )?([a-z]+)[-./ ]*(\d\d?)(?![\d:])")
VIETNAMESE = re.compile(r"(\d\d?) ?(?:thang|thg)\D{0,10}(\d\d?)\D{1,12}(\d{4})")  # `16 tháng 07 năm 2024`
# The years before each era's first: Japan's, by name or initial, and Taiwan's, whose years now have three digits.
ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988, "昭和": 1925, "民國": 1911, "民国": 1911, "": 1911}
ERA_YEAR = re.compile(
    r"(?:(令和|平成|昭和|民[國国]) ?|(?<![a-z\d])([rh])\.?|(?<![\d./-])(?=1[0-3]\d\D))(\d{1,3}|元)"
    r"(?= ?[年./-] ?\d\d? ?[月./-] ?\d\d?(?!\d))"
)
BUDDHIST_YEAR = re.compile(r"(?<=\d[-./])25[4-9]\d(?!\d)")  # Thailand counts from 543 BC.
ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"]
# What may stand between the day and the month, and between the month and the year.
BEFORE = ("", "st", "nd", "rd", "th", "stof", "ndof", "rdof", "thof", "of", "er", "de", "ode", "di", "o", "e")
AFTER = ("", "de", "del")
LOOK_ALIKES = re.compile(r"(?<![a-z])[oil](?=\d?[-./]\d|\d)|(?<=\d)[oil](?![a-z ])")
TIME = re.compile(r"(\d\d?) ?(?:[:.h;] ?(\d\d)(?: ?[:.;] ?(\d\d))?|(?= ?[ap]\.?m|h\b| ?uhr)) ?(?:([ap])\.? ?(?:m|\b))?")
DASHES = str.maketrans('‐‑–—−’‘«»"', "-----''   ")


class Printed(NamedTuple):
    """The days that a printed date can mean."""

    readings: dict[str, date]  # by order: "DMY", "MDY" or "YMD"; "" where the form fixes the order
    separator: str = ""
    by_language: bool = False  # The readings are by language, since the month's name means different months.

    @property
    def certain(self) -> date | None:
        """The only likely day. A two-digit year comes first only where the country says so, or nothing else fits."""
        days = {day for order, day in self.readings.items() if order != "YMD"} or set(self.readings.values())
        return days.pop() if len(days) == 1 else None


@lru_cache(20_000)
def read_date(text: str) -> Printed | None:
    """The first date in a text, such as `19.03.24`, `3 février 2024`, `25Dec18` or `Mar19'17`."""
    text = _gregorian(VIETNAMESE.sub(r"\3-\2-\1", fold(text).translate(DASHES)))
    days = _named(re.sub(r"ju[1i](?=[ .]?\d\d)", "jul", text.replace("0ct", "oct").replace("n0v", "nov")))
    if len(set(days.values())) > 1:
        return Printed(days, by_language=True)
    if days:
        return Printed({"": next(iter(days.values()))})
    return _numeric(LOOK_ALIKES.sub(lambda letter: "0" if letter[0] == "o" else "1", text))


def read_date_near(text: str, near: date) -> Printed | None:
    """A date that is printed without its year, such as `Sep 1` or `10月31日`, in the year that puts it nearest."""
    years = range(near.year - 1, near.year + 2)
    found = [read_date(f"{year}年{text}" if re.search("[月월]", text) else f"{text} {year}") for year in years]
    distances = {min(abs(day - near) for day in printed.readings.values()): printed for printed in found if printed}
    return distances[min(distances)] if distances else None


def same_day(printed: Printed, lines: Iterable[str]) -> date | None:
    """The one reading that the document also prints with a whole year, in a form that fixes the order."""
    days = set(printed.readings.values())
    years = re.compile("|".join(str(day.year) for day in days))
    again = {other.readings.get("") for line in filter(years.search, lines) if (other := read_date(line))}
    return next(iter(days & again)) if len(days & again) == 1 else None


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
    text = re.sub(r" ?[時时시分분] ?(?=\d)", ":", fold(text).strip())
    text = re.sub(r"(?:午後|下午|오후) ?([\d:]+)", r"\1 pm", text)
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


def _gregorian(text: str) -> str:
    def year(found: re.Match[str]) -> str:
        return str(ERAS[found[1] or found[2] or ""] + int(found[3].replace("元", "1")))

    return BUDDHIST_YEAR.sub(lambda found: str(int(found[0]) - 543), ERA_YEAR.sub(year, text))


def _named(text: str) -> dict[str, date]:
    """The day in each language that has a month of that name."""
    forms = [(found[1], found[2], found[3]) for found in YEAR_MONTH.finditer(text)]
    forms += [(found[3], found[2], found[1]) for found in DAY_MONTH.finditer(text)]
    # The weekday may run into a month that comes first.
    forms += [(found[3], name, found[2]) for found in MONTH_DAY.finditer(text) for name in (found[1], found[1][-3:])]
    for year, name, day in forms:
        if months := _months(name):
            return {language: found for language, month in months.items() if (found := _day(year, month, day))}
    return {}


def _numeric(text: str) -> Printed | None:
    if found := re.fullmatch(r"\W*(20\d\d)([01]\d)([0-3]\d)\W*", text):
        text = "-".join(found.groups())
    elif found := re.fullmatch(r"\W*(\d\d)(\d\d)(\d\d|20\d\d)\W*", text):
        text = " ".join(found.groups())
    for found in YEAR_FIRST.finditer(text):
        if day := _day(found[1], found[3], found[5]) or _day(found[1], found[5], found[3]):
            return Printed({"": day})
    for found in NUMERIC.finditer(text):
        first, separator, second, _, last = found.groups()
        days = {"DMY": _day(last, second, first), "MDY": _day(last, first, second)}
        if len(first) == len(last):
            days["YMD"] = _day(first, second, last)
        if readings := {order: day for order, day in days.items() if day}:
            return Printed(readings, separator.strip())
    return None


def _months(words: str) -> dict[str, int]:
    """The month in `de enero de`, `th of May`, `Sept.` or `III`, by language."""
    name = re.sub(r"[. ]", "", words)
    if name in ROMAN[1:]:  # A lone `i` is more often a misread 1.
        return {"": ROMAN.index(name) + 1}
    names = [name.removeprefix(before).removesuffix(after) for before in BEFORE for after in AFTER]
    return next(filter(None, (known.get(name) for known in (month_names(), _month_starts()) for name in names)), {})


@cache
def _month_starts() -> dict[str, dict[str, int]]:
    """Every start of a name, of three letters or more, that only one month of a language has."""
    months: dict[tuple[str, str], set[int]] = defaultdict(set)
    for name, by_language in month_names().items():
        for (language, month), length in product(by_language.items(), range(3, len(name))):
            months[name[:length], language].add(month)
    starts: dict[str, dict[str, int]] = defaultdict(dict)
    for (start, language), found in months.items():
        if len(found) == 1:
            starts[start][language] = found.pop()
    return dict(starts)
