"""The web application in one process with no Ray, as `seetell review` runs it."""

import contextlib
import socket

import uvicorn

from seetell.destination import ReviewStore
from seetell.extractor import Extractor
from seetell.serve.guard import Access
from seetell.serve.metrics import Metrics
from seetell.serve.options import Options
from seetell.serve.web import web_app
from seetell.serve.workers import Threads

QUEUE = 64  # pictures, words and uploads in hand, for all who are reviewing


def plain_server(options: Options, access: Access, store: ReviewStore | None) -> uvicorn.Server:
    workers = Threads(Extractor(options.worker_settings), options.capacity)
    app = web_app(options, access, workers, Metrics(lambda: workers.admitted), store)
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off", ws="none"))


def run(server: uvicorn.Server, listening: socket.socket) -> None:
    """Until it is interrupted. uvicorn raises the signal again once it has finished the requests in hand."""
    with contextlib.suppress(KeyboardInterrupt):
        server.run([listening])
