"""From a model's name and the user's options to recipes that are ready to run."""

from dataclasses import dataclass, replace

from seetell.core.errors import UsageError
from seetell.models.catalogue import KINDS, resolve
from seetell.models.training.recipe import Recipe, Request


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
    _check("model", [model], list(KINDS), job)
    kind = KINDS[model]
    recipes = {name: resolve(path) for name, path in ((job == "finetune" and kind.finetune) or kind.pretrain).items()}
    _check("data format", list(request.data), [name for r in recipes.values() for name in r.formats], model)
    _check("option", list(request.options), [name for r in recipes.values() for name in r.option_names], model)
    for recipe in recipes.values():
        _check("preset", [request.preset], list(recipe.presets), model)
    if job == "finetune" and not request.init:
        if not kind.finetunes_shipped:
            raise UsageError(f"Name the {model} to start from with --init: a folder from pretrain.py, or a hub id.")
        request = replace(request, init=model)
    return [Stage(name, recipe, request, steps, save_every) for name, recipe in recipes.items()]


def _check(what: str, given: list[str], known: list[str], owner: str) -> None:
    for name in given:
        if name not in known:
            raise UsageError(f"{owner} has no {what} {name!r}. It has: {', '.join(dict.fromkeys(known)) or 'none'}.")
