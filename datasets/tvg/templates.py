"""The five kinds of question, with no model. The wording is in templates.toml."""

import random
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.datasets.generators.commerce.patterns import expand, load_patterns
from seetell.datasets.tables.table import Cell, Table
from seetell.datasets.tvg.pairs import COUNTS, Kind, Pair

NUMBER = re.compile(r"[-−+]?[$€£¥]?([1-9]\d{0,2}(,\d{3}){1,4}|0|[1-9]\d{0,14})(\.\d{1,8})?%?", re.ASCII)
TRIES = 4  # for each pair that is wanted


def wording(language: str) -> dict:
    languages = load_patterns(Path(__file__).with_suffix(".toml"))
    if language not in languages:
        raise UsageError(f"Template questions are in {' and '.join(languages)}. For {language!r}, name a model.")
    return languages[language]


def template_pairs(
    rng: random.Random, table: Table, language: str | None = None, counts: Mapping[Kind, int] = COUNTS
) -> list[Pair]:
    """Up to `counts` pairs of each kind, in the table's language unless another is named.

    A row or column whose name does not single it out is never asked about, so some tables give few pairs or none.
    """
    asker, pairs = _Asker(rng, table, wording(language or table.language)), list[Pair]()
    for kind, count in counts.items() if asker.series else ():
        found: dict[object, Pair] = {}
        for _ in range(TRIES * count):
            if len(found) < count and (pair := getattr(asker, kind)(rng.choice(asker.series))):
                # Two wordings of one calculation have the same answer, which shows its steps.
                found.setdefault(pair.polygon or (pair.answer if kind == "numerical" else pair.question), pair)
        pairs += found.values()
    return pairs


def number(text: str) -> Decimal | None:
    return Decimal(re.sub(r"[$€£¥,%]", "", text).replace("−", "-")) if NUMBER.fullmatch(text) else None


@dataclass(frozen=True)
class Series:
    """One column."""

    name: str
    cells: dict[str, Cell]  # by their rows' names
    numbers: dict[str, Decimal]
    whole: bool  # every row has a name and none is a total, so the column can be searched and counted


class _Asker:
    def __init__(self, rng: random.Random, table: Table, phrases: dict) -> None:
        self.rng, self.phrases, self.series = rng, phrases, list[Series]()
        top = max((cell.row + 1 for cell in table.cells if cell.header), default=1)
        names = _column_names(table, top)

        def own(column: int) -> dict[int, Cell]:
            cells = (cell for cell in table.cells if cell.column == column and cell.row >= top)
            return {cell.row: cell for cell in cells if cell.text and cell.row_span == cell.column_span == 1}

        # A first column of groups, which span rows, leaves the naming to the second.
        key = int(any(cell.column == 0 and cell.row >= top and cell.row_span > 1 for cell in table.cells))
        self.key = names.get(key) or phrases["key"]
        labels = _unique({row: cell.text for row, cell in own(key).items()})
        totals = any(re.search(phrases["totals"], label) for label in labels.values())
        for column, name in names.items():
            found = own(column)
            cells = {labels[row]: cell for row, cell in found.items() if row in labels and re.search(r"\w", cell.text)}
            if column > key and cells:
                numbers = {row: value for row, cell in cells.items() if (value := number(cell.text)) is not None}
                printed = [c for c in table.cells if c.column == column and c.row >= top and re.search(r"\w", c.text)]
                self.series.append(Series(name, cells, numbers, not totals and len(cells) == len(printed)))

    def _pair(self, kind: Kind, form: str, series: Series, **parts: object) -> Pair:
        texts = {"column": series.name, "key": self.key} | {name: str(part) for name, part in parts.items()}
        question, answer = (expand(self.rng, pattern, texts.__getitem__) for pattern in self.phrases[form])
        return Pair(kind, question, answer)

    def extraction(self, series: Series) -> Pair:
        row, cell = self.rng.choice(list(series.cells.items()))
        return replace(self._pair("extraction", "extraction", series, row=row, value=cell.text), polygon=cell.polygon)

    def simple_reasoning(self, series: Series) -> Pair | None:
        if len(series.cells) < 2:
            return None
        row, other = self.rng.sample(list(series.cells), 2)
        first, second = series.numbers.get(row), series.numbers.get(other)
        if first is None or second is None or first == second:
            same = series.cells[row].text == series.cells[other].text or (first is not None and first == second)
            return self._pair("simple_reasoning", "same" if same else "different", series, row=row, other=other)
        form = self.rng.choice(["higher", "lower"])
        value = row if (first > second) == (form == "higher") else other
        return self._pair("simple_reasoning", form, series, row=row, other=other, value=value)

    def complex_reasoning(self, series: Series) -> Pair | None:
        if len(series.cells) < 3 or not series.whole:
            return None
        row, numbers = self.rng.choice(list(series.cells)), series.numbers
        limit, form = series.cells[row].text, self.rng.choice(["highest", "lowest", "above"])
        if len(numbers) < len(series.cells):
            form, value = "count", str(sum(cell.text == limit for cell in series.cells.values()))
        elif form == "above":
            value = str(sum(other > numbers[row] for other in numbers.values()))
        else:
            value, second, *_ = sorted(numbers, key=numbers.__getitem__, reverse=form == "highest")
            if numbers[value] == numbers[second]:
                return None
        return self._pair("complex_reasoning", form, series, limit=limit, value=value)

    def numerical(self, series: Series) -> Pair | None:
        if len(series.numbers) < 2:
            return None
        form = self.rng.choice(["sum", "average", "difference", "maximum", "minimum"])
        rows = self.rng.sample(list(series.numbers), self.rng.randint(2, min(4, len(series.numbers))))
        if form == "difference":
            row, other = sorted(rows[:2], key=series.numbers.__getitem__, reverse=True)
            high, low = series.numbers[row], series.numbers[other]
            steps = f"{high:f} - {_term(low)}"
            return self._pair("numerical", form, series, row=row, other=other, steps=steps, value=f"{high - low:f}")
        values = [series.numbers[row] for row in rows]
        total = sum(values, Decimal())
        step = Decimal(1).scaleb(min(-2, int(total.as_tuple().exponent)))
        average = (total / len(values)).quantize(step, ROUND_HALF_UP)
        value = {"sum": total, "average": average, "maximum": max(values), "minimum": min(values)}[form]
        steps = " + ".join(map(_term, values)) if form in ("sum", "average") else ", ".join(f"{v:f}" for v in values)
        named = self.phrases["comma"].join(rows)
        return self._pair("numerical", form, series, row=named, steps=steps, count=len(rows), value=f"{value:f}")

    def summary(self, series: Series) -> Pair:
        places = {row: cell.row for each in self.series for row, cell in each.cells.items()}
        rows, join = sorted(places, key=places.__getitem__), self.phrases["comma"].join
        column = join(each.name for each in self.series)
        if not any(each.whole for each in self.series):  # it would miscount the rows
            return self._pair("summary", "summary_some", series, column=column, row=join(rows[:3]))
        if len(rows) < 4:
            return self._pair("summary", "summary", series, column=column, row=join(rows))
        return self._pair(
            "summary", "summary_long", series, column=column, row=rows[0], other=rows[-1], count=len(rows)
        )


def _term(value: Decimal) -> str:
    return f"({value:f})" if value < 0 else f"{value:f}"


def _unique(names: dict[int, str]) -> dict[int, str]:
    seen = Counter(name.casefold() for name in names.values())
    return {place: name for place, name in names.items() if name and seen[name.casefold()] == 1}


def _column_names(table: Table, top: int) -> dict[int, str]:
    """The lowest heading, with those above it where it alone is ambiguous."""
    stacks = {}
    for column in range(table.columns):
        cells = dict.fromkeys(table.grid.get((row, column)) for row in range(top))
        stacks[column] = [cell.text for cell in cells if cell and cell.text]
    short = _unique({column: stack[-1] for column, stack in stacks.items() if stack})
    return _unique({column: short.get(column) or " ".join(stack) for column, stack in stacks.items()})
