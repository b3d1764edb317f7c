"""What a generated table says. The words are in content.toml."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.datasets.generators.commerce.patterns import expand, load_patterns
from seetell.datasets.generators.commerce.wording import pattern_of

DATA = Path(__file__).with_suffix(".toml")


@dataclass
class Column:
    heading: str
    values: list[str]
    numeric: bool = False


@dataclass
class Words:
    """Draws from one language's patterns."""

    rng: random.Random
    language: str
    patterns: dict = field(init=False)

    def __post_init__(self) -> None:
        languages = load_patterns(DATA)
        if self.language not in languages:
            raise UsageError(f"Tables are generated in {' and '.join(languages)}, not in {self.language!r}.")
        self.patterns = languages[self.language]

    def text(self, pattern: str) -> str:
        def resolve(name: str) -> str:
            return expand(self.rng, self.patterns.get(name) or pattern_of("en", f"goods.{name}"), resolve)

        return " ".join(expand(self.rng, pattern, resolve).split())

    def distinct(self, pattern: str, count: int, taken: tuple[str, ...] = ()) -> list[str]:
        found = list(taken)
        while len(found) < count + len(taken):
            tries = (self.text(pattern) for _ in range(5))
            spare = f"{self.text(pattern)} {len(found) + 1}"
            found.append(next((text for text in tries if text not in found), spare))
        return found[len(taken) :]

    def columns(self, rows: int, count: int) -> list[Column]:
        """The first names each row once; the others have headings of their own."""
        heading, values = self.rng.choice(self.patterns["keys"])
        columns = [Column(self.text(heading), self.distinct(values, rows))]
        while len(columns) < count:
            numeric = self.rng.random() < 0.7
            heading, values = self.rng.choice(self.patterns["numbers" if numeric else "texts"])
            (heading,) = self.distinct(heading, 1, tuple(column.heading for column in columns))
            texts = self._numbers(values, rows) if numeric else [self.text(values) for _ in range(rows)]
            columns.append(Column(heading, texts, numeric))
        return columns

    def _numbers(self, forms: str, rows: int) -> list[str]:
        """`forms` is a choice of: lowest and highest power of ten, decimals, and a form around `x`."""
        low, high, decimals, form = self.text(forms).split(maxsplit=3)
        scale, grouping = self.rng.uniform(float(low), float(high)), self.rng.choice(["", ","])
        numbers = (10 ** (scale - self.rng.uniform(0, 1.2)) for _ in range(rows))
        return [form.replace("x", f"{number:{grouping}.{decimals}f}") for number in numbers]
