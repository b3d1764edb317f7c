"""A run's whole state in one safetensors file, so that loading one runs no code."""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

from seetell.core.errors import UsageError

FORMAT = 1
FILE = "training.safetensors"


def save(
    folder: Path, step: int, network: nn.Module, optimisers: list[torch.optim.Optimizer], figures: dict[str, float]
) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{index}/{name}": value for name, value in state.items()}
    tensors = {
        name: value.detach().cpu().clone(memory_format=torch.contiguous_format) for name, value in tensors.items()
    }
    draft = folder / f"{FILE}.part"
    save_file(tensors, draft, {"format": str(FORMAT), "step": str(step), "figures": json.dumps(figures)})
    draft.replace(folder / FILE)


def figures(folder: Path) -> dict[str, float]:
    """Those of the last save."""
    if not (folder / FILE).exists():
        return {}
    with safe_open(folder / FILE, "pt") as file:
        return json.loads(file.metadata().get("figures", "{}"))


def restore(folder: Path, network: nn.Module, optimisers: list[torch.optim.Optimizer]) -> int:
    """Load the folder's state, if it has one. Returns the number of steps done."""
    if not (folder / FILE).exists():
        return 0
    with safe_open(folder / FILE, "pt") as file:
        facts, tensors = file.metadata(), {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if int(facts["format"]) > FORMAT:
        raise UsageError(f"{folder} was written by a later seetell. Upgrade to resume it.")
    stored = {name.removeprefix("network/"): value for name, value in tensors.items() if name.startswith("network/")}
    if {n: v.shape for n, v in stored.items()} != {n: v.shape for n, v in network.state_dict().items()}:
        raise UsageError(
            "This run's network has other sizes than the preset. Go on from it with --init and a new --out."
        )
    network.load_state_dict(stored)
    for number, optimiser in enumerate(optimisers):
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        state: dict[int, dict[str, torch.Tensor]] = {}
        for name, value in tensors.items():
            if name.startswith(f"optimiser/{number}/"):
                index, key = name.split("/")[2:]
                # The fused optimiser needs its state in the memory layout of the weight.
                laid_out = torch.empty_like(weights[int(index)]).copy_(value) if value.ndim else value
                state.setdefault(int(index), {})[key] = laid_out
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(facts["step"])
