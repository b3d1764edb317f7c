"""E-invoices: UBL (Peppol, XRechnung) and CII (ZUGFeRD, Factur-X), as XML alone or embedded in a PDF."""

from seetell.core.documents.formats import sniff
from seetell.core.einvoices.grounding import ground, prints_number
from seetell.core.einvoices.parsing import MAX_XML_BYTES, parse_einvoice
from seetell.core.errors import DocumentError
from seetell.core.result import Findings

__all__ = ["ground", "prints_number", "read_einvoice"]


def read_einvoice(data: bytes) -> Findings | None:
    """The values of an XML invoice, or of the one that a PDF carries. They have no regions yet."""
    match sniff(data).kind:
        case "einvoice":
            return parse_einvoice(data)
        case "pdf":
            return _embedded(data)
        case _:
            return None


def _embedded(data: bytes) -> Findings | None:
    """A PDF whose XML is broken still has its pages, so that is no error."""
    from seetell.core.documents.pdf.structure import Structure, may_have_attachments

    try:
        attachments = Structure(data).attachments(MAX_XML_BYTES) if may_have_attachments(data) else []
    except DocumentError:
        return None
    for entry in [entry for entry in attachments if entry.name.lower().endswith(".xml")][:10]:
        try:
            return parse_einvoice(entry.read())
        except DocumentError:
            continue
    return None
