"""The HTTP side of the Ray Serve application. It holds no model, so it answers however busy the replicas are."""

import asyncio
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from ray import serve

from seetell.serve import intake
from seetell.serve.allow import Allowed
from seetell.serve.batches import Batch, Batches, Order
from seetell.serve.dispatch import NO_REPLICA, Dispatcher
from seetell.serve.exposure import keep_replica_on_node_address
from seetell.serve.guard import Access
from seetell.serve.metrics import Metrics
from seetell.serve.options import Options
from seetell.serve.refusal import Refusal, causes
from seetell.serve.review.destination import open_for_uploads
from seetell.serve.web import web_app


class Health(BaseModel):
    status: str = "ok"
    replicas: int


class Gateway:
    def __init__(self, replicas: Any, options: Options, access: Access) -> None:
        keep_replica_on_node_address()
        self.options, self.access = options, access
        self.dispatcher = Dispatcher(replicas, options.capacity)
        self.batches = Batches(Allowed(options.allow), options.settings)
        self.metrics = Metrics(lambda: self.dispatcher.admitted)
        self.store = open_for_uploads(options.keep, options.settings) if options.keep else None
        self.application = serve.get_replica_context().app_name

    def __serve_build_asgi_app__(self) -> FastAPI:
        router, posted = APIRouter(), causes(400, 401, 403, 413, 415, 422, 503)
        order = intake.request_body({intake.JSON: {"schema": Order.model_json_schema()}})
        router.post("/v1/batches", status_code=202, responses=posted, openapi_extra=order)(self.start_a_batch)
        router.get("/v1/batches/{id}", responses=causes(401, 404, 422))(self.follow_a_batch)
        router.get("/metrics", summary="Metrics for Prometheus", response_class=Response)(self.prometheus)
        app = web_app(self.options, self.access, self.dispatcher, self.metrics, self.store, [router])
        app.get("/health", summary="Whether a replica is running", responses=causes(503))(self.health)
        return app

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
