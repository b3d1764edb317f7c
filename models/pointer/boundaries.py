"""Where a value begins and ends: which neighbouring tokens belong to it, and which marks do not."""

import re
from collections.abc import Callable

from seetell.core.schema import SCHEMA
from seetell.core.values.dates import parse_time, read_date
from seetell.models.pointer.classes import MONEY, PROSE
from seetell.models.pointer.predictions import TokenPredictions

NUMERIC_DATE = re.compile(r"(?<!\d)\d{1,4}([-./])\d\d?\1(?:\d{4}|\d\d?)(?!\d)")
# Two tokens are one amount where a space groups its digits, stands beside a mark, or was read for the point.
ONE_AMOUNT = re.compile(r"\D*(?:\d+(?:[.,]\d{3})*(?:[.,] | [.,]| )\d{2,3}(?:[.,]\d{1,3})*|\d+[.,]\d \d\d?)\D*")
# Here the shape alone shows it, whatever the network says of the second token.
SPACE_AT_MARK = re.compile(r"\D{0,4}\d+(?:[.,] | [.,])\d\d|\D{0,4}\d{1,3}(?:[.,]\d{3})*(?:[.,] | [.,])\d{3}")
SPACED_THOUSANDS = re.compile(r"\D{0,4}\d{1,3} \d{3}(?:[.,]\d\d)?\D{0,3}")
LONGEST_DATE = 6  # tokens


def whole_value(predictions: TokenPredictions, name: str, tokens: list[int]) -> list[int]:
    """The tokens less what is no part of such a value, and with what plainly is."""
    mend = _MENDS.get(SCHEMA[name].kind) if name in SCHEMA else None
    return mend(predictions, name, tokens) if mend else tokens


def _date(predictions: TokenPredictions, name: str, tokens: list[int]) -> list[int]:
    """The shortest run that is a whole date."""
    layout, probabilities = predictions.layout, predictions.of_class(name)
    for size in range(1, LONGEST_DATE + 1):
        runs = (tokens[start : start + size] for start in range(min(12, len(tokens) - size + 1)))
        if dates := [run for run in runs if read_date(layout.text(run))]:
            return max(dates, key=lambda run: probabilities[run].mean())
    return tokens


def _time(predictions: TokenPredictions, name: str, tokens: list[int]) -> list[int]:
    """A till's own codes often follow the time."""
    texts = {token: predictions.layout.tokens[token].text for token in tokens}
    timed = [token for token, text in texts.items() if parse_time(text) or not re.search(r"\d", text)]
    return timed if any(parse_time(texts[token]) for token in timed) else tokens


def _amount(predictions: TokenPredictions, name: str, tokens: list[int]) -> list[int]:
    """Without a tax code after it; with its `CR`, and with the digits that a space has parted from it."""
    layout = predictions.layout
    ends = [at for at, token in enumerate(tokens, 1) if re.search(r"\d[.,]\d\d$", layout.tokens[token].text)]
    if ends and all(layout.tokens[token].text.isdigit() for token in tokens[ends[0] :]):
        tokens = tokens[: ends[0]]

    def are_one(first: int, added: int) -> bool:
        if first < 0 or first + 1 >= len(layout.tokens) or layout.lines[first] != layout.lines[first + 1]:
            return False
        joined = layout.text([first, first + 1])
        if SPACED_THOUSANDS.fullmatch(joined):  # a quantity before a price has the same shape
            return sum(predictions.of_class(money)[added] for money in MONEY) > 0.1 or (added > first and "," in joined)
        return bool(SPACE_AT_MARK.fullmatch(joined)) or (added > first and joined.endswith(" CR"))

    if are_one(tokens[-1], tokens[-1] + 1):
        return [*tokens, tokens[-1] + 1]
    return [tokens[0] - 1, *tokens] if are_one(tokens[0] - 1, tokens[0] - 1) else tokens


def _iban(predictions: TokenPredictions, name: str, tokens: list[int]) -> list[int]:
    """The check digits show where it ends."""
    return next((run for run in predictions.layout.ibans if set(run) & set(tokens)), tokens)


_MENDS: dict[str, Callable[[TokenPredictions, str, list[int]], list[int]]] = {
    "date": _date,
    "time": _time,
    "amount": _amount,
    "iban": _iban,
}


def without_marks(name: str, text: str, start: int, end: int, is_first: bool, is_last: bool) -> tuple[int, int]:
    """One line's part of a value, `text[start:end]`, less the marks that belong to the sentence or the caption."""
    if name == "item.description":
        return start, end
    if name in PROSE:
        start = end - len(text[start:end].lstrip(" -)]:;,.*`'|：" if is_first else ""))
        return start, start + len(text[start:end].rstrip(" :;`|*#=_(" if is_last else "").removesuffix(" ()"))
    part, is_money = text[start:end], name in MONEY
    before = re.match(r"(?:[\s:#=@*_;,'/|]|\.{2,}|-{2,})*" if is_money else r"[\s:#=@*_;,.\[]*(?:-\s)?", part)
    kept = part[before.end() if before else 0 :]
    if kept.startswith("(") and (")" not in text[start:] or not (is_money or re.search(r"\).*\w", kept))):
        kept = kept[1:]  # but `(5.00)` is negative, and `(914) 555` has an area code
    start = end - len(kept)
    kept = kept.rstrip(" .,;:*#=_")
    end = start + len(kept if is_money or "(" in kept else kept.rstrip(")]"))
    is_date = name in SCHEMA and SCHEMA[name].kind == "date"
    if is_date and (day := NUMERIC_DATE.search(text, start, end)) and read_date(day[0]):
        return day.span()  # less a caption or a time that is printed against it
    return start, end
