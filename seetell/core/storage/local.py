"""Files on a disk. `s3` has the same functions."""

import glob
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seetell.core.storage.entry import Entry


def find(location: str) -> Entry | None:
    """The file of this very name. Whatever is there and is no folder counts, so that reading it names the fault."""
    return _entry(location) if os.path.lexists(location) and not os.path.isdir(location) else None


def walk(folder: str, above: frozenset[str] = frozenset()) -> Iterator[Entry]:
    """Everything under a folder, by name. Links are followed, but not round a loop."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield Entry(folder, 0, "")  # reading it reports the cause
        return
    for name in names:
        path = os.path.join(folder, name)
        try:
            facts = os.stat(path)
        except OSError:
            yield Entry(path, 0, "")
            continue
        if stat.S_ISDIR(facts.st_mode):
            yield from walk(path, above | {real})
        elif stat.S_ISREG(facts.st_mode):  # a pipe would block its reader for ever
            yield _described(path, facts)


def starting(prefix: str) -> Iterator[Entry]:
    """The files whose location starts so."""
    return match(glob.escape(prefix) + "*")


def match(pattern: str) -> Iterator[Entry]:
    last_folder = None
    for path in sorted(glob.iglob(pattern, recursive=True), key=lambda path: path.split(os.sep)):
        if last_folder and path.startswith(last_folder):
            continue
        if os.path.isdir(path):
            last_folder = os.path.join(path, "")
            yield from walk(path)
        else:
            yield _entry(path)


def fetch(location: str, limit: int | None, start: int) -> tuple[bytes, str]:
    with open(location, "rb") as file:
        if start:  # a pipe cannot seek
            file.seek(start)
        return file.read(limit), _described(location, os.fstat(file.fileno())).version


def write(location: str, data: bytes) -> None:
    """All or nothing, even through a power cut."""
    with _draft(Path(location), data) as draft:
        draft.replace(location)


def write_if_unchanged(location: str, data: bytes, before: tuple[bytes, str] | None) -> bool:
    """Write only if the file is as `fetch` gave it. Contents are compared, as two writes may get one time stamp."""
    from filelock import FileLock

    path = Path(location)
    with _draft(path, data) as draft, FileLock(path.with_name(".lock"), mode=0o666, poll_interval=0.005):
        unchanged = (path.read_bytes() if path.exists() else None) == (before[0] if before else None)
        if unchanged:
            draft.replace(path)
        return unchanged


@contextmanager
def _draft(path: Path, data: bytes) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def delete(location: str) -> None:
    Path(location).unlink(missing_ok=True)


def _entry(path: str) -> Entry:
    try:
        return _described(path, os.stat(path))
    except OSError:
        return Entry(path, 0, "")


def _described(path: str, facts: os.stat_result) -> Entry:
    return Entry(path, facts.st_size, f"{facts.st_size}-{facts.st_mtime_ns}")
