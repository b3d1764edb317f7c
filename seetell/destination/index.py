"""Some columns of all rows in memory, and the upkeep that needs them: spreading decisions and marking duplicates."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seetell.destination.destination import Destination
from seetell.destination.duplicates import NO_KEY, REASONS, Duplicates
from seetell.destination.parts import Edit, removal
from seetell.destination.rows import Row

COLUMNS = ("source", "location", "duplicate_of", "duplicate_reason", "content", "decisions_version", "duplicate_keys")


class Index:
    """Threads may share one."""

    def __init__(self, destination: Destination, more_columns: Iterable[str] = ()) -> None:
        self.destination, self._columns = destination, list(dict.fromkeys((*COLUMNS, *more_columns)))
        self._lock = threading.Lock()
        self._parts: dict[str, tuple[str, pa.Table]] = {}  # each part's version and columns
        self._table: pa.Table | None = None

    def table(self, refresh: bool = True) -> pa.Table:
        """The rows in order, each with its `part`. It stays the same object until a part changes."""
        with self._lock:
            if self._table is not None and not refresh:
                return self._table
            entries = self.destination.parts()
            changed = [entry for entry in entries if self._parts.get(entry.location, ("",))[0] != entry.version]
            for entry, table in self.destination.scan(self._columns, changed):
                self._parts[entry.location] = entry.version, _with_part(table, entry.location)
            if changed or self._table is None or len(entries) != len(self._parts):
                self._parts = {entry.location: self._parts[entry.location] for entry in entries}
                empty = _with_part(self.destination.task.schema.empty_table().select(self._columns), "")
                self._table = pa.concat_tables([table for _, table in self._parts.values()] or [empty])
            return self._table

    def rewrite(self, edits: dict[str, dict[str, Edit]]) -> None:
        self.destination.rewrite(edits)
        with self._lock:
            for part in edits:  # on a disk, two quick writes can leave a file with one version
                self._parts.pop(part, None)

    def edit(self, location: str, edit: Edit) -> None:
        """Change one file's rows, in whichever part they are."""
        table = self.table()
        holders = table["part"].filter(pc.equal(table["location"], location)).to_pylist()
        self.rewrite({part: {location: edit} for part in holders})
        self.mark_duplicates()

    def migrate(self) -> None:
        """Bring a destination of format 1 to today's. After a kill, the next call goes on with it."""
        recipe = self.destination.recipe()
        if recipe and recipe.get("migrating"):
            self.destination.write_recipe(recipe)  # first, so that the earlier release adds no more rows
            self.settle()
            self.destination.write_recipe(recipe | {"migrating": False})

    def drop_doubled(self) -> None:
        """A job that was taken for dead may have saved files that its successor saved too. The later rows stay.

        Only the holder of the lease may call this, since it must not run while files are being moved.
        """
        table, edits = self.table(), defaultdict[str, dict[str, Edit]](dict)
        locations = (location for chunk in table["location"].chunks for location in chunk.to_pylist())
        rows = (
            table.select(["location", "part"]).filter(_is_repeated(np.fromiter(map(hash, locations), int))).to_pylist()
        )
        latest = {row["location"]: row["part"] for row in rows}
        for row in rows:
            if row["part"] != latest[row["location"]]:
                edits[row["part"]][row["location"]] = removal
        self.rewrite(edits)

    def settle(self) -> None:
        """Make every row show the latest decisions, and mark the duplicates."""
        table, versions = self.table(), self.destination.decisions.versions()
        is_decided = pc.is_in(table["content"], pa.array(versions, pa.string()))
        rows = table.filter(pc.or_(is_decided, table["decisions_version"].is_valid()))
        pairs = zip(rows["content"].to_pylist(), rows["decisions_version"].to_pylist(), strict=True)
        self.publish({content for content, version in pairs if version != versions.get(content)})

    def publish(self, contents: Collection[str]) -> None:
        """Write the decisions on these contents into their rows, and mark the duplicates."""
        if contents:
            table, edits = self.table(), defaultdict[str, dict[str, Edit]](dict)
            rows = table.select(["part", "location"]).filter(pc.is_in(table["content"], pa.array(contents)))
            for row in rows.to_pylist():
                edit = partial(self.destination.decisions.applied, is_decided=contents.__contains__)
                edits[row["part"]][row["location"]] = edit
            self.rewrite(edits)
        self.mark_duplicates()

    def mark_duplicates(self) -> None:
        table = self.table()
        keys = pc.list_flatten(table["duplicate_keys"]).to_numpy().reshape(-1, len(REASONS))
        shares_a_key = np.any([_is_repeated(column) & (column != NO_KEY) for column in keys.T], axis=0)
        candidates = table.select([*COLUMNS, "part"]).filter(pc.or_(shares_a_key, table["duplicate_of"].is_valid()))

        duplicates, changes = Duplicates(), defaultdict[tuple[str, str], dict[str, Row]](dict)
        for row in (row for batch in candidates.to_batches() for row in batch.to_pylist()):
            mark = duplicates.mark(row["source"], row["duplicate_keys"])
            if not mark.items() <= row.items():
                changes[row["part"], row["location"]][row["source"]] = mark
        edits = defaultdict[str, dict[str, Edit]](dict)
        for (part, location), marks in changes.items():
            edits[part][location] = partial(_marked, marks=marks)
        self.rewrite(edits)


def _is_repeated(numbers: np.ndarray) -> np.ndarray:
    ordered = np.sort(numbers)
    return np.isin(numbers, ordered[1:][ordered[1:] == ordered[:-1]])


def _marked(rows: list[Row], marks: dict[str, Row]) -> list[Row]:
    return [row | marks.get(row["source"], {}) for row in rows]


def _with_part(table: pa.Table, part: str) -> pa.Table:
    return table.append_column("part", pa.repeat(pa.scalar(part), len(table)).dictionary_encode())
