"""When a text, an amount or a place counts as the labelled one."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from itertools import accumulate
from typing import NamedTuple

from seetell.core.geometry import Box, bounds
from seetell.core.result import Value
from seetell.core.schema import of_kind

COVER = 0.4  # the share of a box that must lie on another
HEIGHTS = 3  # a box more than this many times as high as another is not on it, so a huge one scores nothing
NUMBERS = frozenset(name.rpartition(".")[2] for name in of_kind("amount", "quantity", "rate"))
ATOM = re.compile(r"\d+|[^\W\d_]+|\S")
NO_VALUE = "<no value>"  # found, but not normalised: it equals no label


class Printed(NamedTuple):
    text: str
    box: Box
    page: int = 1


def text_of(found: Value | None) -> str:
    return found.text if found else ""


def bare(text: str) -> str:
    """Letters and digits alone, in one case."""
    return re.sub(r"[\W_]", "", text.casefold())


def figures_in(text: str) -> str:
    return "".join(re.findall(r"\d", text))


def by_value(name: str, value: str | Decimal | None) -> str:
    """A string that two normalised values of this field or column share if they are the same."""
    if value is None:
        return NO_VALUE
    if name.rpartition(".")[2] not in NUMBERS:
        return bare(str(value)) or str(value)
    try:
        return f"{Decimal(value).normalize() + 0:f}"
    except InvalidOperation:
        return str(value)


def found_size(found: Value | None) -> str:
    """An amount without its sign, which the public sets label unevenly."""
    return by_value("amount", found.value if found else None).removeprefix("-")


def labelled_size(text: str) -> str:
    """The same of a transcript. It is kept apart from the product's parser, whose mistakes it must not share."""
    *_, last = groups = re.findall(r"[.,]?\d+", text) or ["0"]
    decimals = len(last) - 1 if last[0] in ".," and len(last) <= 3 else 0
    return by_value("amount", Decimal(figures_in("".join(groups))).scaleb(-decimals))


def is_grounded(found: Value, places: Iterable[Printed]) -> bool:
    """Whether each of its regions lies on the places where the value is printed."""
    distinct = {(place.page, place.box) for place in places}
    for region in found.regions:
        own = bounds(region.polygon)
        if sum(_overlap(own, box) for page, box in distinct if page == region.page) <= COVER * _area(own):
            return False
    return bool(found.regions)


def coincide(a: Printed, b: Printed) -> bool:
    return a.page == b.page and _overlap(a.box, b.box) > COVER * min(_area(a.box), _area(b.box))


def spells(found: str, labelled: str) -> bool:
    """Whether the label is in the text, case and spaces aside, without cutting a word or a number."""
    atoms, wanted = ATOM.findall(found.casefold()), "".join(labelled.casefold().split())
    text, edges = "".join(atoms), set(accumulate(map(len, atoms), initial=0))
    return any(text.startswith(wanted, edge) and edge + len(wanted) in edges for edge in edges)


def _area(box: Box) -> float:
    left, top, right, bottom = box
    return max(0, right - left) * max(0, bottom - top)


def _overlap(a: Box, b: Box) -> float:
    heights = a[3] - a[1], b[3] - b[1]
    if max(heights) > HEIGHTS * min(heights):
        return 0
    return _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
