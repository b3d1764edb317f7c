"""A correction as it is stored and sent: everything that differs from the extracted result."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from seetell.core.errors import UsageError
from seetell.core.result import Extraction, Region
from seetell.core.schema import DocumentType, Subtype

MAX_ROWS = 10_000


class Entry(BaseModel):
    """A value that a person typed, picked or confirmed."""

    model_config = ConfigDict(extra="forbid")

    text: str  # as typed, or the picked words
    value: str | None = None  # the normalised form where it is stated, as in an export or a settled date
    regions: list[Region] = []


Entries = dict[str, Entry | None]  # None says that the value is not printed; a name that is left out is unchanged


class RowCorrection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    row: int | None = Field(default=None, ge=0)  # its index in the extracted table; None for a new row
    cells: Entries = {}


TableCorrection = Annotated[list[RowCorrection], Field(max_length=MAX_ROWS)]


class Correction(BaseModel):
    """An empty one accepts the result as it stands. A table that is given lists all its rows, in order."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    type: DocumentType | None = None
    subtype: Subtype | None = None  # counts only together with `type`
    fields: Entries = {}
    custom: Entries = {}
    items: TableCorrection | None = None
    taxes: TableCorrection | None = None

    def then(self, later: "Correction") -> "Correction":
        """Both together. Where they name the same thing, the later one holds."""
        typed = later if later.type else self
        return Correction(
            type=typed.type,
            subtype=typed.subtype,
            fields=self.fields | later.fields,
            custom=self.custom | later.custom,
            items=self.items if later.items is None else later.items,
            taxes=self.taxes if later.taxes is None else later.taxes,
        )


class Problem(BaseModel):
    field: str  # as in "total", "custom.room" or "items.2.amount"
    message: str
    choices: list[str] = []  # what an ambiguous text can mean; one of them as an entry's `value` settles it


class CorrectionError(UsageError):
    """A correction or an approval is refused. `result` has the valid entries applied, and is not approved."""

    def __init__(self, problems: list[Problem], result: Extraction) -> None:
        super().__init__(problems, result)
        self.problems, self.result = problems, result

    def __str__(self) -> str:
        return " ".join(problem.message for problem in self.problems)
