"""From a labelled document to what the network should say of each token, and the loss between the two."""

import random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seetell.core.schema import DOCUMENT_TYPES
from seetell.datasets.labels import UNSURE, LabelledDocument
from seetell.models.pointer.classes import CLASSES, INDEX, VALUES
from seetell.models.pointer.features import token_features, window_inputs
from seetell.models.pointer.pointer import WINDOW
from seetell.models.pointer.tokens import lay_out

INPUTS = "pieces", "numbers", "relations", "members", "around"
# A document has one total among hundreds of words; a slip there costs more than one in a description.
WEIGHTS = {"total": 4.0, "date": 3.0, "subtotal": 2.0, "tax": 2.0, "document_number": 2.0, "due_date": 2.0,
           "amount_due": 2.0, "item.amount": 1.5, "vendor_name": 1.5, "item.description": 0.6}  # fmt: skip
IS_VALUE = np.array([name in VALUES for name in CLASSES])


def example(rng: random.Random, document: LabelledDocument) -> dict[str, Tensor] | None:
    """One window of the document, or None if it has no words."""
    layout = lay_out(document.pages)
    count = len(layout.tokens)
    if not count:
        return None
    in_line: dict[tuple[int, int], list[int]] = {}
    for index, token in enumerate(layout.tokens):
        in_line.setdefault((token.page, token.line), []).append(index)
    # A partly labelled document rules out only the classes that it knows.
    known = document.known
    unlabelled = [name == CLASSES[0] if known is None else name not in known for name in CLASSES]
    allowed, weights = np.tile(unlabelled, (count, 1)), np.ones(count, np.float32)
    family, group, covered = np.full(count, -1), np.full(count, -1), np.zeros(count)
    for number, label in enumerate(document.labels):
        if label.name != UNSURE and label.name not in INDEX:
            continue
        for span in label.spans:
            for index in in_line.get((span.page, span.line), []):
                token = layout.tokens[index]
                share = (min(span.end, token.end) - max(span.start, token.start)) / len(token.text)
                share *= 1 if label.name in VALUES else 0.6  # a value outweighs a caption that is run into it
                if share > max(0.29, covered[index]):
                    covered[index], allowed[index] = share, label.name == UNSURE
                    if label.name != UNSURE:
                        allowed[index, INDEX[label.name]], weights[index] = True, WEIGHTS.get(label.name, 1.0)
                    if label.name in VALUES:
                        in_row = label.row is not None and "." in label.name
                        family[index] = INDEX[label.name.split(".")[0] + ".amount" if in_row else label.name]
                        group[index] = label.row if in_row else number
    start = rng.choice([0, count - WINDOW, rng.randrange(count - WINDOW)]) if count > WINDOW else 0
    window = slice(start, start + WINDOW)
    family, group = family[window], group[window]
    paired = (family == family[:, None]) & (family >= 0) & ~np.eye(len(family), dtype=bool)
    near = np.abs(layout.rows[window] - layout.rows[window, None]) < 8
    linked = paired & (group == group[:, None])
    paired &= near | linked | (family < INDEX["item.description"])
    arrays = window_inputs(layout, token_features(layout), window) | {
        "allowed": allowed[window],
        "weights": weights[window],
        "paired": paired,
        "linked": linked,
        "present": np.ones((len(family), 1), bool),
        "type": np.array(DOCUMENT_TYPES.index(document.type)),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def collate(examples: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Padded with zeros to the longest."""
    batch = {}
    for name, first in examples[0].items():
        shape = [max(each[name].shape[axis] for each in examples) for axis in range(first.ndim)]
        batch[name] = torch.zeros(len(examples), *shape, dtype=torch.int16 if name == "relations" else first.dtype)
        for row, each in zip(batch[name], examples, strict=True):
            row[tuple(map(slice, each[name].shape))] = each[name]
    return batch


def inputs(batch: dict[str, Tensor]) -> list[Tensor]:
    return [batch[name].long() if name == "relations" else batch[name] for name in (*INPUTS, "present")]


def loss(outputs: tuple[Tensor, Tensor, Tensor], wanted: dict[str, Tensor]) -> Tensor:
    classes, links, kind = (output.float() for output in outputs)
    missed = classes.logsumexp(2) - classes.masked_fill(~wanted["allowed"], -1e4).logsumexp(2)
    unlinked = functional.binary_cross_entropy_with_logits(links, wanted["linked"].float(), reduction="none")
    unlinked = (unlinked * wanted["paired"]).sum(2) / wanted["paired"].sum(2).clamp(min=1).sqrt()
    # Long documents weigh more than short ones, though not in proportion.
    sizes = (150 * wanted["present"].sum((1, 2))).sqrt()
    each = (missed * wanted["weights"] + 0.5 * unlinked).sum(1) / sizes
    return each.mean() + 0.05 * functional.cross_entropy(kind, wanted["type"])
