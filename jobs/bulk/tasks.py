"""What a bulk job can do to a document, and the Parquet row that each result becomes."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from seetell.core.marks import Marks
from seetell.core.order import in_rows
from seetell.core.result import Extraction, Outcome, Reading, Row
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.settings import Settings

if TYPE_CHECKING:
    from seetell.extractor import Extractor

FORMAT = 1  # of the schema, and of all else in a destination
TEXT, NUMBER, DATE, TIME = pa.string(), pa.decimal128(24, 6), pa.date32(), pa.time64("us")
TYPES = {
    **dict.fromkeys((*AMOUNT_FIELDS, *TAX_COLUMNS, "quantity", "unit_price", "tax_rate"), NUMBER),
    **{"date": DATE, "due_date": DATE, "time": TIME},
}
COMMON = {
    "source": TEXT,
    "location": TEXT,
    "version": TEXT,
    "status": TEXT,
    "error_code": TEXT,
    "error_message": TEXT,
    "needs_review": pa.bool_(),
    "pages": pa.int32(),
    "sha256": TEXT,
    "model": TEXT,
    "format": pa.int32(),
}


@dataclass(frozen=True)
class Task:
    method: str  # of the Extractor
    result: type[Outcome]
    models: tuple[str, ...]  # the Extractor's attributes, each also a setting
    options: tuple[str, ...]  # the other settings that change a result
    columns: dict[str, pa.DataType]
    cells: Callable[[Any], dict[str, Any]]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(COMMON | self.columns | {"result": TEXT}, metadata={"seetell.format": str(FORMAT)})

    def row(self, result: Outcome, location: str, version: str) -> dict[str, Any]:
        return {
            "source": result.source,
            "location": location,
            "version": version,
            "status": result.status,
            "error_code": result.error and result.error.code,
            "error_message": result.error and result.error.message,
            "needs_review": getattr(result, "needs_review", None),
            "pages": len(result.pages),
            "sha256": result.sha256,
            "model": result.model,
            "format": FORMAT,
            **self.cells(result),
            "result": result.model_dump_json(),
        }

    def models_under(self, settings: Settings) -> tuple[str, ...]:
        return (*self.models, "marks_model") if settings.marks and self.result is Extraction else self.models

    def recipe(self, extractor: "Extractor") -> dict[str, Any]:
        """All that decides a result but the document. A model's name holds the digest of its weights."""
        return {
            "format": FORMAT,
            "task": self.method,
            **{name: getattr(extractor, name).name for name in self.models_under(extractor.settings)},
            **{name: getattr(extractor.settings, name) for name in self.options},
        }


def _number(text: str) -> Decimal | None:
    number = Decimal(text)
    return round(number, NUMBER.scale) if abs(number) < 10 ** (NUMBER.precision - NUMBER.scale - 1) else None


PARSERS: dict[pa.DataType, Callable[[str], Any]] = {
    TEXT: str,
    NUMBER: _number,
    DATE: datetime.date.fromisoformat,
    TIME: datetime.time.fromisoformat,
}


def _types(names: Iterable[str]) -> dict[str, pa.DataType]:
    return {name: TYPES.get(name, TEXT) for name in names}


def _typed(row: Row) -> dict[str, Any]:
    return {name: PARSERS[TYPES.get(name, TEXT)](found.value) for name, found in row.items() if found and found.value}


def _extraction_cells(result: Extraction) -> dict[str, Any]:
    return {
        "type": result.type,
        **_typed(result.fields),
        "confidence": {name: found.confidence for name, found in result.fields.items() if found},
        "items": [_typed(item) for item in result.items],
        "taxes": [_typed(tax) for tax in result.taxes],
        "custom": [(name, found and (found.value or found.text)) for name, found in result.custom.items()],
        "failed_checks": [check.name for check in result.checks if not check.passed],
    }


def _reading_cells(result: Reading) -> dict[str, Any]:
    pages: list[list[Any]] = [[] for _ in result.pages]
    for line in result.lines:
        pages[line.page - 1].append(line)
    return {"text": "\f".join("\n".join(" ".join(x.text for x in row) for row in in_rows(page)) for page in pages)}


def _marks_cells(result: Marks) -> dict[str, Any]:
    return {"marks": [mark.model_dump(include=set(MARK_COLUMNS)) for mark in result.marks]}


MARK_COLUMNS = {"kind": TEXT, "text": TEXT, "confidence": pa.float64()}
EXTRACTION_COLUMNS = {
    "type": TEXT,
    **_types(FIELDS),
    "confidence": pa.struct(dict.fromkeys(FIELDS, pa.float64())),
    "items": pa.list_(pa.struct(_types(ITEM_COLUMNS))),
    "taxes": pa.list_(pa.struct(_types(TAX_COLUMNS))),
    "custom": pa.map_(TEXT, TEXT),
    "failed_checks": pa.list_(TEXT),
}
TASKS = {
    "extract": Task(
        "extract",
        Extraction,
        models=("reader", "model"),
        options=("locale", "fields", "review_threshold"),
        columns=EXTRACTION_COLUMNS,
        cells=_extraction_cells,
    ),
    "read": Task("read", Reading, models=("reader",), options=(), columns={"text": TEXT}, cells=_reading_cells),
    "marks": Task(
        "marks",
        Marks,
        models=("reader", "marks_model"),
        options=(),
        columns={"marks": pa.list_(pa.struct(MARK_COLUMNS))},
        cells=_marks_cells,
    ),
}
