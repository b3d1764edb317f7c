"""Getting hold of a Ray, and making sure that a job's output outlives the job."""

import atexit
import logging
import os
import secrets
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.storage import absolute
from seetell.settings import Settings

LASTING_PLACES = "Use an s3:// prefix, or an absolute path on a file system that every node mounts."


def connect(**local_options: Any) -> None:
    """Join the user's Ray (RAY_ADDRESS, which `ray job submit` sets), or start a private one on loopback.

    `local_options` go to `ray.init` for a private Ray only.
    """
    if os.environ.get("RAY_ADDRESS", "local") != "local":
        import ray

        if not ray.is_initialized():
            with storage.refusing(f"The Ray at {os.environ['RAY_ADDRESS']} cannot be joined"):
                ray.init(logging_level=logging.WARNING)
        return
    with private_settings():
        import ray

        if not ray.is_initialized():
            ray.init("local", **{"include_dashboard": False, "logging_level": logging.WARNING} | local_options)


@contextmanager
def private_settings() -> Iterator[None]:
    """Ray nodes started inside this listen on loopback only, want a token, and call nobody."""
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    if "RAY_AUTH_TOKEN_PATH" not in os.environ:
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    from ray._private import ray_constants

    ray_constants.ENABLE_RAY_CLUSTER = False  # the variable is read on import, which the caller may have done

    # A head probes cloud metadata addresses unless its home has this file. Links to all else in the real home
    # keep the user's AWS settings and caches working in the workers.
    real, home = Path.home(), Path(tempfile.mkdtemp(prefix="seetell-home-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    for path in real.glob("*"):
        if not (home / path.name).exists():
            (home / path.name).symlink_to(path)
    os.environ["HOME"] = str(home)
    try:
        yield
    finally:
        os.environ["HOME"] = str(real)


def on_node(target: Any, node: str | None = None, soft: bool = False) -> Any:
    """A function or class as Ray's remote one, which takes no CPU and runs on that node, or else on this one."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    there = NodeAffinitySchedulingStrategy(node or ray.get_runtime_context().get_node_id(), soft=soft)
    return ray.remote(num_cpus=0, scheduling_strategy=there)(target)


class Blocking:
    """An actor whose methods are called like a local object's."""

    def __init__(self, actor: Any) -> None:
        self.actor = actor

    def __getattr__(self, method: str) -> Callable[..., Any]:
        import ray

        if method.startswith("_"):  # pickle looks for such names before `actor` is set
            raise AttributeError(method)
        return lambda *arguments: ray.get(getattr(self.actor, method).remote(*arguments))


def blocks(items: list[dict[str, Any]]) -> Any:
    """A dataset with a block for each item. It is silent, as Ray's progress would count blocks and not documents."""
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    dataset.context.enable_progress_bars = False
    return dataset


def is_temporary(path: str) -> bool:
    """Whether this lies in Ray's copy of a `--working-dir`, which Ray deletes."""
    return not storage.is_s3(path) and "working_dir_files" in Path(path).resolve().parts


def base() -> str:
    """What a relative path needs before it in a worker, which may have another current directory than the driver.

    Ray's copy of a working directory needs nothing: it has a new path for each job, and every worker starts in it.
    """
    return "" if is_temporary(os.getcwd()) else os.getcwd()


def anchored(settings: Settings) -> Settings:
    """With each local file and folder as a worker finds it."""
    named = settings.model_dump(
        include={"reader", "model", "marks_model", "vendors", "learn_from"}, exclude_defaults=True
    )
    found = {name: os.path.join(base(), path) for name, path in named.items() if os.path.exists(path)}
    return settings.model_copy(update=found)


def lasting(destination: str) -> str:
    """The absolute destination, once it is known to be writable, to outlive the job, and to be one for all nodes.

    Call it after `connect`. Before, it makes every check but the last.
    """
    destination = absolute(destination)
    if is_temporary(destination):
        raise UsageError(f"{destination} is in Ray's temporary working directory, and would vanish. {LASTING_PLACES}")
    probe = f"{destination}/.probe-{uuid.uuid4().hex}"
    with storage.refusing(f"{destination} cannot be written"):
        storage.write(probe, b"")
        try:
            check_shared(destination, probe)
        finally:
            storage.delete(probe)
    return destination


def check_shared(place: str, witness: str) -> None:
    """Refuse a local place unless every node sees `witness`, a file in it."""
    ray = sys.modules.get("ray")
    if storage.is_s3(place) or not ray or not ray.is_initialized():
        return
    here = ray.get_runtime_context().get_node_id()
    others = [node for node in ray.nodes() if node["Alive"] and node["NodeID"] != here]
    # Soft, so that a node which dies just now does not fail the job.
    seen = ray.get([on_node(lambda: os.path.exists(witness), node["NodeID"], soft=True).remote() for node in others])
    for node, sees in zip(others, seen, strict=True):
        if not sees:
            address = node["NodeManagerAddress"]
            raise UsageError(f"{place} is a local path that the node at {address} does not share. {LASTING_PLACES}")
