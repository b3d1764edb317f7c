"""The commands that take documents: extract, read, ask and marks."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from seetell.command import PageTimeout, Sources, with_settings
from seetell.core.errors import DocumentError, UsageError
from seetell.core.marks import Marks
from seetell.core.result import Answer, Extraction, Failure, Outcome, Reading
from seetell.settings import PAGE_TIMEOUT, Settings

Out = Annotated[str | None, typer.Option(metavar="DEST", help="Run as a Ray Data job, into Parquet here.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON result a line.")]
R = TypeVar("R", bound=Outcome)


@with_settings
def extract(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
    draw: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the pages with their polygons.")] = None,
) -> None:
    """Extract fields and line items.

    seetell extract receipt.jpg

    seetell extract invoices/ --json --field room="room number"

    seetell extract s3://invoices/2026/ --out s3://results/2026/
    """
    from seetell import Extractor

    if out is not None:
        if draw:
            raise UsageError("--draw does not go with --out. `seetell review` shows a job's documents.")
        return _as_job("extract", sources, out, settings, as_json, page_timeout)
    extractor = Extractor(settings)

    def work(data: bytes, name: str) -> Extraction:
        result = extractor.extract(data, name)
        if draw and result.status == "ok":
            from seetell.core.drawing import draw_pages

            draw_pages(data, result, draw, settings.review_threshold)
        return result

    emit(results(sources, work, Extraction), as_json)


@with_settings
def read(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
) -> None:
    """Read the text, with a polygon for each line and word.

    seetell read scan.pdf --json
    """
    from seetell import Extractor

    if out is not None:
        return _as_job("read", sources, out, settings, as_json, page_timeout)
    emit(results(sources, Extractor(settings).read, Reading), as_json)


@with_settings
def marks(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Out = None,
    page_timeout: PageTimeout = PAGE_TIMEOUT,
) -> None:
    """Read what is highlighted, underlined, boxed or starred.

    seetell marks page.jpg
    """
    from seetell import Extractor

    if out is not None:
        return _as_job("marks", sources, out, settings, as_json, page_timeout)
    emit(results(sources, Extractor(settings).marks, Marks), as_json)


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
    from seetell.core.llm import Llm

    if not question.strip() or (Path(question).suffix and os.path.isfile(question) and not os.path.exists(file)):
        raise UsageError('Name the file and then the question, as in: seetell ask folio.pdf "What is the total?"')
    extractor, chosen = Extractor(settings), Llm.named(llm, llm_url)

    def work(data: bytes, name: str) -> Answer:
        return extractor.explain(data, question, chosen, name) if chosen else extractor.ask(data, question, name)

    emit(results([file], work, Answer, question=question), as_json)


def _as_job(task: str, sources: list[str], out: str, settings: Settings, as_json: bool, page_timeout: float) -> None:
    from seetell.jobs.bulk.terminal import run_aloud

    run_aloud(task, sources, out, settings, as_json, page_timeout)


def results(sources: list[str], work: Callable[[bytes, str], R], kind: type[R], **facts: str) -> Iterable[R]:
    from seetell.core.storage import documents

    for document in documents(sources):
        try:
            yield work(document.read(), document.uri)
        except DocumentError as error:
            failure = Failure.of(error)
            yield kind.model_validate({"source": document.uri, "status": "failed", "error": failure, **facts})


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
