"""The Extractor. `_documents` and `_extract` are the path that every document takes."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Literal, Self

from seetell.core import storage
from seetell.core.documents import Page
from seetell.core.errors import UsageError
from seetell.core.interpret import assess, check, check_locale, normalise, reconcile
from seetell.core.llm import Llm
from seetell.core.lookup import field_asked, look_up
from seetell.core.marks import Explanation, Mark, MarkedExtraction, Marks
from seetell.core.marks.claim import claim
from seetell.core.marks.explain import explain
from seetell.core.parts import Groups, Part, part_of, parts_by_hand, renumbered
from seetell.core.result import (
    Answer,
    Check,
    Extraction,
    Findings,
    Reading,
    ReviewReason,
    Row,
    Value,
)
from seetell.core.text import PageText
from seetell.extractor.files import File, OnPage, Source, name_of
from seetell.extractor.results import Contents, Found, all_results, first_result, no_document, sizes, whole
from seetell.models.catalogue import (
    MarksModel,
    Model,
    PageReader,
    PixelModel,
    load_marks_model,
    load_model,
    load_reader,
    sees_pixels,
)
from seetell.models.reading import page_text
from seetell.settings import Settings

Task = Literal["extract", "read", "marks"]


class Extractor:
    """Reads documents. Make one and keep it: it loads its models once.

    A source is a file's path, its bytes or an open file, and `name` is what the results call it. A document that cannot
    be read gives a failed result, never an exception. `on_page` is called with each page's number as it starts.
    """

    def __init__(self, settings: Settings | None = None, **options: Any) -> None:
        self.settings = Settings(**(settings or Settings()).model_dump() | options)
        check_locale(self.settings.locale)

    @cached_property
    def reader(self) -> PageReader:
        """STNet reads for itself, unless a reader is named."""
        if self.settings.reader is None and sees_pixels(self.settings.model) and isinstance(self.model, PixelModel):
            return self.model
        return load_reader(self.settings.reader or "reader")

    @cached_property
    def model(self) -> Model | PixelModel:
        return load_model(self.settings.model)

    @cached_property
    def marks_model(self) -> MarksModel:
        return load_marks_model(self.settings.marks_model)

    def with_options(self, **options: Any) -> Self:
        """A copy with another `locale`, `fields`, `marks` or `review_threshold`, which shares the models."""
        if fixed := sorted(options.keys() - {"locale", "fields", "marks", "review_threshold"}):
            raise UsageError(f"Another {fixed[0]} needs an Extractor of its own.")
        _ = self.reader, self.model  # They are loaded before the copy is made, so that it has them.
        other = copy.copy(self)
        Extractor.__init__(other, self.settings, **options)
        return other

    def documents(
        self,
        source: Source,
        name: str | None = None,
        on_page: OnPage | None = None,
        groups: Mapping[str, Groups] | None = None,
    ) -> Contents[Extraction]:
        """A result for each document in a file, and what was skipped in it.

        `groups` replaces the splitter. It gives each document's page numbers, under the results' `sha256`.
        """
        work = partial(self._documents, on_page=on_page, groups=groups or {})
        if self.settings.marks:
            return all_results(
                source, name, work, MarkedExtraction, model=f"{self.model.name}, {self.marks_model.name}"
            )
        return all_results(source, name, work, Extraction, model=self.model.name)

    def extract(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Extraction:
        """One result. Of a file with several documents it is the first, which then fails the check `one_invoice`."""
        results, skipped = self.documents(source, name, on_page)
        if not results:
            return no_document(name or name_of(source), skipped, Extraction, model=self.model.name)
        first = next((result for result in results if not result.error), results[0])
        if len(results) > 1 and not first.error:
            detail = f"The file holds {len(results)} documents, and this is only the first. Extract them apart."
            first.checks = [*(c for c in first.checks if c.name != "one_invoice"), _several(detail)]
            first.review_reasons.insert(0, ReviewReason(code="one_invoice", message=detail))
            first.source, first.needs_review = first.source.removesuffix(f"#{part_of(first)}"), True
        return first

    def extract_all(self, sources: Source | Iterable[Source]) -> Iterator[Extraction]:
        """A result for each document in these files, folders, globs, s3:// prefixes, bytes or open files, in order."""
        lone = isinstance(sources, str | os.PathLike | bytes) or hasattr(sources, "read")
        for source in [sources] if lone else sources:
            if isinstance(source, str | os.PathLike):
                for document in storage.documents([os.fspath(source)]):
                    yield from self.documents(document).results
            else:
                yield from self.documents(source).results

    def run(self, task: Task, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Contents[Any]:
        """All that `extract`, `read` or `marks` gives for a file. The last two give a result for each attachment."""
        if task == "read":
            return all_results(source, name, whole(self._read, on_page), Reading, model=self.reader.name)
        if task == "marks":
            return all_results(source, name, whole(self._marks, on_page), Marks, model=self.marks_model.name)
        return self.documents(source, name, on_page)

    def read(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Reading:
        return first_result(source, name, whole(self._read, on_page), Reading, model=self.reader.name)

    def marks(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Marks:
        return first_result(source, name, whole(self._marks, on_page), Marks, model=self.marks_model.name)

    def ask(self, source: Source, question: str, name: str | None = None, on_page: OnPage | None = None) -> Answer:
        work = whole(partial(self._ask, question), on_page)
        return first_result(source, name, work, Answer, model=self.model.name, question=question)

    def explain(self, source: Source, question: str, llm: Llm, name: str | None = None) -> Explanation:
        """Send the document's text and its marked passages, with the question, to the language model."""
        work = whole(partial(self._explain, question, llm), None)
        return first_result(
            source, name, work, Explanation, model=f"{llm.model}, {self.marks_model.name}", question=question
        )

    def text(self, page: Page) -> PageText:
        """A page's own text, or what the reader finds in its pixels."""
        return page_text(page, lambda: self.reader)

    def _documents(self, file: File, on_page: OnPage | None, groups: Mapping[str, Groups]) -> list[Found]:
        """Load, read and split a file, and extract each of its documents."""
        pages = [self._with_text(page) for page in file.pages(on_page)]
        texts = [_text_of(page) for page in pages]
        given = groups.get(file.facts()["sha256"]) if groups else None
        parts = parts_by_hand(texts, given) if given is not None else [Part(texts)]
        return [self._extract(_pages_of(part, pages), part.checks) | {"pages": sizes(part.texts)} for part in parts]

    def _extract(self, pages: Sequence[Page], split_checks: Sequence[Check]) -> Found:
        """Extract, normalise, reconcile and check one document."""
        texts, questions = [_text_of(page) for page in pages], self.settings.fields
        findings, told = self._find(pages, list(questions.values()), every_field=True)
        values = reconcile(normalise(findings, texts, self.settings.locale))
        found = assess(values, [*check(values), *split_checks], self.settings.review_threshold)
        found["custom"] |= {name: _answer(asked, texts, values.fields, told) for name, asked in questions.items()}
        if self.settings.marks:
            marks = self._marks(pages)["marks"]
            found |= {"marks": marks, "marked": claim(marks, values.fields, values.items)}
        return found

    def _find(self, pages: Sequence[Page], questions: Sequence[str], every_field: bool) -> tuple[Findings, Row | None]:
        """What the model finds, and its answers if it is a model that takes questions."""
        if isinstance(self.model, PixelModel):
            findings, told = self.model.tell(pages, questions, every_field)
            return findings, dict(told)
        return self.model.find([_text_of(page) for page in pages]), None

    def _with_text(self, page: Page) -> Page:
        """The page with its lines, unless the model sees pixels and reads for itself."""
        if isinstance(self.model, PixelModel) and self.reader is self.model and not self.settings.marks:
            return page
        return page.with_lines(self.text(page).lines)

    def _read(self, pages: Iterable[Page]) -> Found:
        return {"lines": [line for page in pages for line in self.text(page).lines]}

    def _marks(self, pages: Iterable[Page]) -> Found:
        return {"marks": [mark for page in pages for mark in self.marks_model.find(page, self.text(page))]}

    def _ask(self, question: str, pages: Iterable[Page]) -> Found:
        pages = [self._with_text(page) for page in pages]
        texts, fields, told = [_text_of(page) for page in pages], Row(), None
        if field_asked(question) or isinstance(self.model, PixelModel):
            findings, told = self._find(pages, [question], every_field=False)
            fields = reconcile(normalise(findings, texts, self.settings.locale)).fields
        return {"answer": _answer(question, texts, fields, told)}

    def _explain(self, question: str, llm: Llm, pages: Iterable[Page]) -> Found:
        pages = [page.with_lines(self.text(page).lines) for page in pages]
        marks: list[Mark] = self._marks(pages)["marks"]
        answer, quotes = explain(llm, question, [_text_of(page) for page in pages], marks)
        return {"answer": answer, "quotes": quotes, "marks": marks}


def _answer(question: str, texts: Sequence[PageText], fields: Row, told: Row | None) -> Value | None:
    if (field := field_asked(question)) and (value := fields.get(field)):
        return value
    return look_up(question, texts) if told is None else told.get(question)


def _several(detail: str) -> Check:
    return Check(name="one_invoice", passed=False, detail=detail)


def _text_of(page: Page) -> PageText:
    return PageText(page.number, page.width, page.height, page.unit, page.lines or ())


def _pages_of(part: Part, pages: Sequence[Page]) -> list[Page]:
    """A document's pages, numbered from 1, each with the lines that are the document's."""
    own = [(pages[text.number - 1], text.lines) for text in part.texts]
    return [renumbered(page, n, None if page.lines is None else lines) for n, (page, lines) in enumerate(own, 1)]
