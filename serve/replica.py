"""A replica that holds the models."""

import asyncio
import functools
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ray import serve

from seetell.core.garbage import collect_seldom
from seetell.core.result import Failure
from seetell.extractor import Extractor
from seetell.jobs.common.watchdog import Watchdog
from seetell.serve.exposure import keep_replica_on_node_address
from seetell.serve.routes import Call
from seetell.serve.workers import Reply, perform
from seetell.settings import PAGE_TIMEOUT, Settings

BATCH = 4  # documents
HEAD_START = 0.4  # seconds that a document has a replica to itself; most take less


class Waiting(NamedTuple):
    call: Call
    extractor: Extractor
    reply: "Future[Reply]"


class Worker:
    def __init__(self, settings: Settings, own_cores: int | None) -> None:
        """`own_cores` is given on a machine that the server has to itself, where a lone request may use them all."""
        collect_seldom()
        self.shared = self.alone = Extractor(settings)
        _ = self.shared.reader, self.shared.model, self.shared.marks_model  # loaded before the first request
        if own_cores and own_cores > 1:
            self.alone = _widened(self.shared, own_cores)
        keep_replica_on_node_address()
        self.threads = ThreadPoolExecutor(BATCH)
        self.batched: set[asyncio.Future[None]] = set()

    async def __call__(self, call: Call, alone: bool) -> Reply:
        waiting = Waiting(call, self.alone if alone else self.shared, Future())
        batched = asyncio.ensure_future(self._batch(waiting))
        self.batched.add(batched)  # the loop holds its tasks only weakly
        batched.add_done_callback(self.batched.discard)
        reply = asyncio.wrap_future(waiting.reply)
        try:
            done, _ = await asyncio.wait([reply, batched], return_when=asyncio.FIRST_COMPLETED)
            if batched in done:
                batched.result()  # a fault in Serve's batching must not leave the request waiting
            return await reply
        finally:
            reply.cancel()  # takes the document out of its batch, if its client has left

    @serve.batch(max_batch_size=BATCH, batch_wait_timeout_s=0)
    async def _batch(self, batch: list[Waiting]) -> list[None]:
        await _start_in_turn(batch, self.threads)
        return [None] * len(batch)


async def _start_in_turn(batch: list[Waiting], threads: ThreadPoolExecutor) -> None:
    """A long document goes on beside those that follow, in this batch or the next, and so holds none of them up.

    Each has a future of its own, so it neither waits for the batch's end nor shares a fault.
    """
    for waiting in batch:
        await asyncio.wait([asyncio.wrap_future(threads.submit(_do, waiting))], timeout=HEAD_START)


def _do(waiting: Waiting) -> None:
    call, extractor, reply = waiting
    if not reply.set_running_or_notify_cancel():  # its client has left
        return
    with Watchdog(PAGE_TIMEOUT, functools.partial(_time_out, waiting)) as watchdog:
        result = perform(extractor, call, watchdog.restart)
    reply.set_result(result)


def _time_out(waiting: Waiting, page: int) -> None:
    """Native code cannot be interrupted, so the replica ends, and the gateway sends its other documents again."""
    failure = Failure(code="timeout", message=f"Page {page} took more than {PAGE_TIMEOUT:g} seconds.")
    waiting.reply.set_result(Reply.of(waiting.call.failed(failure)))
    time.sleep(1)  # for the reply to leave
    os._exit(1)


def _widened(extractor: Extractor, cores: int) -> Extractor:
    """The same, with a reader on several threads. Their number is fixed when a network loads."""
    share, os.environ["OMP_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS", "1"), str(cores)
    wide = Extractor(extractor.settings)
    wide.model, wide.marks_model, _ = extractor.model, extractor.marks_model, wide.reader
    os.environ["OMP_NUM_THREADS"] = share
    return wide
