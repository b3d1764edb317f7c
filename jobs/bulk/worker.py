"""One shard, in a Ray worker: download ahead, extract, and hand each file's rows to the saver."""

import functools
import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.documents import Skipped
from seetell.core.errors import DocumentError, UsageError
from seetell.core.garbage import collect_seldom
from seetell.core.result import Failure
from seetell.core.storage import Document
from seetell.destination.rows import Origin, Row
from seetell.destination.tasks import TASKS
from seetell.extractor import Extractor
from seetell.extractor.extractor import Task
from seetell.jobs.bulk.counts import PAGES, SKIPPED, counts_of
from seetell.jobs.bulk.plan import Pending, anchored, located
from seetell.jobs.bulk.recipe import model_names
from seetell.jobs.bulk.saver import Finished, Saver
from seetell.jobs.common.lease import Lease
from seetell.jobs.common.watchdog import Watchdog
from seetell.settings import Settings

DOWNLOADS = 4  # under way beside the document in hand
LARGE = 50_000_000  # bytes above which a document is fetched only in its turn, to bound memory
Download = Callable[[], bytes] | Failure | Skipped  # what gives a file's bytes, or why there are none


@dataclass(frozen=True)
class Orders:
    """What is the same for all shards of a job."""

    task: Task
    settings: Settings
    models: list[str]
    recipe: str
    lease: Lease
    base: str  # of relative paths
    page_timeout: float
    tally: Any  # a `Tally`, wherever it runs


def pack(files: Sequence[Pending]) -> str:
    """JSON, because an Arrow string cannot hold a file name that is not UTF-8."""
    return json.dumps([((each.location, each.size, each.version, each.expected), part) for each, part in files])


def work(shard: dict[str, Any], orders: Orders) -> dict[str, str]:
    """Ray Data's function. A refusal comes back as a value, which Ray does not bury in a traceback."""
    _choose_gpu()
    collect_seldom()
    files = [Pending(Document(*facts), part) for facts, part in json.loads(shard["files"])]
    try:
        with storage.refusing(f"A worker cannot write to {orders.lease.destination.root}"):
            Attempt(int(shard["number"]), files, orders).run()
    except UsageError as error:
        return {"refusal": str(getattr(error, "cause", error))}
    return {"refusal": ""}


@functools.lru_cache(1)
def _extractor(settings: str, run: str) -> Extractor:
    """One for each run, so that a later run learns from the approvals made in between."""
    return Extractor(Settings.model_validate_json(settings))


@functools.cache
def _choose_gpu() -> None:
    """Share out the node's GPUs. None is reserved, or the job could not use nodes without one as well."""
    import ray

    node = ray.get_runtime_context().get_node_id()
    count = int(next(n["Resources"].get("GPU", 0) for n in ray.nodes() if n["NodeID"] == node))
    devices = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count)))).split(",")[:count]
    os.environ["CUDA_VISIBLE_DEVICES"] = devices[os.getpid() % len(devices)] if devices else ""


class Attempt:
    """One worker's run of a shard. It starts from whatever earlier ones saved."""

    def __init__(self, number: int, files: list[Pending], orders: Orders) -> None:
        self.number, self.files, self.orders, self.task = number, files, orders, TASKS[orders.task]
        self.attempt, self.given_up, self.saved, self.counts = orders.tally.begin(number)
        self.extractor = _extractor(orders.settings.model_dump_json(), orders.lease.run)
        if model_names(orders.task, self.extractor) != orders.models:
            raise UsageError("A worker's models differ from the driver's. Install the same seetell on every node.")
        self.part = f"{orders.lease.destination.part_prefix}{orders.lease.run}-{number:06}.parquet"  # for new files
        self.saver = Saver(orders.lease, self._note_saved)

    def run(self) -> None:
        left = [index for index in range(len(self.files)) if index not in self.saved]
        with self.saver:
            for index, download in zip(left, ahead(self._download, left, DOWNLOADS), strict=True):
                self._report(index)
                finished = self._finished(index, download)
                self.saver.add(finished)
                self.counts.update(finished.counts)
            self._report(None)

    def _report(self, in_hand: int | None) -> None:
        if not self.orders.tally.report(self.number, self.attempt, in_hand, self.counts):
            os._exit(1)  # Ray took this worker for dead, so it must write no more

    def _note_saved(self, files: list[Finished]) -> None:
        counts = {file.place: file.counts for file in files}
        skipped = {file.location: file.skipped for file in files if file.skipped}
        self.orders.tally.note_saved(self.number, self.attempt, counts, skipped)

    def _download(self, index: int) -> Download:
        if index in self.given_up:
            return self.given_up[index]
        named = self.files[index].document
        document = anchored(named, self.orders.base)
        if reason := document.skip_reason():
            return Skipped(named.uri, reason)
        if document.size > LARGE:
            return document.read
        try:
            data = document.read()
        except DocumentError as error:
            return Failure.of(error)
        return lambda: data

    def _finished(self, index: int, download: Download) -> Finished:
        document, part = self.files[index]
        origin = Origin(located(document, self.orders.base), document.version, document.size, None, self.orders.recipe)
        rows, skipped = ([], [download]) if isinstance(download, Skipped) else self._rows(index, download, origin)
        counts = counts_of(rows) + Counter({PAGES: sum(row["pages"] for row in rows)}) if rows else Counter([SKIPPED])
        return Finished(index, origin.location, part or self.part, rows, counts, [] if rows else skipped)

    def _rows(
        self, index: int, download: Callable[[], bytes] | Failure, origin: Origin
    ) -> tuple[list[Row], list[Skipped]]:
        name = self.files[index].document.uri
        try:
            if not isinstance(download, Failure):
                data = download()
                origin = replace(origin, file_sha256=hashlib.sha256(data).hexdigest())
                with Watchdog(self.orders.page_timeout, functools.partial(self._time_out, index)) as watchdog:
                    results, skipped = self.extractor.run(self.orders.task, data, name, watchdog.restart)
                return self.task.rows(results, origin, skipped), skipped
            failure = download
        except DocumentError as error:
            failure = Failure.of(error)
        except UsageError:
            raise
        except Exception as error:  # one result that fits no row must not end the job
            failure = Failure(code="internal", message=f"seetell could not store the result ({type(error).__name__}).")
        return self.task.rows([self.task.result(source=name, status="failed", error=failure)], origin), []

    def _time_out(self, index: int, page: int) -> None:
        """Native code cannot be interrupted, so the worker ends, and Ray gives its shard to another."""
        try:
            message = f"Page {page} took more than {self.orders.page_timeout:g} seconds. --page-timeout allows more."
            self.orders.tally.give_up(self.number, index, Failure(code="timeout", message=message))
            self.saver.save()
        finally:
            os._exit(1)
