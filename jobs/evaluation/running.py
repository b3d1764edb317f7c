"""Judging a set's cases: in this process, or spread over the user's Ray."""

import functools
import os
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.progress import track

from seetell.extractor import Extractor
from seetell.jobs import cluster
from seetell.jobs.evaluation.case import Case
from seetell.jobs.evaluation.tally import Tally
from seetell.settings import Settings

BLOCK = 10  # cases in one task


def judge_all(cases: Sequence[Case], settings: Settings, reading: bool) -> Tally:
    if os.environ.get("RAY_ADDRESS"):
        tallies = _on_ray(cases, settings, reading)
    else:
        extractor = Extractor(settings)
        tallies = (_judge(case, extractor, reading) for case in cases)
    whole, console = Tally(), Console(stderr=True)
    for tally in track(
        tallies, "Scoring", len(cases), console=console, transient=True, disable=not console.is_terminal
    ):
        whole.add(tally)
    return whole


def _judge(case: Case, extractor: Extractor, reading: bool) -> Tally:
    tally = Tally()
    (case.reading if reading else case.extraction)(extractor, tally)
    tally.misses = [f"{miss} [{case.file.name}]" for miss in tally.misses]
    return tally


def _on_ray(cases: Sequence[Case], settings: Settings, reading: bool) -> Iterator[Tally]:
    options = cluster.anchored(settings).model_dump_json()
    # A wrong name or option ends here with its message, and not in every worker.
    yield _judge(cases[0], _extractor(options), reading)
    if not (rest := cases[1:]):
        return
    cluster.connect()
    if rest[0].file.is_absolute():
        cluster.check_shared(str(rest[0].file.parent), str(rest[0].file))

    import ray.data

    blocks = [ray.put(rest[start : start + BLOCK]) for start in range(0, len(rest), BLOCK)]
    task = functools.partial(_judge_blocks, blocks=blocks, options=options, reading=reading)
    numbers = cluster.on_cpu_nodes(ray.data.range(len(blocks), override_num_blocks=len(blocks)))
    rows = numbers.map_batches(task, batch_size=None)
    yield from (Tally.model_validate_json(row["tally"]) for row in rows.iter_rows())


def _judge_blocks(batch: dict[str, Any], blocks: list[Any], options: str, reading: bool) -> dict[str, list[str]]:
    import ray

    cases = [case for number in batch["id"].tolist() for case in ray.get(blocks[number])]
    return {"tally": [_judge(case, _extractor(options), reading).model_dump_json() for case in cases]}


@functools.cache
def _extractor(options: str) -> Extractor:
    """Ray reuses a worker from task to task, so each loads the models once."""
    return Extractor(Settings.model_validate_json(options))
