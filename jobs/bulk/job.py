"""The driver. It handles names and counts, never a document's bytes."""

import itertools
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.storage import Document
from seetell.jobs import cluster
from seetell.jobs.bulk.destination import Destination
from seetell.jobs.bulk.lease import Lease
from seetell.jobs.bulk.plan import Plan, index, shards
from seetell.jobs.bulk.reporter import Reporter
from seetell.jobs.bulk.summary import Summary
from seetell.jobs.bulk.tally import Tally
from seetell.jobs.bulk.tasks import TASKS
from seetell.settings import PAGE_TIMEOUT, Settings


def run(
    sources: list[str],
    destination: str,
    settings: Settings | None = None,
    task: str = "extract",
    page_timeout: float = PAGE_TIMEOUT,
    on_progress: Callable[[Summary], None] | None = None,
) -> Summary:
    """Do what the destination lacks of the sources. `on_progress` is called about once a second, from a thread."""
    from seetell.extractor import Extractor

    files = storage.listing(sources)
    place = Destination(cluster.lasting(destination))
    base, settings = cluster.base(), cluster.anchored(settings or Settings())
    recipe = TASKS[task].recipe(Extractor(settings))
    with storage.refusing(f"{place.root} cannot be used"), Lease(place) as lease:
        place.adopt(recipe)
        job = Job(Plan(files, place, lease, base), task=task, settings=settings, recipe=recipe, timeout=page_timeout)
        with Reporter(job.summary, lease, on_progress) as reporter:
            job.do()
            if job.plan.listed == job.summary().skipped:
                raise storage.no_documents(sources)
    return reporter.latest


class Job:
    def __init__(self, plan: Plan, task: str, settings: Settings, recipe: dict[str, Any], timeout: float) -> None:
        self.plan, self.lease = plan, plan.lease
        self.task, self.settings, self.recipe, self.timeout = task, settings, recipe, timeout
        self.tally: Any = None
        self.numbers = itertools.count()
        self.started = time.monotonic()

    def do(self) -> None:
        with closing(self.plan.waves()) as waves:
            for wave in waves:
                if not self.tally:  # a run with nothing to do needs no Ray
                    self._join_ray(wave)
                self._do_wave(wave)
        if self.tally:
            index(self.plan.destination, self.lease)

    def _join_ray(self, wave: list[Document]) -> None:
        cluster.connect()
        cluster.check_shared(self.plan.destination.root, self.lease.location)
        if local := next((item for item in wave if item.version and not storage.is_s3(item.location)), None):
            cluster.check_shared(local.uri, os.path.join(self.plan.base, local.location))
        self.tally = cluster.on_node(Tally).remote()

    def _do_wave(self, wave: list[Document]) -> None:
        import ray

        from seetell.jobs.bulk.worker import Orders, pack, work

        workers = max(1, int(ray.cluster_resources().get("CPU", 1)))
        items = [{"number": next(self.numbers), "documents": pack(shard)} for shard in shards(wave, workers)]
        orders = Orders(self.task, self.settings, self.recipe, self.lease, self.plan.base, self.timeout, self.tally)
        # Tasks, not actors: they go wherever a CPU is free, so they follow the cluster as it grows and shrinks.
        for row in cluster.blocks(items).map(work, fn_args=[orders], num_cpus=1).iter_rows():
            if row["refusal"]:
                raise UsageError(row["refusal"])

    def summary(self) -> Summary:
        verdicts, pages = Counter(dict(self.plan.verdicts)), 0
        if self.tally:
            import ray

            fresh, pages = ray.get(self.tally.totals.remote())
            verdicts += fresh
        return Summary.of(verdicts, self.plan.listed, self.plan.unchanged, pages, time.monotonic() - self.started)
