"""The documents among the files, folders, globs and s3:// prefixes that a user names."""

import itertools
import logging
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from seetell.core.documents import HEAD_BYTES, check_bytes, is_document_name, load_pages, sniff
from seetell.core.documents.formats import HIDDEN, NO_DOCUMENT
from seetell.core.errors import DocumentError, UsageError
from seetell.core.storage.entry import Entry
from seetell.core.storage.files import backend, find, is_s3, printable, read, refusing

log = logging.getLogger(__name__)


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

    def skip_reason(self) -> str | None:
        """Why it is plainly no document. A file that cannot be examined counts as one, so that it fails aloud."""
        if self.expected is not None:
            return None if self.expected else "The file is hidden, empty or a system file."
        try:
            head = self.read(HEAD_BYTES)
            if sniff(head).kind == "html":  # only the whole page tells a receipt from any other
                load_pages(head if len(head) < HEAD_BYTES else self.read())
        except DocumentError as error:
            return error.message if error.code in NO_DOCUMENT else None
        return None


def documents(sources: list[str], on_skip: Callable[[str, str], None] | None = None) -> Iterator[Document]:
    """The documents among files, folders, globs and s3:// prefixes. `on_skip` gets each other file's name and why."""
    taken = skipped = 0
    for document in listing(sources):
        if reason := document.skip_reason():
            skipped += 1
            if on_skip:
                on_skip(document.uri, reason)
        else:
            taken += 1
            yield document
    if not taken:
        raise no_documents(sources)
    if skipped and not on_skip:
        log.info("Skipped %d hidden or other files that are no documents.", skipped)


def no_documents(sources: list[str]) -> UsageError:
    return UsageError(f"There is no document in {printable(', '.join(sources))}. Hidden files are left out.")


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
        entries, root = backend(source).walk(source), len(source)
        first = list(itertools.islice(entries, 1))
        if not first and not os.path.isdir(source):
            if wildcard := re.search(r"[*?\[]", source):
                entries, root = backend(source).match(source), source.rfind("/", 0, wildcard.start()) + 1
            elif is_document_name(source) or not (is_s3(source) or source.endswith("/")):
                yield Document(source)  # a named file that is missing
        for entry in itertools.chain(first, entries):
            yield Document(entry.location, entry.size, entry.version, _expected(entry, entry.location[root:]))


def _expected(entry: Entry, name: str) -> bool | None:
    if HIDDEN.search(name) or (entry.location.endswith("/") and entry.version):  # the second is a folder marker
        return False
    if is_document_name(name) or not entry.version:
        return True
    return None if entry.size else False
