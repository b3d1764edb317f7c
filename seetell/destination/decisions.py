"""What people decided, kept apart from the rows so that it outlives them.

There is one record for each PDF or image, named by its digest. So a decision follows a file that is moved, copied or
extracted again, and no longer applies once the content changes. It holds the result that the person saw, because new
weights must not put unseen values under an approval.
"""

import json
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Annotated, Any
from uuid import uuid4

from pydantic import BaseModel, BeforeValidator, Field, SerializeAsAny, ValidationError

from seetell.core import storage
from seetell.core.corrections import Correction, apply_correction
from seetell.core.errors import UsageError
from seetell.core.parts import part_of
from seetell.core.result import Extraction, Outcome, Review, ReviewReason
from seetell.destination.rows import FORMAT, STATE_COLUMNS, Origin, Row, document_id
from seetell.destination.tasks import EXTRACT, parse_extraction

CHANGED = ReviewReason(code="changed", message="The file has changed since a person decided on it.")


def _parsed(result: Any) -> Extraction:
    return result if isinstance(result, Extraction) else parse_extraction(json.dumps(result))


AnyExtraction = Annotated[SerializeAsAny[Extraction], BeforeValidator(_parsed)]  # with or without marks


class Decision(BaseModel):
    """One document as it was extracted and as it now stands. `result.review` says who decided what, if anyone has."""

    extracted: AnyExtraction
    correction: Correction = Correction()
    result: AnyExtraction
    key: str = Field(default_factory=lambda: uuid4().hex)  # names what its vendor has learned from it

    @classmethod
    def none_yet(cls, extracted: Extraction) -> "Decision":
        return cls(extracted=extracted, result=extracted)

    @property
    def is_edited(self) -> bool:
        return bool(self.result.review) or self.correction != Correction()

    def named(self, file: str, source: str) -> "Decision":
        names = {"file": file, "source": source}
        renamed = {name: getattr(self, name).model_copy(update=names) for name in ("extracted", "result")}
        return self.model_copy(update=renamed)


class Record(BaseModel):
    format: int = FORMAT
    documents: list[Decision] = []  # all that the PDF or image holds, in order
    split_by: Review | None = None  # if a person said where its documents begin and end
    # Copies share their decisions, but rejecting a copy must not reject the original. The keys are rows' ids.
    rejected_copies: dict[str, Review] = {}

    def documents_for(self, rows: list[Row]) -> list[Decision]:
        """The documents of the PDF or image that these rows are from, under its name."""
        own = [Decision.none_yet(parse_extraction(row["result"])) for row in rows]
        if list(map(page_numbers, own)) == list(map(page_numbers, self.documents)):
            documents = [
                recorded if recorded.is_edited or row["edited"] else fresh
                for row, fresh, recorded in zip(rows, own, self.documents, strict=True)
            ]
        else:
            documents = self.documents if self.split_by or any(each.is_edited for each in self.documents) else own
        return numbered(documents, own[0].result)

    def shown(self, document: Decision, location: str) -> Extraction:
        rejection = self.rejected_copies.get(document_id(location, document.result))
        return apply_correction(document.result, Correction(), rejection) if rejection else document.result


def page_numbers(document: Decision) -> list[int]:
    return [page.number for page in document.extracted.pages]


def numbered(documents: list[Decision], like: Outcome) -> list[Decision]:
    """Named as the documents of the PDF or image that `like` is from."""
    stem = like.source.removesuffix(f"#{part_of(like)}") if part_of(like) else like.source
    return [
        document.named(like.file, f"{stem}#{number}" if len(documents) > 1 else stem)
        for number, document in enumerate(documents, 1)
    ]


def members(rows: list[Row]) -> Iterator[list[Row]]:
    """A file's rows, grouped by the PDF or image that they are from."""

    def member(row: Row) -> tuple[str, str]:
        is_numbered = part_of(Outcome(source=row["source"], file=row["file"]))
        return row["content"], row["source"].rpartition("#")[0] if is_numbered else row["source"]

    return (list(group) for _, group in groupby(rows, member))


def flagged_if_changed(old: list[Row], fresh: list[Row]) -> list[Row]:
    """New content in the place of a decided document needs a person again, however sure the model is."""
    old_contents, fresh_contents = ({row["content"] for row in rows} for rows in (old, fresh))
    changed = {row["content"] for row in old if CHANGED.model_dump() in row.get("review_reasons", ())}
    if any(row.get("review") and row["content"] not in fresh_contents for row in old) or changed - fresh_contents:
        changed |= fresh_contents - old_contents

    def flagged(row: Row) -> Row:
        result = parse_extraction(row["result"])
        result.needs_review, result.review_reasons = True, [CHANGED, *result.review_reasons]
        return EXTRACT.row(result, Origin.of(row)) | {name: row[name] for name in STATE_COLUMNS}

    return [flagged(row) if row["content"] in changed else row for row in fresh]


class Decisions:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def versions(self) -> dict[str, str]:
        """Each record's version, by the content that it is about."""
        entries = (entry for entry in storage.starting(self.folder) if entry.location.endswith(".json"))
        return {entry.location[len(self.folder) :].removesuffix(".json"): entry.version for entry in entries}

    def read(self, content: str) -> tuple[Record, str | None]:
        """The record and its version. Without decisions it is empty, and has no version."""
        data, version = storage.fetch(self._location(content)) or (None, None)
        return self._parse(content, data), version

    def update(self, content: str, change: Callable[[Record], None]) -> None:
        """`change` alters the record in place. It is called again if another writer came first."""

        def changed(data: bytes | None) -> bytes:
            change(record := self._parse(content, data))
            return record.model_dump_json().encode()

        storage.update(self._location(content), changed)

    def delete(self, content: str) -> None:
        storage.delete(self._location(content))

    def applied(self, rows: list[Row], is_decided: Callable[[str], bool]) -> list[Row]:
        """A file's rows with the decisions in them. Only the records of the contents that `is_decided` are fetched."""
        return [
            row
            for member in members(rows)
            for row in (self._applied(member) if is_decided(member[0]["content"]) else member)
        ]

    def _applied(self, member: list[Row]) -> list[Row]:
        first, old = member[0], {row["id"]: row for row in member}
        record, version = self.read(first["content"])
        rows = []
        for document in record.documents_for(member):
            result = record.shown(document, first["location"])
            row = EXTRACT.row(result, Origin.of(first))
            row |= {name: old.get(row["id"], row)[name] for name in ("duplicate_of", "duplicate_reason")}
            is_edited = document.is_edited or bool(result.review)
            rows.append(row | {"content": first["content"], "decisions_version": version, "edited": is_edited})
        rows[0]["skipped"] = first["skipped"]
        return rows

    def _location(self, content: str) -> str:
        return f"{self.folder}{content}.json"

    def _parse(self, content: str, data: bytes | None) -> Record:
        try:
            return Record.model_validate_json(data) if data else Record()
        except ValidationError as error:
            advice = "Restore it, or delete it to lose the decisions on that document."
            raise UsageError(f"{self._location(content)} is damaged. {advice}") from error
