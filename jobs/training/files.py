"""A run's files: its inputs, and the destination in which all of its state lives, so that any worker may die."""

import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ray
from filelock import FileLock

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.jobs import cluster
from seetell.models.training import checkpoint, curves
from seetell.models.training.recipe import Request

DOWNLOADS = 16  # at once


@dataclass(frozen=True)
class Destination:
    """The model's files, with `state/STAGE/` and `tensorboard/STAGE/` beside them.

    A folder is reached through the driver's node, so the nodes need no shared file system for it.
    """

    place: str
    node: str

    def fetch(self, stage: str, scratch: Path) -> None:
        state = f"{self.place}/state/{stage}/{checkpoint.FILE}"
        if self._call(storage.find, state):
            (scratch / checkpoint.FILE).write_bytes(self._call(storage.read, state))

    def publish(self, stage: str, scratch: Path) -> None:
        """Move what the loop wrote. The state goes last: once it is there, so is all that it stands for."""
        for path in sorted(filter(Path.is_file, scratch.rglob("*")), key=lambda path: path.name == checkpoint.FILE):
            name = path.relative_to(scratch).as_posix()
            if name == checkpoint.FILE:
                name = f"state/{stage}/{name}"
            elif path.parent.name == curves.FOLDER:
                name = f"{curves.FOLDER}/{stage}/{path.name}"
            self._call(storage.write, f"{self.place}/{name}", path.read_bytes())
            path.unlink()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if storage.is_s3(self.place) or ray.get_runtime_context().get_node_id() == self.node:
            return function(*arguments)
        return ray.get(cluster.on_node(function, self.node).remote(*arguments))


def digest(place: str, destination: str) -> str:
    """What tells changed data: a file's content, or the names and sizes in a folder."""
    if storage.find(place):
        return hashlib.sha256(storage.read(place)).hexdigest()[:12]
    summary = hashlib.sha256()
    for file in storage.listing([place]):
        if not file.location.startswith(f"{destination}/") and not storage.HIDDEN.search(file.location[len(place) :]):
            summary.update(os.fsencode(f"{file.location[len(place) :]} {file.size}\n"))
    return summary.hexdigest()[:12]


@contextmanager
def download_cache() -> Iterator[Path]:
    """The path at which each node keeps this run's copy of its S3 inputs, until the run ends."""
    cache = Path(tempfile.gettempdir(), f"seetell-inputs-{uuid.uuid4().hex}")
    try:
        yield cache
    finally:
        nodes = [node["NodeID"] for node in ray.nodes() if node["Alive"]]
        ray.get([cluster.on_node(shutil.rmtree, node, soft=True).remote(cache, True) for node in nodes])


def downloaded(request: Request, cache: Path) -> Request:
    """The request with a local copy in place of each s3:// address, because recipes read files.

    A node's workers and loaders share the copy: the first one makes it, and the others wait.
    """

    def local(name: str, place: str) -> str:
        if not storage.is_s3(place):
            return place
        cache.mkdir(0o700, exist_ok=True)
        copy, done = cache / name / Path(place).name, cache / f"{name}.done"
        with FileLock(cache / f"{name}.lock"):
            if not done.exists():
                _download(place, copy)
                done.touch()
        return str(copy)

    data = {name: local(f"data-{name}", place) for name, place in request.data.items()}
    return replace(request, data=data, init=request.init and local("init", request.init))


def _download(place: str, copy: Path) -> None:
    def fetch(file: storage.Document) -> None:
        path = Path(os.path.normpath(f"{copy}/{file.location[len(place) :]}"))
        if file.size and path.is_relative_to(copy) and path.name != checkpoint.FILE:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(storage.read(file.location))

    for _ in ahead(fetch, storage.listing([place]), DOWNLOADS):
        pass
