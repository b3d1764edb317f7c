"""Generators of receipts, invoices and prose, with their labels."""
