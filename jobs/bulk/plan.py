"""What is left to do: the listing, less what the destination already holds."""

import hashlib
import math
import os
import queue
import threading
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.storage import Document
from seetell.jobs.bulk.destination import Destination, drop_rows
from seetell.jobs.bulk.lease import Lease
from seetell.jobs.bulk.summary import SKIPPED, verdict

PASSING = {"unreadable", "timeout", "crashed", "internal"}  # failures that the next run tries again
# A Ray dataset needs all its input at the start, so the work goes in waves while the listing runs on.
FIRST_WAVE, LARGEST_WAVE = 10_000, 100_000  # documents
SMALLEST_SHARD, LARGEST_SHARD = 8, 256


class Known(NamedTuple):
    """A row of the destination. There may be millions in memory, so it holds no text of its own."""

    version: int  # its hash
    verdict: str
    part: str


class Pending(NamedTuple):
    document: Document
    part: str | None  # that holds the row to be replaced


def located(document: Document, base: str) -> str:
    """One location for a file, however the sources spell it."""
    path = document.location
    return path if storage.is_s3(path) else os.path.normpath(os.path.join(base, path))


def index(destination: Destination, lease: Lease) -> dict[bytes, Known | None]:
    """The destination's rows. Should a dying job's last write have doubled one, the older is dropped here."""
    known: dict[bytes, Known | None] = {}
    doubled, verdicts = defaultdict[str, set[str]](set), dict[str, str]()
    for part, table in destination.scan(["location", "version", "error_code", "needs_review"]):
        for location, version, code, review in zip(*table.to_pydict().values(), strict=True):
            key, found = _key(location), verdict(code, review)
            if (older := known.get(key)) and older.part != part:
                doubled[older.part].add(location)
            known[key] = Known(hash(version), verdicts.setdefault(found, found), part)
    _drop(doubled, lease)
    return known


class Plan:
    def __init__(self, files: Iterable[Document], destination: Destination, lease: Lease, base: str) -> None:
        self.files, self.destination, self.lease, self.base = files, destination, lease, base
        self.listed = self.unchanged = 0
        self.verdicts = Counter[str]()  # of the files that need no work
        self.abandoned = False

    def waves(self) -> Generator[list[Document], None, None]:
        """The documents to do. Their old rows are dropped first, so that no kill can leave two."""
        line = queue.Queue[Pending | BaseException | None](LARGEST_WAVE)
        threading.Thread(target=self._feed, args=(line,), daemon=True).start()
        wave: list[Pending] = []
        try:
            while (item := line.get()) is not None:
                if isinstance(item, BaseException):
                    raise item
                wave.append(item)
                if len(wave) >= (FIRST_WAVE if line.empty() else LARGEST_WAVE):
                    yield self._cleared(wave)
                    wave = []
            if wave:
                yield self._cleared(wave)
        finally:
            self.abandoned = True
            while not line.empty():  # frees the thread, should it be waiting for room
                line.get()

    def _feed(self, line: "queue.Queue[Pending | BaseException | None]") -> None:
        try:
            for item in self._pending():
                if self.abandoned:
                    return
                line.put(item)
            line.put(None)
        except BaseException as error:
            line.put(error)

    def _pending(self) -> Iterator[Pending]:
        known = index(self.destination, self.lease)
        for document in self.files:
            location = located(document, self.base)
            key = _key(storage.printable(location))
            row = known.get(key)
            if (row is None and key in known) or self.destination.owns(location):
                continue
            known[key] = None  # seen, as sources may overlap
            self.listed += 1
            if row and document.version and row.version == hash(document.version) and row.verdict not in PASSING:
                self.verdicts[row.verdict] += 1
                self.unchanged += 1
            elif document.expected is False:
                self.verdicts[SKIPPED] += 1
            else:
                yield Pending(document, row.part if row else None)

    def _cleared(self, wave: list[Pending]) -> list[Document]:
        old = defaultdict[str, set[str]](set)
        for document, part in wave:
            if part:
                old[part].add(storage.printable(located(document, self.base)))
        _drop(old, self.lease)
        return [document for document, _ in wave]


def shards(wave: Sequence[Document], workers: int) -> Iterator[Sequence[Document]]:
    """Large shards first, for few files, and small ones last, so that the workers finish together."""
    smallest, start = min(SMALLEST_SHARD, math.ceil(len(wave) / workers)), 0
    while start < len(wave):
        size = min(LARGEST_SHARD, max(smallest, (len(wave) - start) // max(16, 4 * workers)))
        yield wave[start : start + size]
        start += size


def _drop(rows: dict[str, set[str]], lease: Lease) -> None:
    def drop(part: str) -> None:
        lease.check()
        drop_rows(part, rows[part])

    list(ahead(drop, rows, 16))


def _key(location: str) -> bytes:
    return hashlib.blake2b(location.encode(), digest_size=15).digest()
