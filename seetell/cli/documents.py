"""The commands that take documents: extract, read and ask."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from seetell.command import with_settings
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Answer, Extraction, Failure, Outcome, Reading
from seetell.settings import Settings

Sources = Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files, folders, globs or s3:// prefixes.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON result a line.")]
R = TypeVar("R", bound=Outcome)


@with_settings
def extract(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Annotated[str | None, typer.Option(metavar="DEST", help="Run as a Ray Data job, into Parquet here.")] = None,
    draw: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the pages with their polygons.")] = None,
) -> None:
    """Extract fields and line items.

    seetell extract receipt.jpg

    seetell extract s3://invoices/2026/ --out s3://results/2026/
    """
    from seetell import Extractor

    if out is not None:
        if draw:
            raise UsageError("--draw does not go with --out. `seetell review` shows a job's documents.")
        from seetell.jobs.bulk.terminal import run_aloud

        return run_aloud("extract", sources, out, settings, as_json)
    extractor = Extractor(settings)

    def work(data: bytes, name: str) -> Extraction:
        result = extractor.extract(data, name)
        if draw and result.status == "ok":
            from seetell.core.drawing import draw_pages

            draw_pages(data, result, draw, settings.review_threshold)
        return result

    emit(results(sources, work, Extraction), as_json)


@with_settings
def read(settings: Settings, sources: Sources, as_json: AsJson = False) -> None:
    """Read the text, with a polygon for each line and word.

    seetell read scan.pdf --json
    """
    from seetell import Extractor

    emit(results(sources, Extractor(settings).read, Reading), as_json)


@with_settings
def ask(
    settings: Settings,
    file: str,
    question: str,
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

    extractor, chosen = Extractor(settings), Llm.named(llm, llm_url)

    def work(data: bytes, name: str) -> Answer:
        return extractor.explain(data, question, chosen, name) if chosen else extractor.ask(data, question, name)

    emit(results([file], work, Answer, question=question), as_json)


def results(sources: list[str], work: Callable[[bytes, str], R], kind: type[R], **facts: str) -> Iterable[R]:
    from seetell.core.storage import documents

    for document in documents(sources):
        try:
            yield work(document.read(), document.uri)
        except DocumentError as error:
            failure = Failure(code=error.code, message=error.message)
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
