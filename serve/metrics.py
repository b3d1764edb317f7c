"""What the gateway counts, for Prometheus."""

import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BUCKETS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)  # seconds


class Metrics:
    def __init__(self, admitted: Callable[[], int]) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("seetell_requests", "Requests answered.", ["route", "status"], registry=own)
        self.seconds = Histogram("seetell_request_seconds", "Time to answer.", ["route"], buckets=BUCKETS, registry=own)
        self.pages = Counter("seetell_pages", "Pages read.", registry=own)
        self.failures = Counter("seetell_failed_documents", "Documents that failed.", ["code"], registry=own)
        self.replicas = Gauge("seetell_replicas", "Model replicas that are running.", registry=own)
        Gauge("seetell_queue", "Documents in hand or waiting.", registry=own).set_function(admitted)

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def counting(scope: Scope, receive: Receive, send: Send) -> None:
            start = time.perf_counter()

            async def noted(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = getattr(scope.get("route"), "path", "none")  # never the caller's own text
                    self.requests.labels(route, message["status"]).inc()
                    self.seconds.labels(route).observe(time.perf_counter() - start)
                await send(message)

            await app(scope, receive, noted)

        return counting
