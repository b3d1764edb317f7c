"""Till receipts, composed from independent parts and labelled as they are printed."""

from seetell.datasets.receipts.compose import generate_receipt

__all__ = ["generate_receipt"]
