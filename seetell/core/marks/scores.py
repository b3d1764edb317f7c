"""HAUR's two measures: ACC, the share of pages answered exactly, and ANLS."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import mean

from seetell.core.metrics import anls

_TYPED = str.maketrans("‘’“”–—", "''\"\"--")


def typed(text: str) -> str:
    """With a typewriter's quotes and dashes, which readers do not tell from a printer's."""
    return text.translate(_TYPED)


def scores(answers: Iterable[tuple[str, str, str]]) -> dict[str, float]:
    """From each page's style, answer and true answer: `acc_STYLE`, `anls_STYLE`, and their means over the styles."""
    by_style = defaultdict(list)
    for style, answer, truth in answers:
        by_style[style].append([typed(text).replace("--", "-") for text in (answer, truth)])
    figures: dict[str, float] = {}
    for name, measure in ("acc", lambda a, b: float(a == b)), ("anls", lambda a, b: anls(a, [b])):
        each = {f"{name}_{style}": mean(measure(*pair) for pair in pairs) for style, pairs in by_style.items()}
        figures |= {name: mean(each.values()), **each}
    return figures
