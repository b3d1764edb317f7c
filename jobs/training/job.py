"""The driver: it checks the call, claims the destination, and has Ray Train run the workers."""

import hashlib
import json
import logging
import os
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import ray
from ray._private.state import available_resources_per_node
from ray.train import FailureConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.jobs import cluster, manifest
from seetell.jobs.training import files, plan
from seetell.jobs.training.worker import OwnGroup, work
from seetell.models.training.recipe import Request

log = logging.getLogger(__name__)
RESTARTS = 5  # of the workers, each from the last save
THREADS = 8  # at most, for one worker: small networks gain nothing from more


def run_training(
    job: str, model: str, request: Request, out: str | None = None, steps: int | None = None,
    save_every: int | None = None, workers: int | None = None, loaders: int | None = None,
) -> str:  # fmt: skip
    """Train, or go on training. Returns the destination."""
    request = replace(request, data={name: cluster.absolute(place) for name, place in request.data.items()})
    if request.init and (storage.is_s3(request.init) or os.path.isdir(request.init)):
        request = replace(request, init=cluster.absolute(request.init))
    stages = plan.stages(job, model, request, steps, save_every)
    inputs = [*request.data.values(), request.init or ""]
    for place in request.data.values():
        if not storage.is_s3(place) and not os.path.exists(place):
            raise UsageError(f"{place} does not exist.")
    if not any(map(storage.is_s3, inputs)):
        for stage in stages:
            stage.build()  # a recipe refuses a wrong value here, before anything is written

    settings = {"job": job, "model": model, "steps": steps, **asdict(stages[0].request)}
    digests = {name: files.digest(place, cluster.absolute(out or "/")) for name, place in request.data.items()}
    settings["data"] = digests  # not the paths, which differ from machine to machine
    mark = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:6]
    # Before `connect`, because only the driver's node has to see it.
    destination = cluster.lasting(out or str(Path.home() / "seetell-runs" / f"{model}-{request.preset}-{mark}"))
    manifest.claim(destination, "run.json", settings)
    log.info("Training %s into %s", model, destination)

    cluster.connect()
    for place in filter(os.path.isabs, inputs):
        cluster.check_shared(place, place)
    scaling, loaders = _scaling(workers, loaders)
    log.info(
        "Workers: %d on %s, with %d loaders each.", scaling.num_workers, "GPUs" if scaling.use_gpu else "CPUs", loaders
    )
    config = {"stages": stages, "loaders": loaders}
    config["destination"] = files.Destination(destination, ray.get_runtime_context().get_node_id())
    # Ray Train's own storage is new each time: it would resume whatever run had the same name.
    with tempfile.TemporaryDirectory() as bookkeeping:
        run = RunConfig(f"{model}-{mark}", bookkeeping, failure_config=FailureConfig(max_failures=RESTARTS))
        trainer = TorchTrainer(
            work, train_loop_config=config, torch_config=OwnGroup(), scaling_config=scaling, run_config=run
        )
        outcome = trainer.fit().return_value
    if isinstance(outcome, UsageError):
        if not any(storage.starting(f"{destination}/state/")):
            storage.delete(f"{destination}/run.json")  # nothing was learned, so the mended call may have the place
        raise outcome
    print(json.dumps({"out": destination, "figures": outcome}))
    return destination


def _scaling(workers: int | None, loaders: int | None) -> tuple[ScalingConfig, int]:
    """A worker for each GPU, with the other cores as its loaders; without GPUs, a worker for each node."""
    total = ray.cluster_resources()
    if gpus := int(total.get("GPU", 0)):
        workers = workers or gpus
        spare = max(0, min(THREADS, int(total["CPU"]) // workers - 2))
        scaling = ScalingConfig(num_workers=workers, use_gpu=True, resources_per_worker={"CPU": 1, "GPU": 1})
        return scaling, spare if loaders is None else loaders
    free = [node["CPU"] for node in available_resources_per_node().values() if node.get("CPU", 0) >= 1] or [1]
    workers, loaders = workers or len(free), loaders or 0
    share = min(free) / -(-workers // len(free))
    cpus = min(THREADS, share - loaders)
    cpus = int(cpus) if cpus >= 1 else int(100 * share / (1 + 2 * loaders)) / 100
    return ScalingConfig(num_workers=workers, resources_per_worker={"CPU": cpus}), loaders
