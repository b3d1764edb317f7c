"""Till receipts, composed from independent parts and labelled as they are printed."""

from seetell.datasets.generators.receipts.compose import generate_receipt

__all__ = ["generate_receipt"]
