"""The `seetell` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import typer

from seetell.cli import documents, export, marks, serving
from seetell.command import run

app = typer.Typer(
    help="Typed fields and line items from receipts and invoices, each with its polygon and a confidence.",
    no_args_is_help=True,
    add_completion=False,
)
for command in (
    documents.extract, documents.read, documents.ask, marks.marks, export.export, serving.review, serving.serve,
):  # fmt: skip
    app.command()(command)


def main() -> None:
    run(app)
