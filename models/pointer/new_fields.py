"""A head start for fields that the network has never learned.

A grown head's new rows start far below the others, and a short run at a gentle rate would spend its steps on that
climb. So they are first fitted alone, by logistic regression on the frozen network's last features.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.models.manifest import Manifest
from seetell.models.pointer import targets

RIDGE = 0.5  # keeps the rows about as large as trained ones


def fit_new_rows(
    network: nn.Module, manifest: Manifest, names: Sequence[str], groups: Iterable[dict[str, Tensor]]
) -> None:
    """Set these fields' rows in the class head and the pick head, from groups of collated examples."""
    columns, rows = [manifest.names["picks"].index(n) for n in names], [manifest.classes.index(n) for n in names]
    seen: list[Tensor] = []
    parts = []
    with torch.no_grad(), network.class_head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        network.eval()
        for group in groups:
            rivals = network.together(*targets.inputs(group)).classes.logsumexp(2)
            is_known = (group["pick_weights"][:, None, columns] > 0) & group["present"]
            tensors = seen.pop(), rivals, group["picked"][..., columns], is_known
            parts.append([tensor.flatten(0, 1) for tensor in tensors])
        network.train()
    features, rivals, picked, is_known = map(torch.cat, zip(*parts, strict=True))  # each has a row for every token
    for index, (column, row) in enumerate(zip(columns, rows, strict=True)):
        tokens = is_known[:, index]
        wanted = picked[tokens, index].float()
        _fit(network.pick_head, column, features[tokens], torch.zeros_like(wanted), wanted)
        _fit(network.class_head, row, features[tokens], rivals[tokens], wanted)


def _fit(head: nn.Linear, row: int, features: Tensor, rivals: Tensor, wanted: Tensor) -> None:
    """The row's logit must exceed `rivals` just where `wanted` is 1."""
    weight, bias = torch.zeros(features.shape[1], requires_grad=True), torch.zeros((), requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misfit = functional.binary_cross_entropy_with_logits(features @ weight + bias - rivals, wanted, reduction="sum")
        total = misfit + RIDGE * weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    with torch.no_grad():
        head.weight[row], head.bias[row] = weight, bias
