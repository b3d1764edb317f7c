"""TVG: questions on tables, with the place of each extracted answer (STNet's Appendix A)."""

from seetell.datasets.tvg.pairs import KINDS, Pair
from seetell.datasets.tvg.store import Example, read_tvg
from seetell.datasets.tvg.templates import template_pairs

__all__ = ["KINDS", "Example", "Pair", "read_tvg", "template_pairs"]
