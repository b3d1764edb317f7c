"""From a source to the files in it and their pages."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from seetell.core import storage
from seetell.core.documents import Member, Page, Skipped, check_bytes, load_pages, unpack
from seetell.core.documents.page import Mode
from seetell.core.errors import DocumentError, UsageError
from seetell.core.parts import member_of, pages_in
from seetell.core.result import Outcome

Source = str | os.PathLike[str] | bytes | BinaryIO | storage.Document
OnPage = Callable[[int], None]


@dataclass(frozen=True)
class File:
    """A PDF, an image or an e-invoice, by itself or out of a mail or a zip."""

    name: str  # of the outermost file
    source: str
    data: bytes = b""
    error: DocumentError | None = None  # why it cannot be read
    on_page: OnPage | None = None
    part: Outcome | None = None  # the one document in it whose pages are wanted

    @cached_property
    def digest(self) -> str | None:
        return hashlib.sha256(self.data).hexdigest() if self.data or not self.error else None

    def pages(self) -> Iterator[Page]:
        """`on_page` is called as each page is loaded, and again if a model returns to its pixels later."""
        current = 0

        def start(page: Page) -> None:
            nonlocal current
            if self.on_page and page.number != current:
                self.on_page(current := page.number)

        def draw(page: Page, mode: Mode) -> Image.Image:
            start(page)
            return page.draw(mode)

        for page in pages_in(self.data, self.part) if self.part else load_pages(self.data):
            start(page)
            yield replace(page, draw=partial(draw, page))


def files_in(
    source: Source, name: str | None = None, on_page: OnPage | None = None, part: Outcome | None = None
) -> Iterator[File | Skipped]:
    """The file itself or, of a mail or a zip, what is in it. With `part`, only the one that holds that document."""
    name = name or name_of(source)
    try:
        data = _bytes(source)
        members = [Member("", member_of(data, part))] if part else unpack(data)
    except DocumentError as error:
        yield File(name, name, error=error)
        return
    for member in members:
        if isinstance(member, Skipped):
            yield Skipped(_within(name, member.source), member.reason)
        else:
            yield File(name, _within(name, member.part), member.data, member.error, on_page, part)


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, storage.Document):
        return source.uri
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<bytes>"


def _within(name: str, part: str) -> str:
    return f"{name}#{part}" if part else name


def _bytes(source: Source) -> bytes:
    if isinstance(source, storage.Document):
        return source.read()
    try:
        if isinstance(source, str | os.PathLike):
            check_bytes(os.stat(source).st_size)
            return Path(source).read_bytes()
        data = source if isinstance(source, bytes) else source.read()
    except OSError as error:
        raise DocumentError("unreadable", f"The file cannot be opened: {error.strerror or error}.") from error
    if not isinstance(data, bytes):
        raise UsageError("An open file must be in binary mode: open(path, 'rb').")
    return data
