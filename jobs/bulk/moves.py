"""Finds the rows of a file that was renamed, moved or only touched, so that it is not extracted again."""

import hashlib
import posixpath
from array import array
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np

from seetell.core import storage
from seetell.core.errors import DocumentError
from seetell.core.storage import Document
from seetell.destination import Destination
from seetell.destination.rows import Row
from seetell.jobs.bulk.known import columns, files_of

Found = tuple[str, list[Row]]  # a part, and a file's rows in it


class Moves:
    """Memory holds only hashes. The rows themselves are read again from the parts that those point to."""

    def __init__(self, destination: Destination) -> None:
        self.destination, self._parts = destination, list[str]()
        self._hashes, self._part_numbers = array("q"), array("i")
        self._files_in = lru_cache(64)(self._read_part)
        # One content may have thousands of copies.
        self._files_with, self._gone = lru_cache(1024)(self._find_files), lru_cache(1024)(self._find_gone)

    def note(self, part: str, row: Row) -> None:
        """Call it for each stored file, before the other methods."""
        if row["file_sha256"]:
            if self._parts[-1:] != [part]:
                self._parts.append(part)
            signs = row["file_sha256"], row["version"], row["size"], (row["size"], posixpath.basename(row["location"]))
            self._hashes.extend(map(hash, signs))
            self._part_numbers.extend([len(self._parts) - 1] * len(signs))

    def is_possible(self, document: Document) -> bool:
        """A quick test. Equal sizes are enough on a disk, but too common to download an object for."""
        if not self._parts or not document.version:
            return False
        if not storage.is_s3(document.location):
            return bool(len(self._places(document.size)))
        name = posixpath.basename(document.location)
        return bool(len(self._places(document.version)) or len(self._places((document.size, name))))

    def origins(self, document: Document, location: str) -> list[Found]:
        """The stored file with this content at this very location, or else those that are no longer at their own."""
        with suppress(DocumentError, OSError):
            sign = "version", document.version  # an ETag follows the content, but a size and a time can agree by chance
            if not (storage.is_s3(document.location) and self._files_with(*sign)):
                sign = "file_sha256", hashlib.sha256(document.read()).hexdigest()
            itself = self._files_with(*sign).get(location)
            return [itself] if itself else self._gone(*sign)
        return []

    def _find_files(self, column: str, value: str) -> dict[str, Found]:
        parts = (self._parts[number] for number in np.unique(self._places(value)))
        files = ((part, rows) for part in parts for rows in self._files_in(part))
        return {rows[0]["location"]: (part, rows) for part, rows in files if rows[0][column] == value}

    def _find_gone(self, column: str, value: str) -> list[Found]:
        return [found for location, found in self._files_with(column, value).items() if not storage.find(location)]

    def _read_part(self, part: str) -> list[list[Row]]:
        entry = storage.find(part)
        tables = self.destination.scan(columns(self.destination), [entry] if entry else [])
        return [rows for _, table in tables for rows in files_of(table)]

    def _places(self, sign: object) -> np.ndarray:
        """The numbers of the parts that have a file with this sign."""
        hashes, numbers = self._sorted
        return numbers[hashes.searchsorted(hash(sign), "left") : hashes.searchsorted(hash(sign), "right")]

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self._hashes)
        return np.asarray(self._hashes)[order], np.asarray(self._part_numbers)[order]
