"""Many documents to Parquet, as a Ray Data job that can be killed and run again. docs/bulk.md is its manual.

`plan` finds what is left to do, `job` cuts it into shards, and `worker` turns each shard into one file of the
`destination`. `lease` keeps other jobs out, and `tally` remembers which document a dead worker had in hand.
"""

from collections.abc import Iterator

from seetell.core.result import Outcome
from seetell.jobs.bulk.destination import Destination
from seetell.jobs.bulk.job import run
from seetell.jobs.bulk.summary import Summary

__all__ = ["Destination", "Summary", "progress", "results", "run"]


def progress(destination: str) -> Summary | None:
    """How the latest job on a destination stands, from any process. None before one has started."""
    return Destination(destination).summary()


def results(destination: str) -> Iterator[Outcome]:
    """A destination's results, as the `Extractor` gave them."""
    return (result for _, result in Destination(destination).results())
