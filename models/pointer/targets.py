"""From a labelled document to what the network should say of it."""

import random
from collections import defaultdict

import numpy as np
import torch
from torch import Tensor

from seetell.core.values.vocabulary import is_legal_form
from seetell.datasets.labels import UNSURE, Label, LabelledDocument
from seetell.models.manifest import Manifest
from seetell.models.pointer.classes import CAPTION, NAMES, NOTHING
from seetell.models.pointer.features import INPUTS, WINDOW, token_features, window_inputs
from seetell.models.pointer.spans import last_tokens, possible_spans
from seetell.models.pointer.tokens import TokenLayout, lay_out

# A document has one total among hundreds of words; a slip there costs more than one in a description.
WEIGHTS = {"total": 4.0, "date": 3.0, "subtotal": 2.0, "tax": 2.0, "tax.amount": 2.0, "document_number": 2.0,
           "due_date": 2.0, "amount_due": 2.0, "item.amount": 1.5, "vendor_name": 1.5,
           "item.description": 0.6}  # fmt: skip
# Labels that give only values cannot tell whether these stand alone or in a table of taxes.
IN_TAX_TABLE = {"tax": "tax.amount", "subtotal": "tax.base"}
ROUND = 32
LENGTH_OF = {"tokens": "pieces", "lines": "members", "spans": "spans"}  # an array that each axis is the first of
AXES = {  # the leading axes of each array that has other than just one of tokens
    **dict.fromkeys(("relations", "paired", "linked"), ("tokens", "tokens")),
    **dict.fromkeys(("spans", "named"), ("spans",)),
    **dict.fromkeys(("pick_weights", "name_weights", "span_count", "types"), ()),
    "members": ("lines", "tokens"),
}
Labelled = list[tuple[Label, list[int]]]  # each label with its tokens


def example(rng: random.Random, document: LabelledDocument, manifest: Manifest) -> dict[str, Tensor] | None:
    """The inputs and targets for one window of the document, or None if it has no words."""
    layout = lay_out(document.pages)
    count = len(layout.tokens)
    if not count:
        return None
    start = rng.choice([0, 0, count - WINDOW, rng.randrange(count - WINDOW)]) if count > WINDOW else 0
    window, features = slice(start, start + WINDOW), token_features(layout)
    learned = (label for label in document.labels if label.name == UNSURE or label.name in manifest.classes)
    labelled = [(label, tokens) for label in learned if (tokens := layout.covered(label.spans))]
    picks = _picks(document, labelled, manifest.names["picks"], features["same"])
    kind = f"other.{document.subtype}" if document.subtype else document.type
    arrays = window_inputs(layout, features, window) | {
        **{name: array[window] for name, array in _classes(document, labelled, manifest.classes, count).items()},
        **_links(labelled, layout, window),
        **_names(document, labelled, layout, window),
        "picked": picks[window],
        "pick_weights": np.array(
            [
                WEIGHTS.get(name, 1.0) * (picks[window, column].any() or _is_known(document, name))
                for column, name in enumerate(manifest.names["picks"])
            ],
            np.float32,
        ),
        "present": np.ones((len(layout.rows[window]), 1), bool),
        # Only a document's start tells its type. An "other" may have a subtype that its label does not give.
        "types": np.array([name == kind or name.startswith(f"{kind}.") or start > 0 for name in manifest.types]),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _is_known(document: LabelledDocument, name: str) -> bool:
    return document.known is None or name in document.known


def _classes(
    document: LabelledDocument, labelled: Labelled, classes: tuple[str, ...], count: int
) -> dict[str, np.ndarray]:
    """The classes that each token may have. A partly labelled document rules out only those that it knows."""
    unlabelled = [name == NOTHING or not _is_known(document, name) for name in classes]
    allowed, weights = np.tile(unlabelled, (count, 1)), np.ones(count, np.float32)
    # Later ones overrule earlier ones: a value outweighs a caption that is run into it, and an item its total.
    for label, tokens in sorted(labelled, key=lambda pair: _precedence(pair[0].name)):
        allowed[tokens] = label.name == UNSURE
        if label.name != UNSURE:
            allowed[tokens, classes.index(label.name)], weights[tokens] = True, WEIGHTS.get(label.name, 1.0)
        if label.name in IN_TAX_TABLE and not _is_known(document, IN_TAX_TABLE[label.name]):
            allowed[tokens, classes.index(IN_TAX_TABLE[label.name])] = True
    return {"allowed": allowed, "weights": weights}


def _precedence(name: str) -> tuple[bool, bool, bool, float]:
    return name != UNSURE, not name.startswith(CAPTION), name.startswith("item."), WEIGHTS.get(name, 1.0)


def _links(labelled: Labelled, layout: TokenLayout, window: slice) -> dict[str, np.ndarray]:
    """Which pairs of tokens are of one field or table, and which of those are of one value or row."""
    families: dict[str, int] = {}
    family, group, in_table = (np.full(len(layout.tokens), -1) for _ in range(3))
    for number, (label, tokens) in enumerate(labelled):
        if label.name != UNSURE and not label.name.startswith(CAPTION):
            row = label.row if "." in label.name else None
            family[tokens] = families.setdefault(
                label.name.split(".")[0] + "." if row is not None else label.name, number
            )
            group[tokens], in_table[tokens] = number if row is None else row, row is not None
    family, group, rows = family[window], group[window], layout.rows[window].astype(np.int16)
    paired = (family == family[:, None]) & (family >= 0) & ~np.eye(len(family), dtype=bool)
    linked = paired & (group == group[:, None])
    return {"paired": paired & (linked | (in_table[window] < 1) | (np.abs(rows - rows[:, None]) < 8)), "linked": linked}


def _picks(document: LabelledDocument, labelled: Labelled, names: tuple[str, ...], same: np.ndarray) -> np.ndarray:
    """[tokens, names]: where each field is printed. Any of those places is a right pick."""
    places = defaultdict[str, list[int]](list)
    for label, tokens in labelled:
        places[label.name] += tokens
    if not places["tax"] and sum(label.name == "tax.amount" for label in document.labels) == 1:
        places["tax"] = places["tax.amount"]  # as in a result
    picked = np.zeros((len(same), len(names)), bool)
    for column, name in enumerate(names):
        if own := places[name]:
            keys = set(same[own].tolist())
            picked[own + [token for token in places[UNSURE] if same[token] in keys], column] = True
    return picked


def _names(document: LabelledDocument, labelled: Labelled, layout: TokenLayout, window: slice) -> dict[str, np.ndarray]:
    """The possible spans, and for each name those that are right. Where no span is a printed name, nothing is."""
    spans = possible_spans(layout, window)
    firsts, lasts = spans[:, 0, 0] + window.start, last_tokens(spans) + window.start
    right, weights = np.zeros((len(spans), len(NAMES)), bool), np.zeros(len(NAMES), np.float32)
    for column, name in enumerate(NAMES):
        printings = [tokens for label, tokens in labelled if label.name == name]
        printings = [tokens for tokens in printings if window.start <= tokens[0] < window.stop]
        # The books want the legal name, so a brand is right only where that is not printed.
        legal = [tokens for tokens in printings if any(is_legal_form(layout.tokens[token].text) for token in tokens)]
        for tokens in legal or printings:
            right[:, column] |= (firsts == min(tokens)) & (lasts == max(tokens))
        is_judged = right[:, column].any() if printings else _is_known(document, name)
        weights[column] = is_judged * (4.0 if name == "vendor_name" else 1.5)
    return {"spans": spans, "span_count": np.array(len(spans)), "named": right, "name_weights": weights}


def collate(examples: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Padded with zeros to round lengths, since each new shape costs a CPU a compilation."""
    longest = {axis: max(len(each[name]) for each in examples) for axis, name in LENGTH_OF.items()}
    padded = {axis: -(-length // ROUND) * ROUND for axis, length in longest.items()}
    batch = {}
    for name, first in examples[0].items():
        axes = AXES.get(name, ("tokens",))
        shape = [*(padded[axis] for axis in axes), *first.shape[len(axes) :]]
        batch[name] = torch.zeros(len(examples), *shape, dtype=torch.int16 if name == "relations" else first.dtype)
        for row, each in zip(batch[name], examples, strict=True):
            row[tuple(map(slice, each[name].shape))] = each[name]
    return batch


def inputs(batch: dict[str, Tensor]) -> list[Tensor]:
    return [batch[name].long() if name == "relations" else batch[name] for name in (*INPUTS, "present")]
