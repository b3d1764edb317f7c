"""A user's right values, as an accounting system or the review page exports them: a CSV with a `file` column."""

import csv
import io
import logging
import re
import unicodedata
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.core.schema import FIELDS, ITEM_COLUMNS

log = logging.getLogger(__name__)
Known = list[tuple[str, int | None, str]]  # a field or item column, the item's row, and the value
NAMES = {name.replace(".", "_"): name for name in ("file", *FIELDS, *(f"item.{column}" for column in ITEM_COLUMNS))}


def read_label_table(path: Path) -> dict[str, Known]:
    """Each document's values, by its path or address. A relative path starts at the table's folder."""
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    header, rows = _table(text, path)
    if unused := [cell for cell in header if cell and not _name(cell)]:
        log.info(f"These columns are no field's, and are left out: {', '.join(unused)}.")
    names = [_name(cell) for cell in header]
    if len(known := [name for name in names if name]) != len(set(known)) or len(known) < 2:
        raise UsageError(f"{path} needs one column for each field that it gives, such as `total` or `date`.")
    documents: dict[str, Known] = {}
    for line, row in rows:
        if any(row[len(names) :]):
            raise UsageError(f"Line {line} of {path} has more cells than the header. Put values with commas in quotes.")
        # A leading apostrophe keeps a spreadsheet from running the cell.
        cells = {name: cell.removeprefix("'") for name, cell in zip(names, row, strict=False) if name and cell}
        if file := cells.pop("file", "").replace("\\", "/"):
            values = documents.setdefault(file if "://" in file else str(path.parent / file), [])
            entries = [(name, line if "." in name else None, _plain(cell)) for name, cell in cells.items()]
            values += [entry for entry in entries if entry not in values]
        elif any("." in name for name in cells):
            log.warning(f"Line {line} of {path} names no file, so its item is left out. Give the file on every row.")
    if not any(documents.values()):
        raise UsageError(f"{path} has no row with a file and a value.")
    return documents


def _plain(cell: str) -> str:
    """With ordinary digits and spaces, and on one line."""
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def _name(heading: str) -> str | None:
    return NAMES.get(re.sub(r"[\W_]+", "_", heading.casefold()).strip("_"))


def _table(text: str, path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, and the rows after it with their line numbers. Titles may stand above the header."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise UsageError(f"Line {reader.line_num} of {path} is not CSV: {error}.") from error
        for index, (_, row) in enumerate(rows):
            if len(row) > 1 and "file" in map(_name, row):
                return row, [(line, cells) for line, cells in rows[index + 1 :] if cells != row]
    raise UsageError(f"{path} needs a header with a `file` column and a column for each field, as in file,date,total.")
