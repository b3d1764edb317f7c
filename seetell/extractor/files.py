"""From a source to the files in it and their pages."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image

from seetell.core import storage
from seetell.core.documents import MAX_BYTES, Page, Skipped, check_bytes, load_pages, unpack
from seetell.core.documents.page import Mode
from seetell.core.errors import DocumentError, UsageError

Source = str | os.PathLike[str] | bytes | BinaryIO | storage.Document
OnPage = Callable[[int], None]


@dataclass(frozen=True)
class File:
    """A PDF, an image or an e-invoice, by itself or out of a mail or a zip."""

    name: str  # of the outermost file
    source: str
    data: bytes = b""
    error: DocumentError | None = None  # why there is no data

    def facts(self) -> dict[str, Any]:
        """What each of its results says of it."""
        digest = None if self.error else hashlib.sha256(self.data).hexdigest()
        return {"file": self.name, "source": self.source, "sha256": digest}

    def pages(self, on_page: OnPage | None) -> Iterator[Page]:
        """`on_page` is called as each page is loaded, and again if a model returns to its pixels later."""
        current = 0

        def start(page: Page) -> None:
            nonlocal current
            if on_page and page.number != current:
                on_page(current := page.number)

        def draw(page: Page, mode: Mode) -> Image.Image:
            start(page)
            return page.draw(mode)

        for page in load_pages(self.data):
            start(page)
            yield replace(page, draw=partial(draw, page))


def files_in(source: Source, name: str | None) -> Iterator[File | Skipped]:
    name = name or name_of(source)
    try:
        data = _bytes(source)
    except DocumentError as error:
        yield File(name, name, error=error)
        return
    for member in unpack(data):
        if isinstance(member, Skipped):
            yield Skipped(_within(name, member.source), member.reason)
        else:
            yield File(name, _within(name, member.part), member.data, member.error)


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
        data = source if isinstance(source, bytes) else source.read(MAX_BYTES + 1)
    except OSError as error:
        raise DocumentError("unreadable", f"The file cannot be opened: {error.strerror or error}.") from error
    if not isinstance(data, bytes):
        raise UsageError("An open file must be in binary mode: open(path, 'rb').")
    return data
