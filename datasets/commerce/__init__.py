"""What receipts and invoices share: markets, ways to print values, parties and sales."""

from seetell.datasets.commerce.formats import Formatter, choose_formatter
from seetell.datasets.commerce.markets import Market, markets
from seetell.datasets.commerce.parties import Party, make_company, make_iban, make_person
from seetell.datasets.commerce.patterns import expand, invent_word, load_patterns
from seetell.datasets.commerce.sale import Item, Sale, TaxLine, make_items, make_sale

__all__ = [
    "Formatter", "Item", "Market", "Party", "Sale", "TaxLine", "choose_formatter", "expand", "invent_word",
    "load_patterns", "make_company", "make_iban", "make_items", "make_person", "make_sale", "markets",
]  # fmt: skip
