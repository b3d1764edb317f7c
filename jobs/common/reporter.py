"""Reports a job's progress to its caller, and to its destination, where the report is the lease's heartbeat."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from seetell.core.errors import UsageError
from seetell.jobs.common.lease import Lease
from seetell.jobs.common.summary import Summary, write_summary

log = logging.getLogger(__name__)
COUNT_EVERY, PUBLISH_EVERY = 1, 3  # seconds


class Reporter:
    def __init__(
        self, count: Callable[[], Summary], lease: Lease, on_progress: Callable[[Summary], None] | None
    ) -> None:
        self.count, self.lease, self.on_progress = count, lease, on_progress
        self.latest, self.ended = Summary(), threading.Event()
        # Two threads, so that a slow Ray cannot make the job look dead.
        self.threads = [
            threading.Thread(target=self._repeat, args=duty, daemon=True)
            for duty in ((self._count, COUNT_EVERY), (self._publish, PUBLISH_EVERY))
        ]

    def __enter__(self) -> "Reporter":
        self._publish()
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.ended.set()
        for thread in self.threads:
            thread.join(5 if error else None)
        if error is None:
            self.latest = self.count().model_copy(update={"state": "finished"})
            self._publish()
        else:
            with suppress(OSError, UsageError):
                reason = str(error) if isinstance(error, UsageError) else type(error).__name__
                self._publish(state="stopped", error=reason)

    def _count(self) -> None:
        self.latest = self.count()
        if self.on_progress:
            self.on_progress(self.latest)

    def _publish(self, **changes: Any) -> None:
        self.lease.check()
        write_summary(self.lease.destination, self.latest.model_copy(update=changes | {"updated": time.time()}))

    def _repeat(self, action: Callable[[], None], seconds: float) -> None:
        while not self.ended.wait(seconds):
            try:
                action()
            except Exception:  # if the fault lasts, the workers meet it too, and end the job
                log.debug("A report was missed", exc_info=True)
