"""STNet's fine-tuning on SROIE, CORD and DocVQA, as questions, mixed one to one with TVG."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import ClassVar, NamedTuple

from rapidfuzz import fuzz

from seetell.core.errors import UsageError
from seetell.core.geometry import Polygon, bounds, cut, rectangle
from seetell.datasets.public import cord, sroie
from seetell.datasets.public.docvqa import load_docvqa
from seetell.datasets.tables.table import open_image
from seetell.models.stnet.batches import Drill, Scene
from seetell.models.stnet.recipe import BATCH, STNetRecipe, paper_schedule
from seetell.models.stnet.scenes import TextLine, vqa_drill
from seetell.models.stnet.tasks import QUESTIONS, Mark, Prompt, flatten
from seetell.models.training.recipe import Request, Schedule

EPOCHS = {"sroie": 250, "cord": 250, "docvqa": 300}  # the paper's
ALIKE = 80  # of 100: how like its label a value's printed lines must be
Sample = tuple[Path, list[Drill]]


class Preset(NamedTuple):
    held_out: int  # pages
    schedule: Schedule | None


class FinetuneRecipe(STNetRecipe):
    """With `see_supervision=no`, only TVG has a see loss: the paper's STNet. With yes, it is STNet*."""

    presets: ClassVar = {
        "paper": Preset(0, None),
        "gpu": Preset(24, Schedule(steps=600, rate=1e-3, warmup=30, decay=0.9, accumulate=8)),
        "compact": Preset(24, Schedule(steps=3000, rate=1e-3, decay=0.9, accumulate=4)),
        "debug": Preset(0, Schedule(steps=2, rate=2e-2, warmup=1, accumulate=2, save_every=2)),
    }
    formats = (*EPOCHS, "tvg")
    option_names = (*STNetRecipe.option_names, "see_supervision")

    def __init__(self, request: Request) -> None:
        sets = [name for name in EPOCHS if name in request.data]
        if not sets:
            raise UsageError(f"Name a set with --data FORMAT=PATH. STNet is fine-tuned on {', '.join(EPOCHS)}.")
        taught = (*sroie.FIELD_NAMES.values(),) * ("sroie" in sets) + ("parse",) * ("cord" in sets)
        super().__init__(request, taught)
        load = {"sroie": _sroie, "cord": _cord, "docvqa": _docvqa}
        samples = [sample for name in sets for sample in load[name](request.data[name])]
        if not samples:
            raise UsageError("The set has no answers to learn from. Name its training split.")
        if not self.switch("see_supervision", True):
            samples = [(image, [_unseen(drill) for drill in drills]) for image, drills in samples]
        random.Random(0).shuffle(samples)
        held, schedule = self.presets[request.preset]
        held = min(held, len(samples) // 10)
        self.kept_back, self.samples = samples[:held], samples[held:]
        pages = max(EPOCHS[name] for name in sets) * len(self.samples) * (1 + self.with_tvg)
        self.schedule = schedule or paper_schedule(pages // BATCH)

    def scenes(self, rng: random.Random) -> list[Scene]:
        if self.with_tvg and rng.random() < 0.5:
            return [self.tvg_scene(rng)]
        image, drills = rng.choice(self.samples)
        return [Scene(open_image(str(image)), rng.sample(drills, len(drills)))]

    def held_out(self) -> list[Scene]:
        return [Scene(open_image(str(image)), drills) for image, drills in self.kept_back]


def _unseen(drill: Drill) -> Drill:
    return drill[0], [piece._replace(polygon=None) for piece in drill[1]]


def _sroie(place: str) -> Iterator[Sample]:
    for receipt in sroie.load_sroie(place):
        found = [(name, text, printed_at(name, text, receipt.lines)) for name, text in receipt.fields.items()]
        if found:
            yield receipt.image, [vqa_drill(QUESTIONS[name], text, polygon) for name, text, polygon in found]


def printed_at(name: str, text: str, lines: list[TextLine]) -> Polygon | None:
    """SROIE does not link its fields to its lines, so they are matched by text."""
    if name in ("date", "total"):
        pattern = re.compile(rf"(?<![\d.,]){re.escape(text)}(?!\d)")
        places = [
            cut(p, m.start() / len(line), m.end() / len(line)) for p, line in lines if (m := pattern.search(line))
        ]
        captions = [bounds(polygon) for polygon, line in lines if name.upper() in line]
        beside = [p for p in places if any(top < (p[0][1] + p[2][1]) / 2 < bottom for _, top, _, bottom in captions)]
        return beside[-1] if beside else places[0] if places else None

    def likeness(run: list[TextLine]) -> float:
        return fuzz.ratio("".join(line for _, line in run).replace(" ", ""), text.replace(" ", ""))

    best = max((lines[at : at + n] for at in range(len(lines)) for n in range(1, 7)), key=likeness, default=[])
    return rectangle(*bounds(corner for polygon, _ in best for corner in polygon)) if likeness(best) >= ALIKE else None


def _cord(place: str) -> Iterator[Sample]:
    for receipt in cord.load_cord(place):
        polygons = defaultdict(list)
        for entity in sorted(receipt.entities, key=lambda entity: entity.polygon[0][1]):
            polygons[entity.category, entity.text].append(entity.polygon)
        # Equal values under one key, such as two items' prices, take their places from the top down.
        pieces = flatten(receipt.parse, lambda *key, left=polygons: left[key].pop(0) if left[key] else None)
        yield receipt.image, [(Prompt(Mark.VQA, QUESTIONS["parse"]), list(pieces))]


def _docvqa(place: str) -> Iterator[Sample]:
    for image, questions in groupby((q for q in load_docvqa(place) if q.answers), lambda question: question.image):
        yield image, [vqa_drill(question.question, question.answers[0]) for question in questions]
