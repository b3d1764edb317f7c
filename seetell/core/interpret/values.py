"""A document's values on their way from a model's findings to a result."""

from dataclasses import dataclass, field
from decimal import Decimal

from seetell.core.interpret.arithmetic import Sums
from seetell.core.result import Check, Findings, Row, Value


@dataclass(frozen=True)
class Values:
    findings: Findings  # as the model gave them, with the document's type
    fields: Row
    items: list[Row]
    taxes: list[Row]
    custom: Row = field(default_factory=dict)
    text: str = ""  # all that is printed
    doubts: list[Check] = field(default_factory=list)  # a failed check for each text that could not be normalised
    home_currency: str | None = None  # that of the vendor's country, where no currency is printed
    sums: Sums = field(default_factory=Sums)  # `reconcile` fills it in


def number(value: Value | None) -> Decimal | None:
    return Decimal(value.value) if value and value.value else None


def plain(amount: Decimal | None) -> str | None:
    """Without an exponent, and without a sign on zero."""
    return None if amount is None else f"{amount or abs(amount):f}"
