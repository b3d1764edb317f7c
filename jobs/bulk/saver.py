"""Saves a worker's rows every few seconds. A part is replaced whole, so a dead worker leaves nothing to clear up."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from seetell.core.documents import Skipped
from seetell.destination import parts
from seetell.destination.rows import Row
from seetell.jobs.common.lease import Lease

SAVE_EVERY = 5  # seconds
OUTAGE = 900  # seconds for which finished work waits for S3 to come back


class Finished(NamedTuple):
    """A file that a worker is done with."""

    place: int  # in the shard
    location: str
    part: str
    rows: list[Row]
    counts: Counter[str]
    skipped: list[Skipped]  # why it has no rows, if it has none


class Saver:
    """Inside `with`, a thread saves what was added, however long the next document takes."""

    def __init__(self, lease: Lease, on_saved: Callable[[list[Finished]], None]) -> None:
        self.lease, self.on_saved = lease, on_saved
        self._waiting: list[Finished] = []
        self._saving, self._closed = threading.Lock(), threading.Event()
        self._fault: Exception | None = None

    def add(self, file: Finished) -> None:
        if self._fault:
            raise self._fault
        self._waiting.append(file)

    def save(self) -> None:
        with self._saving:
            if not (files := self._waiting[:]):
                return
            destination, edits = self.lease.destination, defaultdict[str, dict[str, parts.Edit]](dict)
            for file in files:
                if file.rows:
                    edits[file.part][file.location] = destination.replacement(file.rows)
            self.lease.check()
            destination.rewrite(edits)
            del self._waiting[: len(files)]
            self.on_saved(files)

    def __enter__(self) -> None:
        threading.Thread(target=self._keep_saving, daemon=True).start()

    def __exit__(self, fault: object, *_: object) -> None:
        self._closed.set()
        end = time.monotonic() + OUTAGE
        while not fault:
            try:
                return self.save()
            except ConnectionError:
                if time.monotonic() > end:
                    raise
                time.sleep(1)

    def _keep_saving(self) -> None:
        while not self._closed.wait(SAVE_EVERY):
            try:
                self.save()
            except ConnectionError:
                continue
            except Exception as error:
                self._fault = error
