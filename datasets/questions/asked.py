"""Real documents with questions and the text of their answers: labels.jsonl, and what `seetell read --json` wrote."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from rapidfuzz import fuzz

from seetell.core.errors import UsageError
from seetell.core.result import Reading
from seetell.core.text import PageText, Span
from seetell.datasets.folder import LABELS
from seetell.datasets.labels import HELD_OUT, Label, LabelledDocument
from seetell.datasets.written.labelling import ANSWER

HELD_OUT_PERCENT = 15  # of the layouts
Model = TypeVar("Model", bound=BaseModel)


class Ask(BaseModel, coerce_numbers_to_str=True):
    question: str
    answer: str | None  # as printed; null says that the document does not answer it


class _Record(BaseModel):
    file: str
    layout: str | None = None  # documents with the same one are held out together
    asks: list[Ask] = []


class AskedDocument(NamedTuple):
    file: str
    pages: list[PageText]
    asks: list[Ask]
    is_held_out: bool


def load_asked(folder: Path, readings: Path) -> list[AskedDocument]:
    """The documents that have questions. A reading belongs to the record with its file's name."""
    read = {Path(reading.source).name: reading for reading in _records(readings, Reading)}
    documents = []
    for record in _records(folder / LABELS, _Record):
        if record.asks:
            if not (reading := read.get(Path(record.file).name)):
                raise UsageError(f"{readings} has no reading of {record.file}. Write it with `seetell read --json`.")
            is_held_out = zlib.crc32((record.layout or record.file).encode()) % 100 < HELD_OUT_PERCENT
            documents.append(AskedDocument(record.file, list(reading.page_texts()), record.asks, is_held_out))
    if not documents:
        raise UsageError(f"No line of {folder / LABELS} has `asks`.")
    return documents


def _records(file: Path, model: type[Model]) -> Iterator[Model]:
    if not file.is_file():
        raise UsageError(f"There is no file {file}.")
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").split("\n"), 1):
        try:
            yield from [model.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(f"{file}, line {number}: {' '.join(map(str, fault['loc']))} {fault['msg']}.") from error


def is_right(got: str, wanted: str) -> bool:
    """The same letters and digits, give or take a unit or a caption's last word."""
    shorter, longer = sorted([_letters(got), _letters(wanted)], key=len)
    return shorter in longer and len(shorter) >= 0.7 * len(longer)


def labelled_answers(asked: AskedDocument) -> LabelledDocument:
    """A label for each place where an answer is printed. A question whose answer was not read is left out."""
    document = LabelledDocument(
        asked.pages, "other", [], frozenset(), {HELD_OUT: "layout"} if asked.is_held_out else {}
    )
    for number, ask in enumerate(asked.asks):
        spans = list(_printings(asked.pages, ask.answer)) if ask.answer else []
        if spans or not ask.answer:
            document.facts[f"question.{number}"] = ask.question
            document.labels += [Label(ANSWER, [span], number) for span in spans]
    return document


def _printings(pages: list[PageText], answer: str) -> Iterator[Span]:
    lines = [(page.number, index, line.text) for page in pages for index, line in enumerate(page.lines)]
    pattern = r"\W{0,2}".join(map(re.escape, re.sub(r"\W", "", answer)))
    exact = re.compile(rf"(?<![^\W_])(?<!\d[.,:/-]){pattern}(?![^\W_]|[.,:/-]\d)", re.IGNORECASE)
    found = [Span(page, index, *match.span()) for page, index, text in lines for match in exact.finditer(text)]
    yield from found
    for page, index, text in lines if not found and len(answer) > 5 else ():
        if len(text) > 0.8 * len(answer) and (part := fuzz.partial_ratio_alignment(answer, text, score_cutoff=82)):
            yield Span(page, index, part.dest_start, part.dest_end)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()
