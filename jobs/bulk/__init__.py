"""Many documents to Parquet, as a Ray Data job that can be killed and run again. docs/bulk.md is its manual.

`plan` finds what is left to do, with `moves` for files that only have a new name. `job` cuts that into shards, and a
`worker` extracts each shard and hands the rows to its `saver`. `tally` remembers what a dead worker had in hand.
"""

from collections.abc import Iterator

from seetell.core.result import Outcome
from seetell.destination import Destination
from seetell.jobs.bulk.corrections import correct
from seetell.jobs.bulk.job import run
from seetell.jobs.common.summary import Summary, progress

__all__ = ["Destination", "Summary", "correct", "progress", "results", "run"]


def results(destination: str) -> Iterator[Outcome]:
    """A destination's results, as the `Extractor` gave them and with people's decisions."""
    return Destination(destination).results()
