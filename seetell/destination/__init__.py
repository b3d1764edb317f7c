"""The folder or S3 prefix that holds results and people's decisions on them. It needs no Ray and no model.

`rows` says what a row of the Parquet is, and `parts` reads and rewrites the files that hold the rows. `decisions` keeps
what people decided apart from the rows, and `index` brings the rows up to date with it. `review` is the interface for
a person's work, `export` writes spreadsheets, and `correct` takes them back. docs/bulk.md is the manual.
"""

from seetell.destination.approvals import Approved, approved
from seetell.destination.dataframe import to_dataframe
from seetell.destination.destination import Destination
from seetell.destination.review import ReviewStore
from seetell.destination.rows import revision
from seetell.destination.search import Listing
from seetell.destination.stored import Stale, Stored, Unknown

__all__ = [
    "Approved",
    "Destination",
    "Listing",
    "ReviewStore",
    "Stale",
    "Stored",
    "Unknown",
    "approved",
    "revision",
    "to_dataframe",
]
