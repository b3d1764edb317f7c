"""The files in a zip archive."""

import io
import struct
import zipfile
import zlib
from functools import partial

from seetell.core.documents.entry import Entry
from seetell.core.documents.formats import OFFICE_FILE
from seetell.core.documents.page import FETCH_AGAIN, check_bytes
from seetell.core.errors import DocumentError

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)
ENCRYPTED, UTF8_NAME = 0x1, 0x800  # a member's flags


def zip_entries(data: bytes) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except ZIP_ERRORS as error:
        raise DocumentError("damaged", f"The zip file is truncated or damaged. {FETCH_AGAIN}") from error
    if "[Content_Types].xml" in archive.namelist():
        raise DocumentError("office_file", OFFICE_FILE)
    files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    return [Entry(_name(info), info.file_size, partial(_read, archive, info)) for info in files]


def _name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so, and Windows may part them by backslashes."""
    name = info.filename.replace("\\", "/")
    try:
        return name if info.flag_bits & UTF8_NAME else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    check_bytes(info.file_size)
    if info.flag_bits & ENCRYPTED:
        raise DocumentError("password", "The zip file needs a password. Unpack it first.")
    # `zipfile` bounds what it unpacks in one step only for these two, which are what systems' own zip tools write.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DocumentError("compression", "The zip file uses a compression other than Deflate. Unpack it first.")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # with a size, a member that understates its own cannot fill memory
    except ZIP_ERRORS as error:
        raise DocumentError("damaged", f"The file is damaged inside its zip file. {FETCH_AGAIN}") from error
