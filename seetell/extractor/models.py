"""The models and the knowledge of vendors that some settings call for. Each is loaded when it is first used."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from seetell.core.concurrency import ahead
from seetell.core.documents import Page
from seetell.core.interpret import check_locale
from seetell.core.marks import Mark
from seetell.core.marks.rereading import reread
from seetell.core.text import PageText
from seetell.core.vendors import Vendors
from seetell.models.catalogue import (
    MarksModel,
    Model,
    PageReader,
    PixelModel,
    load,
    load_marks_model,
    load_model,
    load_reader,
    sees_pixels,
)
from seetell.models.reading import page_text
from seetell.models.runtime import locate
from seetell.models.splitter.splitter import Splitter
from seetell.settings import Settings

if TYPE_CHECKING:
    from seetell.models.answerer.answerer import Answerer


class Models:
    pages_ahead = 0  # how many further pages are read at the same time, in threads

    def __init__(self, settings: Settings | None = None, **options: Any) -> None:
        self.settings = Settings(**(settings or Settings()).model_dump() | options)
        check_locale(self.settings.locale)

    @cached_property
    def sees_pixels(self) -> bool:
        return sees_pixels(self.settings.model)

    @property
    def reads_for_itself(self) -> bool:
        """STNet does, unless a reader is named."""
        return self.settings.reader is None and self.sees_pixels

    @cached_property
    def reader(self) -> PageReader:
        if self.reads_for_itself and isinstance(self.model, PixelModel):
            return self.model
        return load_reader(self.settings.reader or "reader", self.settings.locale)

    @cached_property
    def model(self) -> Model | PixelModel:
        return load_model(self.settings.model)

    @cached_property
    def marks_model(self) -> MarksModel:
        return load_marks_model(self.settings.marks_model)

    @cached_property
    def answerer(self) -> "Answerer":
        return load("answerer", "answerer")

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(locate("splitter"))

    @cached_property
    def vendors(self) -> Vendors:
        return Vendors.open(self.settings.company, self.settings.vendors, self.settings.learn_from)

    def text(self, page: Page) -> PageText:
        """A page's own text, and what the reader finds in its pixels."""
        return page_text(page, lambda: self.reader)

    def find_marks(self, page: Page) -> list[Mark]:
        """The marks on a page that has been read."""
        marks = self.marks_model.find(page, self.text(page))
        if marks and (lines := reread(page, marks, self.text)) != page.lines:
            return self.marks_model.find(page, self.text(page.with_lines(lines)))
        return marks

    def read_pages(self, pages: Iterable[Page]) -> Iterator[Page]:
        """Each page with its whole text."""

        def read(page: Page) -> Page:
            return page.with_lines(self.text(page).lines)

        return ahead(read, pages, self.pages_ahead) if self.pages_ahead else map(read, pages)
