"""python jobs/print_written.py --out data/written"""

import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import run
from seetell.datasets.labels import LabelledDocument, write_labelled
from seetell.datasets.written.browser import HTML, Browser, open_browser
from seetell.datasets.written.labelling import label_layout
from seetell.datasets.written.pages import paginate

log = logging.getLogger("seetell.jobs.print_written")


def print_written(
    out: Annotated[Path, typer.Option(help="The folder for `jobs/pretrain.py --data written=...`.")],
    layouts: Annotated[int, typer.Option(min=0, help="How many times each document is laid out.")] = 3,
    only: Annotated[str, typer.Option(help="A pattern of file names, such as 'f00*'.")] = "*",
) -> None:
    """Lay the written documents out in Chromium, and store their words and labels."""
    files = sorted(HTML.glob(f"{only}.html"))
    out.mkdir(parents=True, exist_ok=True)
    with open_browser() as browser:
        for number in range(layouts):
            write_labelled(out / f"layout-{number}.jsonl", _laid_out(browser, files, number))
            log.info(f"Laid out {len(files)} documents ({number + 1} of {layouts}).")


def _laid_out(browser: Browser, files: list[Path], number: int) -> Iterator[LabelledDocument]:
    """Layout 0 is the document as it was written."""
    for file in files:
        layout = browser.lay_out(file, random.Random(f"{file.name}/{number}") if number else None)
        yield label_layout(layout, paginate(layout), file.name)


if __name__ == "__main__":
    run(print_written)
