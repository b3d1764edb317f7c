"""The documents of a destination, with the work on their files that the page asks for."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, ParamSpec, TypeVar

from seetell.core.corrections import Correction, CorrectionError
from seetell.core.documents import Skipped, member_bytes
from seetell.core.errors import DocumentError, UsageError
from seetell.core.parts import Groups, part_of
from seetell.core.result import Extraction, Outcome, Reading
from seetell.core.text import PageText
from seetell.destination import ReviewStore, Stale, Stored, Unknown
from seetell.destination.tasks import parse_extraction
from seetell.serve.refusal import Refusal
from seetell.serve.review.records import Decided, Record
from seetell.serve.routes import Call, Extracting, OnePart, Parameters
from seetell.serve.workers import Reply, Workers

P = ParamSpec("P")
T = TypeVar("T")
FEW_PAGES = 6  # up to which a person is made to wait while a document is read again


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Blocking work on a destination or a correction, with its errors as refusals."""
    try:
        return await asyncio.to_thread(work, *args, **kwargs)
    except CorrectionError as error:
        raise Refusal(422, "invalid", str(error), error.problems) from None
    except Stale as error:
        raise Refusal(409, "stale", str(error)) from None
    except Unknown as error:
        raise Refusal(404, "not_found", str(error)) from None
    except DocumentError as error:
        raise Refusal(422, error.code, error.message) from None
    except UsageError as error:
        raise Refusal(422, "destination", str(error)) from None
    except ConnectionError as error:
        raise Refusal(503, "storage", f"{error.strerror}.") from None
    except OSError as error:
        raise Refusal(422, "destination", f"The destination cannot be used: {error.strerror}.") from None


class Recent(Generic[T]):
    """The last few results of slow work. Requests that come while it is under way share it."""

    def __init__(self, size: int) -> None:
        self.size, self.tasks = size, dict[object, asyncio.Future[T]]()

    async def get(self, key: object, work: Callable[[], Awaitable[T]]) -> T:
        self.tasks[key] = task = self.tasks.pop(key, None) or asyncio.ensure_future(work())
        if len(self.tasks) > self.size:
            del self.tasks[next(iter(self.tasks))]
        try:
            return await asyncio.shield(task)
        except Refusal:
            self.tasks.pop(key, None)
            raise


class KeptDocuments:
    def __init__(self, store: ReviewStore, workers: Workers) -> None:
        self.store, self.workers, self.locale = store, workers, store.settings.get("locale")
        self.files, self.readings = Recent[bytes](3), Recent[Reply](32)
        self.relearned = Recent[None](256)

    async def open(self, id: str) -> Record:
        """A flagged document that nobody has touched first gains from what has been approved since its extraction."""
        record = await self.record(id)
        is_untouched = record.result == record.extracted and record.correction == Correction()
        is_short = 0 < sum(len(each.pages) for each in record.siblings) <= FEW_PAGES
        if not (is_untouched and record.result.needs_review and is_short):
            return record
        if not (approvals := (await in_thread(self.store.search, "approved", limit=0)).total):
            return record
        with suppress(Refusal):  # It is then shown as it was.
            await self.relearned.get((id, approvals), lambda: self._relearn(id))
        return await self.record(id)

    async def _relearn(self, id: str) -> None:
        """Only a known vendor's document is replaced, so that the others' results stay as they are."""
        stored = await in_thread(self.store.get, id)
        old = stored.extracted
        for new in await self._extract_again(stored, None):
            if new.vendor and (new.pages, part_of(new)) == (old.pages, part_of(old)):
                new = new.model_copy(update={"source": old.source, "file": old.file})
                if new != old and stored.result == old:
                    await in_thread(self.store.replace, id, stored.revision, new)

    async def record(self, id: str) -> Record:
        def assembled() -> Record:
            siblings = self.store.siblings(id)
            stored = next((each for each in siblings if each.id == id), None) or self.store.get(id)
            return Record.of(stored, siblings, self.locale)

        return await in_thread(assembled)

    async def save(self, id: str, revision: str, correction: Correction, state: Decided, by: str | None) -> Record:
        # An edit is read with the same words as its approval, so that both give the same value.
        pages = [] if state == "rejected" else await self._page_texts(await in_thread(self.store.get, id))
        await in_thread(self.store.decide, id, revision, None if state == "pending" else state, correction, by, pages)
        return await self.record(id)

    async def add(self, call: Call, reply: Reply) -> Reply:
        """Keep an upload. The answer gets `ids`, by which the page opens its documents."""
        answer = json.loads(reply.body)
        if reply.status == 400:
            return reply
        if not call.parameters.split:
            is_one = all(check["passed"] for check in answer["checks"] if check["name"] == "one_invoice")
            whole = call._replace(parameters=call.parameters.model_copy(update={"split": True}))
            contents = {"documents": [answer]} if is_one else json.loads((await self.workers.send(whole)).body)
            await self._keep(call, contents)
            return reply
        ids = [stored.id for stored in await self._keep(call, answer)]
        return reply._replace(body=json.dumps(answer | {"ids": ids}).encode())

    async def _keep(self, call: Call, contents: dict[str, Any]) -> list[Stored]:
        results, skipped = _results(contents), [Skipped(**each) for each in contents.get("skipped", ())]
        return await in_thread(self.store.add, call.name, call.data, results, skipped) if results else []

    async def split(self, id: str, revision: str, groups: Groups, by: str | None) -> list[str]:
        stored = await in_thread(self.store.get, id)
        results = await self._extract_again(stored, groups)
        return [each.id for each in await in_thread(self.store.split, id, revision, results, by)]

    async def file(self, stored: Stored) -> bytes:
        key = stored.id, stored.extracted.sha256
        return await self.files.get(key, lambda: in_thread(self.store.read, stored.id))

    async def work_on(self, stored: Stored, route: str, parameters: OnePart) -> Reply:
        """One of the routes that take a file, for this document's own pages."""
        part = Outcome(source=stored.extracted.source, file=stored.extracted.file, pages=stored.extracted.pages)
        parameters = parameters.model_copy(update={"part": part})
        if route != "read":
            return await self._send(stored, route, parameters)
        key = stored.extracted.sha256, *(page.number for page in part.pages)
        return await self.readings.get(key, lambda: self._send(stored, route, parameters))

    async def _send(self, stored: Stored, route: str, parameters: Parameters) -> Reply:
        with self.workers.place():
            return await self.workers.send(Call(route, await self.file(stored), stored.extracted.file, parameters))

    async def _page_texts(self, stored: Stored) -> list[PageText]:
        """They only help, so a document whose file is gone, or that is long, is decided without them."""
        if not 0 < len(stored.extracted.pages) <= FEW_PAGES:
            return []
        try:
            reply = await self.work_on(stored, "read", OnePart())
        except Refusal as refusal:
            if refusal.status == 503:
                raise
            return []
        return Reading.model_validate_json(reply.body).page_texts() if reply.status == 200 else []

    async def _extract_again(self, stored: Stored, groups: Groups | None) -> Sequence[Extraction]:
        """The documents of its PDF or image alone, though that may have come in a mail or a zip with many more."""
        old = stored.extracted
        given = Extracting(split=True, groups={old.sha256 or "": list(map(list, groups))} if groups else {})
        with self.workers.place():
            data = await in_thread(member_bytes, await self.file(stored), old.source[len(old.file) + 1 :])
            reply = await self.workers.send(Call("extract", data, old.file, given, is_kept=True))
        if reply.status != 200:
            raise Refusal(reply.status, **json.loads(reply.body)["error"])
        return _results(json.loads(reply.body))


def _results(contents: dict[str, Any]) -> list[Extraction]:
    return [parse_extraction(json.dumps(document)) for document in contents["documents"]]
