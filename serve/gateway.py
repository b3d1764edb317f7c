"""The HTTP side. It holds no model, so it answers at once however busy the replicas are."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from ray import serve
from starlette.exceptions import HTTPException

from seetell.serve import intake
from seetell.serve.allow import Allowed
from seetell.serve.assets import assets
from seetell.serve.batches import Batch, Batches, Order
from seetell.serve.dispatch import NO_REPLICA, Dispatcher
from seetell.serve.exposure import keep_replica_on_loopback
from seetell.serve.guard import Access, Guard
from seetell.serve.metrics import Metrics
from seetell.serve.options import Options
from seetell.serve.refusal import Refusal, Refused
from seetell.serve.routes import ROUTES

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
STATUSES = {None: 200, "internal": 500}  # by a result's error code; any other is the document's fault
CAUSES = {
    400: "The request is malformed.",
    401: "The API key is missing or wrong.",
    403: "The place is not under --allow, or the Host or Origin is foreign.",
    404: "There is no such batch.",
    413: "The body or the document is past the limit.",
    415: "The body is of another media type.",
    422: "The document, or a batch's source or destination, cannot be used.",
    503: "The server is full. Retry-After says when to try again.",
}


class Health(BaseModel):
    status: str = "ok"
    replicas: int


class Gateway:
    def __init__(self, workers: Any, options: Options, access: Access) -> None:
        if access.loopback:
            keep_replica_on_loopback()
        self.options, self.access, self.allowed = options, access, Allowed(options.allow)
        self.dispatcher, self.batches = Dispatcher(workers, options.capacity), Batches(self.allowed, options.settings)
        self.metrics = Metrics(lambda: self.dispatcher.admitted)
        self.application = serve.get_replica_context().app_name

    def __serve_build_asgi_app__(self) -> FastAPI:
        # FastAPI's own documentation pages would load their scripts from elsewhere.
        app = FastAPI(title="seetell", version="1", docs_url=None, redoc_url=None)
        app.include_router(self._api())
        app.get("/health", summary="Whether a replica is running", responses=_causes(503))(self.health)
        files = assets(threshold=self.options.settings.review_threshold, maxBytes=self.options.max_bytes)
        for path, data in files.items():
            route = "/" + re.sub(r"(index)?\.html", "", path)
            app.get(route, include_in_schema=False)(_file(data, MEDIA_TYPES[PurePath(path).suffix]))
        app.exception_handler(HTTPException)(_framework_refusal)
        app.add_middleware(Guard, self.access, self.options.max_bytes)
        app.add_middleware(self.metrics.middleware)
        return app

    def _api(self) -> APIRouter:
        keyed = [Depends(HTTPBearer(auto_error=False))] if self.access.key_digest else []  # the guard enforces it
        api, posted = APIRouter(dependencies=keyed), _causes(400, 401, 403, 413, 415, 422, 503)
        for name, route in ROUTES.items():
            api.post(
                f"/v1/{name}",
                name=name,
                summary=route.summary,
                response_model=route.result,
                responses=posted,
                openapi_extra=_body(intake.request_bodies(name)),
            )(self._document(name))
        order = _body({intake.JSON: {"schema": Order.model_json_schema()}})
        api.post("/v1/batches", status_code=202, responses=posted, openapi_extra=order)(self.start_a_batch)
        api.get("/v1/batches/{id}", responses=_causes(401, 404, 422))(self.follow_a_batch)
        api.get("/metrics", summary="Metrics for Prometheus", response_class=Response)(self.prometheus)
        return api

    def _document(self, route: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            with self.dispatcher.place():
                call = await intake.take(route, request, self.allowed, self.options.max_bytes)
                reply = await self.dispatcher.send(call)
            self.metrics.pages.inc(reply.pages)
            if reply.error_code:
                self.metrics.failures.labels(reply.error_code).inc()
            return Response(reply.body, STATUSES.get(reply.error_code, 422), media_type=intake.JSON)

        return answer

    async def start_a_batch(self, request: Request, response: Response) -> Batch:
        given = await intake.json_object(request, 'Send JSON such as {"source": "s3://b/in/", "out": "s3://b/out/"}.')
        batch = await asyncio.to_thread(self.batches.start, intake.checked(Order, given))
        response.headers["Location"] = f"{request.url.path}/{batch.id}"
        return batch

    async def follow_a_batch(self, id: str) -> Batch:
        return await asyncio.to_thread(self.batches.find, id)

    async def health(self) -> Health:
        if not (replicas := await self._replicas()):
            raise Refusal(*NO_REPLICA)
        return Health(replicas=replicas)

    async def prometheus(self) -> Response:
        self.metrics.replicas.set(await self._replicas())
        return Response(generate_latest(self.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def _replicas(self) -> int:
        status = await asyncio.to_thread(serve.status)
        return status.applications[self.application].deployments["Worker"].replica_states.get("RUNNING", 0)


def _causes(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refused, "description": CAUSES[status]} for status in statuses}


def _body(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}


def _file(data: bytes, media_type: str) -> Callable[[], Awaitable[Response]]:
    async def answer() -> Response:
        return Response(data, media_type=media_type)

    return answer


async def _framework_refusal(_: Request, error: HTTPException) -> Response:
    code = {404: "not_found", 405: "method"}.get(error.status_code, "bad_request")
    response = Refusal(error.status_code, code, error.detail).response()
    response.headers.update(error.headers or {})
    return response
