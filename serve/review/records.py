"""A document as the page gets it. page/stores.js describes the same from the other side."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from seetell.core.corrections import Correction, CorrectionError, Problem, apply_correction
from seetell.core.result import Extraction, PageSize, Review
from seetell.destination import Stored
from seetell.destination.decisions import AnyExtraction

Decided = Literal["pending", "approved", "rejected"]


class Corrected(BaseModel):
    extracted: AnyExtraction
    correction: Correction
    result: AnyExtraction
    problems: list[Problem]  # what stands in the way of approval


class Sibling(BaseModel):
    id: str
    pages: list[PageSize]


class Record(Corrected):
    id: str
    revision: str
    siblings: list[Sibling]  # all documents of the same PDF or image
    duplicate_of: str | None
    uploaded: bool

    @classmethod
    def of(cls, stored: Stored, siblings: Sequence[Stored], locale: str | None) -> "Record":
        correction = stored.correction or Correction()
        facts = {
            "correction": correction,
            "problems": problems_of(stored.extracted, correction, locale),
            "siblings": [Sibling(id=each.id, pages=each.extracted.pages) for each in siblings],
        }
        return cls.model_validate(dict(stored) | facts)


def problems_of(extracted: Extraction, correction: Correction, locale: str | None) -> list[Problem]:
    """Why an approval would be refused. The page needs them beforehand, to offer the readings of an ambiguous date."""
    try:
        apply_correction(extracted, correction, Review(state="approved", at=""), locale=locale)
    except CorrectionError as error:
        return error.problems
    return []
