"""The training loop: a plain function, which Ray Train runs on each of its workers."""

import logging
import random
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import distributed, nn

from seetell.models.training import checkpoint
from seetell.models.training.optimiser import optimisers
from seetell.models.training.recipe import Recipe

log = logging.getLogger(__name__)
Figures = dict[str, float]


def train(
    recipe: Recipe, folder: Path, device: str = "cpu", saved: Callable[[Figures], None] = lambda figures: None
) -> Figures:
    """Train into `folder`, going on from the state that it holds. Returns the last figures.

    Within a process group, the workers share out each step's batches and the first one writes the folder.
    Every worker calls `saved` after each save.
    """
    schedule, seed = recipe.schedule, recipe.request.seed
    rank, workers = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    batches = -(-schedule.accumulate // workers) * workers
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    network = recipe.network().to(device)
    steppers = optimisers(network, schedule)
    folder.mkdir(parents=True, exist_ok=True)
    first = checkpoint.restore(folder, network, steppers)
    half = device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)
    figures: Figures = {"step": first}
    losses, started = [], time.monotonic()
    for step in range(first, schedule.steps):
        network.train()
        for index in range(rank, batches, workers):
            rng = random.Random(f"{seed}/{step}/{index}")
            torch.manual_seed(rng.getrandbits(32))
            batch = {k: v.to(device) if torch.is_tensor(v) else v for k, v in recipe.batch(rng).items()}
            with torch.autocast("cuda", torch.bfloat16, enabled=half):
                loss = recipe.loss(network, batch)
            (loss / batches).backward()
            losses.append(loss.detach())
        if workers > 1:
            _sum_gradients(network)
        if nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
            for stepper in steppers:
                for group in stepper.param_groups:
                    group["lr"] = schedule.rate_at(step)
                stepper.step()
        network.zero_grad()
        if (step + 1) % schedule.save_every == 0 or step + 1 == schedule.steps:
            mean = torch.stack(losses).float().mean() / workers
            if workers > 1:
                distributed.all_reduce(mean)
            figures = {
                "step": step + 1,
                "loss": mean.item(),
                "step_seconds": (time.monotonic() - started) / len(losses),
            }
            if rank == 0:
                checkpoint.save(folder, step + 1, network, steppers)
                with torch.no_grad():
                    figures |= recipe.validate(network.eval())
                    recipe.export(network, folder)
                log.info(", ".join(f"{name} {value:.5g}" for name, value in figures.items()))
            saved(figures)
            losses, started = [], time.monotonic()
    return figures


def _sum_gradients(network: nn.Module) -> None:
    """One exchange a step, whichever parts of the network each worker's batches touched."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    flat = torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).reshape(-1) for w in weights])
    distributed.all_reduce(flat)
    for weight, part in zip(weights, flat.split([w.numel() for w in weights]), strict=True):
        weight.grad = torch.empty_like(weight).copy_(part.view(weight.shape))
