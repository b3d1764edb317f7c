"""A folder of tables, whichever public set it holds."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.datasets.tables.iflytab import find_iflytab
from seetell.datasets.tables.pubtables1m import find_pubtables1m
from seetell.datasets.tables.pubtabnet import find_pubtabnet
from seetell.datasets.tables.table import Read, Stored, Table


def find_tables(folder: str | Path, limit: int | None = None) -> list[Stored]:
    """The folder's first tables, unopened."""
    for find in find_pubtables1m, find_pubtabnet, find_iflytab:
        if found := list(islice(find(Path(folder).absolute()), limit)):
            return found
    raise UsageError(
        f"{folder} has no tables. Name a local folder of PubTables-1M (train/, images/ and words/), of PubTabNet "
        "(PubTabNet*.jsonl) or of iFLYTAB (a JSON file beside each image)."
    )


def load_tables(folder: str | Path, read: Read | None = None) -> Iterator[Table]:
    for stored in find_tables(folder):
        if stored.needs_reader and read is None:
            raise UsageError(f"{folder} holds iFLYTAB, which has no text: it needs a reader.")
        yield stored.load(read) if stored.needs_reader else stored.load()
