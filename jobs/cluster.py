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
from contextlib import contextmanager, nullcontext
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
    address = os.environ.get("RAY_ADDRESS") or "local"
    if address.startswith(("http://", "https://")):
        raise UsageError(
            f"RAY_ADDRESS names a job server, {address}. To run there, put `ray job submit --` before the job's "
            "script. To run on this machine, unset RAY_ADDRESS."
        )
    is_private = address == "local"
    with private_settings() if is_private else nullcontext():
        import ray

        if ray.is_initialized():
            return
        options = {"address": "local", "include_dashboard": False} | local_options if is_private else {}
        try:
            ray.init(**{"logging_level": logging.WARNING} | options)
        except Exception as error:  # Ray has no one class for these
            what = "Ray cannot be started" if is_private else f"The Ray at {address} cannot be joined"
            raise UsageError(f"{what}: {first_line(error)}") from error


def first_line(error: Exception) -> str:
    """Ray's messages go on with tracebacks and logs."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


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
    return on_cpu_nodes(dataset)


def on_cpu_nodes(dataset: Any) -> Any:
    """Cap what a dataset asks of the autoscaler at the CPUs of the machines without a GPU.

    A larger demand would launch GPU machines, and one above the whole cluster's maximum would launch nothing.
    """
    import ray.data

    if cpus := cpu_limit(launcher_config()):
        cpus = max(cpus, ray.cluster_resources().get("CPU", 0))  # machines that are already running may be used
        dataset.context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(cpu=cpus, gpu=0)
    return dataset


def launcher_config() -> dict[str, Any]:
    """The cluster.yaml that `ray up` leaves on the head, where a submitted job runs. It is empty on any other Ray."""
    import yaml

    file = Path.home() / "ray_bootstrap_config.yaml"
    is_joined = os.environ.get("RAY_ADDRESS", "local") != "local"
    return (yaml.safe_load(file.read_bytes()) or {}) if is_joined and file.exists() else {}


def startable_nodes(config: dict[str, Any]) -> list[dict[str, float]]:
    """The resources of each worker that its type's limit allows. Ray's API knows only the nodes that are alive."""
    types = config.get("available_node_types", {}).values()
    return [each.get("resources", {}) for each in types for _ in range(each.get("max_workers", 0))]


def cpu_limit(config: dict[str, Any]) -> float | None:
    """The CPUs of the head and of all workers without a GPU. None if the file gives no such workers."""
    sizes = sorted(node.get("CPU", 0) for node in startable_nodes(config) if not node.get("GPU"))
    if not sizes:
        return None
    head = config["available_node_types"][config["head_node_type"]].get("resources", {})
    return head.get("CPU", 0) + sum(sizes[: config.get("max_workers")])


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
