"""What is left to do: the listing, less what the destination already holds."""

import math
import os
import queue
import threading
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.documents import Skipped
from seetell.core.storage import Document
from seetell.destination.parts import Edit, removal
from seetell.jobs.bulk.counts import SKIPPED
from seetell.jobs.bulk.known import Known, key, known_of, stored_files
from seetell.jobs.bulk.moves import Found, Moves
from seetell.jobs.common.lease import Lease

T = TypeVar("T")
# A Ray dataset needs all its input at the start, so the work goes in waves while the listing runs on.
FIRST_WAVE, LARGEST_WAVE = 10_000, 100_000  # files
SMALLEST_SHARD, LARGEST_SHARD = 8, 256
MOVES_AT_ONCE = 2_000


class Pending(NamedTuple):
    document: Document
    part: str | None  # that holds the rows to be replaced


def located(document: Document, base: str) -> str:
    """One location for a file, however the sources spell it."""
    path = document.location
    return storage.printable(path if storage.is_s3(path) else os.path.normpath(os.path.join(base, path)))


def anchored(document: Document, base: str) -> Document:
    """The document as a process in any folder opens it."""
    path = document.location
    return document if storage.is_s3(path) else replace(document, location=os.path.join(base, path))


class Plan:
    def __init__(self, files: Iterable[Document], lease: Lease, base: str, recipe: str, redo: bool = False) -> None:
        self.files, self.lease, self.destination = files, lease, lease.destination
        self.base, self.recipe, self.redo = base, recipe, redo
        self.listed = self.unchanged = self.outdated = self.unreachable = 0
        self.counts = Counter[str]()  # of the files that need no work
        earlier = self.destination.skipped_files().items()
        self.skipped = {place: why for place, why in earlier if storage.is_s3(place) or os.path.lexists(place)}
        self.needs_upkeep = False  # whether rows were added, moved or found doubled
        self._abandoned = False
        self._known: dict[bytes, Known | None] = {}  # None once a file has been listed, as sources may overlap
        self._moves = Moves(self.destination)
        self._moved_away: set[str] = set()

    def waves(self) -> Generator[list[Pending], None, None]:
        line = queue.Queue[Pending | BaseException | None](LARGEST_WAVE)
        threading.Thread(target=self._feed, args=(line,), daemon=True).start()
        wave: list[Pending] = []
        try:
            while (item := line.get()) is not None:
                if isinstance(item, BaseException):
                    raise item
                wave.append(item)
                if len(wave) >= (FIRST_WAVE if line.empty() else LARGEST_WAVE):
                    yield wave
                    wave = []
            if wave:
                yield wave
        finally:
            self._abandoned = True
            while not line.empty():  # frees the thread, should it be waiting for room
                line.get()

    def _feed(self, line: "queue.Queue[Pending | BaseException | None]") -> None:
        try:
            for item in self._pending():
                if self._abandoned:
                    return
                line.put(item)
            line.put(None)
        except BaseException as error:
            line.put(error)

    def _pending(self) -> Iterator[Pending]:
        self._read_destination()
        maybe_moved: list[tuple[Document, Known | None]] = []
        for document in self.files:
            location = located(document, self.base)
            name = key(location)
            known = self._known.get(name)
            if (known is None and name in self._known) or self.destination.owns(location):
                continue
            self._known[name] = None
            self.listed += 1
            self.skipped.pop(location, None)
            if known and document.version and known.version == hash(document.version):
                yield from self._if_due(document, known)
            elif known and not document.version and known.status.has_result:
                self.unreachable += 1
                self._keep(known)
            elif document.expected is False:
                self.counts[SKIPPED] += 1
                self.skipped[location] = [Skipped(document.uri, document.skip_reason() or "")]
            elif self._moves.is_possible(document):
                maybe_moved.append((document, known))
            else:
                yield Pending(document, known and known.part)
            if len(maybe_moved) == MOVES_AT_ONCE:
                yield from self._move(maybe_moved)
                maybe_moved = []
        yield from self._move(maybe_moved)
        self._known, self._moves = {}, Moves(self.destination)  # frees their memory

    def _read_destination(self) -> None:
        """It also drops the failed row of a folder that could not be listed then, and can be now."""
        drops = defaultdict[str, dict[str, Edit]](dict)
        for part, rows in stored_files(self.destination):
            location = rows[0]["location"]
            if not rows[0]["version"] and os.path.isdir(location):
                drops[part][location] = removal
                continue
            self.needs_upkeep |= (name := key(location)) in self._known
            self._known[name] = known_of(rows, part, self.recipe)
            self._moves.note(part, rows[0])
        self._rewrite(drops)

    def _if_due(self, document: Document, known: Known) -> Iterator[Pending]:
        """For a file whose content is the one that is stored."""
        if known.status.is_worth_retrying or (self.redo and known.status.is_outdated):
            yield Pending(document, known.part)
        else:
            self._keep(known)

    def _keep(self, known: Known) -> None:
        self.counts.update(known.status.counts)
        self.unchanged += 1
        self.outdated += known.status.is_outdated

    def _move(self, candidates: list[tuple[Document, Known | None]]) -> Iterator[Pending]:
        """Give those that were moved their rows, and yield what needs work."""

        def origins(candidate: tuple[Document, Known | None]) -> list[Found]:
            return self._moves.origins(anchored(candidate[0], self.base), located(candidate[0], self.base))

        drops, moves = (defaultdict[str, dict[str, Edit]](dict) for _ in range(2))
        pending: list[Pending] = []
        for (document, known), found in zip(candidates, ahead(origins, candidates, 16), strict=True):
            unclaimed = next(
                ((part, rows) for part, rows in found if rows[0]["location"] not in self._moved_away), None
            )
            if not unclaimed:
                pending.append(Pending(document, known and known.part))
                continue
            (part, rows), location = unclaimed, located(document, self.base)
            if (old := rows[0]["location"]) != location:
                self._moved_away.add(old)
                if self._known.get(key(old)):
                    del self._known[key(old)]
                if known:  # the file was moved over another
                    drops[known.part][location] = removal
            moves[part][old] = self.destination.move(document.uri, location, document.version)
            pending += self._if_due(document, known_of(rows, part, self.recipe))
        self._rewrite(drops)
        self._rewrite(moves)
        yield from pending

    def _rewrite(self, edits: dict[str, dict[str, Edit]]) -> None:
        if edits:
            self.lease.check()
            self.destination.rewrite(edits)
            self.needs_upkeep = True


def shards(wave: Sequence[T], workers: int) -> Iterator[Sequence[T]]:
    """Large shards first, for few files, and small ones last, so that the workers finish together."""
    smallest, start = min(SMALLEST_SHARD, math.ceil(len(wave) / workers)), 0
    while start < len(wave):
        size = min(LARGEST_SHARD, max(smallest, (len(wave) - start) // (3 * workers)))
        yield wave[start : start + size]
        start += size
