"""Where documents and results lie: on a disk or under s3://, behind the same few functions.

`find`, `starting`, `read`, `write` and `delete` raise an `OSError` whose `strerror` names the cause.
"""

import itertools
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

from seetell.core.documents import check_bytes, load_pages
from seetell.core.errors import DocumentError, UsageError
from seetell.core.storage import local
from seetell.core.storage.entry import Entry

log = logging.getLogger(__name__)
DOCUMENT_NAME = re.compile(r"\.(pdf|jpe?g|jfif|png|webp|hei[cf]|tiff?)\Z", re.IGNORECASE)
HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/)")
HEAD_BYTES = 2048  # enough to know a format


@dataclass(frozen=True, slots=True)
class Document:
    location: str  # what opens it
    size: int = 0
    version: str = ""  # empty when the file could not be examined
    expected: bool | None = True  # whether its name makes it a document; None when only its content can tell

    @property
    def uri(self) -> str:
        """What results call it: its location, with any byte that is not UTF-8 as an escape."""
        return printable(self.location)

    def read(self, limit: int | None = None) -> bytes:
        check_bytes(limit or self.size)
        try:
            return read(self.location, limit)
        except OSError as error:
            raise DocumentError("unreadable", f"The file cannot be opened: {error.strerror}.") from error

    def is_document(self) -> bool:
        """False for a file that is plainly none. One that cannot be examined counts, so that it fails aloud."""
        if self.expected is not None:
            return self.expected
        try:
            load_pages(self.read(HEAD_BYTES))
        except DocumentError as error:
            return error.code not in {"empty", "unknown_format", "web_page", "office_file"}
        return True


def documents(sources: list[str]) -> Iterator[Document]:
    """The documents among files, folders, globs and s3:// prefixes."""
    taken = skipped = 0
    for document in listing(sources):
        if document.is_document():
            taken += 1
            yield document
        else:
            skipped += 1
    if not taken:
        raise no_documents(sources)
    if skipped:
        log.info("Skipped %d hidden or other files that are no PDF or image.", skipped)


def no_documents(sources: list[str]) -> UsageError:
    return UsageError(f"There is no PDF or image in {printable(', '.join(sources))}. Hidden files are left out.")


def listing(sources: list[str]) -> Iterator[Document]:
    """Every file of the sources, unopened. A source that matches nothing is refused before the first file comes."""
    streams = []
    for source in sources:
        stream = _files(source)
        first = list(itertools.islice(stream, 1))
        if not first and not os.path.isdir(source):
            raise UsageError(f"Nothing matches {printable(source)}. Name a file, a folder, a glob or an s3:// prefix.")
        streams += [iter(first), stream]
    return itertools.chain.from_iterable(streams)


def _files(source: str) -> Iterator[Document]:
    with refusing(f"{printable(source)} cannot be listed"):
        if entry := find(source):
            yield Document(*entry)
            return
        entries, root = _backend(source).walk(source), len(source)
        first = list(itertools.islice(entries, 1))
        if not first and not os.path.isdir(source):
            if wildcard := re.search(r"[*?\[]", source):
                entries, root = _backend(source).match(source), source.rfind("/", 0, wildcard.start()) + 1
            elif DOCUMENT_NAME.search(source) or not (is_s3(source) or source.endswith("/")):
                yield Document(source)  # a named file that is missing
        for entry in itertools.chain(first, entries):
            yield Document(entry.location, entry.size, entry.version, _expected(entry, entry.location[root:]))


def _expected(entry: Entry, name: str) -> bool | None:
    if HIDDEN.search(name) or (entry.location.endswith("/") and entry.version):  # the second is a folder marker
        return False
    if DOCUMENT_NAME.search(name) or not entry.version:
        return True
    return None if entry.size else False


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


def find(location: str) -> Entry | None:
    return _backend(location).find(location)


def starting(prefix: str) -> Iterator[Entry]:
    return _backend(prefix).starting(prefix)


def read(location: str, limit: int | None = None, start: int = 0) -> bytes:
    return _backend(location).read(location, limit, start)


def write(location: str, data: bytes) -> None:
    """Make or replace a file, all or nothing."""
    _backend(location).write(location, data)


def delete(location: str) -> None:
    _backend(location).delete(location)


def _backend(location: str) -> ModuleType:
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
