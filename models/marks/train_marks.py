"""How the built-in marks model learns."""

import random
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.core import storage
from seetell.core.documents import load_pages
from seetell.core.errors import UsageError
from seetell.core.marks import KINDS
from seetell.datasets.haur.novels import Split
from seetell.datasets.haur.pages import MarkedPage
from seetell.datasets.public.sroie import Receipt, load_sroie
from seetell.models.catalogue import load_reader
from seetell.models.manifest import Manifest
from seetell.models.marks import scenes
from seetell.models.marks.branding import branding_scene
from seetell.models.marks.marks import FILE, MarkFinder
from seetell.models.marks.network import MarksNetwork
from seetell.models.marks.strips import GAP, HEIGHT, STRIDE, Strip, against_paper, pack
from seetell.models.reading import page_text
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.recipe import Recipe, Request, Schedule

LOOKALIKES = 0.12  # their share of the lines
COLOURED_LINES = 12  # taken from one unmarked document, at most
ROW = 1024  # px in each row of a batch


class Preset(NamedTuple):
    rows: int  # in a batch
    scenes: int  # to crop them from
    schedule: Schedule


class MarksRecipe(Recipe):
    """Data: `novels` (a folder of text files) and, optionally, `sroie` (a split's folder) and `unmarked` (a folder of
    documents that nobody marked, from whose first pages it learns the print that resembles marks).

    A scene costs more to draw than to learn from, so each is kept and cropped anew many times.
    """

    presets: ClassVar = {
        "compact": Preset(6, 2500, Schedule(steps=9000, rate=4e-3, warmup=60, decay=0.7, cpu_bfloat16=True)),
        "debug": Preset(1, 4, Schedule(steps=4, rate=3e-3, warmup=1, save_every=2)),
    }
    formats = ("novels", "sroie", "unmarked")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if "novels" not in request.data:
            raise UsageError("The marks model needs prose to mark: name a folder of books with --data novels=FOLDER.")
        self.rows, self.scene_count, self.schedule = self.presets[request.preset]
        self._scenes: dict[tuple[Split, int], MarkedPage] = {}

    @cached_property
    def _receipts(self) -> list[Receipt]:
        return load_sroie(self.request.data["sroie"]) if "sroie" in self.request.data else []

    @cached_property
    def lookalikes(self) -> list[np.ndarray]:
        """Crops of unmarked lines that are in colour, or that the starting model takes for marked."""
        if "unmarked" not in self.request.data:
            return []
        reader, finder, found = load_reader("reader"), MarkFinder(locate(self.request.init or "marks")), []
        for document in storage.documents([self.request.data["unmarked"]]):
            for page in islice(load_pages(document.read()), 1):
                image, lines = page.image("RGB"), page_text(page, lambda: reader).lines
                scale, levels = image.width / page.width, {1: image}
                mistaken = {id(stroke.line) for stroke in finder.strokes(image, lines, scale)}
                crops = [(id(line) in mistaken, Strip.of(line).crop(levels, scale)) for line in lines]
                coloured = [crop for is_mistaken, crop in crops if not is_mistaken and _is_coloured(crop)]
                found += [crop for is_mistaken, crop in crops if is_mistaken] + coloured[:COLOURED_LINES]
        return found

    def _scene(self, split: Split, index: int) -> MarkedPage:
        if (split, index) not in self._scenes:
            rng = random.Random(f"{self.request.seed}/{split}/{index}")
            real, draw = [r for r in self._receipts if r.held_out == (split != "train")], rng.random()
            if draw < 0.25:
                page = scenes.prose_scene(rng, self.request.data["novels"], split)
            elif draw < 0.62:
                page = scenes.book_scene(rng, self.request.data["novels"], split)
            elif draw < 0.72 and real:
                page = scenes.receipt_scene(rng, rng.choice(real))
            else:
                page = branding_scene(rng) if draw > 0.92 else scenes.document_scene(rng)
            self._scenes[split, index] = page
        return self._scenes[split, index]

    def _rows(self, rng: random.Random, split: Split, scene_count: int, count: int) -> dict[str, Tensor]:
        crops: list[np.ndarray] = []
        targets: list[np.ndarray] = []
        while sum(crop.shape[1] + GAP for crop in crops) < count * ROW:
            if split == "train" and self.lookalikes and rng.random() < LOOKALIKES:
                crop = rng.choice(self.lookalikes)
                truth = np.zeros((len(KINDS), crop.shape[1] // STRIDE), np.float32)
            elif (page := self._scene(split, rng.randrange(scene_count))).lines:
                strip = _jittered(rng, Strip.of(rng.choice(page.lines)))
                crop = strip.crop({1: page.image})
                truth = _truth(strip, page, crop.shape[1] // STRIDE)
            else:
                continue
            crops.append(crop[..., ::-1] if rng.random() < 0.15 else crop)  # swapped channels give other inks
            targets += [truth, np.zeros((len(KINDS), GAP // STRIDE), np.float32)]
        strips = pack(crops)[0][:, : count * ROW].reshape(HEIGHT, count, ROW, 3).swapaxes(0, 1)
        truth = np.concatenate(targets, 1)[:, : count * ROW // STRIDE].reshape(len(KINDS), count, -1).swapaxes(0, 1)
        return {"strips": torch.from_numpy(strips.copy()), "truth": torch.from_numpy(truth.copy())}

    def network(self) -> nn.Module:
        return onnx_file.started(MarksNetwork(), self.request.init, FILE).to(memory_format=torch.channels_last)

    def batch(self, rng: random.Random) -> dict[str, Any]:
        return self._rows(rng, "train", self.scene_count, self.rows)

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> Tensor:
        weights = torch.tensor([1, 1, 1, 1, 3], device=batch["truth"].device)[:, None]  # a star takes few columns
        return 10 * functional.binary_cross_entropy_with_logits(
            network(batch["strips"]).float(), batch["truth"], weights
        )

    def validate(self, network: nn.Module) -> dict[str, float]:
        """For each kind, the columns found and true over those found or true."""
        batch = self._rows(random.Random(0), "validation", self.scene_count // 25 + 1, self.rows**2 * 3)
        found, true = network(batch["strips"].to(next(network.parameters()).device)).cpu() > 0, batch["truth"] > 0.5
        shares = (found & true).sum((0, 2)) / (found | true).sum((0, 2)).clamp(min=1)
        return dict(zip(KINDS, shares.tolist(), strict=True))

    def export(self, network: nn.Module, folder: Path) -> None:
        Manifest(kind="marks", inputs=("strips",), classes=KINDS).write(folder)
        onnx_file.write(network, {"strips": torch.zeros(1, HEIGHT, 64, 3)}, ["logits"], folder / FILE)


def _is_coloured(crop: np.ndarray) -> bool:
    return float(np.mean(np.abs(against_paper(crop)[..., 1:]).max(2) > 0.25)) > 0.05


def _jittered(rng: random.Random, strip: Strip) -> Strip:
    """As a reader might place it: a little off, and now and then starting at a star that it took for a letter."""
    zoom, start = rng.uniform(0.82, 1.25), rng.uniform(-0.3, 0.3) - rng.choice([0, 0, 0, 1.3])
    bends = np.array([[0, strip.length], [rng.gauss(0, 0.06) for _ in "ab"]])
    bends[1] += rng.gauss(0, 0.04)
    origin = strip.origin + start * strip.along
    return replace(strip, origin=origin, along=strip.along * zoom, length=(strip.length - start) / zoom, bends=bends)


def _truth(strip: Strip, page: MarkedPage, columns: int) -> np.ndarray:
    """[kinds, columns]: the share of each column that a stroke on this row covers."""
    truth, edges = np.zeros((len(KINDS), columns), np.float32), np.arange(columns)
    for kind, polygon in page.strokes:
        corners = np.array(polygon)
        if abs(strip.place(corners.mean(0))[1]) < 0.5:
            start, end = strip.columns((corners[:2] + corners[:1:-1]) / 2)
            truth[KINDS.index(kind)] += (np.minimum(edges + 1, end) - np.maximum(edges, start)).clip(0, 1)
    return truth.clip(0, 1)
