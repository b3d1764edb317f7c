"""A destination's results as JSON lines, CSV or an Excel workbook, one row at a time."""

import csv
import datetime
import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.schema import FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.jobs.bulk.destination import Destination

Row = dict[str, Any]
OF_DOCUMENT = ("source", "vendor_name", "document_number", "date", "currency")  # repeated beside each of its lines
TABLES = {
    "documents": (
        *("source", "status", "type", "needs_review", "duplicate_of", "duplicate_reason", *FIELDS),
        *("failed_checks", "error_code", "error_message", "pages", "sha256", "model"),
    ),
    "items": (*OF_DOCUMENT, "line", *ITEM_COLUMNS),
    "taxes": (*OF_DOCUMENT, "line", *TAX_COLUMNS),
}
SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767  # Excel's limits
# Also after a semicolon, a tab or a line break, where a spreadsheet set to another locale starts a cell.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@＝＋－＠])")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Exported(NamedTuple):
    files: list[Path]
    documents: int
    duplicates: int


def export(destination: str, to: str) -> Exported:
    """Write `to`, in the format of its extension. A CSV file gets two more beside it, for items and taxes."""
    place, path, duplicates = Destination(destination), Path(to), Duplicates()
    write = WRITERS.get(path.suffix.lower())
    if not write or "://" in to:
        raise UsageError("--to takes a local file whose name ends in .csv, .xlsx or .jsonl.")
    if "items" not in place.task().columns and write is not _jsonl:
        raise UsageError(f"{place.root} holds no fields or line items, so it exports only to .jsonl.")
    custom = list((place.recipe() or {}).get("fields", ()))
    with storage.refusing(f"{path} cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as drafts:  # a fault must not cost an earlier export
            write(map(duplicates.flag, place.rows()), Path(drafts, path.name), custom)
            files = [draft.replace(path.with_name(draft.name)) for draft in sorted(Path(drafts).iterdir())]
    return Exported(files, duplicates.documents, duplicates.found)


class Duplicates:
    """Points each likely duplicate at the first document of its kind."""

    def __init__(self) -> None:
        self.first: dict[bytes, str] = {}
        self.documents = self.found = 0

    def flag(self, row: Row) -> Row:
        signs = {}
        if row["status"] == "ok":
            signs["same bytes"] = row["sha256"]
            vendor, number, total = _bare(row.get("vendor_name")), _bare(row.get("document_number")), row.get("total")
            if vendor and number and total is not None:
                # A credit note may repeat all three of the invoice that it cancels.
                signs["same vendor, number and total"] = f"{vendor} {number} {total} {row['type'] == 'credit_note'}"
        keys = {reason: hashlib.blake2b(sign.encode(), digest_size=15).digest() for reason, sign in signs.items()}
        reason = next((reason for reason, key in keys.items() if key in self.first), None)
        original = self.first[keys[reason]] if reason else None
        for key in keys.values():
            self.first.setdefault(key, original or row["source"])
        self.documents += 1
        self.found += bool(reason)
        return row | {"duplicate_of": original, "duplicate_reason": reason}


def _bare(text: str | None) -> str:
    """Without what two scans of one document tend to differ in: case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text or "").casefold()))


def _lines(rows: Iterable[Row], custom: list[str]) -> Iterator[tuple[str, list[Any]]]:
    """Each line of each table, after the table's name. The headings come first."""
    for table, columns in TABLES.items():
        yield table, [*columns, *(f"custom.{name}" for name in custom if table == "documents")]
    for row in rows:
        flat, answers = row | {"failed_checks": " ".join(row["failed_checks"]) or None}, dict(row["custom"])
        yield "documents", [*(flat[name] for name in TABLES["documents"]), *map(answers.get, custom)]
        for table in "items", "taxes":
            for number, line in enumerate(row[table], 1):
                cells = row | line | {"line": number}
                yield table, [cells[name] for name in TABLES[table]]


def _jsonl(rows: Iterable[Row], path: Path, custom: list[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            result = json.loads(row["result"]) | {name: row[name] for name in ("duplicate_of", "duplicate_reason")}
            file.write(json.dumps(result, ensure_ascii=False) + "\n")


def _csv(rows: Iterable[Row], path: Path, custom: list[str]) -> None:
    with ExitStack() as stack:
        paths = {table: path.with_stem(f"{path.stem}-{table}") for table in TABLES} | {"documents": path}
        # Excel takes a file without the byte order mark for the system's code page.
        files = {
            name: stack.enter_context(to.open("w", encoding="utf-8-sig", newline="")) for name, to in paths.items()
        }
        writers = {table: csv.writer(file) for table, file in files.items()}
        for table, cells in _lines(rows, custom):
            writers[table].writerow(map(_csv_cell, cells))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value:f}".partition(".")
        return f"{whole}.{fraction.rstrip('0'):0<2}"
    return FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


def _xlsx(rows: Iterable[Row], path: Path, custom: list[str]) -> None:
    from openpyxl import Workbook

    book, sheets = Workbook(write_only=True), dict[str, _Sheet]()
    for table, cells in _lines(rows, custom):
        if table in sheets:
            sheets[table].append(cells)
        else:
            sheets[table] = _Sheet(book, table.title(), cells)
    book.save(path)


class _Sheet:
    """A table, which goes on in a further sheet when one is full."""

    def __init__(self, book: Any, title: str, headings: list[str]) -> None:
        self.book, self.title, self.headings, self.count = book, title, headings, 0
        self._open()

    def append(self, values: list[Any]) -> None:
        if self.rows == SHEET_ROWS:
            self._open()
        self.sheet.append([self._cell(value) for value in values])
        self.rows += 1

    def _open(self) -> None:
        from openpyxl.utils import get_column_letter

        self.count += 1
        self.sheet = self.book.create_sheet(self.title if self.count == 1 else f"{self.title} {self.count}")
        self.sheet.freeze_panes = "A2"
        for number, heading in enumerate(self.headings, 1):
            wide = heading.endswith(("source", "name", "address", "description"))
            self.sheet.column_dimensions[get_column_letter(number)].width = 36 if wide else max(12, len(heading) + 2)
        self.rows: int = 0
        self.append(self.headings)

    def _cell(self, value: Any) -> Any:
        from openpyxl.cell import WriteOnlyCell

        if isinstance(value, datetime.date) and value.year < 1900:  # before Excel's calendar
            value = value.isoformat()
        if isinstance(value, str):
            cell = WriteOnlyCell(self.sheet, NOT_IN_XML.sub(" ", value)[:CELL_CHARACTERS])
            cell.data_type = "s"  # or openpyxl takes `=` for a formula, and `#N/A` for an error
        elif isinstance(value, Decimal):
            cell = WriteOnlyCell(self.sheet, value)
            cell.number_format = "#,##0.00####"
        else:
            return value
        return cell


WRITERS: dict[str, Callable[[Iterable[Row], Path, list[str]], None]] = {".csv": _csv, ".xlsx": _xlsx, ".jsonl": _jsonl}
