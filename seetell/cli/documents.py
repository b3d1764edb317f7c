"""The commands that take documents: extract, read, ask and marks."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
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
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to use without --out. Default: one for each core.")]


@with_settings
def extract(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    workers: Workers = None,
    draw: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the pages with their polygons.")] = None,
) -> None:
    """Extract fields and line items.

    seetell extract receipt.jpg

    seetell extract invoices/ --json --field room="room number"

    seetell extract s3://invoices/2026/ --out s3://results/2026/
    """
    if out is not None:
        if draw:
            raise UsageError("--draw does not go with --out. `seetell review` shows a job's documents.")
        return _as_job("extract", sources, out, settings, as_json, page_timeout)
    emit(_results("extract", sources, settings, workers, _name_skipped, draw), as_json)


@with_settings
def read(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    workers: Workers = None,
) -> None:
    """Read the text, with a polygon for each line and word.

    seetell read scan.pdf --json
    """
    if out is not None:
        return _as_job("read", sources, out, settings, as_json, page_timeout)
    emit(_results("read", sources, settings, workers, _name_skipped), as_json)


@with_settings
def marks(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    workers: Workers = None,
) -> None:
    """Read what is highlighted, underlined, boxed or starred.

    seetell marks page.jpg
    """
    if out is not None:
        return _as_job("marks", sources, out, settings, as_json, page_timeout)
    emit(_results("marks", sources, settings, workers, _name_skipped), as_json)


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

    found = storage.documents([file], lambda *skipped: _name_skipped(Skipped(*skipped)))
    emit(
        (extractor.explain(each, question, chosen) if chosen else extractor.ask(each, question) for each in found),
        as_json,
    )


def _as_job(task: str, sources: list[str], out: str, settings: Settings, as_json: bool, page_timeout: float) -> None:
    from seetell.jobs.bulk.terminal import run_aloud

    run_aloud(task, sources, out, settings, as_json, page_timeout)


def _results(
    task: "Task",
    sources: list[str],
    settings: Settings,
    workers: int | None,
    on_skip: Callable[[Skipped], None],
    draw: Path | None = None,
) -> Iterator[Outcome]:
    from seetell import Extractor

    for file, results in Extractor(settings).run_all(task, sources, workers, on_skip):
        for result in results:
            if draw and not result.error:
                from seetell.core.drawing import draw_pages

                draw_pages(file.data, result, draw, settings.review_threshold)
            yield result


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
