"""python jobs/label.py READINGS --sroie sroie/train --out labelled.jsonl"""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import run
from seetell.core.interpret.checks import check_script
from seetell.core.result import Reading
from seetell.datasets.labels import HELD_OUT, LabelledDocument, write_labelled
from seetell.datasets.public.sroie import load_sroie
from seetell.jobs import bulk
from seetell.models.pointer.labelling import label
from seetell.models.pointer.pointer import Pointer
from seetell.models.runtime import locate

log = logging.getLogger("seetell.jobs.label")


def label_readings(
    readings: Annotated[str, typer.Argument(help="What jobs/ocr.py wrote.")],
    out: Annotated[Path, typer.Option(help="The file for `jobs/pretrain.py --data labelled=...`.")],
    sroie: Annotated[Path | None, typer.Option(help="A SROIE split, whose four fields are known.")] = None,
    model: str = "pointer",
) -> None:
    """Label real documents for the pointer: known values, and what the model finds where arithmetic confirms it."""
    documents = list(labelled((r for r in bulk.results(readings) if isinstance(r, Reading)), sroie, model))
    write_labelled(out, documents)
    confirmed = sum("item.amount" in (document.known or ()) for document in documents)
    log.info(f"Labelled {len(documents)} documents; arithmetic confirms the items of {confirmed}.")


def labelled(readings: Iterable[Reading], sroie: Path | None, model: str) -> Iterator[LabelledDocument]:
    pointer = Pointer(locate(model))
    receipts = {receipt.image.resolve(): receipt for receipt in (load_sroie(sroie) if sroie else [])}
    for reading in readings:
        receipt = receipts.get(Path(reading.source).resolve())
        # Without its captions, a receipt's cash and change pass for its total and tax.
        is_legible = check_script(" ".join(line.text for line in reading.lines), []).passed
        if is_legible and (sight := pointer.see(reading.page_texts())):
            document = label(sight, [(name, None, text) for name, text in receipt.fields.items()] if receipt else [])
            document.facts["source"] = reading.source
            if receipt:
                document.type = "receipt"
            if receipt and receipt.held_out:
                document.facts[HELD_OUT] = "vendor"
            if document.known:
                yield document


if __name__ == "__main__":
    run(label_readings)
