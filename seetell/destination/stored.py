"""A document as a reviewer sees it: its row, with the latest decision on it."""

from typing import NamedTuple

from pydantic import BaseModel

from seetell.core.corrections import Correction
from seetell.core.errors import UsageError
from seetell.destination import search
from seetell.destination.decisions import AnyExtraction, Record
from seetell.destination.rows import Row, document_id, revision
from seetell.destination.search import State
from seetell.destination.uploads import is_upload


class Stored(BaseModel):
    id: str
    revision: str
    state: State
    result: AnyExtraction  # as it now stands
    extracted: AnyExtraction  # before any correction
    correction: Correction | None
    duplicate_of: str | None
    duplicate_reason: str | None
    uploaded: bool


class Unknown(UsageError):
    """The destination has no such document."""

    def __init__(self) -> None:
        super().__init__("This document is no longer in the destination. It was removed, moved or split.")


class Stale(UsageError):
    """The document has changed since the person saw it."""

    def __init__(self, current: Stored) -> None:
        review = current.result.review
        cause = f"was {review.state} by {review.by or 'someone else'}" if review else "has changed"
        super().__init__(f"This document {cause} in the meantime, so nothing was saved. Look at it again.")
        self.current = current


class Member(NamedTuple):
    """A PDF or an image: its rows as they were read, and the decisions on it."""

    rows: list[Row]
    record: Record

    def stored(self) -> list[Stored]:
        location, rows, documents = self.rows[0]["location"], {row["id"]: row for row in self.rows}, []
        for document in self.record.documents_for(self.rows):
            result = self.record.shown(document, location)
            row = rows.get(identity := document_id(location, result), {})
            documents.append(
                Stored(
                    id=identity,
                    revision=revision(result),
                    state=search.state_of(result),
                    result=result,
                    extracted=document.extracted,
                    correction=None if document.correction == Correction() else document.correction,
                    duplicate_of=row.get("duplicate_of"),
                    duplicate_reason=row.get("duplicate_reason"),
                    uploaded=is_upload(location),
                )
            )
        return documents

    def find(self, id: str, revision: str | None = None) -> tuple[int, Stored]:
        """A document and its place, if it is still at that revision."""
        for place, document in enumerate(self.stored()):
            if document.id == id:
                if revision is not None and revision != document.revision:
                    raise Stale(document)
                return place, document
        raise Unknown
