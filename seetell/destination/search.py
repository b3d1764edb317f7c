"""The list of documents that a reviewer works through: filtered, sorted and paged without parsing any result."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, get_args

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from seetell.core.errors import UsageError
from seetell.core.result import Extraction

State = Literal["flagged", "passed", "failed", "approved", "rejected"]
STATES: tuple[State, ...] = get_args(State)
SEARCHED = ("source", "vendor_name", "document_number", "date", "total")
SORTS = ("added", "source", "vendor_name", "date", "total", "document_confidence")
SHOWN = ("id", "revision", "added", "type", *SEARCHED, "currency", "document_confidence", "duplicate_of")
COLUMNS = (*SHOWN, "status", "needs_review", "review", "review_reasons")  # what `Searchable` needs of the rows


class Listing(BaseModel):
    total: int  # the documents that match
    counts: dict[State, int]  # the documents that match the text, in each state
    rows: list[dict[str, Any]]


def state_of(result: Extraction) -> State:
    if result.review:
        return result.review.state
    return "failed" if result.error else "flagged" if result.needs_review else "passed"


def _states(table: pa.Table) -> pa.ChunkedArray:
    """`state_of`, for all rows at once."""
    undecided = pc.if_else(table["needs_review"], "flagged", "passed")
    undecided = pc.if_else(pc.equal(table["status"], "failed"), "failed", undecided)
    return pc.coalesce(pc.struct_field(table["review"], "state"), undecided)


class Searchable:
    def __init__(self, table: pa.Table) -> None:
        self.table = table
        rows = table.select(COLUMNS).combine_chunks()
        self._rows = rows.select([*SHOWN, "review_reasons"]).append_column("state", _states(rows))
        self._texts: pa.ChunkedArray | None = None

    def search(
        self, state: State | Sequence[State] | None, text: str, sort: str, descending: bool, offset: int, limit: int
    ) -> Listing:
        wanted = [state] if isinstance(state, str) else list(state or STATES)
        if sort not in SORTS or not set(wanted) <= set(STATES) or min(offset, limit) < 0:
            raise UsageError(f"The states are {', '.join(STATES)}, and the list sorts by {', '.join(SORTS)}.")
        rows = self._rows.filter(self._matching(text)) if text.split() else self._rows
        counts = {each["values"]: each["counts"] for each in rows["state"].value_counts().to_pylist()}
        places = pc.indices_nonzero(pc.is_in(rows["state"].combine_chunks(), pa.array(wanted)))
        keys = rows[sort].take(places)
        keys = pc.utf8_lower(keys) if pa.types.is_string(keys.type) else keys
        direction = "descending" if descending else "ascending"
        order = pc.sort_indices(pa.table({"key": keys, "place": places}), [("key", direction), ("place", direction)])
        page = rows.take(places.take(order[offset : offset + limit])).to_pylist()
        return Listing(total=len(places), counts=dict.fromkeys(STATES, 0) | counts, rows=list(map(_shown, page)))

    def _matching(self, text: str) -> pa.ChunkedArray:
        if self._texts is None:
            columns = (self._rows[name].cast(pa.string()) for name in SEARCHED)
            self._texts = pc.utf8_lower(pc.binary_join_element_wise(*columns, " ", null_handling="replace"))
        first, *others = (pc.match_substring(self._texts, word) for word in text.lower().split())
        for other in others:
            first = pc.and_(first, other)
        return first


def plain_number(number: Decimal) -> str:
    """With two decimals, or as many more as it has."""
    whole, _, fraction = f"{number:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def _shown(row: dict[str, Any]) -> dict[str, Any]:
    reasons = row.pop("review_reasons")
    return row | {
        "date": row["date"] and row["date"].isoformat(),
        "total": None if row["total"] is None else plain_number(row["total"]),
        "reason": reasons[0]["message"] if reasons else None,
    }
