"""python jobs/fit_splitter.py runs/splitter --readings invoices.jsonl --labelled written.jsonl"""

import logging
import random
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import run
from seetell.core.result import Reading
from seetell.core.text import PageText
from seetell.models.catalogue import load

log = logging.getLogger("seetell.jobs.fit_splitter")
MISREAD = 0.03  # the share of words that go wrong in those invented documents that stand for scans


def fit(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="Where the weights are written.")],
    readings: Annotated[
        list[Path] | None, typer.Option(exists=True, help="`seetell read --json` of files that are one document each.")
    ] = None,
    labelled: Annotated[list[Path] | None, typer.Option(exists=True, help="Labelled documents, as JSONL.")] = None,
    generated: Annotated[int, typer.Option(min=0, help="How many generated documents to add.")] = 400,
    held_out: Annotated[list[Path] | None, typer.Option(exists=True, help="Readings to score on.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="Of each kind. With 0 the folder is only scored.")] = 1000,
    model: str = "pointer",
    seed: int = 0,
) -> None:
    """Fit the splitter, which finds the documents in a file, on batches and sheets made from single documents."""
    from seetell.models.splitter.fit import fit_splitter
    from seetell.models.splitter.score import score_splitter
    from seetell.models.splitter.splitter import Splitter

    find = load(model, "model").find
    if examples:
        sets = [*map(_read, readings or []), *_invented(labelled or [], generated, random.Random(seed))]
        fit_splitter([documents for documents in sets if documents], find, folder, examples, seed)
    if documents := [pages for path in held_out or [] for pages in _read(path)]:
        for kind, verdicts in score_splitter(Splitter(folder), documents, find, len(documents) // 3, seed).items():
            log.info(f"{kind}: " + ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())))


def _read(path: Path) -> list[list[PageText]]:
    results = map(Reading.model_validate_json, path.read_bytes().splitlines())
    return [result.page_texts() for result in results if result.lines]


def _invented(labelled: list[Path], generated: int, rng: random.Random) -> list[list[list[PageText]]]:
    from seetell.datasets.augmentation.misread import misread
    from seetell.datasets.generators.documents import generate_document
    from seetell.datasets.labels import read_labelled

    sets = [*map(read_labelled, labelled), [generate_document(rng).labelled() for _ in range(generated)]]
    return [[(misread(rng, d, MISREAD, False) if rng.random() < 0.4 else d).pages for d in each] for each in sets]


if __name__ == "__main__":
    run(fit)
