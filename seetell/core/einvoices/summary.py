"""A page for people to look at, for an XML invoice that comes without one."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from seetell.core.documents.html import laid_out_pages
from seetell.core.documents.page import Page
from seetell.core.einvoices.parsing import parse_einvoice
from seetell.core.result import Value
from seetell.core.schema import FIELDS, ITEM_COLUMNS, SCHEMA, TAX_COLUMNS

TITLES = {"invoice": "Invoice", "credit_note": "Credit note", "other": "Pro forma invoice"}
MAX_ROWS = 2_000  # of a table on the page; the result has them all


def summary_pages(data: bytes) -> Iterator[Page]:
    found = parse_einvoice(data)

    def fields(*groups: str) -> str:
        names = [name for name in FIELDS if name in found.fields and SCHEMA[name].group in groups]
        return _table([SCHEMA[name].caption, _shown(found.fields[name])] for name in names)

    blocks = (
        f"<h1>{TITLES[found.type]}</h1><p>This page was drawn from the values of an XML e-invoice.</p>",
        fields("vendor", "customer", "document"),
        _rows(found.items, "item", sorted(ITEM_COLUMNS, key=lambda column: column == "amount")),
        _rows(found.taxes, "tax", TAX_COLUMNS),
        fields("amounts", "payment"),
    )
    return iter(laid_out_pages("<br>".join(blocks).encode()))


def _shown(value: Value | None) -> str:
    return (value.value or value.text)[:500] if value else ""


def _rows(rows: Sequence[dict[str, Value]], table: str, columns: Sequence[str]) -> str:
    used = [column for column in columns if any(column in row for row in rows)]
    captions = [SCHEMA[f"{table}.{column}"].caption for column in used]
    more = f"<p>{len(rows) - MAX_ROWS:,} more rows are not shown.</p>" if len(rows) > MAX_ROWS else ""
    return _table([captions, *([_shown(row.get(column)) for column in used] for row in rows[:MAX_ROWS])]) + more


def _table(rows: Iterable[list[str]]) -> str:
    cells = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in rows)
    return "<table style='font-size:12px'>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"
