"""ray job submit -- python jobs/pretrain.py --model reader --out s3://models/reader"""

from seetell.command import pairs, run
from seetell.jobs.training import options as o


def pretrain(
    model: o.Model = "stnet", preset: o.Preset = "compact", data: o.Data = None, init: o.Init = None,
    option: o.Options = None, steps: o.Steps = None, save_every: o.SaveEvery = None, seed: int = 0,
    workers: o.Workers = None, loaders: o.Loaders = None, gpus: o.Gpus = None, out: o.Out = None,
) -> None:  # fmt: skip
    """Train a model on generated documents and on the sets named. The same command again resumes it."""
    from seetell.jobs.training.job import run_training
    from seetell.models.training.recipe import Request

    sets, options = pairs(data, "--data sroie=sroie/train"), pairs(option, "--option see_weight=0.01")
    run_training(
        "pretrain", model, Request(preset, sets, init, options, seed), out, steps, save_every, workers, loaders, gpus
    )


if __name__ == "__main__":
    run(pretrain)
