"""A part is one Parquet file. All rows of a source file lie in one part, so they are saved and replaced all or none."""

import io
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.storage.entry import Entry
from seetell.destination.migration import upgraded_table
from seetell.destination.rows import Row, Task

SMALL = 200_000  # bytes up to which one request for a whole file beats several for some of its columns
Edit = Callable[[list[Row]], list[Row]]  # from a file's rows, if it has any, to those that it is to have


def removal(_: list[Row]) -> list[Row]:
    """The edit that takes a file's rows away."""
    return []


def read_part(part: str, task: Task) -> pa.Table:
    """In today's schema. A part that does not exist is empty."""
    return _parsed(part, storage.read_if_there(part), task)[0]


def read_columns(part: Entry, task: Task, columns: list[str]) -> pa.Table:
    """Some columns, without fetching the rest. A part in an earlier schema is migrated."""
    with suppress(_Replaced, pa.ArrowInvalid):  # reading it whole then succeeds, or names the damage
        is_large = part.size > SMALL
        data = _RangedFile(part) if is_large else pa.BufferReader(storage.read(part.location))
        file = pq.ParquetFile(data, pre_buffer=is_large)  # which joins the requests for neighbouring columns
        if _is_current(file, task):
            return file.read(columns, use_threads=False)
    rewrite(part.location, task, {})
    return read_part(part.location, task).select(columns)


def files_in(table: pa.Table, locations: Collection[str] | None = None) -> dict[str, list[Row]]:
    """The rows of each source file, or of those at these locations."""
    if locations is not None:
        wanted = [place for place, location in enumerate(table["location"].to_pylist()) if location in locations]
        table = table.take(pa.array(wanted, pa.int64()))
    files = defaultdict[str, list[Row]](list)
    for row in table.to_pylist():
        files[row["location"]].append(row)
    return dict(files)


def rewrite(part: str, task: Task, edits: Mapping[str, Edit]) -> None:
    """Edit the rows of the files at these locations, in one step. It is repeated if another writer came first."""

    def change(data: bytes | None) -> bytes | None:
        table, is_current = _parsed(part, data, task)
        old = files_in(table, edits)
        new = {location: edit(old.get(location, [])) for location, edit in edits.items()}
        changed = {location: rows for location, rows in new.items() if rows != old.get(location, [])}
        return serialised(_spliced(table, changed)) if changed or not is_current else None

    storage.update(part, change)


def serialised(table: pa.Table) -> bytes:
    file = pa.BufferOutputStream()
    plain = [field.name for field in table.schema if not pa.types.is_nested(field.type) and field.name != "result"]
    pq.write_table(table, file, compression="zstd", write_statistics=plain)
    return file.getvalue().to_pybytes()


def _spliced(table: pa.Table, files: dict[str, list[Row]]) -> pa.Table:
    """A file keeps its place, since the order of the rows says which of two duplicates is the original."""
    places = defaultdict[str, list[int]](list)
    for place, location in enumerate(table["location"].to_pylist()):
        places[location].append(place)
    fresh: list[Row] = []
    for location, rows in files.items():
        places[location] = [len(table) + len(fresh) + offset for offset in range(len(rows))]
        fresh += rows
    order = pa.array([place for each in places.values() for place in each], pa.int64())
    return pa.concat_tables([table, pa.Table.from_pylist(fresh, table.schema)]).take(order)


def _parsed(part: str, data: bytes | None, task: Task) -> tuple[pa.Table, bool]:
    """The table, and whether it was stored in today's schema."""
    if data is None:
        return task.schema.empty_table(), True
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        table = file.read(use_threads=False)
    except (pa.ArrowInvalid, OSError) as error:
        raise UsageError(f"{part} is damaged. Delete it, and the next run does its documents again.") from error
    if _is_current(file, task):
        return table, True
    if not {"format", "result"} <= set(table.column_names):
        raise UsageError(f"{part} was not written by seetell. Move it out of the destination.")
    return upgraded_table(table, task, part), False


def _is_current(file: pq.ParquetFile, task: Task) -> bool:
    return task.schema.metadata.items() <= (file.metadata.metadata or {}).items()


class _Replaced(Exception):
    """The part was replaced between two reads."""


class _RangedFile(io.RawIOBase):
    def __init__(self, entry: Entry) -> None:
        self.entry, self.position = entry, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.entry.size)[whence]
        return self.position

    def read(self, size: int = -1) -> bytes:
        if not size:
            return b""
        try:
            fetched = storage.fetch(self.entry.location, size if size > 0 else None, self.position)
        except OSError as error:  # S3 refuses a range beyond the end of a part that has shrunk
            raise _Replaced from error
        if not fetched or fetched[1] != self.entry.version:
            raise _Replaced
        self.position += len(fetched[0])
        return fetched[0]
