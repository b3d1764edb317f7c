"""The command that takes a table of corrections back into a destination."""

import getpass
import sys
from contextlib import suppress
from typing import Annotated

import typer


def correct(
    destination: Annotated[str, typer.Argument(metavar="DEST", help="The --out of a job.")],
    table: Annotated[str, typer.Argument(metavar="FILE", help="A .csv or .xlsx file, such as an edited export.")],
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who decided. Default: your login name.")] = None,
) -> None:
    """Correct, approve or reject documents from a table with a `source` column.

    seetell correct results/ march.xlsx --by ap-desk
    """
    from seetell.jobs import bulk

    with suppress(KeyError, OSError):  # a container's user may have no name
        by = by or getpass.getuser()
    outcome = bulk.correct(destination, table, by)
    if outcome.ignored_columns:
        print(f"These columns are no fields, and were ignored: {', '.join(outcome.ignored_columns)}", file=sys.stderr)
    for line, source, reason in outcome.refused:
        print(f"Line {line}, {source}: {reason}", file=sys.stderr)
    print(outcome)
    raise typer.Exit(1 if outcome.refused else 0)
