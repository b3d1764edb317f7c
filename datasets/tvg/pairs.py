"""A question with its answer."""

from dataclasses import dataclass
from typing import Literal, get_args

from seetell.core.geometry import Polygon

Kind = Literal["extraction", "simple_reasoning", "complex_reasoning", "numerical", "summary"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# For each table. The paper's set averages 3.8, 4.5, 2.9, 2.6 and 1.0.
COUNTS: dict[Kind, int] = dict(zip(KINDS, (4, 4, 3, 3, 1), strict=True))


@dataclass(frozen=True)
class Pair:
    kind: Kind
    question: str
    answer: str
    polygon: Polygon | None = None  # only extraction has one
