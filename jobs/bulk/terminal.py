"""A bulk job as a command: its options, its progress, its summary and its exit status."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich import progress
from rich.console import Console

from seetell.jobs.bulk.job import run
from seetell.jobs.common.summary import Summary
from seetell.settings import Settings

log = logging.getLogger(__name__)
LOG_EVERY = 10  # seconds
Out = Annotated[str, typer.Option(metavar="DEST", help="A folder or an s3:// prefix, for the Parquet files.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]
Redo = Annotated[bool, typer.Option("--redo", help="Also extract again what older models or settings made.")]


def run_aloud(
    task: str, sources: list[str], out: str, settings: Settings, as_json: bool, page_timeout: float, redo: bool = False
) -> None:
    if out.lower().endswith((".csv", ".xlsx", ".json", ".jsonl")):
        log.info("%s will be a folder of Parquet files. `seetell export` makes CSV, Excel or JSON lines of it.", out)
    with _bar() if sys.stderr.isatty() else _log_lines() as show:
        summary = run(sources, out, settings, task, page_timeout, show, redo)
    print(summary.model_dump_json() if as_json else f"{summary}. The results are in {out}", flush=True)
    raise typer.Exit(1 if summary.failed else 0)


@contextmanager
def _bar() -> Iterator[Callable[[Summary], None]]:
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "{task.description}"
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2) as bar:
        line = bar.add_task("starting", total=None)

        def show(summary: Summary) -> None:
            facts = f"{summary.failed:,} failed, {summary.pages_per_second:,.1f} pages a second"
            bar.update(line, completed=summary.settled, total=summary.listed or None, description=facts)

        yield show


@contextmanager
def _log_lines() -> Iterator[Callable[[Summary], None]]:
    due = time.monotonic()

    def show(summary: Summary) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_EVERY
            log.info("%s of %s files: %s", f"{summary.settled:,}", f"{summary.listed:,}", summary)

    yield show
