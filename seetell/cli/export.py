"""The command that turns a job's Parquet into files for people."""

import sys
from typing import Annotated

import typer


def export(
    destination: Annotated[str, typer.Argument(metavar="DEST", help="The --out of a job.")],
    to: Annotated[str, typer.Option(metavar="FILE", help="A .csv, .xlsx or .jsonl file.")],
) -> None:
    """Write a job's results as CSV, Excel or JSON lines, and flag likely duplicates.

    seetell export s3://results/2026/ --to 2026.xlsx
    """
    from seetell.destination.export import export
    from seetell.jobs.common.summary import progress

    files, documents, duplicates = export(destination, to)
    if (summary := progress(destination)) and summary.state != "finished":
        print(f"The job is {summary.state}, so these are not all of its results.", file=sys.stderr)
    counted = f"{documents:,} document{'s' * (documents != 1)}"
    print(f"{counted}, {duplicates:,} of them likely duplicates: {', '.join(map(str, files))}")
