"""The options of both training commands. They load no torch, so that `--help` is quick."""

from typing import Annotated

import typer

Model = Annotated[str, typer.Option(help="The kind of model, such as pointer, reader, marks, stnet or ocr-mix.")]
Preset = Annotated[str, typer.Option(help="compact; debug for a few steps; paper for the papers' models.")]
Data = Annotated[list[str] | None, typer.Option(metavar="FORMAT=PATH", help="A set to learn from. May repeat.")]
Init = Annotated[str | None, typer.Option(help="The model to start from: a name, a folder, s3:// or a hub id.")]
Options = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="One of the model's own. May repeat.")]
Steps = Annotated[int | None, typer.Option(min=1, help="In place of the preset's.")]
SaveEvery = Annotated[int | None, typer.Option(min=1, help="Steps between checkpoints, in place of the preset's.")]
Workers = Annotated[int | None, typer.Option(min=1, help="By default one for each GPU, or else for each node.")]
Gpus = Annotated[
    int | None, typer.Option(min=0, help="By default all that the cluster has or can start. 0 trains on CPUs.")
]
Loaders = Annotated[
    int | None, typer.Option(min=0, help="Ray Data actors that draw each worker's batches. By default only for GPUs.")
]
Out = Annotated[
    str | None, typer.Option(help="A folder or an s3:// prefix. By default under SEETELL_RUNS, or else ~/seetell-runs.")
]
