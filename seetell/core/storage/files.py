"""Reading and writing files, on a disk or under s3://. A fault is an `OSError` whose `strerror` names the cause."""

import os
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType

from seetell.core.errors import UsageError
from seetell.core.storage import local
from seetell.core.storage.entry import Entry


@contextmanager
def refusing(what: str) -> Iterator[None]:
    """Turn a storage fault into a `UsageError` that names its cause."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{what}: {error.strerror or error}.") from error


def printable(name: str) -> str:
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def is_s3(location: str) -> bool:
    return location.startswith("s3://")


def absolute(location: str) -> str:
    return location.rstrip("/") if "://" in location else os.path.abspath(os.path.expanduser(location))


def find(location: str) -> Entry | None:
    return backend(location).find(location)


def starting(prefix: str) -> Iterator[Entry]:
    return backend(prefix).starting(prefix)


def read(location: str, limit: int | None = None, start: int = 0) -> bytes:
    return backend(location).fetch(location, limit, start)[0]


def write(location: str, data: bytes) -> None:
    """Make or replace a file, all or nothing."""
    backend(location).write(location, data)


def fetch(location: str, limit: int | None = None, start: int = 0) -> tuple[bytes, str] | None:
    """A file's content and its version, as a listing gives it, or None if there is no such file."""
    try:
        return backend(location).fetch(location, limit, start)
    except FileNotFoundError:
        return None


def update(location: str, change: Callable[[bytes | None], bytes | None]) -> None:
    """Replace a file by what `change` makes of it, without losing what another process writes meanwhile.

    `change` gets None for a missing file, and returns None to leave the file alone. It is called again whenever
    another writer came first.
    """
    written, longest_wait = None, 0.02  # seconds
    while True:
        before = fetch(location)
        if before and before[0] == written:  # the write went through, and only its reply was lost
            return
        written = change(before[0] if before else None)
        if written is None or backend(location).write_if_unchanged(location, written, before):
            return
        time.sleep(random.uniform(0, longest_wait))
        longest_wait = min(2 * longest_wait, 2)


def delete(location: str) -> None:
    backend(location).delete(location)


def backend(location: str) -> ModuleType:
    if is_s3(location):
        from seetell.core.storage import s3

        return s3
    if re.match(r"\w+://", location):
        raise UsageError(f"{printable(location)} is neither a local path nor an s3:// address. Download it first.")
    return local


def read_if_there(location: str) -> bytes | None:
    try:
        return read(location)
    except FileNotFoundError:
        return None
