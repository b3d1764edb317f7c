"""The driver: it checks the call, claims the destination, and has Ray Train run the workers."""

import hashlib
import json
import logging
import os
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import ray
from ray.train import FailureConfig, RunConfig
from ray.train.torch import TorchTrainer

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.jobs import cluster, manifest
from seetell.jobs.training import files, plan
from seetell.jobs.training.scaling import choose_scaling
from seetell.jobs.training.worker import OwnGroup, work
from seetell.models.training.recipe import Request

log = logging.getLogger(__name__)
RESTARTS = 5  # of the workers, each from the last save


def run_training(
    job: str, model: str, request: Request, out: str | None = None, steps: int | None = None,
    save_every: int | None = None, workers: int | None = None, loaders: int | None = None, gpus: int | None = None,
) -> str:  # fmt: skip
    """Train, or go on training. Returns the destination."""
    if gpus and workers not in (None, gpus):
        raise UsageError("There is one worker for each GPU, so give --gpus or --workers, not both.")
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
    runs = os.environ.get("SEETELL_RUNS", "").rstrip("/") or Path.home() / "seetell-runs"
    # Before `connect`, because only the driver's node has to see it.
    destination = cluster.lasting(out or f"{runs}/{model}-{request.preset}-{mark}")
    manifest.claim(destination, "run.json", settings)
    log.info("Training %s into %s", model, destination)

    cluster.connect()
    for place in filter(os.path.isabs, inputs):
        cluster.check_shared(place, place)
    scaling, loaders = choose_scaling(workers, gpus, loaders)
    log.info(
        "Workers: %d on %s, with %d loaders each.", scaling.num_workers, "GPUs" if scaling.use_gpu else "CPUs", loaders
    )
    config: dict[str, Any] = {"stages": stages, "loaders": loaders}
    config["destination"] = files.Destination(destination, ray.get_runtime_context().get_node_id())
    # Ray Train's own storage is new each time: it would resume whatever run had the same name.
    with tempfile.TemporaryDirectory() as bookkeeping, files.download_cache() as config["cache"]:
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
