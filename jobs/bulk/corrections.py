"""`bulk.correct`: a table of decisions into a destination. It needs no Ray."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from seetell.core import storage
from seetell.core.errors import DocumentError, UsageError
from seetell.core.parts import pages_of
from seetell.core.spreadsheet import Table, read_table
from seetell.core.text import PageText
from seetell.destination import ReviewStore, Stored
from seetell.destination import correct as tables
from seetell.destination.stored import Member
from seetell.extractor import Extractor


def correct(
    destination: str, table: str | os.PathLike[str] | Iterable[Mapping[str, Any]], by: str | None = None
) -> tables.Corrected:
    """Apply a .csv or .xlsx file, or rows such as `{"source": "in/a.pdf", "total": "28.77"}`."""
    store = ReviewStore.open(destination)
    rows, is_csv = _read(os.fspath(table)) if isinstance(table, str | os.PathLike) else (_of_mappings(table), False)
    with storage.refusing(f"{store.destination.root} cannot be used"):
        return tables.correct(store, rows, is_csv, by, _PageReader(store))


def _read(path: str) -> tuple[Table, bool]:
    with storage.refusing(f"{path} cannot be opened"):
        data = storage.read(path)
    if not (table := read_table(data, path, tables.is_header)):
        raise UsageError(
            f"{path} has no table of documents, with a `source` column and a column of a field or `review`."
        )
    return table, not data.startswith(b"PK")


def _of_mappings(rows: Iterable[Mapping[str, Any]]) -> Table:
    rows = list(rows)
    header = list(dict.fromkeys(["source", *(name for row in rows for name in row)]))
    cells = ([_text(row.get(name)) for name in header] for row in rows)
    return Table(header, list(enumerate(cells, 1)))


def _text(value: object) -> str:
    return "" if value is None or value != value else str(value)  # pandas writes a missing value as NaN


class _PageReader:
    """Reads an approved document's words, so that its vendor's layout is learned.

    Reading is slow, so of the documents that needed no correction only each vendor's first is read.
    """

    def __init__(self, store: ReviewStore) -> None:
        self.store, self.vendors_read = store, set[str | None]()

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(reader=self.store.settings.get("reader"))

    def __call__(self, member: Member, stored: Stored, is_corrected: bool) -> Sequence[PageText]:
        vendor = name.value if (name := stored.result.fields["vendor_name"]) else None
        if vendor in self.vendors_read and not is_corrected:
            return ()
        self.vendors_read.add(vendor)
        try:
            data = self.store.destination.read_file(member.rows[0])
            return [self.extractor.text(page) for page in pages_of(data, stored.extracted)]
        except (DocumentError, UsageError):  # the file or the reader is gone, and the decision counts all the same
            return ()
