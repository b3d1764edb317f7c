"""Results as a pandas DataFrame."""

import os
from collections.abc import Iterable
from typing import Any

from seetell.core.result import Extraction
from seetell.destination.destination import Destination
from seetell.destination.tables import document_line, rows_of, with_duplicates


def to_dataframe(results: Iterable[Extraction] | str | os.PathLike[str]) -> Any:
    """A row for each of these results, or of a destination's, with the columns of an export's Documents sheet."""
    import pandas

    rows = Destination(os.fspath(results)).rows() if isinstance(results, str | os.PathLike) else rows_of(results)
    return pandas.DataFrame(map(document_line, with_duplicates(rows)))
