"""Files that were uploaded to the server, kept in the destination beside their rows."""

import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from hashlib import sha256

import pyarrow.compute as pc

from seetell.core import storage
from seetell.core.documents import Skipped
from seetell.core.result import Extraction
from seetell.destination.destination import UPLOADS, new_run
from seetell.destination.index import Index
from seetell.destination.parts import removal
from seetell.destination.rows import Origin, short_digest
from seetell.destination.tasks import EXTRACT

FILES_IN_A_PART = 64  # each upload rewrites its part


def is_upload(location: str) -> bool:
    return location.startswith(UPLOADS)


class Uploads:
    def __init__(self, index: Index) -> None:
        self.index, self.destination = index, index.destination
        self._lock = threading.Lock()
        self._part, self._count = "", 0

    def add(self, name: str, data: bytes, results: Sequence[Extraction], skipped: Sequence[Skipped]) -> str:
        """Returns the upload's location, in which the uploader's name for it has no place."""
        digest = sha256(data).hexdigest()
        location = UPLOADS + short_digest(name, digest)
        with self._lock:
            table = self.index.table()
            if results and pc.index(table["location"], location).as_py() < 0:
                file = next(each for each in _names(name) if pc.index(table["file"], each).as_py() < 0)
                rows = EXTRACT.rows(results, Origin(location, digest, len(data), digest), skipped)
                rows = self.destination.move(file, location, digest)(rows)
                rows = self.destination.decisions.applied(rows, lambda _: True)
                storage.write(f"{self.destination.root}/{location}", data)
                self.index.rewrite({self._next_part(): {location: lambda _: rows}})
                self.index.mark_duplicates()
        return location

    def remove(self, location: str) -> set[str]:
        """Returns the contents that no row is about any more."""
        table = self.index.table()
        contents = set(table["content"].filter(pc.equal(table["location"], location)).to_pylist())
        self.index.edit(location, removal)
        storage.delete(f"{self.destination.root}/{location}")
        left = self.index.table()["content"]
        return {content for content in contents if pc.index(left, content).as_py() < 0}

    def _next_part(self) -> str:
        if self._count % FILES_IN_A_PART == 0:
            self._part = f"{self.destination.part_prefix}{new_run()}-uploads.parquet"
        self._count += 1
        return self._part


def _names(name: str) -> Iterator[str]:
    """`scan.pdf`, `scan (2).pdf` and so on."""
    yield name
    stem, suffix = os.path.splitext(name)
    yield from (f"{stem} ({number}){suffix}" for number in itertools.count(2))
