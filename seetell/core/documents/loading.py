"""The pages of one PDF, picture, web page or XML invoice."""

from collections.abc import Iterator

from seetell.core.documents.formats import sniff
from seetell.core.documents.images import image_pages
from seetell.core.documents.page import Page, check_bytes
from seetell.core.errors import DocumentError


def load_pages(data: bytes) -> Iterator[Page]:
    """A document's pages, one at a time. Both this and `Page.image` raise `DocumentError`."""
    check_bytes(len(data))
    format = sniff(data)
    # Each format's libraries are imported when it is first met, to keep start-up short.
    match format.kind:
        case "image":
            return image_pages(data, format)
        case "pdf":
            from seetell.core.documents.pdf import pdf_pages

            return pdf_pages(data)
        case "html":
            from seetell.core.documents.html import html_pages

            return html_pages(data)
        case "einvoice":
            from seetell.core.einvoices.summary import summary_pages

            return summary_pages(data)
        case _:
            raise DocumentError("container", f"A {format.name} file has no pages of its own. Unpack it first.")


def count_pages(data: bytes) -> int:
    """The pages of a PDF or a TIFF, without loading any. Any other file, or a broken one, counts as one page."""
    try:
        format = sniff(data)
        if format.kind == "pdf":
            from seetell.core.documents.pdf import count_pdf_pages

            return count_pdf_pages(data) or 1
        return len(list(image_pages(data, format))) if format.name == "TIFF" else 1
    except DocumentError:
        return 1
