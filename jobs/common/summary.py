"""How a job stands."""

import time
from typing import Literal

from pydantic import BaseModel, Field

from seetell.core import storage
from seetell.destination import Destination
from seetell.destination.rows import FORMAT

SILENCE = 30  # seconds without a new summary after which its job is taken for dead


class Summary(BaseModel):
    """Counts of the files in a job's sources, whichever run did them. Pages and seconds are this run's."""

    format: int = FORMAT
    state: Literal["running", "finished", "stopped"] = "running"
    error: str | None = None  # why it stopped, if it could say
    listed: int = 0  # so far
    done: int = 0
    failed: int = 0  # files of which at least one document failed
    skipped: int = 0
    documents: int = 0  # that were read from those files
    to_review: int = 0  # among `documents`
    unchanged: int = 0  # among `done` and `failed`: kept from an earlier run
    failures: dict[str, int] = {}  # by error code
    pages: int = 0
    seconds: float = 0
    pages_per_second: float = 0
    updated: float = Field(default_factory=time.time)

    @property
    def settled(self) -> int:
        return self.done + self.failed + self.skipped

    def __str__(self) -> str:
        causes = ", ".join(f"{count:,} {code}" for code, count in self.failures.items())
        return (
            f"{self.done:,} done, {self.failed:,} failed{causes and f' ({causes})'}, {self.skipped:,} skipped, "
            f"{self.to_review:,} to review, {self.pages_per_second:,.2f} pages a second"
            + (f"; {self.documents:,} documents" if self.documents > self.done else "")
            + (f"; {self.unchanged:,} kept from an earlier run" if self.unchanged else "")
        )


def read_summary(destination: Destination) -> Summary | None:
    data = storage.read_if_there(destination.state_prefix + "summary.json")
    return Summary.model_validate_json(data) if data else None


def write_summary(destination: Destination, summary: Summary) -> None:
    storage.write(destination.state_prefix + "summary.json", summary.model_dump_json().encode())


def progress(destination: str) -> Summary | None:
    """How the latest job on a destination stands, from any process. None before one has started."""
    with storage.refusing(f"{destination} cannot be read"):
        summary = read_summary(Destination(destination))
    if summary and summary.state == "running" and time.time() - summary.updated > 2 * SILENCE:
        summary.state = "stopped"
    return summary
