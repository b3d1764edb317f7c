"""From a file's bytes to its members and their pages. The format is known by content, never by name."""

from seetell.core.documents.formats import FORMATS, HEAD_BYTES, SUFFIXES, is_document_name, sniff
from seetell.core.documents.loading import count_pages, load_pages
from seetell.core.documents.members import Member, Skipped, member_bytes, unpack
from seetell.core.documents.page import MAX_BYTES, MAX_PAGES, MAX_PIXELS, Page, check_bytes

__all__ = [
    "FORMATS",
    "HEAD_BYTES",
    "MAX_BYTES",
    "MAX_PAGES",
    "MAX_PIXELS",
    "SUFFIXES",
    "Member",
    "Page",
    "Skipped",
    "check_bytes",
    "count_pages",
    "is_document_name",
    "load_pages",
    "member_bytes",
    "sniff",
    "unpack",
]
