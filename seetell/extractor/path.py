"""The path that every document takes: load, read, split, extract, normalise, reconcile, check."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from seetell.core.documents import Page, sniff
from seetell.core.einvoices import ground, prints_number, read_einvoice
from seetell.core.hints import Hint
from seetell.core.interpret import assess, check, normalise, reconcile
from seetell.core.marks.claim import claim
from seetell.core.parts import Groups, Part, check_groups, renumbered
from seetell.core.result import Check, Findings, Value
from seetell.core.text import PageText
from seetell.extractor.files import File
from seetell.extractor.models import Models
from seetell.extractor.questions import answers
from seetell.extractor.results import Found, sizes
from seetell.models.catalogue import PixelModel


class ModelOutput(NamedTuple):
    findings: Findings  # the values as they are printed
    answers: Mapping[str, Value] | None = None  # from a model that takes questions
    checks: Sequence[Check] = ()  # of the page against its e-invoice


def extract_file(models: Models, groups: Mapping[str, Groups], file: File) -> list[Found]:
    """What is found in each of a file's documents. `groups` are their page numbers, where a person has given them."""
    pages: list[Page] = []  # fills as the splitter asks for pages, so that a long file is worked through evenly
    parts = _split(models, file, _read(models, file, pages), groups.get(file.digest or ""))
    if einvoice := read_einvoice(file.data):
        parts = _with_einvoice(list(parts), einvoice)
    return [extract_document(models, file, part, _pages_of(part, pages)) for part in parts]


def extract_document(models: Models, file: File, part: Part, pages: Sequence[Page]) -> Found:
    settings, texts = models.settings, [text_of(page) for page in pages]
    evidence = models.vendors.evidence(texts)
    findings, model_answers, xml_checks = find(models, file, part, pages, evidence.hints)
    exact = part.einvoice is not None  # What is known of a vendor must not alter an e-invoice's values.
    values = normalise(findings, texts, settings.locale) if exact else evidence.normalise(findings, settings.locale)
    values = reconcile(values)
    vendor, vendor_checks = evidence.match(values.fields)
    found = assess(values, [*check(values), *xml_checks, *vendor_checks, *part.checks], settings.review_threshold)
    answered = answers(models, list(settings.fields.values()), texts, lambda: values, model_answers)
    custom = {name: answered.get(question) for name, question in settings.fields.items()} | found["custom"]
    found |= {"pages": sizes(part.texts), "vendor": vendor, "custom": custom}
    if settings.marks:
        marks = [mark for page in pages for mark in models.find_marks(page)]
        found |= {"marks": marks, "marked": claim(marks, values.fields, values.items)}
    return found


def text_of(page: Page) -> PageText:
    """The text of a page that has been read."""
    return PageText(page.number, page.width, page.height, page.unit, page.lines or ())


def pages_for_model(models: Models, file: File) -> Iterator[Page]:
    """The pages with their text, unless the model reads for itself and nothing else needs the words."""
    unread = models.reads_for_itself and not models.settings.marks
    return file.pages() if unread else models.read_pages(file.pages())


def _read(models: Models, file: File, pages: list[Page]) -> Iterator[PageText]:
    for page in pages_for_model(models, file):
        pages.append(page)
        yield text_of(page)


def _split(models: Models, file: File, texts: Iterable[PageText], groups: Groups | None) -> Iterable[Part]:
    """The splitter weighs what the model finds in each page's words, so it cannot serve a model that sees pixels."""
    if isinstance(models.model, PixelModel) or sniff(file.data).kind in ("html", "einvoice"):
        whole = list(texts)
        if groups is None:
            return [Part(whole)]
        check_groups(groups, len(whole))
        return [Part([whole[number - 1] for number in group]) for group in groups]
    if groups is not None:
        return models.splitter.by_hand(list(texts), groups, models.model.find)
    return models.splitter.split(texts, models.model.find)


def _with_einvoice(parts: list[Part], einvoice: Findings) -> list[Part]:
    """Of several documents in a PDF, its XML belongs to the one that prints the same number."""
    owner = next((part for part in parts if prints_number(einvoice, part.texts)), parts[0])
    return [replace(part, einvoice=einvoice) if part is owner else part for part in parts]


def _pages_of(part: Part, pages: Sequence[Page]) -> list[Page]:
    """A document's pages, numbered from 1, each with the lines that are this document's."""
    own = [(pages[text.number - 1], text.lines) for text in part.texts]
    return [renumbered(page.with_lines(lines) if page.lines else page, n) for n, (page, lines) in enumerate(own, 1)]


def find(
    models: Models,
    file: File,
    part: Part,
    pages: Sequence[Page],
    hints: Sequence[Hint] = (),
    only: Sequence[str] | None = None,
) -> ModelOutput:
    """`only` has the questions to put to a model that takes them, where the rest of the document is not wanted."""
    if part.einvoice and sniff(file.data).kind == "einvoice":
        return ModelOutput(part.einvoice)
    texts, model_answers = [text_of(page) for page in pages], None
    if isinstance(models.model, PixelModel):
        findings, model_answers = models.model.tell(
            pages, only or list(models.settings.fields.values()), whole=not only
        )
    else:
        findings = models.model.find(texts, hints) if hints else part.findings or models.model.find(texts)
    findings, checks = ground(part.einvoice, findings, texts) if part.einvoice else (findings, [])
    return ModelOutput(findings, model_answers, checks)
