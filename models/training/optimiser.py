"""Muon (Jordan et al., 2024) for hidden matrices, and AdamW for the rest.

torch's own Muon takes no convolutions and works in bfloat16, which most CPUs only emulate.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from seetell.models.training.recipe import Schedule


def orthogonalise(matrices: Tensor) -> Tensor:
    """[count, rows, columns]: push every singular value towards 1, by a quintic Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay, "momentum": 0.93})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        """Matrices of one shape go together, since a GPU's time on small ones goes by the number of calls."""
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in (p for p in group["params"] if p.grad is not None):
                alike[weight.shape].append(weight)
                if not self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
            for shape, weights in alike.items():
                gradients, momenta = [w.grad for w in weights], [self.state[w]["momentum"] for w in weights]
                torch._foreach_lerp_(momenta, gradients, 1 - group["momentum"])
                updates = orthogonalise(torch.stack(gradients).lerp(torch.stack(momenta), group["momentum"]).flatten(2))
                size = 0.2 * max(updates.shape[1:]) ** 0.5  # that of an AdamW update, so that one rate serves both
                torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
                torch._foreach_add_(weights, updates.reshape(-1, *shape).unbind(), alpha=-group["lr"] * size)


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
