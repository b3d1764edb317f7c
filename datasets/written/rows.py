"""Which item or tax line each tagged cell belongs to. The HTML says only that cells share a table row or a line."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from seetell.core.values.amounts import parse_amount, parse_quantity
from seetell.datasets.written.browser import Measurements, Run

Group = list[int]  # tags


def assign_rows(layout: Measurements, tagged: dict[int, list[Run]]) -> dict[int, int]:
    """The row of each tag of a table's column."""
    names = {tag: layout.tags[tag].field for tag in tagged}
    items = _items(_groups([tag for tag in tagged if names[tag].startswith("item.")], names, tagged), names, tagged)
    taxes = _taxes([tag for tag in tagged if names[tag].startswith("tax.")], names, tagged)
    return {tag: row for table in (items, taxes) for row, group in enumerate(table) for tag in group}


def _groups(tags: list[int], names: dict[int, str], tagged: dict[int, list[Run]]) -> list[Group]:
    """Tags that share a table row or, where that holds several amounts, a printed line."""
    cells = {tag: cell[:2] for tag in tags if (cell := tagged[tag][0].cell)}
    amounts = Counter(row for tag, row in cells.items() if names[tag].endswith(".amount"))
    groups: list[Group] = []
    for tag in tags:
        in_own_row = tag in cells and amounts[cells[tag]] < 2
        for group in groups:
            if in_own_row:
                is_same = cells.get(group[0]) == cells[tag]
            else:
                is_same = any(tagged[tag][0].is_level_with(run) for other in group for run in tagged[other])
            if is_same and not (names[tag].endswith(".amount") and names[tag] in map(names.get, group)):
                group.append(tag)
                break
        else:
            groups.append([tag])
    return groups


def _items(groups: list[Group], names: dict[int, str], tagged: dict[int, list[Run]]) -> list[Group]:
    """Join the lines of an item that takes several. Its quantity and price may stand above it or below."""

    def columns(group: Iterable[int]) -> dict[str, str]:
        return {names[tag].removeprefix("item."): " ".join(run.text for run in tagged[tag]) for tag in group}

    def multiplies(factors: dict[str, str], product: dict[str, str]) -> bool:
        quantity, price = parse_quantity(factors.get("quantity", "")), parse_amount(factors.get("unit_price", ""))
        amount = parse_amount(product.get("amount", ""))
        return bool(quantity and price and amount and abs(abs(quantity * price) - abs(amount)) < Decimal("0.02"))

    items: list[Group] = []
    for group, following in zip(groups, [*groups[1:], []], strict=False):
        this, before, after = columns(group), columns(items[-1] if items else []), columns(following)
        if "amount" in this:
            is_new = "amount" in before or "description" in this.keys() & before.keys()
        elif "description" in this and "description" in before:
            is_new = "description" not in after or "amount" not in before or len(this) > 1
        else:
            is_new = bool(this.keys() & before.keys()) or (multiplies(this, after) and not multiplies(this, before))
        if is_new or not items:
            items.append([])
        items[-1] += group
    return items


def _taxes(tags: list[int], names: dict[int, str], tagged: dict[int, list[Run]]) -> list[Group]:
    columns = [[tag for tag in tags if names[tag] == name] for name in dict.fromkeys(map(names.get, tags))]
    if len(set(map(len, columns))) == 1:  # This also covers tables that have a column for each rate.
        return [list(row) for row in zip(*columns, strict=True)]
    rows: list[Group] = []
    for group in _groups(tags, names, tagged):
        if not rows or set(map(names.get, group)) & set(map(names.get, rows[-1])):
            rows.append([])
        rows[-1] += group
    return rows
