"""How the pointer learns."""

import random
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from seetell.datasets.augmentation.layouts import Borrower, with_lines_left_out
from seetell.datasets.augmentation.letterheads import with_other_letterhead
from seetell.datasets.augmentation.misread import misread, thinned
from seetell.datasets.augmentation.remix import Remixer
from seetell.datasets.augmentation.titles import with_other_title
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.labels import HELD_OUT, LabelledDocument, read_labelled
from seetell.datasets.public.cord_r import load_cord_r
from seetell.datasets.written.redraw import redraw
from seetell.models.manifest import Manifest, read_manifest
from seetell.models.pointer import targets
from seetell.models.pointer.classes import CAPTION, CLASSES, CUSTOM, NOTHING, PICKS, SPAN_PARTS, TYPES
from seetell.models.pointer.clues import CLUES
from seetell.models.pointer.features import INPUTS
from seetell.models.pointer.losses import losses
from seetell.models.pointer.network import Outputs, PointerNetwork
from seetell.models.pointer.pointer import FILE
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.growth import grow_head, grow_inputs
from seetell.models.training.recipe import Recipe, Request, Schedule

Examples = list[dict[str, Tensor]]
Split = tuple[list[LabelledDocument], list[LabelledDocument]]  # the documents to learn from, and those held out


class Preset(NamedTuple):
    documents: int  # in a batch
    together: int  # how many of them, of about one length, go through the network at once
    schedule: Schedule
    depth: int = 8
    width: int = 128  # weights that are given by `--init` keep their own


class PointerRecipe(Recipe):
    """All the data may be left out.

    `cord-r` is that set's folder, `written` is what `jobs/print_written.py` wrote, and `labelled` (receipts) and
    `business` (other real documents) are what `jobs/label.py` wrote.
    """

    presets: ClassVar = {
        "gpu": Preset(32, 32, Schedule(14_000, 2e-3, decay=0.7, weight_decay=0.05, save_every=2000)),
        "compact": Preset(24, 3, Schedule(6_000, 1.5e-3, decay=0.7, weight_decay=0.05, cpu_bfloat16=True)),
        "debug": Preset(2, 2, Schedule(4, 3e-3, warmup=1, save_every=2)),
    }
    formats: ClassVar[tuple[str, ...]] = ("cord-r", "labelled", "business", "written")
    # Of the documents that are drawn. The rest are generated.
    shares: Mapping[str, float] = {"cord-r": 0.04, "labelled": 0.1, "business": 0.09, "written": 0.55}

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.preset = self.presets[request.preset]
        self.schedule = self.preset.schedule

    @cached_property
    def real(self) -> dict[str, Split]:
        sets, data = {}, self.request.data
        if "cord-r" in data:
            train, held_out = (load_cord_r(Path(data["cord-r"], f"{split}.jsonl.gz")) for split in ("train", "val"))
            sets["cord-r"] = train, held_out
        for name in data.keys() - sets.keys():
            documents = read_labelled(Path(data[name]))
            sets[name] = (
                [d for d in documents if HELD_OUT not in d.facts],
                [d for d in documents if HELD_OUT in d.facts],
            )
        return dict(sorted(sets.items()))

    @cached_property
    def start(self) -> tuple[Manifest, dict[str, Tensor]] | None:
        """The model of `--init`."""
        folder = locate(self.request.init) if self.request.init else None
        return (read_manifest(folder, "pointer"), onnx_file.weights(folder / FILE)) if folder else None

    @cached_property
    def manifest(self) -> Manifest:
        """The schema's fields, and the custom ones of the data and of the model to start from."""
        names = {label.name for documents, _ in self.real.values() for d in documents for label in d.labels}
        names.update(self.start[0].classes if self.start else ())
        custom = sorted(name for name in names if name.startswith(CUSTOM))
        sizes = {"depth": self.preset.depth, "width": self.preset.width}
        if self.start:
            depth = max(self.preset.depth, self.start[0].sizes["depth"])
            sizes = {"depth": depth, "width": len(self.start[1]["norm.weight"])}
        axes = {"picks": (*PICKS, *custom), "spans": SPAN_PARTS, "clues": CLUES}
        return Manifest(
            kind="pointer", inputs=INPUTS, classes=(*CLASSES, *custom), types=TYPES, names=axes, sizes=sizes
        )

    def network(self) -> nn.Module:
        """Stored weights are grown by name, and layers that they lack start anew."""
        network, new = PointerNetwork(self.manifest), self.manifest
        if self.start:
            old, weights = self.start[0], dict(self.start[1])
            grow_head(weights, "class_head", old.classes, new.classes)
            grow_head(weights, "type_head", old.types, new.types)
            if old.names:
                grow_head(weights, "pick_head", old.names["picks"], new.names["picks"])
                grow_head(weights, "span_head", old.names["spans"], new.names["spans"])
                grow_inputs(weights, "embed_clues", old.names["clues"], new.names["clues"])
            onnx_file.filled(network, network.state_dict() | weights)
        return network

    @cached_property
    def draws(self) -> dict[str, Callable[[random.Random], LabelledDocument]]:
        """For each set, what draws one of its documents, changed so that it cannot be learned by heart."""
        return {
            name: Remixer(documents) if name in ("cord-r", "labelled") else partial(_redrawn, documents)
            for name, (documents, _) in self.real.items()
            if documents
        }

    @cached_property
    def _borrower(self) -> Borrower:
        return Borrower(self.real["written"][0] if "written" in self.real else [])

    def document(self, rng: random.Random) -> LabelledDocument:
        draw = rng.random()
        for name in self.draws:
            draw -= self.shares[name]
            if draw < 0:
                document = self.draws[name](rng)
                break
        else:
            name, document = "generated", _generated(rng)
        if name in ("business", "written", "generated"):
            document = self._borrower(rng, document)
        if any(line.confidence < 1 for line in document.pages[0].lines[2:]) or name == "cord-r":  # it has been read
            return misread(rng, document, rng.choice([0, 0.05, 0.12]), photo=rng.random() < 0.7)
        return _misread(rng, document)

    def batch(self, rng: random.Random) -> dict[str, Any]:
        examples: Examples = []
        while len(examples) < self.preset.documents:
            if example := targets.example(rng, self.document(rng), self.manifest):
                _forget_spelling(rng, example)
                examples.append(example)
        examples.sort(key=lambda example: len(example["pieces"]))
        size = self.preset.together
        return {"groups": [targets.collate(examples[start : start + size]) for start in range(0, len(examples), size)]}

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        each = [_run(network, group)[1] for group in batch["groups"]]
        return {name: torch.stack([parts[name] for parts in each]).mean() for name in each[0]}

    @cached_property
    def _held_out(self) -> dict[str, Examples]:
        rng = random.Random("validation")
        sets = {name: rng.sample(held_out, min(100, len(held_out))) for name, (_, held_out) in self.real.items()}
        sets["generated"] = [_misread(rng, _generated(rng)) for _ in range(min(50, 5 * self.schedule.steps))]
        return {name: [e for d in each if (e := targets.example(rng, d, self.manifest))] for name, each in sets.items()}

    def validate(self, network: nn.Module) -> dict[str, float]:
        """For each set, the loss and the F1 of tokens that belong to values."""
        figures = {}
        is_value = torch.tensor([name != NOTHING and not name.startswith(CAPTION) for name in self.manifest.classes])
        for name, examples in self._held_out.items():
            counts, loss = Counter[str](), 0.0
            for example in examples:
                outputs, parts = _run(network, targets.collate([example]))
                loss += parts["loss"].item()
                allowed = example["allowed"]
                found = outputs.classes[0, : len(allowed)].argmax(1).cpu()
                right, wanted = allowed.gather(1, found[:, None])[:, 0], ~allowed[:, ~is_value].any(1)
                counts["hit"] += int((right & wanted).sum())
                counts["missed"] += int((~right & wanted).sum() + (~right & is_value[found]).sum())
            if examples:
                figures[f"{name}_loss"] = loss / len(examples)
                figures[f"{name}_f1"] = counts["hit"] / max(1, counts["hit"] + counts["missed"] / 2)
        return figures

    def export(self, network: nn.Module, folder: Path) -> None:
        example = self._held_out["generated"][0]
        self.manifest.write(folder)
        onnx_file.write(network, {name: example[name] for name in INPUTS}, list(Outputs._fields), folder / FILE)


def _run(network: nn.Module, group: dict[str, Tensor]) -> tuple[Outputs, dict[str, Tensor]]:
    device = next(network.parameters()).device
    group = {name: tensor.to(device) for name, tensor in group.items()}
    outputs = network.together(*targets.inputs(group))
    return outputs, losses(outputs, group)


def _redrawn(documents: list[LabelledDocument], rng: random.Random) -> LabelledDocument:
    document = rng.choice(documents)
    for change in redraw, with_other_title, with_lines_left_out, with_other_letterhead:
        document = change(rng, document)
    return document


def _generated(rng: random.Random) -> LabelledDocument:
    document = generate_document(rng).labelled()
    if document.type == "receipt" and len(document.pages) == 1 and _items_are_all(document) and rng.random() < 0.2:
        document = thinned(rng, document)
    return with_other_letterhead(rng, document)


def _misread(rng: random.Random, document: LabelledDocument) -> LabelledDocument:
    """A document whose words are exact, as a reader might give it."""
    photo = rng.random() < (0.8 if document.type == "receipt" else 0.5)
    return misread(rng, document, rng.choice([0.01, 0.03, 0.08, 0.2]) if photo else 0, photo)


def _items_are_all(document: LabelledDocument) -> bool:
    items, totals = (
        [Decimal(each.value or 0) for each in document.labels if each.name == name] for name in ("item.amount", "total")
    )
    return sum(items) in totals


def _forget_spelling(rng: random.Random, example: dict[str, Tensor]) -> None:
    """Real documents hold words that no other does, so some must be known by their meaning or their place alone."""
    pieces = example["pieces"]
    pieces[torch.rand(pieces.shape) < 0.06] = 0
    strange = torch.rand(len(pieces)) < rng.choice([0.0, 0.05, 0.2, 0.4])
    count = int(strange.sum())
    pieces[strange, 0] = pieces[strange, 2] = 0
    pieces[strange, 4:] = pieces[torch.randint(len(pieces), (count,)), 4:] * (torch.rand(count, 10) < 0.5)
    example["meanings"][strange & (torch.rand(len(pieces)) < 0.35)] = 0
