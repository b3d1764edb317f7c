"""Bulk jobs started over HTTP.

Each is driven by a detached actor and keeps its record in its destination, which its id names. So no replica holds
anything of it.
"""

import base64
import os
import re
import secrets
import threading
import time
from contextlib import suppress

import ray
from pydantic import BaseModel, ConfigDict, Field

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.storage import read_if_there
from seetell.jobs import bulk
from seetell.serve.allow import Allowed
from seetell.serve.refusal import Refusal
from seetell.settings import Settings

NAMESPACE = "seetell-batches"
AT_ONCE = 4  # batches; they share the cluster, and each driver takes memory that Ray does not count
LOST = "Ray stopped before the batch ended. Post it again to finish it."


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(description="A prefix, folder or glob, under --allow.")
    out: str = Field(description="A prefix or folder for the Parquet files, under --allow.")


class Batch(bulk.Summary):
    id: str
    source: str
    out: str

    def save(self, **changes: object) -> None:
        record = self.model_copy(update=changes | {"updated": time.time()})
        storage.write(_record(self.id), record.model_dump_json().encode())


class Batches:
    """Both methods block."""

    def __init__(self, allowed: Allowed, settings: Settings) -> None:
        self.allowed, self.settings, self.starting = allowed, settings, threading.Lock()

    def start(self, order: Order) -> Batch:
        self.allowed.check(order.source)
        self.allowed.check(order.out)
        place = base64.urlsafe_b64encode(order.out.encode()).decode().rstrip("=")
        batch = Batch(id=f"{secrets.token_hex(6)}-{place}", source=order.source, out=order.out)
        self.allowed.check(_record(batch.id))
        try:
            files = storage.listing([order.source])
            for file in () if storage.is_s3(order.source) else files:
                self.allowed.check(file.uri)  # a link may lead out
            with self.starting, storage.refusing(f"{order.out} cannot be written"):
                if len(_running()) >= AT_ONCE:
                    raise Refusal(503, "overloaded", f"{AT_ONCE} batches are running. Try again when one has ended.")
                batch.save()
                Driver.options(name=batch.id, namespace=NAMESPACE, lifetime="detached").remote(batch, self.settings)
        except UsageError as error:
            raise Refusal(422, "bad_batch", str(error)) from None
        return batch

    def find(self, id: str) -> Batch:
        running = id in _running()  # asked first, as a driver writes its last record before it ends
        try:
            self.allowed.check(record := _record(id))
            batch = Batch.model_validate_json(read_if_there(record) or b"")
        except ConnectionError as error:
            raise Refusal(503, "storage", f"{error.strerror}.") from None
        except (Refusal, OSError, ValueError):
            raise Refusal(404, "not_found", "There is no such batch.") from None
        if batch.state == "running" and not running:
            batch.state, batch.error = "stopped", LOST
        return batch


def _record(id: str) -> str:
    if not (parts := re.fullmatch(r"([0-9a-f]{12})-([\w-]+)", id)):
        raise ValueError(id)
    out = base64.urlsafe_b64decode(parts[2] + "==").decode()
    return f"{out.rstrip('/')}/_seetell/batches/{parts[1]}.json"


def _running() -> set[str]:
    return {actor["name"] for actor in ray.util.list_named_actors(True) if actor["namespace"] == NAMESPACE}


class _Driver:
    """Its work starts in the constructor, which Ray runs again if the actor's node is lost. The job then resumes."""

    def __init__(self, batch: Batch, settings: Settings) -> None:
        context = ray.get_runtime_context()
        os.environ["RAY_ADDRESS"] = context.gcs_address  # or the job would prepare a Ray of its own
        self.batch, self.settings, self.actor = batch, settings, context.current_actor
        threading.Thread(target=self._drive).start()

    def _drive(self) -> None:
        batch = self.batch
        try:
            batch.save(**dict(bulk.run([batch.source], batch.out, self.settings, on_progress=self._note)))
        except Exception as error:
            with suppress(OSError):
                reason = str(error) if isinstance(error, UsageError) else type(error).__name__
                self.batch.save(state="stopped", error=reason)
        finally:
            ray.kill(self.actor)

    def _note(self, summary: bulk.Summary) -> None:
        self.batch = self.batch.model_copy(update=dict(summary))
        self.batch.save()


Driver = ray.remote(num_cpus=0, max_restarts=3)(_Driver)
