"""The `seetell` command. Each command imports what it needs when it runs, so that `--help` is quick."""

from typing import Annotated

import typer

from seetell.cli import correct, documents, export, serving
from seetell.command import run

app = typer.Typer(
    help="Typed fields and line items from receipts and invoices, each with its polygon and a confidence.",
    epilog="seetell extract receipt.jpg\n\nseetell extract --help",
    no_args_is_help=True,
    add_completion=False,
)
for command in (
    documents.extract, documents.read, documents.ask, documents.marks, export.export, correct.correct,
    serving.review, serving.serve,
):  # fmt: skip
    app.command()(command)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import distributions

        print("seetell", next((found.version for found in distributions(name="seetell")), "from a checkout"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    run(app)
