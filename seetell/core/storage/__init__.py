"""Where documents and results lie: on a disk or under s3://, behind the same few functions."""

from seetell.core.storage.files import (
    absolute,
    delete,
    fetch,
    find,
    is_s3,
    printable,
    read,
    read_if_there,
    refusing,
    starting,
    update,
    write,
)
from seetell.core.storage.sources import HIDDEN, Document, documents, listing, no_documents

__all__ = [
    "HIDDEN",
    "Document",
    "absolute",
    "delete",
    "documents",
    "fetch",
    "find",
    "is_s3",
    "listing",
    "no_documents",
    "printable",
    "read",
    "read_if_there",
    "refusing",
    "starting",
    "update",
    "write",
]
