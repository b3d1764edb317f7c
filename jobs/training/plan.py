"""From a model's name and the user's options to recipes that are ready to run."""

import pkgutil
import sys
from dataclasses import dataclass, replace
from typing import NamedTuple

from seetell.core.errors import UsageError
from seetell.models.training.recipe import Recipe, Request


class Trainable(NamedTuple):
    recipes: dict[str, str]  # by stage, in order; all of them export into one folder
    init: str | None = None  # where it starts unless the user says


READER = {"detector": "reader.train_detector:DetectorRecipe", "recogniser": "reader.train_recogniser:RecogniserRecipe"}
MARKS, OCR_MIX = {"marks": "marks.train_marks:MarksRecipe"}, {"ocr-mix": "ocr_mix.train_ocr_mix:OcrMixRecipe"}
JOBS = {
    "pretrain": {
        "stnet": Trainable({"stnet": "stnet.pretrain:PretrainRecipe"}),
        "reader": Trainable(READER),
        "pointer": Trainable({"pointer": "pointer.train_pointer:PointerRecipe"}),
        "marks": Trainable(MARKS),
        "ocr-mix": Trainable(OCR_MIX),
    },
    "finetune": {
        "pointer": Trainable({"pointer": "pointer.adapt:AdaptRecipe"}, init="pointer"),
        "reader": Trainable(READER, init="reader"),
        "stnet": Trainable({"stnet": "stnet.finetune:FinetuneRecipe"}),
        "marks": Trainable(MARKS, init="marks"),
        "ocr-mix": Trainable(OCR_MIX),
    },
}


@dataclass(frozen=True)
class Stage:
    """One recipe's part of a run."""

    name: str
    recipe: type[Recipe]
    request: Request
    steps: int | None = None
    save_every: int | None = None

    def build(self) -> Recipe:
        recipe = self.recipe(self.request)
        schedule = recipe.schedule
        if self.steps:  # a short run must not be all warm-up, and a long one keeps the preset's share of it
            warmup = max(schedule.warmup * self.steps // schedule.steps, min(schedule.warmup, self.steps // 10))
            schedule = replace(schedule, steps=self.steps, warmup=warmup)
        recipe.schedule = replace(schedule, save_every=self.save_every or schedule.save_every)
        return recipe


def stages(job: str, model: str, request: Request, steps: int | None, save_every: int | None) -> list[Stage]:
    _check("model", [model], list(JOBS[job]), job)
    trainable = JOBS[job][model]
    recipes = {name: pkgutil.resolve_name(f"seetell.models.{path}") for name, path in trainable.recipes.items()}
    _check("data format", list(request.data), [name for r in recipes.values() for name in r.formats], model)
    _check("option", list(request.options), [name for r in recipes.values() for name in r.option_names], model)
    for recipe in recipes.values():
        modules = (sys.modules[ancestor.__module__] for ancestor in recipe.__mro__)
        _check("preset", [request.preset], list(next(m.PRESETS for m in modules if hasattr(m, "PRESETS"))), model)
    request = replace(request, init=request.init or trainable.init)
    if job == "finetune" and not request.init:
        raise UsageError(f"Name the {model} to start from with --init: a folder that pretrain.py wrote, or a hub id.")
    return [Stage(name, recipe, request, steps, save_every) for name, recipe in recipes.items()]


def _check(what: str, given: list[str], known: list[str], owner: str) -> None:
    for name in given:
        if name not in known:
            raise UsageError(f"{owner} has no {what} {name!r}. It has: {', '.join(dict.fromkeys(known)) or 'none'}.")
