"""`POST /v1/extract` and the other routes that take a file."""

import asyncio
from collections.abc import Awaitable, Callable

from fastapi import APIRouter, Request, Response

from seetell.core.result import Extraction
from seetell.serve import intake
from seetell.serve.allow import Allowed
from seetell.serve.metrics import Metrics
from seetell.serve.options import Options
from seetell.serve.refusal import causes
from seetell.serve.review.kept import KeptDocuments
from seetell.serve.routes import ROUTES, Call, Documents
from seetell.serve.workers import Workers


class DocumentApi:
    def __init__(self, options: Options, workers: Workers, metrics: Metrics, kept: KeptDocuments | None) -> None:
        self.workers, self.metrics, self.kept = workers, metrics, kept
        self.allowed, self.max_bytes = Allowed(options.allow), options.max_bytes

    def router(self) -> APIRouter:
        router = APIRouter()
        for name, route in ROUTES.items():
            router.post(
                f"/v1/{name}",
                name=name,
                summary=route.summary,
                response_model=Extraction | Documents if name == "extract" else route.result,
                responses=causes(400, 401, 403, 413, 415, 422, 503),
                openapi_extra=intake.request_body(intake.request_bodies(name)),
            )(self._handler(name))
        return router

    def _handler(self, route: str) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            self.workers.check_room()  # a full server does not wait for the body
            name, upload, parameters = await intake.receive(route, request)
            with self.workers.place():
                is_kept = bool(self.kept) and route == "extract" and upload is not None
                call = Call(route, await self._fetch(name) if upload is None else upload, name, parameters, is_kept)
                reply = await self.workers.send(call)
                if self.kept and is_kept:
                    reply = await self.kept.add(call, reply)
            self.metrics.pages.inc(reply.pages)
            for code in reply.failures:
                self.metrics.failures.labels(code).inc()
            return Response(reply.body, reply.status, media_type=intake.JSON)

        return answer

    async def _fetch(self, uri: str) -> bytes:
        self.allowed.check(uri)
        return await asyncio.to_thread(intake.fetch, uri, self.max_bytes)
