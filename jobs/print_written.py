"""python jobs/print_written.py --out data/written"""

import logging
import random
import statistics
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import run
from seetell.core.documents import Page
from seetell.core.geometry import Transform
from seetell.datasets.augmentation.pictures import Capture, capture_image
from seetell.datasets.labels import LabelledDocument, write_labelled
from seetell.datasets.written.browser import HTML, SCALE, Browser, open_browser
from seetell.datasets.written.labelling import label_layout
from seetell.datasets.written.pages import paginate
from seetell.datasets.written.transfer import transfer_labels
from seetell.models.catalogue import PageReader, load_reader
from seetell.models.reading import page_text

OTHER_SCRIPTS = {"bg", "el", "ja", "ko", "ru", "uk", "zh"}
log = logging.getLogger("seetell.jobs.print_written")


def print_written(
    out: Annotated[Path, typer.Option(help="The folder for `jobs/pretrain.py --data written=...`.")],
    layouts: Annotated[int, typer.Option(min=0, help="How many times each document is laid out.")] = 3,
    pictures: Annotated[int, typer.Option(min=0, help="How many scans and photos of them the reader reads.")] = 700,
    reader: str = "reader",
    only: Annotated[str, typer.Option(help="A pattern of file names, such as 'f00*'.")] = "*",
) -> None:
    """Lay the written documents out in Chromium, and store their words and labels."""
    files = sorted(HTML.glob(f"{only}.html"))
    out.mkdir(parents=True, exist_ok=True)
    with open_browser() as browser:
        for number in range(layouts):
            write_labelled(out / f"layout-{number}.jsonl", _laid_out(browser, files, number))
            log.info(f"Laid out {len(files)} documents ({number + 1} of {layouts}).")
        if pictures:
            write_labelled(out / "read.jsonl", islice(_read(browser, files, load_reader(reader)), pictures))


def _laid_out(browser: Browser, files: list[Path], number: int) -> Iterator[LabelledDocument]:
    """Layout 0 is the document as it was written."""
    for file in files:
        layout = browser.lay_out(file, random.Random(f"{file.name}/{number}") if number else None)
        yield label_layout(layout, paginate(layout), file.name)


def _read(browser: Browser, files: list[Path], reader: PageReader) -> Iterator[LabelledDocument]:
    """Each document in Latin script, in a seeded order, as the reader finds it in a scan or a photo."""
    for file in random.Random(0).sample(files, len(files)):
        rng = random.Random(f"{file.name}/read")
        layout = browser.lay_out(file, rng)
        if layout.language in OTHER_SCRIPTS:
            continue
        pages = paginate(layout)
        document = label_layout(layout, pages, file.name)
        capture: Capture = "photo" if rng.random() < (0.6 if layout.type == "receipt" else 0.15) else "scan"
        height = SCALE * statistics.median(run.size for run in layout.runs)
        readings = []
        for number, clean in enumerate(browser.screenshots(pages.boxes), 1):
            picture, placing = capture_image(rng, clean, height, capture)
            page = Page(number, picture.width, picture.height, "px", None, picture.convert)
            readings.append((page_text(page, lambda: reader), Transform.scale(SCALE).then(placing)))
        document.facts["capture"] = capture
        yield transfer_labels(document, readings)


if __name__ == "__main__":
    run(print_written)
