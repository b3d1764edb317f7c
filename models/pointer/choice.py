"""Choosing among candidates."""

from seetell.core.result import FIELDS, ITEM_COLUMNS, TAX_COLUMNS, Findings
from seetell.models.pointer.grouping import Sight


def choose(sight: Sight) -> Findings:
    fields = {n: sight.told(c[0])[0] for n in FIELDS if (c := sight.candidates(n)) and c[0].chance > 0.3}
    items, taxes = (
        [{n: sight.told(c)[0] for n, c in row.items()} for row in sight.rows(table, columns)]
        for table, columns in (("item", ITEM_COLUMNS), ("tax", TAX_COLUMNS))
    )
    return Findings(type=sight.type, fields=fields, items=items, taxes=taxes)
