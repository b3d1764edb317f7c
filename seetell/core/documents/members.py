"""The documents inside a file: a mail's attachments, a zip's or a portfolio's files, nested in any way."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from seetell.core.documents.entry import Entry
from seetell.core.documents.formats import HIDDEN, NO_DOCUMENT, is_document_name, sniff
from seetell.core.documents.loading import load_pages
from seetell.core.documents.page import MAX_BYTES
from seetell.core.errors import DocumentError

MAX_NESTING = 10  # containers within one another
MAX_MEMBERS = 10_000  # of one file, counting those of nested containers
MAX_UNPACKED_BYTES = 2_000_000_000  # likewise


@dataclass(frozen=True, slots=True)
class Member:
    part: str  # "" for a plain file; else the names from the outside in, as in "march.zip#scan.pdf"
    data: bytes = b""
    error: DocumentError | None = None  # why its bytes could not be had


class Skipped(NamedTuple):
    """Something that is no document."""

    source: str
    reason: str


def unpack(data: bytes) -> Iterator[Member | Skipped]:
    """A file's members in order, one in memory at a time. A plain file is its own only member. This never raises."""
    return _Unpacker().members(data, ())


def member_bytes(data: bytes, part: str) -> bytes:
    """The member that `unpack` calls `part`. A document's number after it is ignored."""
    for member in _Unpacker(wanted=tuple(part.split("#"))).members(data, ()):
        if isinstance(member, Member):
            if member.error:
                raise member.error
            return member.data
    raise DocumentError("unreadable", f"The file holds no {part}.")


@dataclass
class _Unpacker:
    """One walk through a file. It keeps count, since the limits hold for all nested containers together."""

    wanted: tuple[str, ...] | None = None  # the only path to follow
    count: int = 0
    size: int = 0

    def members(self, data: bytes, path: tuple[str, ...]) -> Iterator[Member | Skipped]:
        part = "#".join(path)
        try:
            entries = _entries(data)
            if entries is None:
                if path and sniff(data).kind == "html":
                    load_pages(data)  # refuses a page that is no receipt
                yield Member(part, data)
                return
            self._admit(entries, depth=len(path))
        except DocumentError as error:
            if path and error.code in NO_DOCUMENT and not is_document_name(path[-1]):
                yield Skipped(part, error.message)
            else:
                yield Member(part, data, error)
            return
        if not entries:
            yield Skipped(part, "It holds no files.")
        for entry, name in zip(entries, _unique(entry.name for entry in entries), strict=True):
            inner = (*path, name)
            if self.wanted is None or self.wanted[: len(inner)] == inner:
                yield from self._open(entry, inner)

    def _open(self, entry: Entry, path: tuple[str, ...]) -> Iterator[Member | Skipped]:
        part = "#".join(path)
        if reason := "It is a hidden or system file." if HIDDEN.search(entry.name) else entry.skip_reason:
            yield Skipped(part, reason)
            return
        try:
            if not entry.size:  # a portfolio states no sizes, so its files are counted as they come
                self._count_bytes(0)
            data = entry.read()
            self.size += len(data) - entry.size
        except DocumentError as error:
            yield Member(part, error=error)
        else:
            yield from self.members(data, path)

    def _admit(self, entries: list[Entry], depth: int) -> None:
        """Refuse a container that is past a limit as a whole, by its stated sizes, before any of it is unpacked."""
        if depth >= MAX_NESTING:
            raise DocumentError("too_deep", f"Files are packed more than {MAX_NESTING} deep. Unpack them.")
        if self.count + len(entries) > MAX_MEMBERS:
            raise DocumentError("too_many_members", f"The file holds more than {MAX_MEMBERS:,} files. Unpack it.")
        self._count_bytes(sum(entry.size for entry in entries if entry.size <= MAX_BYTES))  # larger ones fail alone
        self.count += len(entries)

    def _count_bytes(self, size: int) -> None:
        if self.size + size > MAX_UNPACKED_BYTES:
            raise DocumentError("too_many_bytes", f"The file unpacks to over {MAX_UNPACKED_BYTES:,} bytes. Unpack it.")
        self.size += size


def _entries(data: bytes) -> list[Entry] | None:
    """What a container holds, or None for any other file."""
    match sniff(data).kind:
        case "zip":
            from seetell.core.documents.archives import zip_entries

            return zip_entries(data)
        case "mail":
            from seetell.core.documents.mail import mail_entries

            return mail_entries(data)
        case "pdf":
            from seetell.core.documents.pdf.structure import portfolio_entries

            return portfolio_entries(data)
        case _:
            return None


def _unique(names: Iterable[str]) -> Iterator[str]:
    """Printable names without "#", of which none repeats or could be taken for a document's number."""
    copies: dict[str, int] = {}
    for given in names:
        name = re.sub(r"[#\x00-\x1f\x7f-\x9f\ud800-\udfff]", "_", given)[-255:]
        first = name = f"file {name}".strip() if name.isdigit() or not name else name
        stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
        while name in copies:
            copies[first] += 1
            name = f"{stem} ({copies[first]}){dot}{suffix}"
        copies[name] = 1
        yield name
