"""Tables as accounting systems and spreadsheets save them: CSV with any usual delimiter, or an Excel workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zipfile import BadZipFile

from seetell.core.errors import UsageError
from seetell.core.values.words import fold

ENCODINGS = ["utf-8", "cp1252"]  # for a file without a byte order mark; the first that fits is taken
PADDING = " \t\n\0\xa0\u200b\u202f\u3000\ufeff"
HEADER_WITHIN = 50  # rows
EXCEL_EPOCH = date(1899, 12, 30)
SERIAL_DAYS = range(25569, 73051)  # 1970 to 2099

Rows = Iterator[tuple[int, list[str]]]


class Table(NamedTuple):
    header: list[str]
    rows: list[tuple[int, list[str]]]  # each row's line number and its cells, as many as the header has


def read_table(data: bytes, name: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The first table that has such a header, without titles above it, empty rows or repeats of the header."""
    for rows in _sheets(data, name) if data.startswith(b"PK\x03\x04") else _delimited(data, name):
        for line, cells in rows:
            if len(cells) > 1 and is_header(cells):
                return Table(cells, list(_body(rows, cells, name)))
            if line >= HEADER_WITHIN:
                break
    return None


def heading_key(heading: str) -> str:
    """`Vendor Name` and `vendor-name` are both `vendor_name`."""
    return re.sub(r"[\W_]+", "_", fold(heading)).strip("_")


def serial_date(cell: str) -> date | None:
    """The day in a cell that lost its date format: Excel counts days, so 45366 is 15 March 2024."""
    found = re.fullmatch(r"(\d{5})(?:[.,]\d+)?", cell)
    return EXCEL_EPOCH + timedelta(int(found[1])) if found and int(found[1]) in SERIAL_DAYS else None


def _body(rows: Rows, header: list[str], name: str) -> Rows:
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise UsageError(f"Line {line} of {name} has more cells than the header. Put values with commas in quotes.")
        if any(cells) and cells != header:
            yield line, (cells + [""] * len(header))[: len(header)]


def _delimited(data: bytes, name: str) -> Iterator[Rows]:
    """The text's rows, as each of the usual delimiters would part them."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=ENCODINGS).unicode_markup or ""

    def rows(delimiter: str) -> Rows:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
        try:
            for row in reader:
                yield reader.line_num, list(map(_plain, row))
        except csv.Error as error:
            raise UsageError(f"Line {reader.line_num} of {name} is not CSV: {error}.") from error

    return map(rows, ",;\t|")


def _sheets(data: bytes, name: str) -> Iterator[Rows]:
    from openpyxl import load_workbook

    try:
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    except (BadZipFile, KeyError, OSError, ValueError) as error:
        raise UsageError(f"{name} cannot be opened as an .xlsx workbook.") from error
    for sheet in sheets:
        yield ((line, list(map(_cell_text, row))) for line, row in enumerate(sheet.iter_rows(values_only=True), 1))


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, float):
        return f"{cell:.15g}"  # Excel shows 15 digits, and hides the binary fraction's error behind them
    return "" if cell is None else _plain(str(cell))


def _plain(cell: str) -> str:
    """Without padding, or the apostrophe that marks a cell as text. The rest stays, since it may be a file's name."""
    return cell.strip(PADDING).removeprefix("'")
