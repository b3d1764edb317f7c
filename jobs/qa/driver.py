"""The tables to do, and their run on Ray Data."""

import pickle
import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from seetell.core.errors import UsageError
from seetell.datasets.tables import Stored, Table, find_tables, generate_table
from seetell.destination import Destination
from seetell.jobs import cluster
from seetell.jobs.common.lease import Lease
from seetell.jobs.common.reporter import Reporter
from seetell.jobs.common.summary import Summary
from seetell.jobs.qa.gate import Gate
from seetell.jobs.qa.ledger import Ledger
from seetell.jobs.qa.worker import Orders, do_table

BLOCK = 50  # tables in a task, at most


def _generated(seed: str, **options: Any) -> Table:
    return generate_table(random.Random(seed), **options)


def generated_tables(count: int, seed: int, rows: int, columns: int, language: str | None) -> list[Stored]:
    options = {"rows": (1, rows), "columns": (2, columns), "language": "zh" if language == "zh" else "en"}
    return [Stored(f"{n:07}", partial(_generated, f"tvg/table/{seed}/{n}", **options)) for n in range(count)]


def found_tables(folders: list[str], count: int | None) -> list[Stored]:
    """Named by their folder's place in the list, since two sets may use one name."""
    tables = [
        stored._replace(name=f"{place}-" + re.sub(r"[^\w.-]", "_", stored.name))
        for place, folder in enumerate(folders, 1)
        for stored in find_tables(folder, count)
    ]
    if twice := [name for name, times in Counter(stored.name for stored in tables).items() if times > 1]:
        raise UsageError(f"Two tables of one folder are named {twice[0].partition('-')[2]}.")
    return tables


def _work(row: dict[str, Any], orders: Orders, actor: Any) -> list[dict[str, str]]:
    gate: Any = cluster.Blocking(actor)
    return [{"outcome": do_table(stored, orders, gate)} for stored in pickle.loads(row["tables"])]  # the driver's own


def run_tables(
    pending: Callable[[], list[Stored]], orders: Orders, cap: float, per_minute: float, concurrency: int
) -> tuple[Counter[str], str | None]:
    """The tables by outcome, and why the run stopped early if it did."""
    import ray.data

    outcomes = Counter[str]()
    # A second job on the folder would pay for the same tables, under a cap of its own.
    with Lease(Destination(orders.folder)) as lease:
        if not (tables := pending()):
            return outcomes, None
        with Reporter(lambda: Summary(listed=len(tables), done=outcomes["written"]), lease, None):
            gate = cluster.on_node(Gate).remote(cap, per_minute, Ledger(orders.folder).costs())
            size = min(BLOCK, -(-len(tables) // concurrency)) if orders.llm else BLOCK
            items = [{"tables": pickle.dumps(tables[start : start + size])} for start in range(0, len(tables), size)]
            # A task that asks a model mostly waits.
            share = {"num_cpus": 0.25, "compute": ray.data.TaskPoolStrategy(size=concurrency)} if orders.llm else {}
            work = partial(_work, orders=replace(orders, check=lease.check), actor=gate)
            for row in cluster.blocks(items).flat_map(work, **share).iter_rows():
                outcomes[row["outcome"]] += 1
            return outcomes, ray.get(gate.stopped.remote())
