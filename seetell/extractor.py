"""The one path that a document takes: load, read, extract, normalise, check. Every interface calls it."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from seetell.core.documents import Page, check_bytes, load_pages
from seetell.core.errors import DocumentError, UsageError
from seetell.core.interpret import check_locale, interpret
from seetell.core.llm import Llm
from seetell.core.lookup import field_asked, look_up
from seetell.core.marks import Explanation, Mark, MarkedExtraction, Marks
from seetell.core.marks.claim import claim
from seetell.core.marks.explain import explain
from seetell.core.result import Answer, Extraction, Failure, Outcome, PageSize, Reading, Value
from seetell.core.text import PageText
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

log = logging.getLogger(__name__)
Source = str | os.PathLike[str] | bytes
OnPage = Callable[[int], None]
R = TypeVar("R", bound=Outcome)


class Extractor:
    """Reads documents. Make one and keep it: it loads its models once.

    A source is a file's path or its bytes, and `name` is what the result calls it. A document that cannot be
    read gives a failed result, never an exception. `on_page` is called with each page's number as it starts.
    """

    def __init__(self, settings: Settings | None = None, **options: Any) -> None:
        self.settings = Settings(**(settings or Settings()).model_dump() | options)
        check_locale(self.settings.locale)

    @cached_property
    def reader(self) -> PageReader:
        """STNet reads for itself, unless a reader is named."""
        if self.settings.reader == "reader" and sees_pixels(self.settings.model) and isinstance(self.model, PixelModel):
            return self.model
        return load_reader(self.settings.reader)

    @cached_property
    def model(self) -> Model | PixelModel:
        return load_model(self.settings.model)

    @cached_property
    def marks_model(self) -> MarksModel:
        return load_marks_model(self.settings.marks_model)

    def extract(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Extraction:
        def work(pages: Iterator[Page]) -> dict[str, Any]:
            extraction, answers = self._consult(pages, list(self.settings.fields.values()), whole=True)
            return extraction() | {"custom": dict(zip(self.settings.fields, answers, strict=True))}

        def with_marks(pages: Iterator[Page]) -> dict[str, Any]:
            marks: list[Mark] = []
            result = work(self._marking(pages, marks))
            return result | {"marks": marks, "marked": claim(marks, result["fields"], result["items"])}

        if self.settings.marks:
            model = f"{self.model.name}, {self.marks_model.name}"
            return _attempt(MarkedExtraction, source, name, on_page, with_marks, model=model)
        return _attempt(Extraction, source, name, on_page, work, model=self.model.name)

    def read(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Reading:
        def work(pages: Iterator[Page]) -> dict[str, Any]:
            return {"lines": [line for page in pages for line in self._text(page).lines]}

        return _attempt(Reading, source, name, on_page, work, model=self.reader.name)

    def ask(self, source: Source, question: str, name: str | None = None, on_page: OnPage | None = None) -> Answer:
        def work(pages: Iterator[Page]) -> dict[str, Any]:
            return {"answer": self._consult(pages, [question], whole=False)[1][0]}

        return _attempt(Answer, source, name, on_page, work, model=self.model.name, question=question)

    def marks(self, source: Source, name: str | None = None, on_page: OnPage | None = None) -> Marks:
        def work(pages: Iterator[Page]) -> dict[str, Any]:
            return {"marks": [mark for page in pages for mark in self.marks_model.find(page, self._text(page))]}

        return _attempt(Marks, source, name, on_page, work, model=self.marks_model.name)

    def explain(self, source: Source, question: str, llm: Llm, name: str | None = None) -> Explanation:
        """Send the document's text and its marked passages, with the question, to the language model."""

        def work(pages: Iterator[Page]) -> dict[str, Any]:
            marks: list[Mark] = []
            texts = list(map(self._text, self._marking(pages, marks)))
            answer, quotes = explain(llm, question, texts, marks)
            return {"answer": answer, "quotes": quotes, "marks": marks}

        model = f"{llm.model}, {self.marks_model.name}"
        return _attempt(Explanation, source, name, None, work, model=model, question=question)

    def _marking(self, pages: Iterator[Page], marks: list[Mark]) -> Iterator[Page]:
        """Note each page's marks, and pass it on with its text, so that it is read only once."""
        for page in pages:
            text = self._text(page)
            marks += self.marks_model.find(page, text)
            yield replace(page, lines=text.lines)

    def _text(self, page: Page) -> PageText:
        return page_text(page, lambda: self.reader)

    def _consult(
        self, pages: Iterator[Page], questions: Sequence[str], whole: bool
    ) -> tuple[Callable[[], dict[str, Any]], list[Value | None]]:
        """The extraction, which is made when it is first wanted, and each question's answer."""
        model, texts = self.model, list[PageText]()
        if isinstance(model, PixelModel):
            findings, told = model.tell(_noting(pages, texts), questions, whole)
        else:
            texts, told = list(map(self._text, pages)), None

        @cache
        def extraction() -> dict[str, Any]:
            found = findings if isinstance(model, PixelModel) else model.find(texts)
            return interpret(found, texts, self.settings.locale, self.settings.review_threshold)

        def answer(question: str) -> Value | None:
            if (field := field_asked(question)) and (value := extraction()["fields"][field]):
                return value
            return look_up(question, texts) if told is None else told.get(question)

        return extraction, list(map(answer, questions))


def _noting(pages: Iterator[Page], texts: list[PageText]) -> Iterator[Page]:
    """Pass the pages on unread, and note each one's frame and any text of its own."""
    for page in pages:
        texts.append(PageText(page.number, page.width, page.height, page.unit, page.lines or ()))
        yield page


def _attempt(
    kind: type[R], source: Source, name: str | None, on_page: OnPage | None,
    work: Callable[[Iterator[Page]], dict[str, Any]], **facts: Any,
) -> R:  # fmt: skip
    """The result of `work` on the source's pages, or a failed one that names the cause."""
    facts["source"] = name or ("<bytes>" if isinstance(source, bytes) else os.fspath(source))
    sizes: list[PageSize] = []

    def pages(data: bytes) -> Iterator[Page]:
        for page in load_pages(data):
            if on_page:
                on_page(page.number)
            sizes.append(PageSize(width=page.width, height=page.height, unit=page.unit))
            yield page

    try:
        data = source if isinstance(source, bytes) else _file_bytes(Path(source))
        facts["sha256"] = hashlib.sha256(data).hexdigest()
        return kind(**work(pages(data)), pages=sizes, **facts)
    except DocumentError as error:
        failure = Failure.of(error)
    except UsageError:
        raise
    except Exception as error:  # a fault of ours must not cost the other documents
        log.debug("Unexpected fault", exc_info=True)
        failure = Failure(code="internal", message=f"seetell failed on this document ({type(error).__name__}).")
    return kind(status="failed", error=failure, **facts)


def _file_bytes(path: Path) -> bytes:
    try:
        check_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise DocumentError("unreadable", f"The file cannot be opened: {error.strerror}.") from error
