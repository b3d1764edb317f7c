"""What a run would cost, and what a folder holds."""

from collections import Counter
from contextlib import suppress
from functools import partial
from statistics import fmean
from typing import Any

from seetell.core.concurrency import ahead
from seetell.datasets.tables import Stored
from seetell.datasets.tvg import KINDS
from seetell.datasets.tvg.prompt import prompt_for
from seetell.datasets.tvg.store import read_example, stored_names
from seetell.jobs.qa.ledger import Ledger
from seetell.jobs.qa.worker import Orders, Undone, load

SAMPLE = 50  # tables that a dry run opens


def estimate(pending: list[Stored], orders: Orders) -> dict[str, Any]:
    """In dollars, from tables spread evenly over those that are still to do."""
    prompts = []
    for stored in pending[:: -(-len(pending) // SAMPLE)] if pending and orders.llm else ():
        with suppress(Undone):
            prompts.append(prompt_for(load(stored, orders.reader), orders.language))
    likely, most = (
        round(len(pending) * fmean(map(cost, prompts)), 4) if prompts else 0.0
        for cost in (orders.tariff.likely, orders.tariff.most)
    )
    return {"to_do": len(pending), "sampled": len(prompts), "likely_cost": likely, "highest_cost": most}


def contents(folder: str) -> dict[str, Any]:
    """Of all runs together."""
    names, kept, dropped = stored_names(folder), Counter(dict.fromkeys(KINDS, 0)), Counter[str]()
    for example in ahead(partial(read_example, folder), names, 16):
        kept.update(pair.kind for pair in example.pairs)
        dropped.update(example.dropped)
    return {"tables": len(names), "kept": dict(kept), "dropped": dict(dropped.most_common()), "spent": spent(folder)}


def spent(folder: str) -> float:
    return round(sum(Ledger(folder).costs().values()), 6)
