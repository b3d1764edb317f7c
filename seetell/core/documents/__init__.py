"""From a file's bytes to its pages. The format is known by content, never by name."""

import re
from collections.abc import Iterator

from seetell.core.documents.images import image_pages
from seetell.core.documents.page import FETCH_AGAIN, MAX_BYTES, MAX_PAGES, MAX_PIXELS, Page, check_bytes
from seetell.core.errors import DocumentError

__all__ = ["MAX_BYTES", "MAX_PAGES", "MAX_PIXELS", "Page", "check_bytes", "load_pages"]

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WebP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "Office": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "PDF": rb".{0,1024}%PDF-\d",  # viewers allow a preamble, which download scripts often leave
    "HTML": rb"(?i).*<(!doctype html|html|head|body|script|meta)\b",
}
ACCEPTED = "seetell reads PDF, JPEG, PNG, WebP, HEIC and TIFF"


def load_pages(data: bytes) -> Iterator[Page]:
    """A document's pages, one at a time. Both this and `Page.image` raise `DocumentError`."""
    if not data:
        raise DocumentError("empty", f"The file is empty. {FETCH_AGAIN}")
    check_bytes(len(data))
    match next((name for name, start in SIGNATURES.items() if re.match(start, data[:2048], re.DOTALL)), None):
        case None:
            raise DocumentError("unknown_format", f"The file's format is unknown; {ACCEPTED}.")
        case "HTML":
            raise DocumentError(
                "web_page",
                "The file is a web page, perhaps a login page. Download the document itself, or print the page to PDF.",
            )
        case "Office":
            raise DocumentError(
                "office_file", "The file is an Office document or a zip archive. Export it as PDF, or unpack it."
            )
        case "PDF":
            from seetell.core.documents.pdf import pdf_pages

            return pdf_pages(data)
        case kind:
            return image_pages(data, kind)
