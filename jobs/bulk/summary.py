"""How a job stands."""

import time
from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from seetell.jobs.bulk.tasks import FORMAT

# Each file of the sources has one verdict: one of these three, or the code of its failure.
CLEAN, TO_REVIEW, SKIPPED = "clean", "to_review", "skipped"
SILENCE = 30  # seconds without a new summary after which its job is taken for dead


def verdict(error_code: str | None, needs_review: bool | None) -> str:
    return error_code or (TO_REVIEW if needs_review else CLEAN)


class Summary(BaseModel):
    """Counts of the files in a job's sources, whichever run did them. Pages and seconds are this run's."""

    format: int = FORMAT
    state: Literal["running", "finished", "stopped"] = "running"
    error: str | None = None  # why it stopped, if it could say
    listed: int = 0  # so far
    done: int = 0
    failed: int = 0
    skipped: int = 0
    to_review: int = 0  # among `done`
    unchanged: int = 0  # among `done` and `failed`: kept from an earlier run
    failures: dict[str, int] = {}  # by error code
    pages: int = 0
    seconds: float = 0
    pages_per_second: float = 0
    updated: float = Field(default_factory=time.time)

    @classmethod
    def of(cls, verdicts: Counter[str], listed: int, unchanged: int, pages: int, seconds: float) -> "Summary":
        failures = {code: count for code, count in verdicts.most_common() if code not in (CLEAN, TO_REVIEW, SKIPPED)}
        return cls(
            listed=listed,
            done=verdicts[CLEAN] + verdicts[TO_REVIEW],
            failed=sum(failures.values()),
            skipped=verdicts[SKIPPED],
            to_review=verdicts[TO_REVIEW],
            unchanged=unchanged,
            failures=failures,
            pages=pages,
            seconds=round(seconds, 1),
            pages_per_second=round(pages / max(seconds, 0.1), 2),
        )

    @property
    def settled(self) -> int:
        return self.done + self.failed + self.skipped

    def __str__(self) -> str:
        causes = ", ".join(f"{count:,} {code}" for code, count in self.failures.items())
        return (
            f"{self.done:,} done, {self.failed:,} failed{causes and f' ({causes})'}, {self.skipped:,} skipped, "
            f"{self.to_review:,} to review, {self.pages_per_second:,.2f} pages a second"
            + (f"; {self.unchanged:,} kept from an earlier run" if self.unchanged else "")
        )
