"""A shard's file. It is replaced whole as it grows, so a worker that dies leaves nothing to clear up."""

import threading
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from seetell.jobs.bulk.destination import read_part, write_part
from seetell.jobs.bulk.lease import Lease

SAVE_EVERY = 5  # seconds
OUTAGE = 900  # seconds for which finished work waits for S3 to come back


class Part:
    """Inside `with`, a thread saves what was added, however long the next document takes."""

    def __init__(self, lease: Lease, number: int, schema: pa.Schema) -> None:
        self.location = f"{lease.destination.part_prefix}{lease.run}-{number:06}.parquet"
        self.lease, self.table = lease, schema.empty_table()
        self.rows: list[dict[str, Any]] = []
        self.saved = 0
        self.saving, self.closed = threading.Lock(), threading.Event()
        self.fault: Exception | None = None

    def resume(self) -> list[dict[str, Any]]:
        table = _patiently(lambda: read_part(self.location))
        self.rows = table.to_pylist() if table else []
        self.saved = len(self.rows)
        return list(self.rows)

    def add(self, row: dict[str, Any]) -> None:
        if self.fault:
            raise self.fault
        self.rows.append(row)

    def save(self) -> None:
        with self.saving:
            count = len(self.rows)
            if count > self.saved:
                fresh = pa.Table.from_pylist(self.rows[len(self.table) : count], self.table.schema)
                self.table = pa.concat_tables([self.table, fresh])
                self.lease.check()
                write_part(self.location, self.table)
                self.saved = count

    def __enter__(self) -> None:
        threading.Thread(target=self._keep_saving, daemon=True).start()

    def __exit__(self, fault: object, *_: object) -> None:
        self.closed.set()
        if not fault:
            _patiently(self.save)

    def _keep_saving(self) -> None:
        while not self.closed.wait(SAVE_EVERY):
            try:
                self.save()
            except ConnectionError:
                continue
            except Exception as error:
                self.fault = error


def _patiently(action: Callable[[], Any]) -> Any:
    end = time.monotonic() + OUTAGE
    while True:
        try:
            return action()
        except ConnectionError:
            if time.monotonic() > end:
                raise
            time.sleep(1)
