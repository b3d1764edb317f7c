"""From the work on each file in a source to named results. A fault in one file gives a failed result."""

import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import tee
from typing import Any, Generic, NamedTuple, TypeVar

from seetell.core.documents import Page, Skipped
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Failure, Outcome, PageSize
from seetell.core.text import PageText
from seetell.extractor.files import File, OnPage, Source, files_in, name_of

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Outcome)
Found = dict[str, Any]  # a result's keys, but for those that name its file
Work = Callable[[File], list[Found]]  # gives what is found in each of the file's documents


class Contents(NamedTuple, Generic[R]):
    """What one file gave."""

    results: list[R]
    skipped: list[Skipped]


def attempt(file: File, work: Work, kind: type[R], **facts: Any) -> list[R]:
    """A result for each document that `work` finds in the file, or one failed result that names the cause."""
    facts |= file.facts()
    try:
        if file.error:
            raise file.error
        documents = work(file)
        sources = [f"{file.source}#{n}" for n in range(1, len(documents) + 1)] if documents[1:] else [file.source]
        return [kind(**facts | found | {"source": source}) for source, found in zip(sources, documents, strict=True)]
    except DocumentError as error:
        failure = Failure.of(error)
    except UsageError:
        raise
    except Exception as error:  # A fault of ours must not cost the other documents.
        log.debug("Unexpected fault", exc_info=True)
        failure = Failure(code="internal", message=f"seetell failed on this document ({type(error).__name__}).")
    return [kind(status="failed", error=failure, **facts)]


def sizes(pages: Iterable[Page | PageText]) -> list[PageSize]:
    return [PageSize(number=page.number, width=page.width, height=page.height, unit=page.unit) for page in pages]


def whole(work: Callable[[Iterable[Page]], Found], on_page: OnPage | None) -> Work:
    """Work on all of a file's pages as one document."""

    def on_file(file: File) -> list[Found]:
        pages, again = tee(file.pages(on_page))
        return [work(pages) | {"pages": sizes(again)}]

    return on_file


def all_results(source: Source, name: str | None, work: Work, kind: type[R], **facts: Any) -> Contents[R]:
    contents = Contents[R]([], [])
    for file in files_in(source, name):
        if isinstance(file, Skipped):
            contents.skipped.append(file)
        else:
            contents.results.extend(attempt(file, work, kind, **facts))
    return contents


def first_result(source: Source, name: str | None, work: Work, kind: type[R], **facts: Any) -> R:
    skipped = []
    for file in files_in(source, name):
        if isinstance(file, File):
            return attempt(file, work, kind, **facts)[0]
        skipped.append(file)
    return no_document(name or name_of(source), skipped, kind, **facts)


def no_document(name: str, skipped: Sequence[Skipped], kind: type[R], **facts: Any) -> R:
    reasons = " ".join(dict.fromkeys(each.reason for each in skipped))
    error = DocumentError("no_document", f"The file holds no document. {reasons}".strip())
    return attempt(File(name, name, error=error), lambda _: [], kind, **facts)[0]
