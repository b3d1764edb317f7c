"""What a listing says of a file."""

from typing import NamedTuple


class Entry(NamedTuple):
    location: str
    size: int
    version: str  # changes when the content does: an ETag, or size and time
