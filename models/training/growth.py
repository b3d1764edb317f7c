"""Fitting stored weights to a network with more classes or inputs, so that `--init` keeps all that was learned.

Both functions change a state dict in place. They match by name, so names may also be reordered or dropped.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

NEW_CLASS_PENALTY = 5.0  # logits below the mean of the stored classes


def grow_head(weights: dict[str, Tensor], layer: str, stored: Sequence[str], wanted: Sequence[str]) -> None:
    """The output rows of a layer. Under a softmax, a new class never wins before it is trained."""
    for name, penalty in (f"{layer}.weight", 0.0), (f"{layer}.bias", NEW_CLASS_PENALTY):
        rows = weights[name].float()
        weights[name] = _rearranged(rows, stored, wanted, rows.mean(0) - penalty)


def grow_inputs(
    weights: dict[str, Tensor], layer: str, stored: Sequence[str], wanted: Sequence[str], unnamed: int = 0
) -> None:
    """The input columns of a linear layer, after its first `unnamed` ones. A new input has no effect at first."""
    columns = weights[f"{layer}.weight"].float().T
    named = _rearranged(columns[unnamed:], stored, wanted, torch.zeros_like(columns[0]))
    weights[f"{layer}.weight"] = torch.cat([columns[:unnamed], named]).T


def _rearranged(rows: Tensor, stored: Sequence[str], wanted: Sequence[str], new: Tensor) -> Tensor:
    by_name = dict(zip(stored, rows, strict=True))
    return torch.stack([by_name.get(name, new) for name in wanted])
