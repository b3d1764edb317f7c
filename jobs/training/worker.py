"""What runs on each of Ray Train's workers."""

import functools
import logging
import os
import pickle
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import ray
import ray.train
import torch
from ray.train.backend import Backend
from ray.train.collective import broadcast_from_rank_zero
from ray.train.torch import TorchConfig, get_device
from torch import distributed

from seetell.core.errors import UsageError
from seetell.jobs.training.files import Destination, downloaded
from seetell.jobs.training.plan import Stage
from seetell.models.runtime import cores
from seetell.models.training.loop import Figures, train
from seetell.models.training.recipe import Recipe

PLANNED_BLOCK, LOADER_BLOCK = 4096, 8  # batches in a block as it is planned, and in one task of a loader


class _Ungrouped(Backend):
    share_cuda_visible_devices = True


class OwnGroup(TorchConfig):
    """Leaves the process group to `_join_group`: Ray's would listen on every address of the machine."""

    @property
    def backend_cls(self) -> type[Backend]:
        return _Ungrouped


def work(config: dict[str, Any]) -> dict[str, Figures] | UsageError:
    """Each stage's last figures. A wrong call is returned and not raised, because Ray Train would try it again."""
    logging.getLogger("seetell").setLevel(logging.INFO)
    torch.set_num_threads(cores())
    _join_group()
    settings = {name: config[name] for name in ("destination", "loaders", "cache")}
    try:
        return {stage.name: _run(stage, **settings) for stage in config["stages"]}
    except UsageError as error:
        return error


def _run(stage: Stage, destination: Destination, loaders: int, cache: Path) -> Figures:
    def saved(figures: Figures) -> None:
        if ray.train.get_context().get_world_rank() == 0:
            destination.publish(stage.name, Path(scratch))
        ray.train.report(figures)

    with tempfile.TemporaryDirectory() as scratch:
        destination.fetch(stage.name, Path(scratch))
        feed = functools.partial(drawn_ahead, stage, cache, loaders) if loaders else None
        return train(_recipe(stage, cache), Path(scratch), _device(), saved, feed)


@functools.cache
def _device() -> str:
    """Ray may count a GPU that torch cannot use: a logical one, or one under a CPU build of torch."""
    device = get_device()
    if device.type == "cuda" and not torch.cuda.is_available():
        logging.getLogger(__name__).warning("This worker was given a GPU that torch cannot use. It trains on the CPU.")
        return "cpu"
    return str(device)


def _recipe(stage: Stage, cache: Path) -> Recipe:
    return replace(stage, request=downloaded(stage.request, cache)).build()


def _join_group() -> None:
    context, address = ray.train.get_context(), ray.util.get_node_ip_address()
    rank, size = context.get_world_rank(), context.get_world_size()
    if size == 1:
        return
    if address == "127.0.0.1":
        for variable in "GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME":
            os.environ[variable] = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    listener = socket.create_server((address, 0)) if rank == 0 else None
    host, port = broadcast_from_rank_zero(listener and listener.getsockname())
    store = distributed.TCPStore(host, port, size, rank == 0, master_listen_fd=listener and listener.detach())
    backend = "nccl" if _device().startswith("cuda") else "gloo"
    distributed.init_process_group(backend, store=store, rank=rank, world_size=size)


class _Loader:
    def __init__(self, stage: Stage, cache: Path, steps: range, indices: range) -> None:
        self.recipe, self.steps, self.indices = _recipe(stage, cache), steps, indices

    def __call__(self, block: dict[str, np.ndarray]) -> Iterator[dict[str, list[bytes]]]:
        for number in block["id"].tolist():
            step, index = divmod(number, len(self.indices))
            # A batch may hold any object, and goes from one of our own processes to another.
            yield {"batch": [pickle.dumps(self.recipe.draw(self.steps[step], self.indices[index]))]}


def drawn_ahead(stage: Stage, cache: Path, loaders: int, steps: range, indices: range) -> Iterator[dict[str, Any]]:
    """This worker's batches, drawn ahead by Ray Data so that a GPU does not wait for pages to be rendered."""
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order, context.enable_progress_bars = True, False
    count = len(steps) * len(indices)
    # Ray plans every block of a source before it starts, so the small blocks are cut from a few as the run goes.
    numbers = ray.data.range(count, override_num_blocks=-(-count // PLANNED_BLOCK))
    drawn = numbers.repartition(target_num_rows_per_block=LOADER_BLOCK).map_batches(
        _Loader,
        fn_constructor_args=(stage, cache, steps, indices),
        batch_size=None,
        compute=ray.data.ActorPoolStrategy(size=loaders),
        num_cpus=0.5,  # leaves room for the tasks that count out the numbers
    )
    for row in drawn.iter_rows():
        yield pickle.loads(row["batch"])
