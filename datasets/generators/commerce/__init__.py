"""What receipts and invoices share: markets, ways to print values, parties and sales."""

from seetell.datasets.generators.commerce.formats import Formatter, choose_formatter
from seetell.datasets.generators.commerce.markets import Market, markets
from seetell.datasets.generators.commerce.parties import Party, make_company, make_iban, make_person
from seetell.datasets.generators.commerce.patterns import expand, invent_word, load_patterns
from seetell.datasets.generators.commerce.sale import Item, Sale, TaxLine, make_items, make_sale

__all__ = [
    "Formatter", "Item", "Market", "Party", "Sale", "TaxLine", "choose_formatter", "expand", "invent_word",
    "load_patterns", "make_company", "make_iban", "make_items", "make_person", "make_sale", "markets",
]  # fmt: skip
