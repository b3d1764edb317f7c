"""Getting documents to Ray's replicas, and what happens when one of those dies."""

import asyncio
from contextlib import nullcontext, suppress
from typing import Any

from ray.exceptions import RayActorError
from ray.serve.exceptions import DeploymentUnavailableError

from seetell.jobs.common.crashes import CRASHED, STRIKES
from seetell.serve.refusal import Refusal
from seetell.serve.routes import Call
from seetell.serve.workers import Reply, Workers

NO_REPLICA = 503, "unavailable", "No replica is running. Ray's logs say why."


class Dispatcher(Workers):
    def __init__(self, replicas: Any, capacity: int) -> None:
        super().__init__(capacity)
        self.replicas, self.suspect = replicas, asyncio.Lock()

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
            return await self.replicas.remote(call, self.admitted == 1)
        except DeploymentUnavailableError:
            raise Refusal(*NO_REPLICA) from None
