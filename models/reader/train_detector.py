"""How the detector learns."""

import random
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from seetell.core.geometry import bounds
from seetell.datasets.generators import text_lines
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.generators.prose import generate_prose
from seetell.datasets.public.sroie import load_sroie
from seetell.models.reader import scenes
from seetell.models.reader.int8_detector import Int8Detector
from seetell.models.reader.network import Detector
from seetell.models.training import onnx_file
from seetell.models.training.recipe import Recipe, Request, Schedule

FILE = "detector.onnx"
RANGE_VIEWS = 48  # that set the ranges of the 8-bit maps


class Preset(NamedTuple):
    views: int  # in a batch
    pages: int  # generated and kept, since a page costs far more than a view of it
    schedule: Schedule


class DetectorRecipe(Recipe):
    """Data: `sroie` (a split's folder) and `novels` (a folder of text files). Both may be left out."""

    presets: ClassVar = {
        "gpu": Preset(48, 600, Schedule(steps=6_000, rate=2e-3, decay=0.7, save_every=2000)),
        "compact": Preset(6, 600, Schedule(steps=10_500, rate=4e-3, decay=0.35)),
        "debug": Preset(2, 600, Schedule(steps=4, rate=4e-3, warmup=1, save_every=2)),
    }
    formats = ("sroie", "novels")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.views, self.pages, self.schedule = self.presets[request.preset]
        self._drawn: dict[int, scenes.Page] = {}

    @cached_property
    def real(self) -> dict[bool, list[scenes.Page]]:
        """Real pages, by whether they are held out."""
        pages: dict[bool, list[scenes.Page]] = {False: [], True: []}
        for receipt in load_sroie(self.request.data["sroie"]) if "sroie" in self.request.data else []:
            boxes = [box for polygon, _ in receipt.lines if (box := bounds(polygon))[3] > box[1] + 4]
            pages[receipt.held_out].append(scenes.Page(Image.open(receipt.image).convert("L"), scenes.bridged(boxes)))
        return pages

    def generated(self, number: int) -> scenes.Page:
        if number not in self._drawn:
            rng = random.Random(number)
            novels = self.request.data.get("novels")
            document = (
                generate_prose(rng, text_lines.novel_words(novels))
                if novels and rng.random() < 0.1
                else generate_document(rng)
            )
            self._drawn[number] = scenes.drawn(rng, document)
        return self._drawn[number]

    def network(self) -> nn.Module:
        return onnx_file.started(Detector(), self.request.init, FILE).to(memory_format=torch.channels_last)

    def batch(self, rng: random.Random) -> dict[str, Any]:
        real = self.real[False]
        return _views(rng, [
            rng.choice(real) if real and rng.random() < 0.25 else self.generated(rng.randrange(self.pages))
            for _ in range(self.views)
        ])  # fmt: skip

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> Tensor:
        cores, shapes, survey = (
            m.float() for m in network(batch["pages"].contiguous(memory_format=torch.channels_last))
        )
        core, readable, text, size, light, cos, sin = batch["truth"].split(1, 1)
        bce, l1 = functional.binary_cross_entropy_with_logits, functional.l1_loss

        def weighted(measure: Any, found: Tensor, truth: Tensor, weight: Tensor) -> Tensor:
            """The measure's weighted mean, with the truth brought to the found map's coarser grid."""
            factor = truth.shape[2] // found.shape[2]
            share = functional.avg_pool2d(weight, factor)
            truth = functional.avg_pool2d(truth * weight, factor) / share.clamp(min=1e-6)
            return (measure(found, truth, reduction="none") * share).sum() / (share.sum() + 1)

        return (
            6 * weighted(bce, cores, core, readable * (1 + text))
            + 2 * weighted(l1, shapes[:, :1], size, core * readable)
            + 0.5 * weighted(bce, shapes[:, 1:], light, core * readable)
            + weighted(bce, survey[:, :1], text, torch.ones_like(text))
            + 0.5 * weighted(l1, survey[:, 1:2], size, text)
            + 0.5 * weighted(l1, survey[:, 2:], torch.cat([cos, sin], 1), text)
        )

    def validate(self, network: nn.Module) -> dict[str, float]:
        """The overlap of found and true cores."""
        rng, figures = random.Random(0), {}
        generated = [self.generated(self.pages + number) for number in range(min(18, 3 * self.views))]
        for name, pages in ("real_iou", self.real[True][:40]), ("generated_iou", generated):
            if pages:
                batch = _views(rng, pages)
                found = network(batch["pages"].to(next(network.parameters()).device))[0][:, 0].cpu() > 0
                true, counted = batch["truth"][:, 0] > 0.5, batch["truth"][:, 1] > 0
                figures[name] = float((found & true & counted).sum() / ((found | true) & counted).sum().clamp(min=1))
        return figures

    def export(self, network: nn.Module, folder: Path) -> None:
        rng = random.Random(0)
        batches = min(self.schedule.steps, -(-RANGE_VIEWS // self.views))
        rounded = Int8Detector(network, torch.cat([self.batch(rng)["pages"] for _ in range(batches)]))
        onnx_file.write(rounded, {"page": torch.zeros(1, 1, 64, 64)}, ["cores", "shapes", "survey"], folder / FILE)


def _views(rng: random.Random, pages: list[scenes.Page]) -> dict[str, Tensor]:
    pictures, truths = zip(*(scenes.view(rng, page) for page in pages), strict=True)
    return {"pages": torch.from_numpy(np.stack(pictures)), "truth": torch.from_numpy(np.stack(truths))}
