"""ray job submit -- python jobs/finetune.py --labels /data/labels.csv --out /models/ours"""

from typing import Annotated

import typer

from seetell.command import pairs, run
from seetell.core.errors import UsageError
from seetell.jobs.training import options as o

Labels = Annotated[
    str | None,
    typer.Option(
        help="Your documents' right values, for the pointer: a table, or a destination with approved documents."
    ),
]


def finetune(
    labels: Labels = None, model: o.Model = "pointer", preset: o.Preset = "compact", data: o.Data = None,
    init: o.Init = None, option: o.Options = None, steps: o.Steps = None, save_every: o.SaveEvery = None,
    seed: int = 0, workers: o.Workers = None, loaders: o.Loaders = None, gpus: o.Gpus = None, out: o.Out = None,
) -> None:  # fmt: skip
    """Adapt a trained model to your documents or to a public set. The same command again resumes it."""
    sets = pairs(data, "--data sroie=sroie/train") | ({"labels": labels} if labels else {})
    if not sets:
        raise UsageError("Name what to learn from: --labels labels.csv, or --data FORMAT=PATH.")

    from seetell.jobs.training.job import run_training
    from seetell.models.training.recipe import Request

    request = Request(preset, sets, init, pairs(option, "--option see_supervision=no"), seed)
    run_training("finetune", model, request, out, steps, save_every, workers, loaders, gpus)


if __name__ == "__main__":
    run(finetune)
