"""The folder or prefix that holds a job's results and all of its state.

part-RUN-SHARD.parquet   results; a file is only ever replaced whole
_seetell/recipe.json     the models and options that made them
_seetell/summary.json    how the latest job stands
_seetell/leases/RUN      there while a job has the destination
"""

import io
import json
import time
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.errors import UsageError
from seetell.core.marks import MarkedExtraction
from seetell.core.result import Extraction, Outcome
from seetell.core.storage import read_if_there
from seetell.core.storage.entry import Entry
from seetell.jobs.bulk.summary import SILENCE, Summary
from seetell.jobs.bulk.tasks import FORMAT, TASKS, Task
from seetell.jobs.cluster import absolute

SMALL = 200_000  # bytes up to which one request for a whole file beats two for some of its columns


class Destination:
    def __init__(self, root: str) -> None:
        self.root = absolute(root)
        self.part_prefix, self.state_prefix = f"{self.root}/part-", f"{self.root}/_seetell/"

    def parts(self) -> list[Entry]:
        """Oldest run first."""
        return [entry for entry in storage.starting(self.part_prefix) if entry.location.endswith(".parquet")]

    def owns(self, location: str) -> bool:
        is_part = location.startswith(self.part_prefix) and location.endswith(".parquet")
        return is_part or location.startswith(self.state_prefix)

    def recipe(self) -> dict[str, Any] | None:
        data = read_if_there(self.state_prefix + "recipe.json")
        recipe = json.loads(data) if data else None
        if recipe and recipe["format"] > FORMAT:
            raise UsageError(f"{self.root} was written by a later seetell. Upgrade to use it.")
        return recipe

    def adopt(self, recipe: dict[str, Any]) -> None:
        """Record how results are made here, or refuse to mix them with others."""
        before = self.recipe()
        if before == recipe:
            return
        if not self.parts():
            storage.write(self.state_prefix + "recipe.json", json.dumps(recipe).encode())
        elif before is None:
            raise UsageError(f"{self.root} holds Parquet files that seetell did not write. Name another --out.")
        else:
            changed = [name for name in before | recipe if before.get(name) != recipe.get(name)]
            names = ["task"] if "task" in changed else changed
            changes = "; ".join(f"{name} was {before.get(name)!r} and is now {recipe.get(name)!r}" for name in names)
            raise UsageError(
                f"{self.root} holds results that were made another way: {changes}. Run with the same models and "
                "options to add to them, name another --out, or delete this one to start afresh."
            )

    def summary(self) -> Summary | None:
        with storage.refusing(f"{self.root} cannot be read"):
            data = read_if_there(self.state_prefix + "summary.json")
        summary = Summary.model_validate_json(data) if data else None
        if summary and summary.state == "running" and time.time() - summary.updated > 2 * SILENCE:
            summary.state = "stopped"
        return summary

    def publish(self, summary: Summary) -> None:
        storage.write(self.state_prefix + "summary.json", summary.model_dump_json().encode())

    def task(self) -> Task:
        with storage.refusing(f"{self.root} cannot be read"):
            recipe = self.recipe()
        if not recipe:
            raise UsageError(f"{self.root} holds no results. Name the --out of a job.")
        return TASKS[recipe["task"]]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Every row. It may be called while a job runs."""
        with storage.refusing(f"{self.root} cannot be read"):
            for table in ahead(lambda part: read_part(part.location), self.parts(), 4):
                yield from table.to_pylist() if table else []

    def results(self) -> Iterator[tuple[str, Outcome]]:
        """Each result, after the location that `storage.read` opens its document by."""
        kind = self.task().result
        if kind is Extraction and "marks_model" in (self.recipe() or {}):
            kind = MarkedExtraction
        return ((row["location"], kind.model_validate_json(row["result"])) for row in self.rows())

    def scan(self, columns: list[str]) -> Iterator[tuple[str, pa.Table]]:
        """Each part's location and some of its columns, without fetching the rest."""

        def read(part: Entry) -> tuple[str, pa.Table]:
            file = pa.BufferReader(storage.read(part.location)) if part.size <= SMALL else _RangedFile(part)
            return part.location, _parsed(part.location, file, columns)

        return ahead(read, self.parts(), 16)


def read_part(part: str) -> pa.Table | None:
    data = read_if_there(part)
    return None if data is None else _parsed(part, pa.BufferReader(data))


def write_part(part: str, table: pa.Table) -> None:
    file = pa.BufferOutputStream()
    plain = [field.name for field in table.schema if not pa.types.is_nested(field.type) and field.name != "result"]
    pq.write_table(table, file, compression="zstd", write_statistics=plain)
    storage.write(part, file.getvalue().to_pybytes())


def drop_rows(part: str, locations: Collection[str]) -> None:
    if table := read_part(part):
        table = table.filter([location not in locations for location in table["location"].to_pylist()])
        write_part(part, table) if table else storage.delete(part)


def _parsed(part: str, file: Any, columns: list[str] | None = None) -> pa.Table:
    try:
        return pq.ParquetFile(file, pre_buffer=True).read(columns, use_threads=False)
    except pa.ArrowInvalid as error:
        raise UsageError(f"{part} is damaged. Delete it, and the next run does its documents again.") from error


class _RangedFile(io.RawIOBase):
    def __init__(self, entry: Entry) -> None:
        self.entry, self.position = entry, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.entry.size)[whence]
        return self.position

    def read(self, size: int = -1) -> bytes:
        data = storage.read(self.entry.location, size if size > 0 else None, self.position) if size else b""
        self.position += len(data)
        return data
