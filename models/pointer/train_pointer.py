"""How the pointer learns."""

import random
from collections import Counter
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from seetell.datasets.augmentation.misread import misread, thinned
from seetell.datasets.augmentation.remix import Remixer
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.labels import HELD_OUT, LabelledDocument, read_labelled
from seetell.datasets.public.cord_r import load_cord_r
from seetell.models.pointer import targets
from seetell.models.pointer.network import PointerNetwork
from seetell.models.pointer.pointer import FILE
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.recipe import Recipe, Request, Schedule

PRESETS = {  # documents in a batch, and the schedule
    "gpu": (32, Schedule(steps=14_000, rate=2e-3, decay=0.7, weight_decay=0.05, save_every=2000)),
    "compact": (10, Schedule(steps=5_200, rate=3e-3, decay=0.6, weight_decay=0.05)),
    "debug": (2, Schedule(steps=4, rate=3e-3, warmup=1, save_every=2)),
}
DEPTH = 6
SHARES = {"cord-r": 0.1, "labelled": 0.15}  # of the documents; the rest are generated


class PointerRecipe(Recipe):
    """Data: `cord-r` (its folder) and `labelled` (what `jobs/label.py` wrote). Both may be left out."""

    formats: ClassVar[tuple[str, ...]] = ("cord-r", "labelled")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.documents, self.schedule = PRESETS[request.preset]
        self.shares = SHARES

    @cached_property
    def real(self) -> dict[str, tuple[list[LabelledDocument], list[LabelledDocument]]]:
        """Each real set's documents to learn from, and those held out."""
        sets, data = {}, self.request.data
        if "cord-r" in data:
            sets["cord-r"] = (
                load_cord_r(Path(data["cord-r"], "train.jsonl.gz")),
                load_cord_r(Path(data["cord-r"], "val.jsonl.gz")),
            )
        if "labelled" in data:
            documents = read_labelled(Path(data["labelled"]))
            sets["labelled"] = (
                [d for d in documents if HELD_OUT not in d.facts],
                [d for d in documents if HELD_OUT in d.facts],
            )
        return sets

    @cached_property
    def _remixers(self) -> dict[str, Remixer]:
        return {name: Remixer(documents) for name, (documents, _) in self.real.items() if documents}

    def network(self) -> nn.Module:
        if not self.request.init:
            return PointerNetwork(DEPTH)
        weights = onnx_file.weights(locate(self.request.init) / FILE)
        return onnx_file.filled(PointerNetwork(sum(name.endswith(".qkv.weight") for name in weights)), weights)

    def _document(self, rng: random.Random) -> LabelledDocument:
        draw = rng.random()
        for name, (documents, _) in self.real.items():
            draw -= self.shares[name]
            if draw < 0 and documents:
                return misread(rng, self._remixers[name](rng), rng.choice([0, 0.05, 0.15]), photo=rng.random() < 0.7)
        return _generated(rng)

    def examples(self, rng: random.Random) -> list[dict[str, Tensor]]:
        examples = [e for _ in range(self.documents) if (e := targets.example(rng, self._document(rng)))]
        for example in examples:
            _forget_spelling(rng, example["pieces"])
        return examples

    def batch(self, rng: random.Random) -> dict[str, Any]:
        return targets.collate(self.examples(rng))

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> Tensor:
        return targets.loss(network.together(*targets.inputs(batch)), batch)

    @cached_property
    def _held_out(self) -> dict[str, list[dict[str, Tensor]]]:
        rng = random.Random("validation")
        sets = {name: held_out for name, (_, held_out) in self.real.items()}
        sets["generated"] = [_generated(rng) for _ in range(10 * min(10, self.documents))]
        return {name: [e for d in documents if (e := targets.example(rng, d))] for name, documents in sets.items()}

    def validate(self, network: nn.Module) -> dict[str, float]:
        """For each set, the loss and the F1 of tokens that belong to values."""
        figures, is_value, device = {}, torch.from_numpy(targets.IS_VALUE), next(network.parameters()).device
        for name, examples in self._held_out.items():
            counts: Counter[str] = Counter()
            losses = []
            for example in examples:
                batch = {key: value.to(device) for key, value in targets.collate([example]).items()}
                outputs = network.together(*targets.inputs(batch))
                losses.append(targets.loss(outputs, batch).item())
                found, allowed = outputs[0][0].argmax(1).cpu(), example["allowed"]
                right, wanted = allowed.gather(1, found[:, None])[:, 0], ~allowed[:, ~is_value].any(1)
                counts.update(
                    hit=int((right & wanted).sum()),
                    missed=int((~right & wanted).sum() + (~right & is_value[found]).sum()),
                )
            if losses:
                figures[f"{name}_loss"] = sum(losses) / len(losses)
                figures[f"{name}_f1"] = counts["hit"] / max(1, counts["hit"] + counts["missed"] / 2)
        return figures

    def export(self, network: nn.Module, folder: Path) -> None:
        example = self._held_out["generated"][0]
        onnx_file.write(
            network, {name: example[name] for name in targets.INPUTS}, ["classes", "links", "type"], folder / FILE
        )


def _generated(rng: random.Random) -> LabelledDocument:
    document = generate_document(rng).labelled()
    if document.type == "receipt" and len(document.pages) == 1 and _items_are_all(document) and rng.random() < 0.2:
        document = thinned(rng, document)
    photo = rng.random() < (0.85 if document.type == "receipt" else 0.3)
    return misread(rng, document, rng.choice([0.01, 0.03, 0.08, 0.2]) if photo else 0, photo)


def _items_are_all(document: LabelledDocument) -> bool:
    items, totals = (
        [Decimal(each.value or 0) for each in document.labels if each.name == name] for name in ("item.amount", "total")
    )
    return sum(items) in totals


def _forget_spelling(rng: random.Random, pieces: Tensor) -> None:
    """Real documents hold words that no generated one does, so some must be placed without their spelling."""
    pieces[torch.rand(pieces.shape) < 0.06] = 0
    strange = torch.rand(len(pieces)) < rng.choice([0.0, 0.04, 0.15])
    pieces[strange, 0] = pieces[strange, 2] = 0
    pieces[strange, 4:] = pieces[torch.randint(len(pieces), (int(strange.sum()),)), 4:] * (
        torch.rand(int(strange.sum()), 10) < 0.5
    )
