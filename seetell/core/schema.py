"""The one table of what seetell extracts. Results, checks, exports, the review page and the models all follow it.

A model stores the names that it has learned, so a field can be added here without retraining: it is null until a model
knows it.
"""

from typing import Literal, NamedTuple, get_args

# A kind says how a value is grouped from words, normalised, validated, compared and stored.
Kind = Literal[
    "name", "address", "text", "reference", "phone", "tax_id", "iban", "bic", "account", "card_digits",
    "date", "time", "currency", "amount", "quantity", "rate",
]  # fmt: skip
Group = Literal["vendor", "customer", "document", "amounts", "payment", "item", "tax"]

DocumentType = Literal["receipt", "invoice", "credit_note", "other"]
DOCUMENT_TYPES: tuple[DocumentType, ...] = get_args(DocumentType)
Subtype = Literal["statement", "reminder", "proforma", "quote", "order", "delivery_note"]  # of an "other"
SUBTYPES: tuple[Subtype, ...] = get_args(Subtype)


class Field(NamedTuple):
    name: str  # a table's columns are named "item.COLUMN" and "tax.COLUMN"
    kind: Kind
    group: Group
    caption: str  # what a bookkeeper calls it
    moves_money: bool = False  # whether a mistake in it leads to a wrong booking or payment


_TABLE = (
    Field("vendor_name", "name", "vendor", "Vendor", moves_money=True),
    Field("vendor_address", "address", "vendor", "Vendor's address"),
    Field("vendor_phone", "phone", "vendor", "Vendor's phone"),
    Field("vendor_tax_id", "tax_id", "vendor", "Vendor's tax id"),
    Field("customer_name", "name", "customer", "Customer"),
    Field("customer_address", "address", "customer", "Customer's address"),
    Field("customer_tax_id", "tax_id", "customer", "Customer's tax id"),
    Field("document_number", "reference", "document", "Document number", moves_money=True),
    Field("purchase_order", "reference", "document", "Purchase order"),
    Field("date", "date", "document", "Date", moves_money=True),
    Field("time", "time", "document", "Time"),
    Field("due_date", "date", "document", "Due date", moves_money=True),
    Field("payment_terms", "text", "payment", "Payment terms"),
    Field("currency", "currency", "amounts", "Currency", moves_money=True),
    Field("subtotal", "amount", "amounts", "Subtotal"),
    Field("discount", "amount", "amounts", "Discount"),
    Field("shipping", "amount", "amounts", "Shipping"),
    Field("service_charge", "amount", "amounts", "Service charge"),
    Field("tax", "amount", "amounts", "Tax", moves_money=True),
    Field("tip", "amount", "amounts", "Tip"),
    Field("rounding", "amount", "amounts", "Rounding"),
    Field("total", "amount", "amounts", "Total", moves_money=True),
    Field("amount_paid", "amount", "payment", "Amount paid"),
    Field("change", "amount", "payment", "Change"),
    Field("amount_due", "amount", "payment", "Amount due"),
    Field("payment_method", "text", "payment", "Payment method"),
    Field("payment_reference", "reference", "payment", "Payment reference"),
    Field("iban", "iban", "payment", "IBAN", moves_money=True),
    Field("customer_number", "reference", "customer", "Customer number"),
    Field("service_start", "date", "document", "Start of service"),
    Field("service_end", "date", "document", "End of service"),
    Field("previous_balance", "amount", "payment", "Previous balance"),
    Field("bic", "bic", "payment", "BIC"),
    Field("bank_account", "account", "payment", "Bank account"),
    Field("card_last4", "card_digits", "payment", "Card's last digits"),
    Field("item.description", "text", "item", "Description"),
    Field("item.quantity", "quantity", "item", "Quantity"),
    Field("item.unit_price", "amount", "item", "Unit price"),
    Field("item.amount", "amount", "item", "Amount"),
    Field("item.code", "reference", "item", "Code"),
    Field("item.unit", "text", "item", "Unit"),
    Field("item.discount", "amount", "item", "Discount"),
    Field("item.tax_rate", "rate", "item", "Tax rate"),
    Field("tax.rate", "rate", "tax", "Tax rate"),
    Field("tax.base", "amount", "tax", "Taxed amount"),
    Field("tax.amount", "amount", "tax", "Tax amount", moves_money=True),
)
SCHEMA = {field.name: field for field in _TABLE}


def of_kind(*kinds: Kind) -> frozenset[str]:
    """The names of the fields and columns of these kinds."""
    return frozenset(field.name for field in _TABLE if field.kind in kinds)


def _columns(table: str) -> tuple[str, ...]:
    return tuple(field.name.removeprefix(f"{table}.") for field in _TABLE if field.group == table)


FIELDS = tuple(field.name for field in _TABLE if field.group not in ("item", "tax"))
ITEM_COLUMNS, TAX_COLUMNS = _columns("item"), _columns("tax")
AMOUNT_FIELDS = tuple(name for name in FIELDS if SCHEMA[name].kind == "amount")
