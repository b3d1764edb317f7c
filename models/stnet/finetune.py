"""STNet's fine-tuning on labelled sets, mixed one to one with TVG."""

import random
from dataclasses import replace
from typing import ClassVar, NamedTuple

from seetell.core.errors import UsageError
from seetell.models.manifest import find_manifest
from seetell.models.stnet import saved, scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.finetune_sets import SETS
from seetell.models.stnet.recipe import PAPER_PASS, PAPER_STEP, STNetRecipe, paper_schedule
from seetell.models.stnet.tasks import QUESTIONS
from seetell.models.training.recipe import Request, Schedule


class Preset(NamedTuple):
    pages: int  # of the labelled sets in a batch; TVG and replay each add as many
    held_out: int  # pages to validate on, at most
    schedule: Schedule | None  # None for the paper's, which follows from the epochs
    additions: bool = False  # the default of `augment`, `lines` and `replay`, which the paper does not have


class FinetuneRecipe(STNetRecipe):
    """With `see_supervision=no`, only TVG has polygons: the paper's STNet. With yes, it is STNet*.

    Whatever the options, a step has the same pages of the labelled sets, so that runs can be compared.
    """

    presets: ClassVar = {
        "paper": Preset(PAPER_PASS // 2, 48, None),
        "gpu": Preset(4, 48, Schedule(steps=6000, rate=1e-3, decay=0.9, save_every=1000), additions=True),
        "compact": Preset(1, 24, Schedule(steps=3000, rate=1e-3, decay=0.9, accumulate=2), additions=True),
        "debug": Preset(1, 1, Schedule(steps=2, rate=2e-2, warmup=1, save_every=2)),
    }
    formats = (*SETS, "tvg")
    option_names = (*STNetRecipe.option_names, "see_supervision", "augment", "lines", "replay")

    def __init__(self, request: Request) -> None:
        sets = {name: SETS[name] for name in SETS if name in request.data}
        if not sets:
            raise UsageError(f"Name a set with --data FORMAT=PATH. STNet is fine-tuned on {', '.join(SETS)}.")
        self.teaches = tuple(dict.fromkeys(name for each in sets.values() for name in each.teaches))
        super().__init__(request, self.teaches)
        if self.start and find_manifest(self.start) and saved.read_config(self.start).see > self.config.see:
            raise UsageError(f"{request.init} has learned <see>. For see=no, start from a model pre-trained with it.")
        self.preset = self.presets[request.preset]
        # Without <see>, polygons would still reach the model through the guide losses.
        self.supervised = self.switch("see_supervision", True) and self.config.see
        self.augment, self.replay = (self.switch(name, self.preset.additions) for name in ("augment", "replay"))
        self.with_lines = self.switch("lines", self.preset.additions) and self.supervised
        if self.replay:
            self.config = self.config.model_copy(update={"taught": tuple(QUESTIONS)})

        pages = [page for name, each in sets.items() for page in each.pages(request.data[name])]
        self.pages, self.validation = ([page for page in pages if page.held_out == held] for held in (False, True))
        if not self.pages:  # the set is too small to split
            self.pages, self.validation = pages, []
        if not pages:
            raise UsageError("The set has no answers to learn from. Name its training split.")
        epochs = max(each.epochs for each in sets.values())
        self.schedule = self.preset.schedule or paper_schedule(epochs * len(self.pages) // (PAPER_STEP // 2))

    def scenes(self, rng: random.Random) -> list[Scene]:
        seeds = [rng.getrandbits(64) for _ in range(self.preset.pages)]  # first, so that no option changes them
        batch = [self._labelled_scene(random.Random(seed)) for seed in seeds]
        batch += [self.tvg_scene(rng) for _ in seeds if self.with_tvg]
        return batch + [self._replayed_scene(rng) for _ in seeds if self.replay]

    def _labelled_scene(self, rng: random.Random) -> Scene:
        page = rng.choice(self.pages)
        scene = page.scene(rng)
        if not self.supervised:
            scene.samples = [(prompt, [p._replace(polygon=None) for p in pieces]) for prompt, pieces in scene.samples]
        if self.with_lines and page.lines:
            scene.samples += scenes.text_scene(rng, scene.image, page.lines).samples
        return scenes.augmented(rng, scene) if self.augment and not page.is_rendered else scene

    def _replayed_scene(self, rng: random.Random) -> Scene:
        """A generated document, so that the fields which the sets do not label are not forgotten."""
        scene = scenes.latin_scene(rng)
        if "parse" not in self.teaches:
            return scene
        # A generated parse has only the items, which would contradict CORD's.
        return replace(scene, samples=[each for each in scene.samples if each[0].question != QUESTIONS["parse"]])

    def held_out(self) -> list[Scene]:
        rng = random.Random("held out")
        pages = rng.sample(self.validation, min(self.preset.held_out, len(self.validation)))
        return [page.scene(rng) for page in pages]
