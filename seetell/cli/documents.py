"""The commands that take documents: extract, read, ask and marks."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seetell.command import PageTimeout, Sources, visible, with_settings
from seetell.core.documents import Skipped
from seetell.core.errors import UsageError
from seetell.core.result import Outcome
from seetell.settings import PAGE_TIMEOUT, Settings

if TYPE_CHECKING:
    from seetell.extractor.extractor import Task

Out = Annotated[str | None, typer.Option(metavar="DEST", help="Run as a Ray Data job, into Parquet here.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON result a line.")]
Redo = Annotated[bool, typer.Option("--redo", help="With --out, also do again what older models or settings made.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to use without --out. Default: one for each core.")]


@with_settings
def extract(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    to: Annotated[str | None, typer.Option(metavar="FILE", help="Write a .xlsx, .csv or .jsonl file.")] = None,
    out: Out = None,
    redo: Redo = False,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    workers: Workers = None,
    draw: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the pages with their polygons.")] = None,
) -> None:
    """Extract fields and line items.

    seetell extract receipt.jpg

    seetell extract inbox/ --to march.xlsx

    seetell extract invoices/ --json --field room="room number"

    seetell extract s3://invoices/2026/ --out s3://results/2026/
    """
    if out is not None and draw:
        raise UsageError("--draw does not go with --out. `seetell review` shows a job's documents.")
    if to and (out is not None or as_json):
        raise UsageError("--to goes with neither --out nor --json. `seetell export` writes a job's results to a file.")
    if out is not None or redo:
        return _as_job("extract", sources, out, settings, as_json, page_timeout, redo)
    skipped: list[Skipped] = []
    results = _results("extract", sources, settings, workers, skipped, draw)
    if to:
        return _export(results, to, skipped)
    emit(results, as_json)


@with_settings
def read(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    redo: Redo = False,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    workers: Workers = None,
    pairs: Annotated[bool, typer.Option("--pairs", help="Also give each caption with its value.")] = False,
) -> None:
    """Read the text, with a polygon for each line and word.

    seetell read scan.pdf --json

    seetell read folio.pdf --pairs
    """
    if pairs and out is not None:
        raise UsageError("--pairs does not go with --out. A job answers the questions that --field names.")
    if out is not None or redo:
        return _as_job("read", sources, out, settings, as_json, page_timeout, redo)
    emit(_results("pairs" if pairs else "read", sources, settings, workers, []), as_json)


@with_settings
def marks(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    redo: Redo = False,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    workers: Workers = None,
) -> None:
    """Read what is highlighted, underlined, boxed or starred.

    seetell marks page.jpg
    """
    if out is not None or redo:
        return _as_job("marks", sources, out, settings, as_json, page_timeout, redo)
    emit(_results("marks", sources, settings, workers, []), as_json)


@with_settings
def ask(
    settings: Settings,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file or an s3:// address.")],
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In quotes, if it has spaces.")],
    as_json: AsJson = False,
    llm: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Send the text and marks to this language model.")
    ] = None,
    llm_url: Annotated[str | None, typer.Option(help="Its OpenAI-compatible server. Default: OPENAI_BASE_URL.")] = None,
) -> None:
    """Look a question's answer up on the page.

    seetell ask folio.pdf "What is the room number?"

    seetell ask marked.jpg "Explain this" --llm MODEL --llm-url http://localhost:8080/v1
    """
    from seetell import Extractor
    from seetell.core import storage
    from seetell.core.llm import Llm

    if not question.strip() or (Path(question).suffix and os.path.isfile(question) and not os.path.exists(file)):
        raise UsageError('Name the file and then the question, as in: seetell ask folio.pdf "What is the total?"')
    extractor, chosen = Extractor(settings), Llm.named(llm, llm_url)
    answer = partial(extractor.explain, llm=chosen) if chosen else extractor.ask
    found = storage.documents([file], lambda *skipped: _name_skipped(Skipped(*skipped)))
    emit((answer(document, question) for document in found), as_json)


def _as_job(
    task: str, sources: list[str], out: str | None, settings: Settings, as_json: bool, page_timeout: float, redo: bool
) -> None:
    if out is None:
        raise UsageError("--redo needs --out. Without it, every document is extracted anew anyway.")
    from seetell.jobs.bulk.terminal import run_aloud

    run_aloud(task, sources, out, settings, as_json, page_timeout, redo)


def _results(
    task: "Task",
    sources: list[str],
    settings: Settings,
    workers: int | None,
    skipped: list[Skipped],
    draw: Path | None = None,
) -> Iterator[Outcome]:
    """What is skipped is named at once, and added to `skipped`."""
    from seetell import Extractor

    def on_skip(each: Skipped) -> None:
        _name_skipped(each)
        skipped.append(each)

    for file, results in Extractor(settings).run_all(task, sources, workers, on_skip):
        for result in results:
            if draw and not result.error:
                from seetell.core.drawing import draw_pages

                draw_pages(file.data, result, draw, settings.review_threshold)
            yield result


def _export(results: Iterable[Outcome], to: str, skipped: list[Skipped]) -> None:
    from seetell.destination.export import export_results

    counts = Counter[str]()

    def counted(result: Outcome) -> Outcome:
        if result.error:
            print(visible(f"Failed: {result.source}. {result.error.message}"), file=sys.stderr)
        counts.update(failed=bool(result.error), flagged=not result.error and getattr(result, "needs_review", False))
        return result

    files, documents, duplicates = export_results(map(counted, results), to, skipped)
    among = f"{counts['flagged']:,} to review, {counts['failed']:,} failed, {duplicates:,} likely duplicates"
    print(f"{documents:,} document{'s' * (documents != 1)} ({among}): {', '.join(map(str, files))}")
    raise typer.Exit(counts["failed"] > 0)


def _name_skipped(skipped: Skipped) -> None:
    print(visible(f"Skipped {skipped.source}. {skipped.reason}"), file=sys.stderr)


def emit(outcomes: Iterable[Outcome], as_json: bool) -> None:
    """Print each result as it comes, and end with status 1 if any failed."""
    failed = False
    for outcome in outcomes:
        failed |= outcome.status == "failed"
        if as_json:
            sys.stdout.buffer.write(outcome.model_dump_json().encode() + b"\n")
            sys.stdout.flush()
        else:
            from seetell.cli.tables import show

            show(outcome)
    raise typer.Exit(failed)
