"""The training loop: a plain function, which Ray Train runs on each of its workers."""

import gc
import itertools
import logging
import math
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn

from seetell.models.training import checkpoint, curves
from seetell.models.training.optimiser import optimisers
from seetell.models.training.recipe import Recipe, Schedule

log = logging.getLogger(__name__)
Figures = dict[str, float]
Feed = Callable[[range, range], Iterable[dict[str, Any]]]


def train(
    recipe: Recipe, folder: Path, device: str = "cpu",
    saved: Callable[[Figures], None] = lambda figures: None, feed: Feed | None = None,
) -> Figures:  # fmt: skip
    """Train into `folder`, going on from the state that it holds. Returns the last figures.

    Within a process group, the workers share out each step's batches and the first one writes the folder.
    Every worker calls `saved` after each save. `feed(steps, indices)` gives `recipe.draw` of each index of each step,
    in that order, for a caller that draws them in other processes.
    """
    schedule, seed = recipe.schedule, recipe.request.seed
    rank, workers = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    per_step = -(-schedule.accumulate // workers) * workers
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    torch.backends.cuda.matmul.allow_tf32 = True
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and pages come in many
    network = recipe.network().to(device)
    steppers = optimisers(network, schedule)
    folder.mkdir(parents=True, exist_ok=True)
    steps, indices = (
        range(checkpoint.restore(folder, network, steppers), schedule.steps),
        range(rank, per_step, workers),
    )
    batches = iter(feed(steps, indices) if feed else itertools.starmap(recipe.draw, itertools.product(steps, indices)))
    half = _uses_bfloat16(device, schedule)
    figures = {"step": steps.start} | checkpoint.figures(folder)
    history: list[Tensor] = []  # each batch's loss and its parts, since the last save
    started = time.monotonic()
    for step in steps:
        network.train()
        recipe.step = step
        for index in indices:
            batch = {k: v.to(device) if torch.is_tensor(v) else v for k, v in next(batches).items()}
            torch.manual_seed(zlib.crc32(f"{seed}/{step}/{index}".encode()))  # dropout
            with torch.autocast(torch.device(device).type, torch.bfloat16, enabled=half):
                loss = recipe.loss(network, batch)
            parts = loss if isinstance(loss, dict) else {"loss": loss}
            (parts["loss"] / per_step).backward()
            history.append(torch.stack([part.detach().float() for part in parts.values()]))
        if workers > 1:
            _sum_gradients(network)
        if nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
            for stepper in steppers:
                for group in stepper.param_groups:
                    group["lr"] = schedule.rate_at(step)
                stepper.step()
        elif rank == 0:
            log.warning("Step %d was skipped, because its gradient is not finite.", step + 1)
        network.zero_grad()
        if step == steps.start:
            gc.freeze()  # The data is loaded by now, and the collector need not go through it again and again.
        if (step + 1) % schedule.save_every == 0 or step + 1 == schedule.steps:
            losses = torch.stack(history).unflatten(0, (-1, len(indices))).sum(1) / per_step  # [steps, parts]
            if workers > 1:
                distributed.all_reduce(losses)
            best = figures.get("best", -math.inf)
            figures = {"step": step + 1, **dict(zip(parts, losses.mean(0).tolist(), strict=True))}
            figures["step_seconds"] = (time.monotonic() - started) / len(losses)
            if rank == 0:
                curve = [dict(zip(parts, row, strict=True)) for row in losses.tolist()]
                figures |= _assess(recipe, network.eval(), folder, step + 1, curve, best)
                checkpoint.save(folder, step + 1, network, steppers, figures)  # last: a rerun repeats nothing before it
                log.info(", ".join(f"{name} {value:.6g}" for name, value in figures.items()))
            saved(figures)
            history, started = [], time.monotonic()
    return figures


def _uses_bfloat16(device: str, schedule: Schedule) -> bool:
    """Only where the processor has it, since emulating it is slower than float32."""
    if device.startswith("cuda"):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return schedule.cpu_bfloat16 and torch.cpu._is_avx512_bf16_supported()


@torch.no_grad()
def _assess(recipe: Recipe, network: nn.Module, folder: Path, step: int, curve: list[Figures], best: float) -> Figures:
    """Validate, draw the curves, and export the model unless an earlier one was better."""
    figures = {name: float(value) for name, value in recipe.validate(network).items()}
    curves.write(folder, step, curve, figures, recipe.pictures(network))
    if not recipe.best_by or figures[recipe.best_by] >= best:
        recipe.export(network, folder)
    return figures | ({"best": max(best, figures[recipe.best_by])} if recipe.best_by else {})


def _sum_gradients(network: nn.Module) -> None:
    """One exchange a step, whichever parts of the network each worker's batches touched."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    flat = torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).reshape(-1) for w in weights])
    distributed.all_reduce(flat)
    for weight, part in zip(weights, flat.split([w.numel() for w in weights]), strict=True):
        weight.grad = torch.empty_like(weight).copy_(part.view(weight.shape))
