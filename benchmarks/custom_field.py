"""Whether twenty labelled documents teach the pointer a custom field, and how long that takes.

    python benchmarks/custom_field.py written/

Five held-out written layouts stand for five vendors. The field is one of each layout's captioned values that the schema
lacks, and it has new characters on every document. The documents are printed as PDFs, with a reader's slips in them.
"""

import csv
import json
import random
import re
import string
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from seetell import Extractor
from seetell.command import run
from seetell.core.geometry import bounds
from seetell.core.vendors.layout import letters
from seetell.datasets.augmentation.misread import misread
from seetell.datasets.labels import HELD_OUT, Label, LabelledDocument, read_labelled
from seetell.datasets.rendering.typefaces import bundled
from seetell.datasets.written.labelling import ANSWER
from seetell.datasets.written.redraw import redraw
from seetell.datasets.written.rewrite import measure_room, rewrite
from seetell.models.pointer.adapt import AdaptRecipe
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request

VENDORS, LABELLED, UNSEEN = 5, 4, 20  # the last two count one vendor's documents
MISREAD = 0.03  # the share of words
FIELD = "job_code"


def layouts(path: Path, seed: int) -> Iterator[tuple[LabelledDocument, int]]:
    """Documents in Latin script, each with the row of a code on one line that is printed once."""
    documents = [each for each in read_labelled(path) if HELD_OUT in each.facts and each.type != "other"]
    random.Random(seed).shuffle(documents)
    for document in documents:
        text = "\n".join(line.text for page in document.pages for line in page.lines)
        answers = (each for each in document.labels if each.name == ANSWER and len(each.spans) == 1)
        codes = (each for each in answers if re.fullmatch(r"(?=.*\d)[\w /-]{3,16}", document.text(each)))
        code = next((each for each in codes if text.count(document.text(each)) == 1), None)
        if code and code.row is not None and not re.search("[\u0370-\u1dff\u2e80-\uffff]", text):
            yield document, code.row


def later_document(rng: random.Random, layout: LabelledDocument, row: int) -> tuple[LabelledDocument, str]:
    """Another document of the vendor, and the field's text on it."""

    def code(document: LabelledDocument) -> Label | None:
        return next((each for each in document.labels if (each.name, each.row) == (ANSWER, row)), None)

    def another(character: str) -> str:
        kinds = string.digits, string.ascii_uppercase, string.ascii_lowercase
        return rng.choice(next((kind for kind in kinds if character in kind), character))

    document = redraw(rng, layout, same_vendor=True)
    label, rooms = code(document), list(map(measure_room, document.pages))
    assert label
    document = rewrite(document, {label.spans[0]: "".join(map(another, document.text(label)))}, rooms)
    while not (label := code(slipped := misread(rng, document, MISREAD, photo=False))):
        pass  # its line was dropped
    return slipped, slipped.text(label)


def print_pdf(document: LabelledDocument, path: Path) -> None:
    canvas = Canvas(str(path))
    for page in document.pages:
        canvas.setPageSize((page.width, page.height))
        for line in page.lines:
            left, top, right, bottom = bounds(line.polygon)
            text, size = canvas.beginText(left, page.height - bottom + 0.2 * (bottom - top)), 0.9 * (bottom - top)
            text.setFont("sans", size)
            text.setHorizScale(100 * (right - left) / stringWidth(line.text, "sans", size))
            text.textOut(line.text)
            canvas.drawText(text)
        canvas.showPage()
    canvas.save()


def main(
    written: Annotated[Path, typer.Argument(help="The labelled written documents.")],
    seed: Annotated[int, typer.Option(help="It chooses the vendors.")] = 0,
) -> None:
    registerFont(TTFont("sans", bundled() / "DejaVuSans.ttf"))
    rng, labelled, unseen = random.Random(seed), dict[Path, str](), dict[Path, str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for vendor, (layout, row) in zip(range(VENDORS), layouts(written, seed), strict=False):
            for number in range(LABELLED + UNSEEN):
                document, value = later_document(rng, layout, row)
                print_pdf(document, file := folder / f"{vendor}-{number}.pdf")
                (labelled if number < LABELLED else unseen)[file] = value
        with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows([("file", FIELD), *labelled.items()])

        started = time.process_time()
        train(AdaptRecipe(Request("compact", {"labels": str(folder / "labels.csv")}, "pointer")), folder / "model")
        seconds = time.process_time() - started

        extractor, right = Extractor(model=str(folder / "model")), 0
        for file, value in unseen.items():
            found = extractor.extract(file).custom.get(FIELD)
            if found and letters(found.text) == letters(value):
                right += 1
            else:
                print(f"{file.name}: {found and found.text!r}, not {value!r}")
    print(json.dumps({"labelled": len(labelled), "unseen": len(unseen), "right": right, "cpu_seconds": round(seconds)}))


if __name__ == "__main__":
    run(main)
