"""The web application that both servers run: the page's files, the routes, and the guard before them."""

import re
from collections.abc import Awaitable, Callable, Sequence
from pathlib import PurePath

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from seetell.destination import ReviewStore
from seetell.serve.assets import assets
from seetell.serve.documents import DocumentApi
from seetell.serve.guard import Access, Guard
from seetell.serve.metrics import Metrics
from seetell.serve.options import Options
from seetell.serve.refusal import Refusal, malformed
from seetell.serve.review.api import review_router
from seetell.serve.review.kept import KeptDocuments
from seetell.serve.workers import Workers

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def web_app(
    options: Options,
    access: Access,
    workers: Workers,
    metrics: Metrics,
    store: ReviewStore | None,
    further: Sequence[APIRouter] = (),
) -> FastAPI:
    """Without a `store` it keeps nothing. `further` are the routes that only one of the servers has."""
    kept = KeptDocuments(store, workers) if store else None
    # FastAPI's own documentation pages would load their scripts from elsewhere.
    app = FastAPI(title="seetell", version="1", docs_url=None, redoc_url=None)
    keyed = [Depends(HTTPBearer(auto_error=False))] if access.key_digest else []  # for OpenAPI; the guard enforces it
    for router in DocumentApi(options, workers, metrics, kept).router(), *further:
        app.include_router(router, dependencies=keyed)
    app.include_router(review_router(options, access, kept), include_in_schema=False)
    files = assets(threshold=options.settings.review_threshold, maxBytes=options.max_bytes, hasDestination=bool(kept))
    for path, data in files.items():
        route = "/" + re.sub(r"(index)?\.html", "", path)
        app.get(route, include_in_schema=False)(_file(data, MEDIA_TYPES[PurePath(path).suffix]))
    app.exception_handler(HTTPException)(_framework_refusal)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.add_middleware(Guard, access, options.max_bytes, options.capacity * options.max_bytes)
    app.add_middleware(metrics.middleware)
    return app


def _file(data: bytes, media_type: str) -> Callable[[], Awaitable[Response]]:
    async def answer() -> Response:
        return Response(data, media_type=media_type)

    return answer


async def _framework_refusal(_: Request, error: HTTPException) -> Response:
    code = {404: "not_found", 405: "method"}.get(error.status_code, "bad_request")
    response = Refusal(error.status_code, code, error.detail).response()
    response.headers.update(error.headers or {})
    return response


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    return malformed(error.errors()).response()
