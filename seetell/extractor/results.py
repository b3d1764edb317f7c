"""From the work on each file in a source to named results. A fault in one file gives a failed result."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from seetell.core.documents import Page, Skipped
from seetell.core.errors import DocumentError, UsageError
from seetell.core.result import Failure, Outcome, PageSize
from seetell.core.text import PageText
from seetell.extractor.files import File, OnPage, Source, files_in, name_of

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Outcome)
Found = dict[str, Any]  # a result's keys, but for those that name its file


class Contents(NamedTuple, Generic[R]):
    """What one file gave."""

    results: list[R]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Job(Generic[R]):
    work: Callable[[File], list[Found]]  # gives what is found in each of a file's documents
    kind: type[R]
    facts: Found  # what every result says, even a failed one

    def on(self, file: File) -> list[R]:
        """A result for each document in the file, or one failed result that names the cause."""
        facts: Found = self.facts | {"file": file.name, "source": file.source, "sha256": file.digest}
        try:
            if file.error:
                raise file.error
            documents = self.work(file)
            if len(documents) > 1:
                documents = [found | {"source": f"{file.source}#{n}"} for n, found in enumerate(documents, 1)]
            return [self.kind(**facts | found) for found in documents]
        except DocumentError as error:
            failure = Failure.of(error)
        except UsageError:
            raise
        except Exception as error:  # A fault of ours must not cost the other files.
            log.debug("Unexpected fault", exc_info=True)
            failure = Failure(code="internal", message=f"seetell failed on this document ({type(error).__name__}).")
        return [self.kind(status="failed", error=failure, **facts)]

    def on_all(self, files: Iterable[File | Skipped]) -> Contents[R]:
        contents = Contents[R]([], [])
        for file in files:
            if isinstance(file, Skipped):
                contents.skipped.append(file)
            else:
                contents.results.extend(self.on(file))
        return contents

    def on_first(
        self,
        source: Source,
        name: str | None,
        on_page: OnPage | None = None,
        part: Outcome | None = None,
        wanted: Callable[[R], bool] = lambda result: not result.error,
    ) -> R:
        """The first result that is wanted, or else the first of all."""
        results, skipped = list[R](), []
        for file in files_in(source, name, on_page, part):
            if isinstance(file, Skipped):
                skipped.append(file)
            elif wanted(result := self.on(file)[0]):
                return result
            else:
                results.append(result)
        return results[0] if results else self.on_nothing(name or name_of(source), skipped)

    def on_nothing(self, name: str, skipped: Sequence[Skipped]) -> R:
        """The one result of a mail or a zip in which everything was skipped."""
        message = " ".join(["The file holds no document.", *list(dict.fromkeys(each.reason for each in skipped))[:3]])
        return self.on(File(name, name, error=DocumentError("no_document", message)))[0]


def sizes(pages: Iterable[Page | PageText]) -> list[PageSize]:
    return [PageSize(number=page.number, width=page.width, height=page.height, unit=page.unit) for page in pages]
