"""What STNet's pre-training and fine-tuning share: the network to start from, the loss, validation and export."""

import math
import random
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from PIL import Image, ImageDraw
from torch import Tensor, nn

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds, box_iou
from seetell.datasets.tables import generate_table
from seetell.datasets.tvg import Example, read_tvg, template_pairs
from seetell.datasets.tvg.pairs import KINDS
from seetell.models.manifest import find_manifest
from seetell.models.runtime import locate
from seetell.models.stnet import batches, decoding, saved, scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.config import SIZES
from seetell.models.stnet.losses import losses
from seetell.models.stnet.tasks import QUESTIONS, Mark, Piece, Vocabulary
from seetell.models.training import onnx_file
from seetell.models.training.layers import text_stem
from seetell.models.training.recipe import Recipe, Request, Schedule

# Lambda. The paper's would swamp a small model, since one misplaced polygon gives equation 5 a loss of many thousands.
SEE_WEIGHTS = {"patches": 0.001, "reader": 0.00002}
PAPER_STEP, PAPER_PASS = 28, 4  # pages in one of the paper's steps, and in one pass through the network
# Of template questions on a table. Most are of the one kind that has a polygon to learn from.
QUESTION_COUNTS = {kind: 12 if kind == "extraction" else 1 for kind in KINDS}
DRAWN = 4  # held-out pages whose predictions go to TensorBoard


def paper_schedule(steps: int) -> Schedule:
    """Adam at 5e-5, climbing for a tenth of the steps and then falling."""
    passes = PAPER_STEP // PAPER_PASS
    return Schedule(steps, 5e-5, steps // 10, 0.9, "adamw", weight_decay=0.0, accumulate=passes, save_every=2000)


class STNetRecipe(Recipe):
    option_names: ClassVar[tuple[str, ...]] = ("see", "positions", "tvg", "see_weight", "guide_weight")

    def __init__(self, request: Request, taught: tuple[str, ...]) -> None:
        super().__init__(request)
        self.start = locate(request.init) if request.init else None
        config = saved.read_config(self.start) if self.start else SIZES[request.preset]
        changes = {"see": self.switch("see", config.see), "positions": self.switch("positions", config.positions)}
        if request.preset == "paper" and self.start and not find_manifest(self.start):
            config = config.model_copy(update={"frame": SIZES["paper"].frame})  # Donut's own is four times as large
        self.config = config.model_copy(update=changes | {"taught": taught})
        self.vocabulary = Vocabulary(self.config, self.start)
        self.with_tvg = self.switch("tvg", True)
        self.see_weight = self.number("see_weight", SEE_WEIGHTS[config.stem])
        self.guide_weight = self.number("guide_weight", 0.5 if config.stem == "reader" else 0.0)
        self._drawn: dict[str, Image.Image] = {}

    def switch(self, name: str, default: bool) -> bool:
        given = self.request.options.get(name)
        if given not in (None, "yes", "no"):
            raise UsageError(f"The option {name} is yes or no, not {given!r}.")
        return default if given is None else given == "yes"

    def number(self, name: str, default: float) -> float:
        try:
            if 0 <= (value := float(self.request.options.get(name, default))) < math.inf:
                return value
        except ValueError:
            pass
        raise UsageError(f"The option {name} is a number from 0 up, not {self.request.options[name]!r}.")

    @abstractmethod
    def scenes(self, rng: random.Random) -> list[Scene]:
        """Those of one batch."""

    @abstractmethod
    def held_out(self) -> list[Scene]: ...

    @cached_property
    def tvg(self) -> Sequence[Example]:
        return read_tvg(self.request.data["tvg"]) if "tvg" in self.request.data else []

    def tvg_scene(self, rng: random.Random, stored: bool = True, **sizes: Any) -> Scene:
        """From the TVG folder; without one, template questions on a generated table."""
        if stored and self.tvg:
            example = rng.choice(self.tvg)
            return scenes.tvg_scene(rng, example.table, example.pairs)
        sizes.setdefault("within", self.config.frame[::-1])
        table = generate_table(rng, text_size=(18, 28), **sizes)
        return scenes.tvg_scene(rng, table, template_pairs(rng, table, counts=QUESTION_COUNTS))

    def network(self) -> nn.Module:
        from seetell.models.stnet.encoder import folded  # timm and transformers take seconds to import
        from seetell.models.stnet.network import Network

        if self.start:
            return saved.read_network(self.start, self.config)
        network = Network(self.config)
        if self.config.stem == "reader":
            stem = onnx_file.started(nn.ModuleDict({"stem": text_stem()}), "reader", "recogniser.onnx")["stem"]
            network.encoder.stem = folded(stem)
        return network

    def batch(self, rng: random.Random) -> dict[str, Any]:
        return batches.collate(rng, self.scenes(rng), self.config, self.vocabulary)

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        return losses(network, batch, self.see_weight, self.guide_weight)

    def validate(self, network: nn.Module) -> dict[str, float]:
        """For each task, by free decoding: the share of answers that are exact, and of polygons with IoU >= 0.5."""
        scores = defaultdict(list)
        for number, scene in enumerate(self.held_out()):
            samples = [d for d in scene.samples if len(self.vocabulary.prompt(d[0])) < self.config.max_tokens]
            limits = [sum(len(self.vocabulary.encode(p.text)) + 1 for p in pieces) + 4 for _, pieces in samples]
            answers = decoding.answer(network, self.vocabulary, scene.image, [prompt for prompt, _ in samples], limits)
            for (prompt, wanted), told in zip(samples, answers, strict=True):
                unplaced = any(piece.mark == Mark.SEE and not piece.polygon for piece in wanted)  # such as a sum
                task = prompt.task.name.lower() + "_unplaced" * unplaced
                task = "parse" if prompt.question == QUESTIONS["parse"] else task
                scores[f"{task}_exact"].append([p.text for p in told if p.text] == [p.text for p in wanted if p.text])
                seen = iter([piece.polygon for piece in told if piece.mark == Mark.SEE])
                for true, found in ((piece.polygon, next(seen, None)) for piece in wanted if piece.mark == Mark.SEE):
                    if true and self.config.see:
                        scores[f"{task}_seen"].append(found is not None and box_iou(bounds(true), bounds(found)) >= 0.5)
            if number < DRAWN:
                self._drawn[f"predictions/{number}"] = _drawing(scene, [piece for told in answers for piece in told])
        return {name: fmean(values) for name, values in sorted(scores.items())}

    def pictures(self, network: nn.Module) -> dict[str, Image.Image]:
        return self._drawn

    def export(self, network: nn.Module, folder: Path) -> None:
        saved.write(network, self.vocabulary, folder)


def _drawing(scene: Scene, told: list[Piece]) -> Image.Image:
    """True polygons in green; what was seen and told in red."""
    picture = scene.image.convert("RGB")
    pen = ImageDraw.Draw(picture)
    for colour, pieces in ("green", [piece for _, wanted in scene.samples for piece in wanted]), ("red", told):
        for piece in pieces:
            if piece.polygon:
                pen.polygon(piece.polygon, outline=colour)
                pen.text(piece.polygon[3], piece.text if pieces is told else "", colour)
    picture.thumbnail((1280, 1280))
    return picture
