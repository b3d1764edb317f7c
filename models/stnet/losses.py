"""The paper's losses, and those that guide a small model."""

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn import functional

from seetell.models.stnet.batches import UNSCORED
from seetell.models.stnet.config import BYTES, LOCATIONS

if TYPE_CHECKING:
    from seetell.models.stnet.network import Memory, Network


def losses(network: "Network", batch: dict[str, Any], see_weight: float, guide_weight: float) -> dict[str, Tensor]:
    memory = network.look(batch["pixels"])
    hidden, wanted = network(batch["tokens"], batch["places"], memory), batch["wanted"].flatten()
    lm = functional.cross_entropy(network.tell(hidden).flatten(0, 1), wanted, ignore_index=UNSCORED, reduction="none")
    columns, truth = batch["see_targets"].split([1, 8], 2)
    coordinates, logs = network.see(hidden.take_along_dim(columns.long().clamp(min=0), 1))
    parts = {"lm": _mean(lm, wanted != UNSCORED)}  # equation 1
    parts["see"] = _mean((coordinates - truth).square(), columns >= 0)  # equation 5
    parts["loss"] = parts["lm"] + see_weight * parts["see"]  # equation 6
    if guide_weight:
        # Equation 5 is content with any b that has the right mean, and is nearly flat within a line's height.
        near = (-0.125 * (torch.arange(LOCATIONS, device=logs.device) - truth[..., None]).square()).softmax(-1)
        layers = list(memory.queries)
        last, middle = layers[-2:], [layers[(len(layers) - 1) // 2]]
        parts["guide"] = _mean(-(near * logs).sum(-1), columns >= 0) + _attention_loss(
            memory, batch["attention_targets"], last, 0
        )
        parts["clues"] = sum(
            _attention_loss(memory, batch[name], middle, n) for n, name in enumerate(("beside", "above"))
        )
        parts["spots"] = _spot_loss(network, memory, batch["spots"])
        parts["loss"] = parts["loss"] + guide_weight * (parts["guide"] + 0.5 * parts["clues"] + parts["spots"])
    return parts


def _spot_loss(network: "Network", memory: "Memory", spots: Tensor) -> Tensor:
    """How far Z is from telling, at each printed character, which it is and of what field or caption."""
    if network.spot_head is None or not spots.numel():
        return spots.new_zeros(())
    grid = spots[:, None, :, :2] / (memory.centres[0] + memory.centres[-1]) * 2 - 1
    z = functional.grid_sample(memory.z.permute(0, 3, 1, 2), grid, align_corners=False)[:, :, 0].mT
    scores, wanted = network.spot_head(z).float().tensor_split([BYTES], 2), spots[..., 2:].long().clamp(min=0)
    letter, name = (-part.log_softmax(2).gather(2, wanted[..., n : n + 1]) for n, part in enumerate(scores))
    return _mean(letter, spots[..., 2:3] >= 0) + 3 * _mean(name, spots[..., 3:] >= 0)


def _attention_loss(memory: "Memory", attention_targets: Tensor, layers: list[int], head: int) -> Tensor:
    """How far that head of those layers is from attending where it should.

    Finding this alignment unaided is what takes a small decoder longest.
    """
    columns, centres, spreads = attention_targets.split([1, 2, 2], 2)
    near = -0.5 * ((memory.centres - centres[:, :, None]) / spreads[:, :, None]).square().sum(-1)
    misses = []
    for layer in layers:
        queries, keys = memory.queries[layer][:, head], memory.page[layer][0][:, head]
        scores = (queries.take_along_dim(columns.long().clamp(min=0), 1) @ keys.mT).float() * keys.shape[-1] ** -0.5
        misses.append(scores.logsumexp(-1) - (scores + near).logsumexp(-1))
    return _mean(torch.stack(misses, 2), columns >= 0)


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    """Zero for a batch that has none."""
    return values.where(counted, 0).sum() / counted.expand_as(values).sum().clamp(min=1)
