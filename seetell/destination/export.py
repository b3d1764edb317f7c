"""Results as JSON lines, CSV or an Excel workbook.

Everything is first written to files that have no name, so an export that fails or is killed leaves nothing behind and
spares an earlier one.
"""

import csv
import io
import json
import pickle
import re
import shutil
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from seetell.core import storage
from seetell.core.documents import Skipped
from seetell.core.errors import UsageError
from seetell.core.result import Outcome
from seetell.destination import tables
from seetell.destination.destination import Destination
from seetell.destination.rows import Row
from seetell.destination.search import plain_number
from seetell.destination.tables import Table
from seetell.destination.workbook import write_workbook

# Also after a semicolon, a tab or a line break, where a spreadsheet set to another locale starts a cell.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@＝＋－＠])")
Scratch = Callable[[], IO[bytes]]  # makes a file without a name


class Exported(NamedTuple):
    files: list[Path]
    documents: int
    duplicates: int


def export(destination: str, to: str) -> Exported:
    """Write a destination to a local file, in the format of its extension. CSV gets further files beside it."""
    place = Destination(destination)

    def skipped() -> Iterator[Skipped]:
        with storage.refusing(f"{place.root} cannot be read"):
            yield from (each for skips in place.skipped_files().values() for each in skips)

    return _export(place.rows(), to, skipped())


def export_results(results: Iterable[Outcome], to: str, skipped: Iterable[Skipped] = ()) -> Exported:
    """As `export`, for results that are in no destination. `skipped` is read after the last of them."""
    return _export(tables.rows_of(results), to, skipped)


def _export(rows: Iterable[Row], to: str, skipped: Iterable[Skipped]) -> Exported:
    path, counts, within_files = Path(to), Counter[str](), list[Skipped]()
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx", ".jsonl") or "://" in to or path.is_dir():
        raise UsageError("--to takes a local file whose name ends in .csv, .xlsx or .jsonl.")

    def counted() -> Iterator[Row]:
        for row in tables.with_duplicates(rows):
            counts.update(documents=1, duplicates=bool(row["duplicate_of"]))
            within_files.extend(Skipped(**each) for each in row["skipped"] or ())
            yield row

    with storage.refusing(f"{path} cannot be written"), ExitStack() as stack:
        path.parent.mkdir(parents=True, exist_ok=True)

        def scratch() -> IO[bytes]:
            return stack.enter_context(TemporaryFile(dir=path.parent))

        drafts = {path: _jsonl(counted(), scratch())} if suffix == ".jsonl" else {}
        found = {} if drafts else _spooled_tables(counted(), scratch)
        skips = sorted([*skipped, *within_files])
        # A list that an earlier export left beside this one must not outlive its truth.
        if skips or (suffix != ".xlsx" and _csv_path(path, "skipped").exists()):
            found["skipped"] = Table(Skipped._fields, skips)
        if suffix == ".xlsx":
            write_workbook({name.title(): table for name, table in found.items()}, drafts.setdefault(path, scratch()))
        else:
            drafts |= {_csv_path(path, name): _csv(table, scratch()) for name, table in found.items()}
        for target, draft in drafts.items():
            _put_in_place(draft, target)
    return Exported(list(drafts), counts["documents"], counts["duplicates"])


def _spooled_tables(rows: Iterable[Row], scratch: Scratch) -> dict[str, Table]:
    """The lines wait on disk, because the custom fields' columns are known only after the last."""
    spools, custom = {name: scratch() for name in tables.HEADINGS}, dict[str, None]()
    for row in rows:
        for name, lines in tables.lines(row).items():
            pickle.dump(lines, spools[name])
        custom |= dict.fromkeys(tables.custom_cells(row))

    def table(name: str) -> Table:
        headings = (*tables.HEADINGS[name], *(custom if name == "documents" else ()))
        return Table(headings, (list(map(line.get, headings)) for line in _unspooled(spools[name])))

    return {name: table(name) for name in spools}


def _unspooled(spool: IO[bytes]) -> Iterator[Row]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield from pickle.load(spool)  # this process wrote it


def _jsonl(rows: Iterable[Row], file: IO[bytes]) -> IO[bytes]:
    for row in rows:
        result = json.loads(row["result"]) | {name: row[name] for name in ("duplicate_of", "duplicate_reason")}
        file.write(json.dumps(result, ensure_ascii=False).encode() + b"\n")
    return file


def _csv_path(path: Path, table: str) -> Path:
    return path if table == "documents" else path.with_name(f"{path.stem}-{table}.csv")


def _csv(table: Table, file: IO[bytes]) -> IO[bytes]:
    # Excel takes a file without the byte order mark for the system's code page.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(map(csv_cell, table.headings))
    writer.writerows(map(csv_cell, line) for line in table.lines)
    return text.detach()


def csv_cell(value: Any) -> Any:
    if isinstance(value, Decimal):
        return plain_number(value)
    return FORMULA.sub(r"\1'", value) if isinstance(value, str) else value


def _put_in_place(draft: IO[bytes], target: Path) -> None:
    copy = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with copy.open("wb") as file:
            draft.seek(0)
            shutil.copyfileobj(draft, file)
        copy.replace(target)
    finally:
        copy.unlink(missing_ok=True)
