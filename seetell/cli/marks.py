"""The command that reads what people marked."""

from typing import Annotated

import typer

from seetell.cli.documents import AsJson, Sources, emit, results
from seetell.command import with_settings
from seetell.core.marks import Marks
from seetell.settings import Settings


@with_settings
def marks(
    settings: Settings,
    sources: Sources,
    as_json: AsJson = False,
    out: Annotated[str | None, typer.Option(metavar="DEST", help="Run as a Ray Data job, into Parquet here.")] = None,
) -> None:
    """Read what is highlighted, underlined, boxed or starred.

    seetell marks page.jpg
    """
    from seetell import Extractor

    if out is not None:
        from seetell.jobs.bulk.terminal import run_aloud

        return run_aloud("marks", sources, out, settings, as_json)
    emit(results(sources, Extractor(settings).marks, Marks), as_json)
