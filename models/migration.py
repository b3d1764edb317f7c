"""The manifests of model folders from seetell 0.1, which wrote none.

The names are written out because they describe weights that exist. They must not follow the schema as it grows.
"""

import string
from pathlib import Path

from seetell.models.manifest import Manifest

_VALUES = (
    "vendor_name", "vendor_address", "vendor_phone", "vendor_tax_id", "customer_name", "customer_address",
    "customer_tax_id", "document_number", "purchase_order", "date", "time", "due_date", "payment_terms", "currency",
    "subtotal", "discount", "shipping", "service_charge", "tax", "tip", "rounding", "total", "amount_paid", "change",
    "amount_due", "payment_method", "payment_reference", "iban",
    "item.description", "item.quantity", "item.unit_price", "item.amount", "item.code", "item.unit", "item.discount",
    "item.tax_rate", "tax.rate", "tax.base", "tax.amount",
)  # fmt: skip
_TOKEN_CLASSES = ("nothing", *_VALUES, *(f"caption.{name}" for name in _VALUES))
_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýœąćęłńśźżčďěňřšťůžőűğşășțėįųūāēī"
_ASCII = "\0 " + string.digits + string.ascii_letters + string.punctuation
_ALPHABET = _ASCII + _ACCENTED + _ACCENTED.upper() + "€£¥₹¢§°ß¿¡«»•²®ıİ\ufffd"

# By the file that only a folder of that kind has.
_MANIFESTS = {
    "pointer.onnx": Manifest(
        kind="pointer",
        inputs=("pieces", "numbers", "relations", "members", "around"),
        classes=_TOKEN_CLASSES,
        types=("receipt", "invoice", "credit_note", "other"),
        sizes={"depth": 6},
    ),
    "recogniser.onnx": Manifest(kind="reader", inputs=("page", "strip"), alphabet=_ALPHABET),
    "marks.onnx": Manifest(
        kind="marks", inputs=("strips",), classes=("highlight", "underline", "squiggly", "box", "paragraph")
    ),
    "stnet.json": Manifest(kind="stnet", inputs=("pixels", "prompt"), classes=_TOKEN_CLASSES),
    "ocr-mix.json": Manifest(kind="ocr-mix", inputs=("patches", "tokens", "places")),
}


def manifest_of_first_release(folder: Path) -> Manifest | None:
    """The folder is left as it is, since it may be read-only or still in use by that release."""
    return next((manifest for file, manifest in _MANIFESTS.items() if (folder / file).is_file()), None)
