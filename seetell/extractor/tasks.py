"""The work on a file besides extraction. Each takes all of the file's pages as one document."""

from collections.abc import Sequence
from functools import cache

from seetell.core.documents import Page
from seetell.core.einvoices import read_einvoice
from seetell.core.interpret import Values, normalise, reconcile
from seetell.core.llm import Llm
from seetell.core.marks.explain import explain
from seetell.core.parts import Part
from seetell.extractor.files import File
from seetell.extractor.models import Models
from seetell.extractor.path import ModelOutput, find, pages_for_model, text_of
from seetell.extractor.questions import answers
from seetell.extractor.results import Found, sizes


def read_file(models: Models, file: File) -> list[Found]:
    return [reading_of(list(models.read_pages(file.pages())))]


def reading_of(pages: Sequence[Page]) -> Found:
    return {"pages": sizes(pages), "lines": [line for page in pages for line in page.lines or ()]}


def marks_in_file(models: Models, file: File) -> list[Found]:
    pages, marks = [], []
    for page in models.read_pages(file.pages()):
        pages.append(page)
        marks += models.find_marks(page)
    return [{"pages": sizes(pages), "marks": marks}]


def ask_file(models: Models, question: str, file: File) -> list[Found]:
    pages = list(pages_for_model(models, file))
    texts = [text_of(page) for page in pages]

    @cache
    def output() -> ModelOutput:
        return find(models, file, Part(texts, einvoice=read_einvoice(file.data)), pages, only=[question])

    @cache
    def values() -> Values:
        return reconcile(normalise(output().findings, texts, models.settings.locale))

    model_answers = output().answers if models.sees_pixels else None
    return [{"pages": sizes(pages), "answer": answers(models, [question], texts, values, model_answers).get(question)}]


def explain_file(models: Models, question: str, llm: Llm, file: File) -> list[Found]:
    pages = list(models.read_pages(file.pages()))
    texts = [text_of(page) for page in pages]
    marks = [mark for page in pages for mark in models.find_marks(page)]
    answer, quotes = explain(llm, question, texts, marks)
    return [{"pages": sizes(pages), "answer": answer, "quotes": quotes, "marks": marks}]
