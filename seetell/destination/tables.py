"""The flat tables that people get: one of documents, one of their items and one of their tax lines."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from seetell.core.errors import UsageError
from seetell.core.result import Outcome
from seetell.core.schema import FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.destination.duplicates import Duplicates
from seetell.destination.rows import Origin, Row
from seetell.destination.tasks import POSTING_TYPES, task_of

POSTING = tuple(f"posting.{name}" for name in POSTING_TYPES)
OF_DOCUMENT = ("source", "vendor_name", "document_number", "date", "currency")  # repeated beside each of its lines
HEADINGS = {
    "documents": (
        *("source", "status", "type", "subtype", "needs_review", "review", "review_reasons", "confidence"),
        *("duplicate_of", "duplicate_reason", *POSTING, "vendor_id", "matched_vendor", *FIELDS),
        *("failed_checks", "error_code", "error_message", "file", "pages", "sha256", "model"),
        *("reviewed_by", "reviewed_at", "revision"),
    ),
    "items": (*OF_DOCUMENT, "line", *ITEM_COLUMNS),
    "taxes": (*OF_DOCUMENT, "line", *TAX_COLUMNS),
}


class Table(NamedTuple):
    headings: Sequence[str]
    lines: Iterable[Sequence[Any]]


def rows_of(results: Iterable[Outcome]) -> Iterator[Row]:
    return (task_of(result).row(result, Origin(result.file)) for result in results)


def with_duplicates(rows: Iterable[Row]) -> Iterator[Row]:
    """A destination's own marks lag behind while its job runs."""
    duplicates = Duplicates()
    return (row | duplicates.mark(row["source"], row["duplicate_keys"]) for row in rows)


def lines(row: Row) -> dict[str, list[Row]]:
    """A document's lines in each table."""
    document = document_line(row)
    shared = {name: document[name] for name in OF_DOCUMENT}
    return {"documents": [document]} | {
        table: [shared | line | {"line": number} for number, line in enumerate(row[table], 1)]
        for table in ("items", "taxes")
    }


def document_line(row: Row) -> Row:
    if "items" not in row:
        raise UsageError("These results have no fields or line items, so they export only to .jsonl.")
    review, vendor, posting = (row[name] or {} for name in ("review", "vendor", "posting"))
    cells = row | {
        "review": review.get("state", "pending"),
        "reviewed_by": review.get("by"),
        "reviewed_at": review.get("at"),
        "review_reasons": " ".join(reason["message"] for reason in row["review_reasons"]) or None,
        "confidence": row["document_confidence"],
        "vendor_id": vendor.get("id"),
        "matched_vendor": vendor.get("name"),
        "failed_checks": " ".join(row["failed_checks"]) or None,
        **{f"posting.{name}": value for name, value in posting.items()},
    }
    return {name: cells.get(name) for name in HEADINGS["documents"]} | custom_cells(row)


def custom_cells(row: Row) -> Row:
    return {f"custom.{name}": value for name, value in row["custom"]}
