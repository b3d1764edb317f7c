"""STNet's fine-tuning on labelled sets, mixed one to one with TVG."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from torch import nn

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.generators.receipts import generate_receipt
from seetell.models.manifest import find_manifest
from seetell.models.stnet import canvas, letter_case, saved, scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.finetune_sets import SETS, LabelledPage
from seetell.models.stnet.recipe import PAPER_PASS, PAPER_STEP, STNetRecipe, paper_schedule
from seetell.models.stnet.tasks import QUESTIONS, Mark
from seetell.models.training.recipe import Request, Schedule

# A labelled page, its top down to the address, or a strip from anywhere on it; TVG; a replayed document; or either.
Source = Literal["page", "heading", "strip", "tvg", "replay", "generated"]
STRIP = 256  # px
REPLAYED_SAMPLES = 12  # of a generated page, at most
TVG_SHARE = 0.35  # of "generated"


class Preset(NamedTuple):
    batches: list[list[Source]]  # a step takes them in turn; labelled pages come first
    held_out: int  # pages to validate on, at most
    schedule: Schedule | None  # None for the paper's, which follows from the epochs
    additions: bool = False  # the default of `augment`, `lines` and `replay`, which the paper does not have


def _mixed(pages: int) -> list[list[Source]]:
    sources: tuple[Source, ...] = "page", "tvg", "replay"
    return [[source for source in sources for _ in range(pages)]]


class FinetuneRecipe(STNetRecipe):
    """With `see_supervision=no`, only TVG has polygons: the paper's STNet. With yes, it is STNet*.

    Whatever the options, a step has the same pages of the labelled sets, so that runs can be compared.
    """

    presets: ClassVar = {
        "paper": Preset(_mixed(PAPER_PASS // 2), 48, None),
        "gpu": Preset(_mixed(4), 48, Schedule(steps=6000, rate=1e-3, decay=0.9, save_every=1000), additions=True),
        # A CPU's time goes by the pixels, so no page is padded to another's size, and most are cut short.
        "compact": Preset(
            [["page"], ["heading"], ["heading"], ["heading"], ["strip"], ["generated"]],
            48,
            Schedule(steps=2000, rate=3e-4, warmup=40, decay=0.9, accumulate=6, save_every=400, cpu_bfloat16=True),
            additions=True,
        ),
        "debug": Preset(_mixed(1), 1, Schedule(steps=2, rate=2e-2, warmup=1, save_every=2)),
    }
    index = 0  # of the batch in hand, within its step
    formats = (*SETS, "tvg")
    option_names = (*STNetRecipe.option_names, "see_supervision", "augment", "lines", "replay", "keep")

    def __init__(self, request: Request) -> None:
        sets = {name: SETS[name] for name in SETS if name in request.data}
        if not sets:
            raise UsageError(f"Name a set with --data FORMAT=PATH. STNet is fine-tuned on {', '.join(SETS)}.")
        self.teaches = tuple(dict.fromkeys(name for each in sets.values() for name in each.teaches))
        super().__init__(request, self.teaches)
        if self.start and find_manifest(self.start) and saved.read_config(self.start).see > self.config.see:
            raise UsageError(f"{request.init} has learned <see>. For see=no, start from a model pre-trained with it.")
        self.preset, self.keep = self.presets[request.preset], self.number("keep", 0.0)
        if self.keep >= 1 or (self.keep and not self.start):
            raise UsageError("The option keep is the share of the --init weights to keep, and is below 1.")
        # Without <see>, polygons would still reach the model through the guide losses.
        self.supervised = self.switch("see_supervision", True) and self.config.see
        self.augment, self.replay = (self.switch(name, self.preset.additions) for name in ("augment", "replay"))
        self.with_lines = self.switch("lines", self.preset.additions) and self.supervised
        if self.replay:
            known = saved.read_config(self.start).taught if self.start else ()
            taught = tuple(dict.fromkeys([*(known or QUESTIONS), *self.teaches]))
            self.config = self.config.model_copy(update={"taught": taught})
        wanted = {"tvg": self.with_tvg, "replay": self.replay, "generated": self.with_tvg or self.replay}
        self.batches = [kept for batch in self.preset.batches if (kept := [s for s in batch if wanted.get(s, True)])]

        pages = [page for name, each in sets.items() for page in each.pages(request.data[name])]
        self.pages, self.validation = ([page for page in pages if page.held_out == held] for held in (False, True))
        if not self.pages:  # the set is too small to split
            self.pages, self.validation = pages, []
        if not pages:
            raise UsageError("The set has no answers to learn from. Name its training split.")
        epochs = max(each.epochs for each in sets.values())
        self.schedule = self.preset.schedule or paper_schedule(epochs * len(self.pages) // (PAPER_STEP // 2))
        if len(self.preset.batches) > 1:
            self.schedule = replace(self.schedule, accumulate=len(self.batches))

    def draw(self, step: int, index: int) -> dict[str, Any]:
        self.index = index
        return super().draw(step, index)

    def scenes(self, rng: random.Random) -> list[Scene]:
        sources = self.batches[self.index % len(self.batches)]
        return [self._scene(random.Random(rng.getrandbits(64)), source) for source in sources]

    def _scene(self, rng: random.Random, source: Source) -> Scene:
        if source == "generated":
            source = "tvg" if self.with_tvg and (not self.replay or rng.random() < TVG_SHARE) else "replay"
        if source == "tvg":
            return self.tvg_scene(rng)
        return self._replayed_scene(rng) if source == "replay" else self._labelled_scene(rng, source)

    def _labelled_scene(self, rng: random.Random, source: Source) -> Scene:
        page = rng.choice(self.pages)
        scene, reading = page.scene(rng), random.Random(rng.getrandbits(64))
        if self.with_lines and page.lines:
            scene.samples += scenes.ocr_samples(reading, page.lines)
            if source == "strip" or len(self.preset.batches) == 1:
                scene.samples.append(scenes.read_sample(page.lines))
        scene = self._as_printed(page, scene)
        if source != "page" and page.lines:
            scene = _part(rng, scenes.moved(scene, *canvas.fitted(scene.image, self.config)), source)
        if not self.supervised:
            scene.samples = [(prompt, [p._replace(polygon=None) for p in pieces]) for prompt, pieces in scene.samples]
        return scenes.augmented(rng, scene) if self.augment and not page.is_rendered else scene

    def _as_printed(self, page: LabelledPage, scene: Scene) -> Scene:
        if self.with_lines and page.in_capitals:
            return letter_case.as_printed(scene, page.lines, letter_case.read_characters(page.in_capitals))
        return scene

    def _replayed_scene(self, rng: random.Random) -> Scene:
        """A generated document, so that the fields which the sets do not label are not forgotten."""
        scene = scenes.latin_scene(rng, generate_receipt if rng.random() < 0.7 else generate_document)
        # A generated parse has only the items, which would contradict CORD's.
        asked = {QUESTIONS[name] for name in self.config.taught if name != "parse" or name not in self.teaches}
        samples = [each for each in scene.samples if each[0].task != Mark.VQA or each[0].question in asked]
        chosen = rng.sample(range(len(samples)), min(REPLAYED_SAMPLES, len(samples)))
        return replace(scene, samples=[samples[at] for at in sorted(chosen)])

    def held_out(self) -> list[Scene]:
        rng = random.Random("held out")
        pages = rng.sample(self.validation, min(self.preset.held_out, len(self.validation)))
        return [self._as_printed(page, page.scene(rng)) for page in pages]

    def export(self, network: nn.Module, folder: Path) -> None:
        """With `keep`, each weight goes that share of the way back to its start, which restores forgotten skills."""
        if self.keep and self.start:
            mixed, tuned = saved.read_network(self.start, self.config), network.state_dict()
            for name, weights in mixed.state_dict().items():
                if weights.is_floating_point():
                    weights.lerp_(tuned[name].to(weights), 1 - self.keep)
            network = mixed
        super().export(network, folder)


def _part(rng: random.Random, scene: Scene, source: Source) -> Scene:
    """Some rows of a page. An answer that has no polygon may lie outside them, so it is left out."""
    placed = [(ask, pieces) for ask, pieces in scene.samples if ask.polygon or all(p.polygon for p in pieces)]
    scene, height = replace(scene, samples=placed or scene.samples), scene.image.height
    if source == "strip":
        return scenes.band(rng, scene, STRIP)
    heading = QUESTIONS["vendor_name"], QUESTIONS["vendor_address"]
    ends = [bounds(p.polygon)[3] for ask, pieces in placed if ask.question in heading for p in pieces if p.polygon]
    return scenes.rows_of(scene, 0, min(height, round(max(ends, default=height) + rng.uniform(30, 120))))
