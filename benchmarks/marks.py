"""python benchmarks/marks.py haur NOVELS | pdfs FOLDER | photos FOLDER | unmarked FILE...

The figures of docs/marks.md. Pages are read from pixels, except by `unmarked`, which takes files as they are.
"""

import io
import json
import random
import re
import time
from pathlib import Path

import typer
from rapidfuzz import fuzz

from seetell import Extractor
from seetell.core.documents import Page, load_pages
from seetell.core.marks import KINDS, Mark
from seetell.core.marks.claim import touched
from seetell.core.marks.passages import passages
from seetell.core.marks.scores import scores
from seetell.core.metrics import anls, field_f1
from seetell.core.text import PageText
from seetell.datasets.haur.editions import EDITIONS

app = typer.Typer(add_completion=False)


def joined(marks: list[Mark]) -> str:
    return " ".join(mark.text for mark in marks)


@app.command()
def haur(
    novels: str, edition: str = "haur5", pages: int = 40, marks_model: str = "marks", split: str = "test",
    seed: int = 0, read: bool = True, errors: bool = False, reader: str = "reader",
) -> None:  # fmt: skip
    """ACC and ANLS on `pages` pages a style: given the printed text, with the reader's, and for copying all of it."""
    extractor = Extractor(marks_model=marks_model, reader=reader)
    answers: dict[str, list[tuple[str, str, str]]] = {"printed text": [], "copying": []}
    reading = marking = 0.0
    for number in range(pages):
        for style in KINDS:
            made = EDITIONS[edition](random.Random(f"{edition}/{seed}/{style}/{number}"), novels, split, style)
            made.image.save(file := io.BytesIO(), "PNG", compress_level=1)
            (page,), truth = load_pages(file.getvalue()), joined(made.marks)
            text = PageText(1, page.width, page.height, "px", tuple(made.lines))
            found = {"printed text": joined(extractor.marks_model.find(page, text))}
            if read:
                started = time.process_time()
                page = page.with_lines(extractor.text(page).lines)
                middle = time.process_time()
                found["reader"] = joined(extractor.find_marks(page))
                reading, marking = reading + middle - started, marking + time.process_time() - middle
            for name, answer in found.items():
                answers.setdefault(name, []).append((style, answer, truth))
                if errors and not scores([(style, answer, truth)])["acc"]:
                    print(f"{style} {number}, {name}:\n  {answer}\n  {truth}")
            answers["copying"].append((style, " ".join(line.text for line in made.lines), truth))
    for name, rows in answers.items():
        print(name, json.dumps({key: round(value, 3) for key, value in scores(rows).items()}))
    if read:
        print(f"{extractor.reader.name}; reading and marks cost {1 + marking / reading:.2f} times reading alone")


@app.command()
def pdfs(folder: Path, marks_model: str = "marks") -> None:
    """How many annotations are found, with their kind and an ANLS of 0.9, in the pages' pixels alone."""
    extractor, found, count, others = Extractor(marks_model=marks_model), 0, 0, 0
    for page in (page for path in sorted(folder.glob("*.pdf")) for page in load_pages(path.read_bytes())):
        if page.annotations:
            marks, true = _from_pixels(extractor, page), passages(page.lines or (), [], page.annotations)
            for mark in true:
                text = joined([m for m in marks if m.kind == mark.kind and touched(m.regions, [mark]).any()])
                found, count = found + (anls(text, [mark.text]) >= 0.9), count + 1
                print(f"{mark.kind}: {mark.text}\n  {text}")
            extra = [mark for mark in marks if not touched(mark.regions, true).any()]
            others += len(extra)
            print(*(f"other {mark.kind}: {mark.text}\n" for mark in extra), end="")
    print(f"{found} of {count} found; {others} other marks")


def _from_pixels(extractor: Extractor, page: Page) -> list[Mark]:
    image = page.image("RGB")
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    marks, scale = extractor.marks(file.getvalue()).marks, page.width / image.width
    for region in (region for mark in marks for region in mark.regions):
        region.page = page.number
        region.polygon = tuple((x * scale, y * scale) for x, y in region.polygon)
    return marks


@app.command()
def photos(folder: Path, marks_model: str = "marks") -> None:
    """The F1 of marked words, and the share of passages found with their kind and a likeness of 0.9.

    The folder has files/ and labels.jsonl, whose rows have `file` and `marks`, each with a `kind` and a `text`.
    """
    extractor, words, hits = Extractor(marks_model=marks_model), [], []
    for row in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
        found = [(m.kind, _words(m.text)) for m in extractor.marks(folder / "files" / row["file"]).marks]
        wanted = [(mark["kind"], _words(mark["text"])) for mark in row["marks"]]
        words.append([[word for _, text in marks for word in text.split()] for marks in (found, wanted)])
        for kind, text in wanted:
            hits.append(any(other in (kind, None) and fuzz.ratio(text, got) >= 90 for other, got in found))
    print(f"words' F1 {100 * field_f1(*zip(*words, strict=True)):.1f}; {sum(hits)} of {len(hits)} passages")


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


@app.command()
def unmarked(files: list[Path], marks_model: str = "marks") -> None:
    """The marks found on documents that should have none, to check by eye."""
    extractor, marked = Extractor(marks_model=marks_model), 0
    for path in files:
        result = extractor.marks(path)
        marked += bool(result.marks)
        if result.marks or result.error:
            print(result.model_dump_json(include={"source", "error", "marks"}), flush=True)
    print(f"{marked} of {len(files)} documents have a mark")


if __name__ == "__main__":
    app()
