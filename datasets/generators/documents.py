"""Generated documents of every kind, in the mix that the models learn from."""

import random

from seetell.datasets.generators.invoices import generate_invoice
from seetell.datasets.generators.receipts import generate_receipt
from seetell.datasets.rendering.sheet import Generated

RECEIPTS = 0.45  # their share; the invoice generator also makes credit notes, quotes and letters


def generate_document(rng: random.Random, locale: str | None = None) -> Generated:
    """Without a locale, such as `fi` or `de_CH`, the document is from anywhere."""
    return (generate_receipt if rng.random() < RECEIPTS else generate_invoice)(rng, locale)
