"""The driver. It handles names and counts, and opens a file only to see whether it was moved."""

import itertools
import logging
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from typing import Any

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.destination import Destination
from seetell.destination.index import Index
from seetell.extractor import Extractor
from seetell.jobs import cluster
from seetell.jobs.bulk.counts import summary_of
from seetell.jobs.bulk.plan import Pending, Plan, shards
from seetell.jobs.bulk.recipe import model_names, recipe_digest
from seetell.jobs.bulk.tally import Tally
from seetell.jobs.bulk.worker import Orders, pack, work
from seetell.jobs.common.lease import Lease
from seetell.jobs.common.reporter import Reporter
from seetell.jobs.common.summary import Summary, read_summary
from seetell.settings import PAGE_TIMEOUT, Settings

log = logging.getLogger(__name__)


def run(
    sources: list[str],
    destination: str,
    settings: Settings | None = None,
    task: str = "extract",
    page_timeout: float = PAGE_TIMEOUT,
    on_progress: Callable[[Summary], None] | None = None,
    redo: bool = False,
) -> Summary:
    """Do what the destination lacks of the sources. `on_progress` is called about once a second, from a thread.

    With `redo`, rows that other models or settings made are extracted again.
    """
    files = storage.listing(sources)
    place = Destination(cluster.lasting(destination))
    given = cluster.anchored(settings or Settings())
    settings = given.model_copy(update={"learn_from": given.learn_from or place.root}) if task == "extract" else given
    extractor = Extractor(settings)
    _ = extractor.vendors  # a vendor list that cannot be read is refused before any work
    with storage.refusing(f"{place.root} cannot be used"), Lease(place) as lease:
        recipe, before = recipe_digest(task, extractor), read_summary(place)
        place.adopt(task, given.model_dump())
        plan = Plan(files, lease, cluster.base(), recipe, redo)
        job = Job(plan, task, settings, model_names(task, extractor), page_timeout)
        with closing(job), Reporter(job.summary, lease, on_progress) as reporter:
            Index(place).migrate()
            job.do()
            if plan.needs_upkeep or not before or before.state != "finished":
                index = Index(place)
                index.drop_doubled()
                index.settle()
            if plan.listed == job.summary().skipped:
                raise storage.no_documents(sources)
    if plan.unreachable:
        log.warning("%s files cannot be reached now. Their earlier results stay.", f"{plan.unreachable:,}")
    if plan.outdated:
        log.info(
            "%s files were done with older models, settings or approvals. --redo does them again.", f"{plan.outdated:,}"
        )
    return reporter.latest


class Job:
    def __init__(self, plan: Plan, task: Any, settings: Settings, models: list[str], timeout: float) -> None:
        self.plan, self.lease = plan, plan.lease
        self.task, self.settings, self.models, self.timeout = task, settings, models, timeout
        self.tally: Any = None
        self.numbers = itertools.count()
        self.started = time.monotonic()

    def do(self) -> None:
        with closing(self.plan.waves()) as waves:
            for wave in waves:
                if not self.tally:  # a run with nothing to do needs no Ray
                    self._join_ray(wave)
                self.plan.needs_upkeep = True
                self._do_wave(wave)
        skipped = self.plan.skipped | (self.tally.skipped_files() if self.tally else {})
        self.plan.destination.write_skipped_files(skipped)

    def close(self) -> None:
        """Ray would keep the tally's process for as long as the caller lives, since the dataset's function names it."""
        if self.tally:
            import ray

            if ray.is_initialized():
                ray.kill(self.tally.actor)

    def _join_ray(self, wave: list[Pending]) -> None:
        cluster.connect()
        cluster.check_shared(self.plan.destination.root, self.lease.location)
        if local := next((each for each, _ in wave if each.version and not storage.is_s3(each.location)), None):
            cluster.check_shared(local.uri, os.path.join(self.plan.base, local.location))
        self.tally = cluster.Blocking(cluster.on_node(Tally).remote())

    def orders(self) -> Orders:
        plan = self.plan
        return Orders(
            self.task, self.settings, self.models, plan.recipe, self.lease, plan.base, self.timeout, self.tally
        )

    def _do_wave(self, wave: list[Pending]) -> None:
        import ray

        workers = max(1, int(ray.cluster_resources().get("CPU", 1)))
        items = [{"number": next(self.numbers), "files": pack(shard)} for shard in shards(wave, workers)]
        # Tasks, not actors: they go wherever a CPU is free, so they follow the cluster as it grows and shrinks.
        try:
            for row in cluster.blocks(items).map(work, fn_args=[self.orders()], num_cpus=1).iter_rows():
                if row["refusal"]:
                    raise UsageError(row["refusal"])
        except ray.exceptions.RayTaskError:  # a fault of seetell's own, whose traceback is wanted
            raise
        except ray.exceptions.RayError as error:
            raise UsageError(f"Ray failed, and the same command goes on: {cluster.first_line(error)}") from error

    def summary(self) -> Summary:
        counts = Counter(dict(self.plan.counts)) + (self.tally.totals() if self.tally else Counter())
        return summary_of(counts, self.plan.listed, self.plan.unchanged, time.monotonic() - self.started)
