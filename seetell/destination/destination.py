"""The files of a destination, and the ways in which a source file's rows change.

part-*.parquet                   the rows, with people's decisions in them
_seetell/recipe.json             the task, and the settings that last added to it
_seetell/decisions/DIGEST.json   what people decided on one PDF or image
_seetell/uploads/DIGEST          files that the server kept
_seetell/skipped.jsonl           files of the sources that hold no document
_seetell/summary.json, leases/   how the latest job stands, and whether it is alive
_lessons/                        what approved documents have taught about their vendors
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from typing import Any

import pyarrow as pa

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.documents import Skipped
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Outcome
from seetell.core.storage import Document
from seetell.core.storage.entry import Entry
from seetell.destination import parts
from seetell.destination.decisions import Decisions, flagged_if_changed
from seetell.destination.migration import upgraded_recipe
from seetell.destination.parts import Edit
from seetell.destination.rows import FORMAT, Origin, Row, Task
from seetell.destination.tasks import TASKS

UPLOADS = "_seetell/uploads/"  # an upload's location is relative to the root, so that the destination can be moved
FIXED_SETTINGS = ("fields", "marks")  # these decide which values an extraction has


def new_run() -> str:
    """A name for a writer, which begins the names of its parts and so puts them in order."""
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}"


class Destination:
    def __init__(self, root: str) -> None:
        self.root = storage.absolute(root)
        self.part_prefix, self.state_prefix = f"{self.root}/part-", f"{self.root}/_seetell/"
        self.decisions = Decisions(self.state_prefix + "decisions/")

    def parts(self) -> list[Entry]:
        """Oldest first."""
        return [entry for entry in storage.starting(self.part_prefix) if entry.location.endswith(".parquet")]

    def owns(self, location: str) -> bool:
        """Whether a file is the destination's own, which matters when it lies within a source."""
        is_part = location.startswith(self.part_prefix) and location.endswith(".parquet")
        return is_part or location.startswith((self.state_prefix, f"{self.root}/_lessons/", f"{self.root}/.lock"))

    def recipe(self) -> dict[str, Any] | None:
        with storage.refusing(f"{self.root} cannot be read"):
            data = storage.read_if_there(self.state_prefix + "recipe.json")
        recipe = json.loads(data) if data else None
        if recipe and recipe["format"] > FORMAT:
            raise UsageError(f"{self.root} was written by a later seetell. Upgrade to use it.")
        return recipe and upgraded_recipe(recipe)

    def write_recipe(self, recipe: dict[str, Any]) -> None:
        storage.write(self.state_prefix + "recipe.json", json.dumps(recipe).encode())

    def adopt(self, task: str, settings: Mapping[str, Any]) -> None:
        """Record how results are made from now on, or refuse if they would not fit those that are here."""
        before = self.recipe()
        if self.parts():
            if before is None:
                raise UsageError(f"{self.root} holds Parquet files that seetell did not write. Name another --out.")
            changes: dict[str, tuple[Any, Any]] = {"task": (before["task"], task)}
            if before["task"] == task == "extract":
                changes = {name: (before["settings"].get(name), settings.get(name)) for name in FIXED_SETTINGS}
            for name, (old, new) in changes.items():
                if (old or None) != (new or None):
                    raise UsageError(
                        f"{self.root} holds results of another kind: {name} was {old!r} and is now {new!r}. Run with "
                        "the same options to add to them, or name another destination."
                    )
        self.write_recipe((before or {}) | {"format": FORMAT, "task": task, "settings": dict(settings)})

    @cached_property
    def task(self) -> Task:
        if not (recipe := self.recipe()):
            raise UsageError(f"{self.root} holds no results. Name the --out of a job.")
        return TASKS[recipe["task"]]

    def files(self) -> Iterator[list[Row]]:
        """Each file's rows, in today's schema and with the latest decisions. It writes nothing, and a job may run."""
        task = self.task
        with storage.refusing(f"{self.root} cannot be read"):
            versions = self.decisions.versions()
            for table in ahead(lambda part: parts.read_part(part.location, task), self.parts(), 4):
                for rows in parts.files_in(table).values():
                    behind = {
                        row["content"] for row in rows if row["decisions_version"] != versions.get(row["content"])
                    }
                    yield self.decisions.applied(rows, behind.__contains__) if behind else rows

    def rows(self) -> Iterator[Row]:
        return (row for rows in self.files() for row in rows)

    def results(self) -> Iterator[Outcome]:
        task = self.task
        return (task.parse(row["result"]) for row in self.rows())

    def scan(self, columns: list[str], entries: list[Entry]) -> Iterator[tuple[Entry, pa.Table]]:
        """Some columns of each of these parts."""
        return ahead(lambda part: (part, parts.read_columns(part, self.task, columns)), entries, 16)

    def rewrite(self, edits: Mapping[str, Mapping[str, Edit]]) -> None:
        """For each part, an edit for each of some locations."""
        list(ahead(lambda part: parts.rewrite(part, self.task, edits[part]), edits, 8))

    def replacement(self, fresh: list[Row]) -> Edit:
        """The edit that gives a file these rows. It keeps decisions, and does not trade a good row for a failure."""

        def edit(old: list[Row]) -> list[Row]:
            if _is_a_loss(old, fresh):
                return old
            earlier = {(row["id"], row["content"]): row for row in old}
            kept = ("added", "duplicate_of", "duplicate_reason")
            rows = [row | {name: earlier.get((row["id"], row["content"]), row)[name] for name in kept} for row in fresh]
            rows = flagged_if_changed(old, rows)
            decided = {row["content"] for row in old if row["decisions_version"]}
            return self.decisions.applied(rows, decided.__contains__) if decided else rows

        return edit

    def move(self, file: str, location: str, version: str) -> Edit:
        """The edit that gives a file's rows a new name and place."""

        def moved(row: Row) -> Row:
            names = {"file": file, "source": file + row["source"].removeprefix(row["file"])}
            result = self.task.parse(row["result"]).model_copy(update=names)
            new = self.task.row(result, replace(Origin.of(row), location=location, version=version))
            skipped = [
                each | {"source": file + each["source"].removeprefix(row["file"])} for each in row["skipped"] or []
            ]
            changed = ("source", "file", "location", "version", "id", "revision", "result")
            return row | {name: new[name] for name in changed} | {"skipped": skipped}

        return lambda rows: list(map(moved, rows))

    def read_file(self, row: Row) -> bytes:
        """The bytes of the file that a row is from. Raises `DocumentError` if it is gone or has changed."""
        location = row["location"]
        data = Document(f"{self.root}/{location}" if location.startswith(UPLOADS) else location).read()
        if row["file_sha256"] and sha256(data).hexdigest() != row["file_sha256"]:
            raise DocumentError("changed", "The file has changed since it was read.")
        return data

    def skipped_files(self) -> dict[str, list[Skipped]]:
        """By location, why each file without a document has none. What is skipped beside documents is in their rows."""
        files = defaultdict[str, list[Skipped]](list)
        for line in map(json.loads, (storage.read_if_there(self.state_prefix + "skipped.jsonl") or b"").splitlines()):
            files[line["location"]].append(Skipped(line["source"], line["reason"]))
        return dict(files)

    def write_skipped_files(self, files: Mapping[str, list[Skipped]]) -> None:
        lines = (each._asdict() | {"location": location} for location, skips in files.items() for each in skips)
        storage.write(self.state_prefix + "skipped.jsonl", "".join(json.dumps(line) + "\n" for line in lines).encode())


def _is_a_loss(old: list[Row], fresh: list[Row]) -> bool:
    """Whether good rows would give way to a failure, although no new content is in hand."""
    old_failures, new_failures = (sum(row["status"] == "failed" for row in rows) for rows in (old, fresh))
    has_new_content = bool(fresh and old) and fresh[0]["file_sha256"] not in (None, old[0]["file_sha256"])
    was_read = bool(fresh) and fresh[0]["file_sha256"] is not None
    return old_failures < len(old) and not has_new_content and (new_failures > old_failures or not was_read)
