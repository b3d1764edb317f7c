"""What the destination already holds of each file, small enough to keep in memory for millions."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa

from seetell.destination import Destination
from seetell.destination.rows import Row
from seetell.destination.tasks import EXTRACT
from seetell.destination.uploads import is_upload
from seetell.jobs.bulk.counts import counts_of

TRANSIENT = {"unreadable", "timeout", "crashed", "internal"}  # failures that the next run tries again
COLUMNS = ["location", "version", "error_code", "needs_review", "size", "file_sha256", "recipe", "edited"]


class Status(NamedTuple):
    """Few of these differ, so files share them."""

    counts: Counter[str]
    has_result: bool
    is_worth_retrying: bool
    is_outdated: bool  # whether another recipe made a row that no person has worked on


class Known(NamedTuple):
    version: int  # its hash
    part: str
    status: Status


def columns(destination: Destination) -> list[str]:
    return [*COLUMNS, "review"] if destination.task is EXTRACT else COLUMNS


def known_of(rows: list[Row], part: str, recipe: str) -> Known:
    facts = tuple(
        (row["error_code"], row["needs_review"], bool(row.get("review")), row["recipe"] != recipe and not row["edited"])
        for row in rows
    )
    return Known(hash(rows[0]["version"]), part, _status(facts))


@cache
def _status(facts: tuple[tuple[str | None, bool | None, bool, bool], ...]) -> Status:
    rows = [dict(zip(("error_code", "needs_review", "review", "is_outdated"), each, strict=True)) for each in facts]
    return Status(
        counts_of(rows),
        has_result=any(not row["error_code"] for row in rows),
        is_worth_retrying=any(row["error_code"] in TRANSIENT and not row["review"] for row in rows),
        is_outdated=any(row["is_outdated"] for row in rows),
    )


def key(location: str) -> bytes:
    return hashlib.blake2b(location.encode(), digest_size=15).digest()


def files_of(table: pa.Table) -> Iterator[list[Row]]:
    """The rows of each file that a job put in a part."""
    groups = groupby(table.to_pylist(), itemgetter("location"))
    return (list(rows) for location, rows in groups if not is_upload(location))


def stored_files(destination: Destination) -> Iterator[tuple[str, list[Row]]]:
    """Each file's part and rows."""
    for part, table in destination.scan(columns(destination), destination.parts()):
        yield from ((part.location, rows) for rows in files_of(table))
