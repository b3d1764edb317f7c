"""The row of the Parquet that a result becomes. There is one for each document, so a file may have several."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import pyarrow as pa

from seetell.core.documents import Skipped
from seetell.core.result import Outcome
from seetell.destination.duplicates import duplicate_keys

FORMAT = 2  # of the schema, and of all else in a destination
Row = dict[str, Any]
TEXT = pa.string()
COMMON = {
    "source": TEXT,
    "file": TEXT,
    "location": TEXT,
    "version": TEXT,
    "status": TEXT,
    "error_code": TEXT,
    "error_message": TEXT,
    "needs_review": pa.bool_(),
    "duplicate_of": TEXT,
    "duplicate_reason": TEXT,
    "pages": pa.int32(),
    "sha256": TEXT,
    "model": TEXT,
    "added": TEXT,
    "format": pa.int32(),
    "revision": TEXT,
    # The rest is the destination's own bookkeeping.
    "id": TEXT,
    "size": pa.int64(),
    "file_sha256": TEXT,
    "recipe": TEXT,
    "content": TEXT,  # the name under which decisions on the document's PDF or image are kept
    "decisions_version": TEXT,  # of the decisions that the row shows
    "edited": pa.bool_(),  # whether `result` is a person's work, which extracting again must not replace
    "duplicate_keys": pa.list_(pa.int64()),
    "skipped": pa.list_(pa.struct(dict.fromkeys(Skipped._fields, TEXT))),  # on a file's first row: its other members
}
# These do not follow from a result and its origin.
STATE_COLUMNS = ("duplicate_of", "duplicate_reason", "decisions_version", "edited", "skipped")


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@dataclass(frozen=True)
class Origin:
    """What all rows of a file have in common."""

    location: str
    version: str = ""
    size: int | None = None
    file_sha256: str | None = None  # None if the file could not be read
    recipe: str = ""  # a digest of the models and settings
    added: str = field(default_factory=now)

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(**{each.name: row[each.name] for each in fields(cls)})


@dataclass(frozen=True)
class Task:
    """What a job does to a document, and the columns that hold the outcome."""

    name: str
    result: type[Outcome]
    parse: Callable[[str], Any]
    columns: dict[str, pa.DataType]
    cells: Callable[[Any], Row]

    @cached_property
    def schema(self) -> pa.Schema:
        """Its digest tells the files that were written before a field was added."""
        schema = pa.schema(COMMON | self.columns | {"result": TEXT})
        digest = short_digest(*(f"{column.name} {column.type}" for column in schema))
        return schema.with_metadata({"seetell.format": str(FORMAT), "seetell.schema": digest})

    def rows(self, results: Iterable[Outcome], origin: Origin, skipped: Sequence[Skipped] = ()) -> list[Row]:
        """The rows of one file."""
        rows = [self.row(result, origin) for result in results]
        if rows:
            rows[0]["skipped"] = [each._asdict() for each in skipped]
        return rows

    def row(self, result: Outcome, origin: Origin) -> Row:
        text, part = result.model_dump_json(), result.source.removeprefix(result.file)
        return {
            **dict.fromkeys(self.schema.names),
            **vars(origin),
            "source": result.source,
            "file": result.file,
            "status": result.status,
            "error_code": result.error and result.error.code,
            "error_message": result.error and result.error.message,
            "needs_review": getattr(result, "needs_review", None),
            "pages": len(result.pages),
            "sha256": result.sha256,
            "model": result.model,
            "format": FORMAT,
            "revision": _revision(text),
            "id": document_id(origin.location, result),
            "content": result.sha256 or short_digest(origin.file_sha256 or origin.location + origin.version, part),
            "edited": False,
            "duplicate_keys": duplicate_keys(result),
            **self.cells(result),
            "result": text,
        }


def short_digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def document_id(location: str, result: Outcome) -> str:
    """Unlike `source`, it differs for two files that were given one name from different folders."""
    return short_digest(location, result.source.removeprefix(result.file))


def revision(result: Outcome) -> str:
    """Changes whenever the result does, so that a decision on what a person saw earlier can be refused."""
    return _revision(result.model_dump_json())


def _revision(result: str) -> str:
    return "r" + short_digest(result)[:12]  # the letter keeps a spreadsheet from taking it for a number
