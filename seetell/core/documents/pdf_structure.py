"""What a PDF's objects say that pdfium does not tell."""

import io
from functools import partial

import pikepdf

from seetell.core.documents.entry import Entry
from seetell.core.documents.page import FETCH_AGAIN
from seetell.core.errors import DocumentError


def portfolio_entries(data: bytes) -> list[Entry] | None:
    """A portfolio's files, or None for any other PDF. A portfolio's own page only asks for another viewer."""
    try:
        pdf = pikepdf.open(io.BytesIO(data), inherit_page_attributes=False)
        if "/Collection" not in pdf.Root:
            return None
        return [Entry(spec.filename or name, 0, partial(_read, pdf, name)) for name, spec in pdf.attachments.items()]
    except (pikepdf.PdfError, pikepdf.PasswordError):
        return None


def _read(pdf: pikepdf.Pdf, name: str) -> bytes:
    try:
        return pdf.attachments[name].get_file().read_bytes()
    except pikepdf.PdfError as error:
        raise DocumentError("damaged", f"The file is damaged inside its portfolio. {FETCH_AGAIN}") from error
