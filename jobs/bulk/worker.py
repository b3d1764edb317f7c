"""One shard, in a Ray worker: download ahead, extract, and keep the shard's file up to date."""

import functools
import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import ray

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Failure
from seetell.core.storage import Document
from seetell.extractor import Extractor
from seetell.jobs.bulk.lease import Lease
from seetell.jobs.bulk.part import Part
from seetell.jobs.bulk.plan import located
from seetell.jobs.bulk.summary import SKIPPED, verdict
from seetell.jobs.bulk.tasks import TASKS
from seetell.jobs.common.watchdog import Watchdog
from seetell.settings import Settings

DOWNLOADS = 4  # under way beside the document in hand
LARGE = 50_000_000  # bytes above which a document is fetched only in its turn, to bound memory


@dataclass(frozen=True)
class Orders:
    task: str
    settings: Settings
    recipe: dict[str, Any]
    lease: Lease
    base: str  # of relative paths
    page_timeout: float
    tally: Any


def pack(documents: Sequence[Document]) -> str:
    """JSON, because an Arrow string cannot hold a file name that is not UTF-8."""
    return json.dumps([(item.location, item.size, item.version, item.expected) for item in documents])


def work(shard: dict[str, Any], orders: Orders) -> dict[str, str]:
    """Ray Data's function. A refusal comes back as a value, which Ray does not bury in a traceback."""
    documents = [Document(*item) for item in json.loads(shard["documents"])]
    try:
        with storage.refusing(f"A worker cannot write to {orders.lease.destination.root}"):
            Attempt(int(shard["number"]), documents, orders).run()
    except UsageError as error:
        return {"refusal": str(getattr(error, "cause", error))}
    return {"refusal": ""}


@functools.cache
def _extractor(settings: str) -> Extractor:
    _choose_gpu()
    return Extractor(Settings.model_validate_json(settings))


def _choose_gpu() -> None:
    """Share out the node's GPUs. None is reserved, or the job could not use nodes without one as well."""
    node = ray.get_runtime_context().get_node_id()
    count = int(next(n["Resources"].get("GPU", 0) for n in ray.nodes() if n["NodeID"] == node))
    devices = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count)))).split(",")[:count]
    os.environ["CUDA_VISIBLE_DEVICES"] = devices[os.getpid() % len(devices)] if devices else ""


class Attempt:
    """A worker's go at a shard. It starts from whatever earlier ones saved."""

    def __init__(self, number: int, documents: list[Document], orders: Orders) -> None:
        self.number, self.documents, self.orders, self.task = number, documents, orders, TASKS[orders.task]
        self.attempt, self.given_up = ray.get(orders.tally.begin.remote(number))
        self.extractor = _extractor(orders.settings.model_dump_json())
        if self.task.recipe(self.extractor) != orders.recipe:
            raise UsageError("A worker's models differ from the driver's. Install the same seetell on every node.")
        self.part = Part(orders.lease, number, self.task.schema)
        self.verdicts, self.pages = Counter[str](), 0

    def run(self) -> None:
        saved = set()
        for row in self.part.resume() if self.attempt > 1 else []:
            saved.add(row["location"])
            self._count(row)
        left = [index for index, document in enumerate(self.documents) if self._location(document) not in saved]
        with self.part:
            for index, download in zip(left, ahead(self._download, left, DOWNLOADS), strict=True):
                self._report(index)
                if download:
                    row = self._row(index, download)
                    self.part.add(row)
                    self._count(row)
                else:
                    self.verdicts[SKIPPED] += 1
            self._report(None)

    def _report(self, in_hand: int | None) -> None:
        tally = self.orders.tally
        if not ray.get(tally.report.remote(self.number, self.attempt, in_hand, self.verdicts, self.pages)):
            os._exit(1)  # Ray took this worker for dead, so it must write no more

    def _location(self, document: Document) -> str:
        return storage.printable(located(document, self.orders.base))

    def _count(self, row: dict[str, Any]) -> None:
        self.verdicts[verdict(row["error_code"], row["needs_review"])] += 1
        self.pages += row["pages"]

    def _download(self, index: int) -> Callable[[], bytes] | Failure | None:
        """What gives the bytes, or why there are none. None for a file that is no document."""
        if index in self.given_up:
            return self.given_up[index]
        document = self.documents[index]
        if not storage.is_s3(document.location):
            document = replace(document, location=os.path.join(self.orders.base, document.location))
        if document.skip_reason():
            return None
        if document.size > LARGE:
            return document.read
        try:
            data = document.read()
        except DocumentError as error:
            return Failure.of(error)
        return lambda: data

    def _row(self, index: int, download: Callable[[], bytes] | Failure) -> dict[str, Any]:
        document = self.documents[index]
        origin = self._location(document), document.version
        try:
            if not isinstance(download, Failure):
                data, method = download(), getattr(self.extractor, self.task.method)
                with Watchdog(self.orders.page_timeout, functools.partial(self._time_out, index)) as watchdog:
                    return self.task.row(method(data, document.uri, watchdog.restart), *origin)
            failure = download
        except DocumentError as error:
            failure = Failure.of(error)
        except UsageError:
            raise
        except Exception as error:  # one result that fits no row must not end the job
            failure = Failure(code="internal", message=f"seetell could not store the result ({type(error).__name__}).")
        return self.task.row(self.task.result(source=document.uri, status="failed", error=failure), *origin)

    def _time_out(self, index: int, page: int) -> None:
        """Native code cannot be interrupted, so the worker ends, and Ray gives its shard to another."""
        try:
            message = f"Page {page} took more than {self.orders.page_timeout:g} seconds. --page-timeout allows more."
            ray.get(self.orders.tally.give_up.remote(self.number, index, Failure(code="timeout", message=message)))
            self.part.save()
        finally:
            os._exit(1)
