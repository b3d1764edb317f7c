"""The typed columns of an extraction, a reading and a page's marks."""

import datetime
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import pyarrow as pa
from pydantic import BaseModel

from seetell.core import result as results
from seetell.core.marks import MarkedExtraction, Marks
from seetell.core.order import in_rows
from seetell.core.result import Extraction, Reading, Review, ReviewReason, Vendor
from seetell.core.schema import FIELDS, ITEM_COLUMNS, SCHEMA, TAX_COLUMNS
from seetell.destination.rows import TEXT, Row, Task

NUMBER, DATE = pa.decimal128(24, 6), pa.date32()
# A time of day stays text, because Spark cannot open a file that has a column of that type.
TYPE_OF_KIND = {"amount": NUMBER, "quantity": NUMBER, "rate": NUMBER, "date": DATE}
MARK_COLUMNS = {"kind": TEXT, "text": TEXT, "confidence": pa.float64()}
Types = dict[str, pa.DataType]


def _types(names: Iterable[str], prefix: str = "") -> Types:
    return {name: TYPE_OF_KIND.get(SCHEMA[prefix + name].kind, TEXT) for name in names}


FIELD_TYPES, ITEM_TYPES, TAX_TYPES = _types(FIELDS), _types(ITEM_COLUMNS, "item."), _types(TAX_COLUMNS, "tax.")
POSTING_TYPES = {"net": NUMBER, "tax": NUMBER, "gross": NUMBER, "currency": TEXT, "due_date": DATE}


def _number(text: str) -> Decimal | None:
    number = Decimal(text)
    return round(number, NUMBER.scale) if abs(number) < 10 ** (NUMBER.precision - NUMBER.scale - 1) else None


PARSERS: dict[pa.DataType, Callable[[str], Any]] = {TEXT: str, NUMBER: _number, DATE: datetime.date.fromisoformat}


def _typed(texts: dict[str, str | None], types: Types) -> Row:
    return {name: PARSERS[kind](text) if (text := texts.get(name)) else None for name, kind in types.items()}


def _typed_values(row: results.Row, types: Types) -> Row:
    return _typed({name: found.value for name, found in row.items() if found}, types)


def _struct_of_texts(model: type[BaseModel]) -> pa.DataType:
    return pa.struct(dict.fromkeys(model.model_fields, TEXT))


def _extraction_cells(result: Extraction) -> Row:
    return {
        **result.model_dump(include={"type", "subtype", "review_reasons", "vendor", "review"}),
        "document_confidence": result.confidence,
        "posting": result.posting and _typed(dict(result.posting), POSTING_TYPES),
        **_typed_values(result.fields, FIELD_TYPES),
        "confidence": {name: found.confidence for name, found in result.fields.items() if found},
        "items": [_typed_values(item, ITEM_TYPES) for item in result.items],
        "taxes": [_typed_values(tax, TAX_TYPES) for tax in result.taxes],
        "custom": [(name, found and (found.value or found.text)) for name, found in result.custom.items()],
        "failed_checks": [check.name for check in result.checks if not check.passed],
    }


def _reading_cells(result: Reading) -> Row:
    pages = (in_rows(page.lines) for page in result.page_texts())
    return {"text": "\f".join("\n".join(" ".join(line.text for line in row) for row in rows) for rows in pages)}


def _marks_cells(result: Marks) -> Row:
    return {"marks": [mark.model_dump(include=set(MARK_COLUMNS)) for mark in result.marks]}


def parse_extraction(text: str) -> Extraction:
    """With its marks, if it was made with `--marks`."""
    if '"marked":' in text and "marked" in (marked := MarkedExtraction.model_validate_json(text)).model_fields_set:
        return marked
    return Extraction.model_validate_json(text)


EXTRACT = Task(
    "extract",
    Extraction,
    parse_extraction,
    columns={
        "type": TEXT,
        "subtype": TEXT,
        "document_confidence": pa.float64(),
        "review_reasons": pa.list_(_struct_of_texts(ReviewReason)),
        "review": _struct_of_texts(Review),
        "vendor": _struct_of_texts(Vendor),
        "posting": pa.struct(POSTING_TYPES),
        **FIELD_TYPES,
        "confidence": pa.struct(dict.fromkeys(FIELDS, pa.float64())),
        "items": pa.list_(pa.struct(ITEM_TYPES)),
        "taxes": pa.list_(pa.struct(TAX_TYPES)),
        "custom": pa.map_(TEXT, TEXT),
        "failed_checks": pa.list_(TEXT),
    },
    cells=_extraction_cells,
)
READ = Task("read", Reading, Reading.model_validate_json, {"text": TEXT}, _reading_cells)
MARKS = Task("marks", Marks, Marks.model_validate_json, {"marks": pa.list_(pa.struct(MARK_COLUMNS))}, _marks_cells)
TASKS = {task.name: task for task in (EXTRACT, READ, MARKS)}


def task_of(result: results.Outcome) -> Task:
    return next(task for task in TASKS.values() if isinstance(result, task.result))
