"""What each kind of container says of the files that it holds."""

from collections.abc import Callable
from typing import NamedTuple


class Entry(NamedTuple):
    name: str  # as the container gives it; it is only ever shown, never used as a path
    size: int  # in bytes, unpacked
    read: Callable[[], bytes]  # raises `DocumentError`
    skip_reason: str | None = None

    @classmethod
    def of(cls, name: str, data: bytes, skip_reason: str | None = None) -> "Entry":
        return cls(name, len(data), lambda: data, skip_reason)
