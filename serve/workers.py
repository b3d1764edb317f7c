"""What does the work on a file for the web application: Ray's replicas, or threads of the server's own process."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from seetell.core.errors import UsageError
from seetell.core.result import Failure, Outcome
from seetell.extractor import Extractor, OnPage
from seetell.serve.refusal import Refusal, Refused
from seetell.serve.routes import ROUTES, Call, Documents

THREADS = 4
STATUSES = {"bad_request": 400, "internal": 500}  # by an error's code; any other is the document's fault, and 422


class Reply(NamedTuple):
    """An answer as it is sent on, unparsed, and what the metrics count of it."""

    body: bytes
    status: int
    failures: list[str]  # error codes
    pages: int

    @classmethod
    def of(cls, answer: Outcome | Documents) -> "Reply":
        results = answer.documents if isinstance(answer, Documents) else [answer]
        failures = [result.error.code for result in results if result.error]
        status = STATUSES.get(failures[0], 422) if failures and isinstance(answer, Outcome) else 200
        return cls(answer.model_dump_json().encode(), status, failures, sum(len(result.pages) for result in results))


def perform(extractor: Extractor, call: Call, on_page: OnPage) -> Reply:
    """It raises nothing, because Ray would log the message, which may quote the document."""
    try:
        return Reply.of(ROUTES[call.route].work(extractor, call, on_page))
    except UsageError as error:
        refused = Refused(error=Failure(code="bad_request", message=str(error)))
        return Reply(refused.model_dump_json().encode(), STATUSES["bad_request"], [], 0)
    except Exception as error:
        message = f"seetell failed on this document ({type(error).__name__})."
        return Reply.of(call.failed(Failure(code="internal", message=message)))


class Workers(ABC):
    def __init__(self, capacity: int) -> None:
        self.capacity, self.admitted = capacity, 0

    def check_room(self) -> None:
        if self.admitted >= self.capacity:
            raise Refusal(503, "overloaded", f"The server has {self.capacity} documents in hand. Try again shortly.")

    @contextmanager
    def place(self) -> Iterator[None]:
        """A place in the queue. An upload takes it only once it has arrived, so slow ones keep nobody out."""
        self.check_room()
        self.admitted += 1
        try:
            yield
        finally:
            self.admitted -= 1

    @abstractmethod
    async def send(self, call: Call) -> Reply: ...


class Threads(Workers):
    """The models load when they are first needed, so that the server starts at once."""

    def __init__(self, extractor: Extractor, capacity: int) -> None:
        super().__init__(capacity)
        # Threads of its own, so that saving and listing never wait for a long document.
        self.extractor, self.threads = extractor, ThreadPoolExecutor(THREADS)

    async def send(self, call: Call) -> Reply:
        return await asyncio.wrap_future(self.threads.submit(perform, self.extractor, call, lambda _: None))
