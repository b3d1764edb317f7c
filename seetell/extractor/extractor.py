"""The Extractor, which is seetell's Python interface. The command line, the jobs and the server all call it."""

import copy
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

from seetell.core.documents import Skipped
from seetell.core.errors import UsageError
from seetell.core.llm import Llm
from seetell.core.marks import Explanation, MarkedExtraction, Marks
from seetell.core.parts import Groups, part_of
from seetell.core.result import Answer, Check, Extraction, Outcome, Reading, ReviewReason
from seetell.extractor import tasks
from seetell.extractor.files import File, OnPage, Source, files_in, name_of
from seetell.extractor.models import Models
from seetell.extractor.path import extract_file
from seetell.extractor.results import Contents, Job

if TYPE_CHECKING:
    from seetell.extractor.pairs import PairedReading

log = logging.getLogger(__name__)
Task = Literal["extract", "read", "pairs", "marks"]


class Extractor(Models):
    """Reads documents. Make one and keep it: it loads its models once.

    A source is a file's path, its bytes or an open file, and `name` is what the results call it. A document that cannot
    be read gives a failed result, never an exception. `on_page` is called with each page's number as it starts.
    `part` is an earlier result of the same file, and limits the work to that document's pages.
    """

    def with_options(self, **options: Any) -> Self:
        """A copy with another `locale`, `fields`, `marks` or `review_threshold`, which shares the models."""
        if fixed := sorted(options.keys() - {"locale", "fields", "marks", "review_threshold"}):
            raise UsageError(f"Another {fixed[0]} needs an Extractor of its own.")
        _ = self.reader, self.model, self.splitter, self.answerer, self.vendors  # so that the copy has them
        other = copy.copy(self)
        Models.__init__(other, self.settings, **options)
        return other

    def documents(
        self,
        source: Source,
        name: str | None = None,
        on_page: OnPage | None = None,
        groups: Mapping[str, Groups] | None = None,
        only: str | None = None,
    ) -> Contents[Extraction]:
        """A result for each document in a file, and what was skipped in it.

        `groups` replaces the splitter. It gives each document's page numbers, under the results' `sha256`. `only` is
        such a digest too, and leaves out the other files in a mail or a zip.
        """
        files = files_in(source, name, on_page)
        wanted = (file for file in files if only is None or (isinstance(file, File) and file.digest == only))
        return self.job("extract", groups).on_all(wanted)

    def extract(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Extraction:
        """One result. Of a file with several documents it is the first, which then fails the check `one_invoice`."""
        results, skipped = self.documents(source, name, on_page)
        if not results:
            return self.job("extract").on_nothing(name or name_of(source), skipped)
        first = next((result for result in results if not result.error), results[0])
        return _first_of_several(first, len(results)) if len(results) > 1 and not first.error else first

    def extract_all(
        self,
        sources: Source | Iterable[Source],
        workers: int | None = None,
        on_skip: Callable[[Skipped], None] | None = None,
    ) -> Iterator[Extraction]:
        """A result for each document in these files, folders, globs, s3:// prefixes, bytes or open files, in order.

        Much work is spread over `workers` processes, by default one for each core. What is no document is given to
        `on_skip`, or else logged.
        """
        for _, results in self.run_all("extract", sources, workers, on_skip):
            yield from results

    def run(self, task: Task, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Contents[Any]:
        """All that a task gives for a file. Only `extract` splits it; the others give a result for each attachment."""
        return self.job(task).on_all(files_in(source, name, on_page))

    def run_all(
        self,
        task: Task,
        sources: Source | Iterable[Source],
        workers: int | None = None,
        on_skip: Callable[[Skipped], None] | None = None,
    ) -> Iterator[tuple[File, list[Any]]]:
        """As `extract_all`, for any task: each file with its results."""
        from seetell.extractor.spreading import run_spread

        return run_spread(self, task, sources, workers, on_skip or _log_skipped)

    def read(
        self, source: Source, name: str | None = None, on_page: OnPage | None = None, *, part: Outcome | None = None
    ) -> Reading:
        return self.job("read").on_first(source, name, on_page, part)

    def pairs(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> "PairedReading":
        """As `read`, with each caption and its value under `pairs`."""
        return self.job("pairs").on_first(source, name, on_page)

    def marks(
        self, source: Source, name: str | None = None, on_page: OnPage | None = None, *, part: Outcome | None = None
    ) -> Marks:
        return self.job("marks").on_first(source, name, on_page, part)

    def ask(
        self,
        source: Source,
        question: str,
        name: str | None = None,
        on_page: OnPage | None = None,
        *,
        part: Outcome | None = None,
    ) -> Answer:
        """Of a mail or a zip, the first file that has an answer gives it."""
        job = Job(partial(tasks.ask_file, self, question), Answer, {"model": self.model.name, "question": question})
        return job.on_first(source, name, on_page, part, wanted=lambda result: result.answer is not None)

    def explain(self, source: Source, question: str, llm: Llm, name: str | None = None) -> Explanation:
        """Send the document's text and its marked passages, with the question, to the language model."""
        facts = {"model": f"{llm.model}, {self.marks_model.name}", "question": question}
        return Job(partial(tasks.explain_file, self, question, llm), Explanation, facts).on_first(source, name)

    def job(self, task: Task, groups: Mapping[str, Groups] | None = None) -> Job[Any]:
        """The work of a task. Making it loads what it needs, so that a wrong setting is refused before any file."""
        if task == "read":
            return Job(partial(tasks.read_file, self), Reading, {"model": self.reader.name})
        if task == "pairs":
            from seetell.extractor.pairs import PairedReading, pairs_in_file

            model = f"{self.reader.name}, {self.answerer.name}"
            return Job(partial(pairs_in_file, self), PairedReading, {"model": model})
        if task == "marks":
            return Job(partial(tasks.marks_in_file, self), Marks, {"model": self.marks_model.name})
        work, _ = partial(extract_file, self, groups or {}), self.vendors
        if self.settings.marks:
            return Job(work, MarkedExtraction, {"model": f"{self.model.name}, {self.marks_model.name}"})
        return Job(work, Extraction, {"model": self.model.name})


def _first_of_several(first: Extraction, count: int) -> Extraction:
    detail = f"The file holds {count} documents, and this is only the first. Extract them apart."
    checks = [check for check in first.checks if check.name != "one_invoice"]
    reasons = [reason for reason in first.review_reasons if reason.code != "one_invoice"]
    return first.model_copy(
        update={
            "source": first.source.removesuffix("#1") if part_of(first) else first.source,
            "checks": [*checks, Check(name="one_invoice", passed=False, detail=detail)],
            "needs_review": True,
            "review_reasons": [ReviewReason(code="one_invoice", message=detail), *reasons],
        }
    )


def _log_skipped(skipped: Skipped) -> None:
    log.warning("Skipped %r. %s", skipped.source, skipped.reason)
