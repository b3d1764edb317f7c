"""STNet's pre-training on OCR, Document Read and VQA."""

import random
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from seetell.core.errors import UsageError
from seetell.datasets.generators import text_lines
from seetell.datasets.generators.receipts import generate_receipt
from seetell.datasets.labels import read_labelled
from seetell.datasets.tables import Stored, find_tables, generate_table
from seetell.datasets.tables.table import open_image
from seetell.models.stnet import scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.recipe import PAPER_PASS, STNetRecipe, paper_schedule
from seetell.models.stnet.tasks import QUESTIONS
from seetell.models.training.recipe import Request, Schedule


class Stage(NamedTuple):
    share: float  # of the steps
    scenes: int  # in a batch, all from one source so that their sizes are alike
    held_out: int
    sources: dict[str, float]  # each one's share of the batches


CURRICULUM = {
    "line": Stage(0.04, 16, 100, {"line": 1}),
    "pairs": Stage(0.16, 8, 40, {"pairs": 0.9, "line": 0.1}),
    "parts": Stage(0.4, 3, 24, {"receipt_band": 0.5, "small_tvg": 0.35, "pairs": 0.15}),
    "pages": Stage(0.4, 1, 16, {"document": 0.55, "tvg": 0.3, "table": 0.05, "synthdog": 0.1}),
}


class Preset(NamedTuple):
    stages: dict[str, Stage]
    schedule: Schedule


class PretrainRecipe(STNetRecipe):
    """Whatever data is left out is generated. docs/stnet.md lists the formats and options."""

    presets: ClassVar = {
        # The paper does not give its shares or its steps. These shares follow the sizes of its sets.
        "paper": Preset(
            {"pages": Stage(1, PAPER_PASS, 16, {"synthdog": 0.55, "table": 0.2, "tvg": 0.25})}, paper_schedule(200_000)
        ),
        "compact": Preset(CURRICULUM, Schedule(steps=40_000, rate=3e-3, warmup=100, decay=0.5)),
        "gpu": Preset(
            {
                "line": Stage(0.01, 128, 100, {"line": 1}),
                "pairs": Stage(0.04, 64, 40, {"pairs": 0.9, "line": 0.1}),
                "pages": Stage(
                    0.95, 12, 16, {"receipt": 0.45, "document": 0.13, "tvg": 0.33, "pairs": 0.06, "synthdog": 0.03}
                ),
            },
            Schedule(steps=14_000, rate=2e-3, warmup=100, decay=0.6, weight_decay=0.05, save_every=2000),
        ),
        "debug": Preset(
            {"line": Stage(0.5, 2, 1, {"line": 1}), "pages": Stage(0.5, 1, 1, {"document": 0.5, "tvg": 0.5})},
            Schedule(steps=4, rate=3e-3, warmup=1, accumulate=2, save_every=2),
        ),
    }
    formats = ("tvg", "pubtables1m", "pubtabnet", "documents", "novels", "chinese")
    option_names = (*STNetRecipe.option_names, "stage", "chinese_share")

    def __init__(self, request: Request) -> None:
        self.stages, self.schedule = self.presets[request.preset]
        if only := request.options.get("stage"):
            if only not in self.stages:
                raise UsageError(
                    f"The {request.preset} preset has no stage {only!r}. It has: {', '.join(self.stages)}."
                )
            self.stages = {only: self.stages[only]._replace(share=1)}
        if "documents" in request.data and request.preset == "paper":
            self.stages = {name: s._replace(sources=s.sources | {"document": 0.25}) for name, s in self.stages.items()}
        documents = any("document" in stage.sources for stage in self.stages.values())
        super().__init__(request, tuple(QUESTIONS) if documents else ())
        self.chinese = self.number(
            "chinese_share", 0.5 if request.preset == "paper" or "chinese" in request.data else 0
        )
        if self.chinese and not scenes.han_faces():
            raise UsageError("Chinese pages need a typeface such as fonts-wqy-zenhei, or --option chinese_share=0.")

    @property
    def stage(self) -> Stage:
        progress = (self.step + 0.5) / self.schedule.steps
        for stage in self.stages.values():
            if (progress := progress - stage.share) < 0:
                break
        return stage

    def scenes(self, rng: random.Random) -> list[Scene]:
        source = self._source(rng)
        return [self._scene(rng, source, stored=True) for _ in range(self.stage.scenes)]

    def held_out(self) -> list[Scene]:
        """Generated for the stage in hand, from seeds that no batch has."""
        rng = random.Random("held out")
        return [self._scene(rng, self._source(rng), stored=False) for _ in range(self.stage.held_out)]

    def _source(self, rng: random.Random) -> str:
        sources = {name: share for name, share in self.stage.sources.items() if self.with_tvg or "tvg" not in name}
        return rng.choices(list(sources), list(sources.values()))[0]

    def _scene(self, rng: random.Random, source: str, stored: bool) -> Scene:
        """`stored` allows the user's sets."""
        chinese = rng.random() < self.chinese
        language = "zh" if chinese else "en"
        match source:
            case "line":
                return scenes.line_scene(rng)
            case "pairs":
                return scenes.pairs_scene(rng)
            case "receipt":
                return scenes.latin_scene(rng, generate_receipt)
            case "receipt_band":
                return scenes.band(rng, scenes.latin_scene(rng, generate_receipt), 256)
            case "small_tvg":
                return self.tvg_scene(rng, False, rows=(1, 5), columns=(2, 4), within=(640, 256), language=language)
            case "tvg":
                return self.tvg_scene(rng, stored, language=language)
            case "synthdog":
                return scenes.synthdog_scene(rng, self._words(rng, chinese), chinese)
            case "table":
                if stored and self.tvg and rng.random() < (0.2 if self.tables else 0.5):
                    table = rng.choice(self.tvg).table  # the way in for iFLYTAB, whose text generate_qa.py reads
                elif stored and self.tables:
                    table = rng.choice(self.tables).load()
                else:
                    table = generate_table(rng, within=self.config.frame[::-1], language=language)
                return scenes.text_scene(rng, table.image(), table.lines())
        if stored and self.documents:
            document = read_labelled(labels := rng.choice(self.documents))[0]
            return scenes.document_scene(rng, open_image(str(labels.parent / document.facts["image"])), document, 1)
        return scenes.latin_scene(rng)

    def _words(self, rng: random.Random, chinese: bool) -> list[str]:
        if not (novels := self.request.data.get("chinese" if chinese else "novels")):
            return rng.choices(scenes.chinese_words() if chinese else scenes.english_words(), k=1000)
        if len(words := text_lines.novel_words(novels)) <= 1000:
            raise UsageError(f"{novels} has too little text. Name a folder of books, as .txt files.")
        text = text_lines.prose(rng, words, 1000)
        return list(text.replace(" ", "")) if chinese else text.split()

    @cached_property
    def tables(self) -> list[Stored]:
        folders = [self.request.data[name] for name in ("pubtables1m", "pubtabnet") if name in self.request.data]
        tables = [table for place in folders for table in find_tables(place)]
        if any(table.needs_reader for table in tables):
            raise UsageError("iFLYTAB has no text. Give it to jobs/generate_qa.py, and name that job's --out as tvg.")
        return tables

    @cached_property
    def documents(self) -> list[Path]:
        place = self.request.data.get("documents")
        labels = sorted(Path(place).glob("*.jsonl")) if place else []
        if place and not labels:
            raise UsageError(f"{place} has no *.jsonl. Name the --out of jobs/synthesize.py.")
        return labels
