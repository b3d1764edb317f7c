"""Getting documents to the replicas: how many may wait, and what happens when a replica dies."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from ray.exceptions import RayActorError
from ray.serve.exceptions import DeploymentUnavailableError

from seetell.jobs.common.crashes import CRASHED, STRIKES
from seetell.serve.refusal import Refusal
from seetell.serve.routes import Call
from seetell.serve.worker import Reply

NO_REPLICA = 503, "unavailable", "No replica is running. Ray's logs say why."


class Dispatcher:
    def __init__(self, workers: Any, capacity: int) -> None:
        self.workers, self.capacity, self.admitted = workers, capacity, 0
        self.suspect = asyncio.Lock()

    @contextmanager
    def place(self) -> Iterator[None]:
        """Taken before a body is read, so that memory is bounded by the capacity."""
        if self.admitted >= self.capacity:
            raise Refusal(503, "overloaded", f"The server has {self.capacity} documents in hand. Try again shortly.")
        self.admitted += 1
        try:
            yield
        finally:
            self.admitted -= 1

    async def send(self, call: Call) -> Reply:
        """A dead replica's documents go again one at a time, so the one that kills replicas fails by itself."""
        for attempts, turn in (1, nullcontext()), (STRIKES - 1, self.suspect):
            async with turn:
                for _ in range(attempts):
                    with suppress(RayActorError):
                        return await self._attempt(call)
        return Reply.of(call.failed(CRASHED))

    async def _attempt(self, call: Call) -> Reply:
        try:
            return await self.workers.remote(call, self.admitted == 1)
        except DeploymentUnavailableError:
            raise Refusal(*NO_REPLICA) from None
