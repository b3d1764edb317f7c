"""Muon (Jordan et al., 2024) for hidden matrices, and AdamW for the rest.

torch's own Muon takes no convolutions and works in bfloat16, which most CPUs only emulate.
"""

import torch
from torch import Tensor, nn

from seetell.models.training.recipe import Schedule


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by a quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay, "momentum": 0.93})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            for weight in (p for p in group["params"] if p.grad is not None):
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - group["momentum"])
                update = orthogonalise(weight.grad.lerp(momentum, group["momentum"]).reshape(len(weight), -1))
                size = 0.2 * max(update.shape) ** 0.5  # that of an AdamW update, so that one rate serves both
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.reshape(weight.shape), alpha=-group["lr"] * size)


def optimisers(network: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    hidden = [
        module.weight
        for name, module in network.named_modules()
        if schedule.optimiser == "muon"
        and isinstance(module, nn.Linear | nn.Conv2d)
        and getattr(module, "groups", 1) == 1
        and min(len(module.weight), module.weight[0].numel()) > 16
        and "head" not in name
    ]
    rest = [p for p in network.parameters() if p.requires_grad and not any(p is weight for weight in hidden)]
    groups = [
        {"params": [p for p in rest if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0.0},
    ]
    adamw = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    return [adamw, Muon(hidden, schedule.weight_decay)] if hidden else [adamw]
