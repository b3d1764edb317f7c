"""A folder of documents with their right values: labels.jsonl, and the files beside it or under files/."""

from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel, ValidationError

from seetell.core.errors import UsageError
from seetell.core.schema import DocumentType, Subtype

LABELS = "labels.jsonl"


class Record(BaseModel, coerce_numbers_to_str=True):
    """One line of labels.jsonl. Other keys are ignored."""

    file: Path
    # Normalised. A list holds spellings that are all right, null says "not printed", and an absent name says nothing.
    fields: dict[str, str | list[str] | None] = {}
    items: list[Decimal] | None = None  # the line items' amounts
    type: DocumentType | None = None
    subtype: Subtype | None = None
    tax_sum: Decimal | None = None  # all the tax lines together
    language: str | None = None
    layout: str | None = None  # the same for documents that look alike
    several: bool | str = False  # whether the file may be taken for more than one document

    @property
    def tax(self) -> Decimal | None:
        """All the tax, or None if the labels do not say. A null `tax_sum` says that there is none."""
        printed = self.tax_sum or next(iter(self.spellings("tax")), None)
        return Decimal(printed or 0) if printed or "tax_sum" in self.model_fields_set else None

    def spellings(self, name: str) -> list[str]:
        """Empty for a field that is not printed or not labelled."""
        value = self.fields.get(name)
        return [] if value is None else [value] if isinstance(value, str) else value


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
