"""A user's right values, as an accounting system exports them: a CSV file or a workbook with a `file` column."""

import logging
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.result import Extraction
from seetell.core.schema import FIELDS, ITEM_COLUMNS, SCHEMA, of_kind
from seetell.core.spreadsheet import heading_key, read_table, serial_date
from seetell.core.values.words import tidy

log = logging.getLogger(__name__)
Known = list[tuple[str, int | None, str]]  # a field, an item's column or "custom.NAME"; the item's row; and the value
NOT_PRINTED = "-"
NAMES = {heading_key(SCHEMA[name].caption): name for name in FIELDS} | {
    heading_key(name): name for name in ("file", *FIELDS, *(f"item.{column}" for column in ITEM_COLUMNS))
}
# The columns of seetell's own exports that are no printed values.
ABOUT_THE_RESULT = {*Extraction.model_fields, "vendor_id", "matched_vendor", "failed_checks", "revision", "line"}
OF_THE_RESULT = ("posting_", "error_", "duplicate_", "reviewed_")


def read_label_table(path: Path, columns: Mapping[str, str] = {}) -> dict[str, Known]:
    """Each document's values, by its path or address. A relative path starts at the table's folder.

    `columns` gives a heading the name of a field, or an empty one to leave its column out.
    """
    renamed = {heading_key(heading): name for heading, name in columns.items()}
    with storage.refusing(f"{path} cannot be opened"):
        data = path.read_bytes()
    table = read_table(data, str(path), lambda cells: "file" in (_name(cell, renamed) for cell in cells))
    if not table:
        raise UsageError(
            f"{path} needs a header with a `file` column and a column for each field, as in file,date,total. "
            "If that column has another heading, name it: --option columns=HEADING=file."
        )
    names = _names(table.header, renamed, path)
    documents: dict[str, Known] = {}
    for line, row in table.rows:
        cells = {name: cell for name, cell in zip(names, row, strict=True) if name and cell}
        if file := cells.pop("file", "").replace("\\", "/"):
            values = documents.setdefault(file if "://" in file else str(path.parent / file), [])
            entries = [(name, line if _is_item(name) else None, _plain(name, cell)) for name, cell in cells.items()]
            values += [entry for entry in entries if entry not in values]
        elif any(map(_is_item, cells)):
            log.warning(f"Line {line} of {path} names no file, so its item is left out. Give the file on every row.")
    if not any(documents.values()):
        raise UsageError(f"{path} has no row with a file and a value.")
    return documents


def _names(header: list[str], renamed: Mapping[str, str], path: Path) -> list[str | None]:
    if unknown := renamed.keys() - set(map(heading_key, header)):
        raise UsageError(f"{path} has no column {min(unknown)}. Its headings are: {', '.join(header)}.")
    names = [_name(cell, renamed) for cell in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise UsageError(f"{path} has two columns for {twice}. Leave one out: --option columns=HEADING=.")
    return names


def _name(heading: str, renamed: Mapping[str, str]) -> str | None:
    """A heading that is no built-in field's names a custom field."""
    key = heading_key(renamed.get(heading_key(heading), heading))
    if key in NAMES:
        return NAMES[key]
    if not key or key in ABOUT_THE_RESULT or key.startswith(OF_THE_RESULT):
        return None
    return f"custom.{key.removeprefix('custom_')}"


def _is_item(name: str) -> bool:
    return name.startswith("item.")


def _plain(name: str, cell: str) -> str:
    """With ordinary digits and spaces, and on one line."""
    text = tidy(unicodedata.normalize("NFKC", cell))
    return day.isoformat() if name in of_kind("date") and (day := serial_date(text)) else text
