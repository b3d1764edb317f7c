"""python jobs/label.py READINGS --sroie sroie/train --out labelled.jsonl"""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import run
from seetell.core.interpret.checks import check_script
from seetell.core.result import Reading
from seetell.datasets.folder import Record, load_folder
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
    labels: Annotated[Path | None, typer.Option(help="A folder whose labels.jsonl gives known values.")] = None,
    model: str = "pointer",
) -> None:
    """Label real documents for the pointer: known values, and what the model finds where arithmetic confirms it."""
    records = load_folder(labels) if labels else []
    held_out = set()
    for receipt in load_sroie(sroie) if sroie else []:
        records.append(Record(file=receipt.image, fields=dict(receipt.fields), type="receipt"))
        held_out |= {receipt.image.resolve()} if receipt.held_out else set()
    read = (result for result in bulk.results(readings) if isinstance(result, Reading))
    documents = list(labelled(read, {record.file.resolve(): record for record in records}, held_out, model))
    write_labelled(out, documents)
    confirmed = sum("item.description" in (document.known or ()) for document in documents)
    log.info(f"Labelled {len(documents)} documents; arithmetic confirms the items of {confirmed}.")


def labelled(
    readings: Iterable[Reading], records: dict[Path, Record], held_out: set[Path], model: str
) -> Iterator[LabelledDocument]:
    pointer = Pointer(locate(model))
    for reading in readings:
        file = Path(reading.source).resolve()
        record = records.get(file)
        # Without its captions, a receipt's cash and change pass for its total and tax.
        is_legible = record or check_script(" ".join(line.text for line in reading.lines), []).passed
        if not is_legible or not (predictions := pointer.see(reading.page_texts())):
            continue
        record = record or Record(file=file)
        # A currency's label is a code, and its printing may be any sign.
        names = [name for name in record.fields if name != "currency"]
        values = [(name, None, text) for name in names for text in record.spellings(name)]
        amounts = [("item.amount", row, str(amount)) for row, amount in enumerate(record.items or [])]
        absent = [name for name in record.fields if not record.spellings(name)]
        absent += ["tax.amount"] if record.tax == 0 and "tax" in absent else []
        document = label(predictions, [*values, *amounts], absent)
        document.type, document.subtype = record.type or document.type, record.subtype
        document.facts = {"source": file.name, "language": record.language or "en"}
        if file in held_out:
            document.facts[HELD_OUT] = "vendor"
        if document.known:
            yield document


if __name__ == "__main__":
    run(label_readings)
