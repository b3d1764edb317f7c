"""A folder of documents with their right values: labels.jsonl, and the files beside it or under files/."""

from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel, ValidationError

from seetell.core.errors import UsageError
from seetell.core.schema import DocumentType

LABELS = "labels.jsonl"


class Record(BaseModel, coerce_numbers_to_str=True):
    """One line of labels.jsonl. Other keys are ignored."""

    file: Path
    fields: dict[str, str | None] = {}  # normalised; null says "not printed", and an absent name says nothing
    items: list[Decimal] | None = None  # the line items' amounts
    type: DocumentType | None = None


def load_folder(folder: str | Path) -> list[Record]:
    labels = Path(folder, LABELS)
    if not labels.is_file():
        raise UsageError(
            f'{folder} has no {LABELS}. Its lines are like {{"file": "a.pdf", "fields": {{"total": "9.50"}}}}.'
        )
    files = Path(folder, "files") if Path(folder, "files").is_dir() else Path(folder)
    records = []
    for number, line in enumerate(labels.read_text("utf-8-sig", "replace").split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = Record.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            raise UsageError(f"{labels}, line {number}: {' '.join(map(str, fault['loc']))} {fault['msg']}.") from error
        record.file = files / record.file
        if not record.file.is_file():
            raise UsageError(f"{labels}, line {number}: there is no file {record.file}.")
        records.append(record)
    return records
