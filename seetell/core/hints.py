"""Evidence from outside a document, such as a vendor list or earlier corrections, for a model to weigh."""

from typing import NamedTuple

from seetell.core.text import Span


class Hint(NamedTuple):
    """These words are more likely to be this field, or less likely where the weight is negative."""

    name: str  # a field of the schema, or "custom.NAME"
    spans: list[Span]  # one for each printed line
    weight: float  # added to the log odds
