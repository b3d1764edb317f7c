"""A destination as a reviewer uses it: find documents, and decide on them while others do and while a job runs."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, Self

import pyarrow as pa
import pyarrow.compute as pc

from seetell.core import storage
from seetell.core.corrections import Correction, apply_correction
from seetell.core.documents import Skipped
from seetell.core.errors import UsageError
from seetell.core.result import Extraction, Review
from seetell.core.text import PageText
from seetell.core.vendors import Vendors, lesson_of, save_lesson
from seetell.destination import parts, search
from seetell.destination.decisions import (
    Decision,
    Record,
    flagged_if_changed,
    members,
    numbered,
    page_numbers,
)
from seetell.destination.destination import Destination
from seetell.destination.duplicates import SAME_BYTES
from seetell.destination.index import Index
from seetell.destination.rows import STATE_COLUMNS, Origin, Row, now
from seetell.destination.search import Listing, Searchable, State
from seetell.destination.stored import Member, Stored, Unknown
from seetell.destination.tasks import EXTRACT
from seetell.destination.uploads import Uploads, is_upload

log = logging.getLogger(__name__)
Verdict = Literal["approved", "rejected"] | None


class ReviewStore:
    """Threads may share one, and it sees what other processes write. Storage faults are raised as `OSError`.

    A decision is first saved in its record, and then written into the rows. Should the process die between the two,
    exports show it all the same, and the next look at the document or the next job completes it.
    """

    def __init__(self, root: str, vendors: Vendors | None = None) -> None:
        """With `vendors`, a corrected vendor is matched again."""
        self.destination, self.vendors = Destination(root), vendors
        if self.destination.task is not EXTRACT:
            raise UsageError(f"{self.destination.root} holds no fields to review. Name the --out of `seetell extract`.")
        self.index = Index(self.destination, (*search.COLUMNS, "file"))
        with storage.refusing(f"{self.destination.root} cannot be migrated to this release's format"):
            self.index.migrate()
        self.settings: dict[str, Any] = (self.destination.recipe() or {})["settings"]
        self._uploads = Uploads(self.index)
        self._searchable: Searchable | None = None

    @classmethod
    def create(cls, root: str, settings: Mapping[str, Any], vendors: Vendors | None = None) -> Self:
        """Make a destination for results of these settings, or open the one that is there."""
        with storage.refusing(f"{root} cannot be used"):
            Destination(root).adopt(EXTRACT.name, settings)
        return cls(root, vendors)

    @classmethod
    def open(cls, root: str) -> Self:
        """With the vendor list of the destination's last job. If that is out of reach, `vendors` stays None."""
        store = cls(root)
        try:
            store.vendors = Vendors.open(store.settings.get("company", ()), store.settings.get("vendors"), None)
        except UsageError as error:  # the job may have run on another machine
            log.warning("%s Corrected vendors are not looked up in it.", error)
        return store

    @property
    def custom_fields(self) -> list[str]:
        return list(self.settings.get("fields", ()))

    def search(
        self,
        state: State | Sequence[State] | None = None,
        text: str = "",
        sort: str = "added",
        descending: bool = False,
        offset: int = 0,
        limit: int = 100,
    ) -> Listing:
        table, searchable = self.index.table(), self._searchable
        if not searchable or searchable.table is not table:
            searchable = self._searchable = Searchable(table)
        return searchable.search(state, text, sort, descending, offset, limit)

    def get(self, id: str) -> Stored:
        return self._member(id).find(id)[1]

    def siblings(self, id: str) -> list[Stored]:
        """All documents of the same PDF or image, itself among them."""
        return self._member(id).stored()

    def read(self, id: str) -> bytes:
        """The whole file that a document is from. Raises `DocumentError` if it is gone or has changed."""
        return self.destination.read_file(self._member(id).rows[0])

    def decide(
        self,
        id: str,
        revision: str,
        state: Verdict,
        correction: Correction | None = None,
        by: str | None = None,
        pages: Sequence[PageText] = (),
    ) -> Stored:
        """Approve or reject a document. With no `state`, withdraw a decision or save a correction that is under way.

        `correction` is all that differs from the extracted result, and None keeps the saved one. The document's
        `pages` let an approval teach where its vendor prints each field.
        """
        member = self._member(id)
        self.record(member, id, revision, state, correction, by, pages)
        self.index.publish({member.rows[0]["content"]})
        return self.get(id)

    def record(
        self,
        member: Member,
        id: str,
        revision: str,
        state: Verdict,
        correction: Correction | None,
        by: str | None,
        pages: Sequence[PageText],
    ) -> None:
        """The first half of `decide`. After many of these, `index.settle` rewrites each part only once."""
        review, decided = Review(state=state, by=by, at=now()) if state else None, list[Decision]()

        def change(record: Record) -> None:
            place, stored = Member(member.rows, record).find(id, revision)
            record.documents = record.documents_for(member.rows)
            was_rejected_copy = record.rejected_copies.pop(id, None)
            decided.clear()
            if review and state == "rejected" and stored.duplicate_reason == SAME_BYTES:
                record.rejected_copies[id] = review
            elif review or not was_rejected_copy:
                decided.append(self._decided(record.documents[place], correction, review, pages))
                record.documents[place] = decided[0]

        self.destination.decisions.update(member.rows[0]["content"], change)
        for each in decided:
            save_lesson(self.destination.root, each.key, lesson_of(each.extracted, each.result, pages))

    def split(self, id: str, revision: str, results: Sequence[Extraction], by: str | None = None) -> list[Stored]:
        """Replace all documents of a PDF or an image. One whose pages stay the same keeps its decision."""
        member, dropped = self._member(id), list[Decision]()
        first = member.rows[0]
        fresh = [Decision.none_yet(result) for result in results if result.sha256 == first["sha256"]]
        if not fresh or any(each.result.error for each in fresh):
            raise UsageError("The file could not be read again, so its documents stay as they were.")

        def change(record: Record) -> None:
            _, stored = Member(member.rows, record).find(id, revision)
            dropped[:] = record.documents_for(member.rows)
            documents = []
            for each in fresh:
                same = [place for place, old in enumerate(dropped) if page_numbers(old) == page_numbers(each)]
                is_kept = len(same) == 1 and dropped[same[0]].is_edited
                documents.append(dropped.pop(same[0]) if is_kept else each)
            record.documents, record.rejected_copies = numbered(documents, stored.result), {}
            record.split_by = Review(state="approved", by=by, at=now())

        self.destination.decisions.update(first["content"], change)
        for each in dropped:
            if each.is_edited:
                save_lesson(self.destination.root, each.key, None)
        self.index.publish({first["content"]})
        return Member(member.rows, self.destination.decisions.read(first["content"])[0]).stored()

    def replace(self, id: str, revision: str, result: Extraction) -> Stored:
        """Put a newer extraction in the place of a document that nobody has corrected or decided on."""
        member = self._member(id)
        _, stored = member.find(id, revision)
        result = result.model_copy(update={"file": stored.result.file, "source": stored.result.source})

        def replaced(row: Row) -> Row:
            if (row["id"], row["revision"], row["edited"], row["sha256"]) != (id, revision, False, result.sha256):
                return row
            fresh = EXTRACT.row(result, Origin.of(row)) | {name: row[name] for name in STATE_COLUMNS}
            return flagged_if_changed([row], [fresh])[0]

        self.index.edit(member.rows[0]["location"], lambda rows: list(map(replaced, rows)))
        return self.get(id)

    def add(
        self, name: str, data: bytes, results: Sequence[Extraction], skipped: Sequence[Skipped] = ()
    ) -> list[Stored]:
        """Keep an upload and its results. The same name and bytes again give the documents that are there."""
        location = self._uploads.add(name, data, results, skipped)
        return [each for member in self.members("location", {location}) for each in member.stored()]

    def remove(self, id: str) -> None:
        """Delete an upload, with all its documents and the decisions that no copy shares."""
        location = self._member(id).rows[0]["location"]
        if not is_upload(location):
            raise UsageError("A job's next run would bring this document back. Reject it instead.")
        for content in self._uploads.remove(location):
            for each in self.destination.decisions.read(content)[0].documents:
                save_lesson(self.destination.root, each.key, None)
            self.destination.decisions.delete(content)

    def members(self, column: str, values: Collection[str], refresh: bool = True) -> Iterator[Member]:
        """The PDFs and images that have a row with one of these values. Each part is read once."""
        table, locations = self.index.table(refresh), defaultdict[str, set[str]](set)
        matches = pc.is_in(table[column], pa.array(values, pa.string()))
        for row in table.select(["part", "location"]).filter(matches).to_pylist():
            locations[row["part"]].add(row["location"])
        for part, wanted in locations.items():
            for rows in parts.files_in(parts.read_part(part, EXTRACT), wanted).values():
                for member in members(rows):
                    if any(row[column] in values for row in member):
                        yield Member(member, self.destination.decisions.read(member[0]["content"])[0])

    def _member(self, id: str) -> Member:
        member = next(self.members("id", {id}, refresh=False), None) or next(self.members("id", {id}), None)
        if not member:
            raise Unknown
        if [row["revision"] for row in member.rows] != [each.revision for each in member.stored()]:
            self.index.publish({member.rows[0]["content"]})
        return member

    def _decided(
        self, document: Decision, correction: Correction | None, review: Review | None, pages: Sequence[PageText]
    ) -> Decision:
        correction = document.correction if correction is None else correction
        options: dict[str, Any] = {"pages": pages, "locale": self.settings.get("locale"), "vendors": self.vendors}
        result = apply_correction(document.extracted, correction, review, **options)
        return document.model_copy(update={"correction": correction, "result": result})
