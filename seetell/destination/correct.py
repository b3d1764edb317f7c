"""Decisions and corrections from a table, such as an edited export or the static review page's file."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import ValidationError

from seetell.core.corrections import Correction, Entry
from seetell.core.errors import UsageError
from seetell.core.result import Extraction
from seetell.core.schema import DOCUMENT_TYPES, FIELDS, SCHEMA, SUBTYPES, Kind
from seetell.core.spreadsheet import Table, heading_key
from seetell.core.text import PageText
from seetell.destination.cells import ISO_DATE, Cell, Style, loose
from seetell.destination.duplicates import SAME_BYTES
from seetell.destination.review import ReviewStore, Verdict
from seetell.destination.stored import Member, Stale, Stored
from seetell.destination.tables import HEADINGS, POSTING

NOT_PRINTED = "-"
POSTING_KINDS: dict[str, Kind] = {"posting.currency": "currency", "posting.due_date": "date"}
VERDICTS: dict[str, Verdict] = {"approved": "approved", "rejected": "rejected", "pending": None, "": None}
ReadPages = Callable[[Member, Stored, bool], Sequence[PageText]]  # the last says whether a value was corrected


class Refusal(NamedTuple):
    line: int
    source: str
    reason: str


@dataclass
class Corrected:
    """Counts of a table's rows, and those that were refused."""

    approved: int = 0
    rejected: int = 0
    withdrawn: int = 0
    unchanged: int = 0
    refused: list[Refusal] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        withdrawn = f"{self.withdrawn:,} withdrawn, " if self.withdrawn else ""
        return (
            f"{self.approved:,} approved, {self.rejected:,} rejected, {withdrawn}{self.unchanged:,} unchanged, "
            f"{len(self.refused):,} refused"
        )


class Line(NamedTuple):
    number: int
    cells: dict[str, str]  # by column


class Request(NamedTuple):
    state: Verdict
    correction: Correction


def is_header(cells: list[str]) -> bool:
    """The sheets of items and taxes have a `source` too, but their values are not a document's."""
    keys = set(map(heading_key, cells))
    return "source" in keys and "line" not in keys


def correct(store: ReviewStore, table: Table, is_csv: bool, by: str | None, read_pages: ReadPages) -> Corrected:
    """Apply every row that can be, and name the others."""
    columns, ignored = _columns(table.header, store.custom_fields)
    lines = [Line(number, {name: cells[place] for name, place in columns.items()}) for number, cells in table.rows]
    outcome = Corrected(ignored_columns=ignored)

    def refuse(line: Line, reason: object) -> None:
        outcome.refused.append(Refusal(line.number, line.cells["source"], str(reason)))

    lines_by_id = _lines_by_id(store, lines, refuse)

    def matches() -> Iterator[tuple[Line, Member, Stored]]:
        for member in store.members("id", lines_by_id):
            yield from ((lines_by_id[each.id], member, each) for each in member.stored() if each.id in lines_by_id)

    cells = (list(_value_cells(line, stored.result).values()) for line, _, stored in matches())
    style = Style.of(cells, is_csv, is_export="revision" in columns)
    # All rows are judged before any is saved, because a decision on a document also changes its copies.
    requests, judged = [], set[int]()
    for line, member, stored in matches():
        judged.add(line.number)
        try:
            if request := _request(line, stored, style):
                requests.append((line, member, stored, request))
            else:
                outcome.unchanged += 1
        except UsageError as error:
            refuse(line, error)
    for line in lines_by_id.values():
        if line.number not in judged:
            refuse(line, "The document was split or removed in the meantime.")

    requests.sort(key=lambda each: not (each[3].state == "rejected" and each[2].duplicate_reason == SAME_BYTES))
    try:
        for line, member, stored, (state, correction) in requests:
            try:
                pages = read_pages(member, stored, correction != Correction()) if state == "approved" else ()
                store.record(member, stored.id, stored.revision, state, correction, line.cells.get("by") or by, pages)
            except UsageError as error:
                if not (isinstance(error, Stale) and _is_in_place(error.current, state, correction)):
                    refuse(line, error)
                    continue
            setattr(outcome, state or "withdrawn", getattr(outcome, state or "withdrawn") + 1)
    finally:
        store.index.settle()
    outcome.refused.sort()
    return outcome


def _columns(header: list[str], custom_fields: list[str]) -> tuple[dict[str, int], list[str]]:
    """Each column's place by its name, and the headings that mean nothing here."""
    names = (*HEADINGS["documents"], "correction", "by", *(f"custom.{name}" for name in custom_fields))
    known = {heading_key(SCHEMA[name].caption): name for name in FIELDS} | {heading_key(name): name for name in names}
    columns, ignored = dict[str, int](), []
    for place, heading in enumerate(header):
        name = known.get(heading_key(heading)) or (heading if heading.startswith("custom.") else None)
        if name in columns:
            raise UsageError(f"The table has two columns for {name}. Remove one.")
        if name:
            columns[name] = place
        elif near := difflib.get_close_matches(heading_key(heading), (*FIELDS, "review"), 1, 0.8):
            raise UsageError(f'The column "{heading}" is unknown. Rename it to {near[0]}, or remove it.')
        elif heading:
            ignored.append(heading)
    if ignored and list(columns) == ["source"]:
        raise UsageError(
            f"None of the columns {', '.join(ignored)} is a field, so all rows would be approved as they are."
        )
    return columns, ignored


def _lines_by_id(store: ReviewStore, lines: Iterable[Line], refuse: Callable[[Line, str], None]) -> dict[str, Line]:
    """A revision finds its document even where a spreadsheet has garbled the source, or two have one source."""
    by_source, by_revision = defaultdict[str, list[dict[str, str]]](list), dict[str, dict[str, str]]()
    for row in store.index.table().select(["id", "source", "revision"]).to_pylist():
        by_source[loose(row["source"]).removeprefix("'")].append(row)
        by_revision[row["revision"]] = row
    found: dict[str, Line] = {}
    for line in lines:
        source, exported = line.cells["source"], by_revision.get(line.cells.get("revision", "").lower())
        rows = by_source.get(loose(source), [])
        if exported and (exported in rows or not rows):
            rows = [exported]
        rows = [row for row in rows if row["source"] == source] or rows
        if not rows:
            refuse(line, "No document has this source. Write it as the export does.")
        elif len(rows) > 1:
            refuse(line, f"{len(rows)} documents have this source. Edit a new export, whose revisions tell them apart.")
        elif (first := found.setdefault(rows[0]["id"], line)) is not line:
            refuse(line, f"Line {first.number} is about the same document.")
    return found


def _value_cells(line: Line, result: Extraction) -> dict[str, Cell]:
    """The filled cells of fields, custom fields and the posting, beside the values that they stand for."""
    cells = {}
    for name, text in line.cells.items():
        if text and name in FIELDS:
            cells[name] = Cell(SCHEMA[name].kind, text, found.value if (found := result.fields[name]) else None)
        elif text and name in POSTING:
            current = getattr(result.posting, name.removeprefix("posting."), None)
            cells[name] = Cell(POSTING_KINDS.get(name, "amount"), text, current)
        elif text and name.startswith("custom."):
            found = result.custom.get(name.removeprefix("custom."))
            current = (found.value or found.text) if found else None
            cells[name] = Cell("date" if ISO_DATE.fullmatch(current or "") else "text", text, current)
    return cells


def _request(line: Line, stored: Stored, style: Style) -> Request | None:
    """What a row asks for, or None if that is how the document stands."""
    said = line.cells.get("review", "approved").lower()
    if said not in VERDICTS:
        raise UsageError(f'The review is "{said}". Write approved, rejected or pending.')
    is_stale = line.cells.get("revision", "").lower() not in ("", stored.revision)
    saved = stored.correction or Correction()
    changes, changed_posting = _changes(line, stored.result, style)
    try:
        whole = Correction.model_validate_json(text) if (text := line.cells.get("correction")) else saved
    except ValidationError as error:
        raise UsageError("The correction is damaged. Download the decisions again.") from error
    correction = whole.then(changes)
    if changed_posting and correction == saved and not is_stale:
        raise UsageError(f"{changed_posting[0]} follows from the fields. Change those instead, such as total or tax.")

    state = VERDICTS[said] or ("approved" if correction != saved else None)
    is_withdrawal = said == "pending" and line.cells.get("revision") and not is_stale
    if _is_in_place(stored, state, correction) or not (state or is_withdrawal):
        return None
    if is_stale:
        raise UsageError("The document has changed since this table was made. Export it again.")
    return Request(state, correction)


def _is_in_place(stored: Stored, state: Verdict, correction: Correction) -> bool:
    review = stored.result.review
    return (review and review.state, stored.correction or Correction()) == (state, correction)


def _changes(line: Line, result: Extraction, style: Style) -> tuple[Correction, list[str]]:
    """What the row's cells change, and the columns of the posting that differ, which cannot be changed."""
    changes: dict[str, Any] = {"fields": {}, "custom": {}, **_type_change(line, result)}
    changed_posting = []
    for name, cell in _value_cells(line, result).items():
        group, key = ("fields", name) if name in FIELDS else name.split(".", 1)
        if group == "posting":
            changed_posting += [name] if cell.kind == "amount" and style.change(cell) else []
        elif cell.text == NOT_PRINTED:
            changes[group] |= {key: None} if getattr(result, group).get(key) else {}
        elif text := style.change(cell):
            changes[group][key] = Entry(text=cell.text, value=text)
    return Correction(**changes), changed_posting


def _type_change(line: Line, result: Extraction) -> dict[str, str | None]:
    kind, subtype = (heading_key(line.cells.get(name, "")) for name in ("type", "subtype"))
    if kind in SUBTYPES:
        kind, subtype = "other", kind
    if kind not in ("", *DOCUMENT_TYPES) or subtype not in ("", *SUBTYPES):
        raise UsageError(
            f"The type is one of {', '.join(DOCUMENT_TYPES)}, and its subtype one of {', '.join(SUBTYPES)}."
        )
    kind = kind or result.type or ""
    kept = None if line.cells.get("subtype") == NOT_PRINTED else result.subtype
    new = {"type": kind or None, "subtype": (subtype or kept) if kind == "other" else None}
    return {} if new == {"type": result.type, "subtype": result.subtype} else new
