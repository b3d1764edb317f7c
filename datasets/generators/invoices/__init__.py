"""Generated invoices, credit notes, and the documents that are mistaken for them."""

from seetell.datasets.generators.invoices.document import generate_invoice

__all__ = ["generate_invoice"]
