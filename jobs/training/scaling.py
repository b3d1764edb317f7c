"""How many workers a run gets, on which processors, and how many loaders draw each one's batches."""

import os

import ray
from ray._private.state import available_resources_per_node
from ray.train import ScalingConfig

from seetell.core.errors import UsageError
from seetell.jobs import cluster

THREADS = 8  # at most, for one worker: small networks gain nothing from more
LOADERS = 8  # at most, for one GPU


def choose_scaling(workers: int | None, gpus: int | None, loaders: int | None) -> tuple[ScalingConfig, int]:
    """A worker for each GPU that the cluster has or can start; without any, a worker for each node."""
    joined = os.environ.get("RAY_ADDRESS", "local") != "local"
    config = cluster.launcher_config()
    startable = [node for node in cluster.startable_nodes(config) if node.get("GPU")][: config.get("max_workers")]
    alive = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    most = max(int(sum(node.get("GPU", 0) for node in nodes)) for nodes in (alive, startable))
    if gpus is None:
        gpus = most and (workers or most)
    if not gpus:
        return _on_cpus(workers, loaders or 0)
    if gpus > most and (config or not joined):  # another autoscaler, such as KubeRay's, may yet bring them
        raise UsageError(f"{gpus} GPUs are asked for, and this Ray has or can start {most}. Lower --gpus or --workers.")
    cores = min((int(node.get("CPU", 0) / node["GPU"]) for node in alive + startable if node.get("GPU")), default=0)
    scaling = ScalingConfig(num_workers=gpus, use_gpu=True, resources_per_worker={"CPU": 1, "GPU": 1})
    return scaling, max(0, min(LOADERS, cores - 2)) if loaders is None else loaders


def _on_cpus(workers: int | None, loaders: int) -> tuple[ScalingConfig, int]:
    free = [node["CPU"] for node in available_resources_per_node().values() if node.get("CPU", 0) >= 1] or [1]
    workers = workers or len(free)
    share = min(free) / -(-workers // len(free))
    cpus = min(THREADS, share - loaders)
    cpus = int(cpus) if cpus >= 1 else int(100 * share / (1 + 2 * loaders)) / 100
    return ScalingConfig(num_workers=workers, resources_per_worker={"CPU": cpus}), loaders
