"""The routes under /v1/review. They serve the page alone, and change with it."""

import getpass
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from seetell.core.corrections import Correction, apply_correction
from seetell.core.result import Review
from seetell.destination import Listing
from seetell.destination.decisions import AnyExtraction
from seetell.destination.export import Exported, export, export_results
from seetell.destination.rows import now
from seetell.destination.search import State
from seetell.serve import intake
from seetell.serve.guard import Access
from seetell.serve.options import Options
from seetell.serve.review.kept import KeptDocuments, in_thread
from seetell.serve.review.records import Corrected, Decided, Record, problems_of
from seetell.serve.routes import ROUTES

Download = Literal["results.xlsx", "results.csv", "results-items.csv", "results-taxes.csv"]
DESCENDING = ("added", "date", "total")
BYTES = "application/octet-stream"


class Signed(BaseModel):
    by: str | None = Field(default=None, max_length=100)


class Change(Signed):
    correction: Correction
    state: Decided


class Unkept(Change):
    extracted: AnyExtraction


class Save(Change):
    revision: str


class Split(Signed):
    revision: str
    groups: list[list[int]] = Field(min_length=1)


class Results(BaseModel):
    results: list[AnyExtraction]


def review_router(options: Options, access: Access, kept: KeptDocuments | None) -> APIRouter:
    router = APIRouter(prefix="/v1/review")

    @router.get("")
    async def describe() -> dict[str, str | None]:
        # Without a key the server is on loopback, so the person at the page is taken to be the one who started it.
        return {"destination": options.keep, "user": None if access.key_digest else _login_name()}

    if kept:
        _add_destination_routes(router, kept)
    else:
        _add_browser_routes(router, options.settings.locale)
    return router


def _login_name() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have none.
        return None


def _add_browser_routes(router: APIRouter, locale: str | None) -> None:
    """The browser keeps the documents, and sends along whatever the answer needs."""

    @router.post("/apply")
    async def apply(change: Unkept) -> Corrected:
        extracted, correction = change.extracted, change.correction
        review = None if change.state == "pending" else Review(state=change.state, by=change.by, at=now())
        result = await in_thread(apply_correction, extracted, correction, review, locale=locale)
        problems = await in_thread(problems_of, extracted, correction, locale)
        return Corrected(extracted=extracted, correction=correction, result=result, problems=problems)

    @router.post("/downloads/{name}")
    async def download(name: Download, given: Results) -> Response:
        return await in_thread(_exported, name, lambda to: export_results(given.results, to))


def _add_destination_routes(router: APIRouter, kept: KeptDocuments) -> None:
    store = kept.store

    @router.get("/documents")
    async def documents(
        state: Annotated[list[State], Query()], sort: str, limit: Annotated[int, Query(ge=1)], search: str = ""
    ) -> Listing:
        return await in_thread(store.search, state, search, sort, sort in DESCENDING, limit=limit)

    @router.get("/documents/{id}")
    async def document(id: str) -> Record:
        return await kept.open(id)

    @router.put("/documents/{id}")
    async def save(id: str, change: Save) -> Record:
        return await kept.save(id, change.revision, change.correction, change.state, change.by)

    @router.delete("/documents/{id}")
    async def remove(id: str) -> None:
        await in_thread(store.remove, id)

    @router.post("/documents/{id}/split")
    async def split(id: str, given: Split) -> list[str]:
        return await kept.split(id, given.revision, given.groups, given.by)

    @router.get("/documents/{id}/file")
    async def file(id: str) -> Response:
        return Response(await kept.file(await in_thread(store.get, id)), media_type=BYTES)

    @router.post("/documents/{id}/{route}")
    async def work(id: str, route: Literal["pages", "read", "ask", "marks"], request: Request) -> Response:
        parameters: Any = intake.checked(ROUTES[route].parameters, await intake.json_object(request, ""))
        reply = await kept.work_on(await in_thread(store.get, id), route, parameters)
        return Response(reply.body, reply.status, media_type=intake.JSON)

    @router.get("/downloads/{name}")
    async def download(name: Download) -> Response:
        return await in_thread(_exported, name, lambda to: export(store.destination.root, to))


def _exported(name: Download, write: Callable[[str], Exported]) -> Response:
    with TemporaryDirectory() as folder:
        write(f"{folder}/results{Path(name).suffix}")
        return Response(Path(folder, name).read_bytes(), media_type=BYTES)
