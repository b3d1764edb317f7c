"""Which of an extraction's items and fields are marked, and their sum, as on an expense claim."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from seetell.core.marks import Claim, Mark
from seetell.core.order import upright
from seetell.core.result import Region, Row, Value

WHOLES = ("total", "amount_due", "amount_paid")  # each stands for the whole document
EXTRAS = {"tax": 1, "tip": 1, "shipping": 1, "service_charge": 1, "rounding": 1, "discount": -1}


def touched(regions: Sequence[Region], marks: Sequence[Mark]) -> np.ndarray:
    """For each region, whether it and some mark share half of the smaller of the two."""
    corners = np.array([region.polygon for region in regions]).reshape(-1, 4, 2)
    pages, found = np.array([region.page for region in regions]), np.zeros(len(regions), bool)
    for region in (region for mark in marks for region in mark.regions):
        level, here = upright([region.polygon]), pages == region.page
        own, others = level(region.polygon), level(corners[here])
        shared = (np.minimum(own.max(0), others.max(1)) - np.maximum(own.min(0), others.min(1))).clip(0).prod(1)
        found[here] |= shared > 0.5 * np.minimum(np.ptp(own, axis=0).prod(), np.ptp(others, axis=1).prod(1))
    return found


def claim(marks: Sequence[Mark], fields: Row, items: Sequence[Row]) -> Claim:
    """A mark on any cell claims its item. A total counts only where no item is marked: nothing counts twice."""
    # The currency is read off the sign beside some amount, and marking that amount says nothing of it.
    named = [(name, value) for name, value in fields.items() if name != "currency"]
    cells = [(index, value) for index, item in enumerate(items) for value in item.values()]
    owned = [(owner, region) for owner, value in (*named, *cells) if value for region in value.regions]
    hits = touched([region for _, region in owned], marks)
    owners = dict.fromkeys(owner for (owner, _), hit in zip(owned, hits, strict=True) if hit)
    rows, names = [o for o in owners if isinstance(o, int)], [o for o in owners if isinstance(o, str)]

    terms: list[tuple[int, Value | None]] = [(1, items[row].get("amount")) for row in rows]
    whole = next((name for name in WHOLES if name in names), None)
    if whole and not rows:
        terms = [(1, fields[whole])]
    else:
        signs = EXTRAS if rows else EXTRAS | {"subtotal": 1}
        terms += [(signs[name], fields[name]) for name in names if name in signs]
    amounts = [sign * Decimal(value.value) for sign, value in terms if value and value.value is not None]
    return Claim(items=rows, fields=names, sum=f"{sum(amounts):f}" if terms and len(amounts) == len(terms) else None)
