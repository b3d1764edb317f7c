"""How far the network's outputs are from a batch's targets. Where several answers are right, their sum counts."""

import torch
from torch import Tensor
from torch.nn import functional

from seetell.models.pointer.network import Outputs
from seetell.models.pointer.spans import span_logits

IMPOSSIBLE = -1e4
PICKS, TYPE = 0.02, 0.12  # their weights beside the tokens' classes


def losses(outputs: Outputs, wanted: dict[str, Tensor]) -> dict[str, Tensor]:
    classes, links, kind, picks, spans = (output.float() for output in outputs)
    present = wanted["present"]
    # Long documents weigh more than short ones, though not in proportion.
    sizes = (150 * present.sum((1, 2))).sqrt()
    unlinked = functional.binary_cross_entropy_with_logits(links, wanted["linked"].float(), reduction="none")
    unlinked = (unlinked * wanted["paired"]).sum(2) / wanted["paired"].sum(2).clamp(min=1).sqrt()
    unpicked = _one_or_none(picks.masked_fill(~present, IMPOSSIBLE), wanted["picked"])
    parts = {
        "classes": ((_any_of(classes, wanted["allowed"], 2) * wanted["weights"]).sum(1) / sizes).mean(),
        "links": 0.5 * (unlinked.sum(1) / sizes).mean(),
        "type": TYPE * _any_of(kind, wanted["types"], 1).mean(),
        "picks": PICKS * (unpicked * wanted["pick_weights"]).sum(1).mean(),
        "names": PICKS * torch.stack([_names(each, wanted, index) for index, each in enumerate(spans)]).mean(),
    }
    return {"loss": torch.stack(list(parts.values())).sum()} | parts


def _any_of(logits: Tensor, right: Tensor, axis: int) -> Tensor:
    return logits.logsumexp(axis) - logits.masked_fill(~right, IMPOSSIBLE).logsumexp(axis)


def _one_or_none(logits: Tensor, right: Tensor) -> Tensor:
    """[documents, options, fields] -> [documents, fields]. "None" is one more option, whose logit is 0."""
    logits = functional.pad(logits, (0, 0, 0, 1))
    return _any_of(logits, torch.cat([right, ~right.any(1, keepdim=True)], 1), 1)


def _names(parts: Tensor, wanted: dict[str, Tensor], document: int) -> Tensor:
    count = int(wanted["span_count"][document])
    spans = wanted["spans"][document, :count].cpu().numpy()
    logits = torch.stack([span_logits(of_name, spans) for of_name in parts.split(3, 1)], 1)
    return (
        _one_or_none(logits[None], wanted["named"][document, None, :count]) * wanted["name_weights"][document]
    ).sum()
