"""Numbers and codes that identify something. Each parser gives None for a text that is not of its kind."""

import re
from collections.abc import Callable

from seetell.core.schema import Kind
from seetell.core.values.identifiers import compact, parse_iban

# A sign for "number" that is printed against the number itself.
NUMBER_SIGN = re.compile(r"^(?:[#:№\s]|N\.?\s?[º°]\.?|(?i:n[or]|č|nr?o)[.:](?=\s*\w)|(?i:n[or])\s(?=\w))+")


def parse_reference(text: str) -> str | None:
    return NUMBER_SIGN.sub("", text) or None


def parse_tax_id(text: str) -> str | None:
    return text.replace(" ", "").strip(":,;").upper() if sum(map(str.isdigit, text)) >= 4 else None


def parse_whole_iban(text: str) -> str | None:
    """A country, two check digits and an account. A misread or masked one still has about that shape."""
    iban = parse_iban(text) or ""
    has_shape = re.fullmatch(r"[A-Z][A-Z01][\dOIX*•]{2}[A-Z\d*•]{10,31}", iban) and re.search(r"\d\d", iban)
    return iban if has_shape else None


def parse_bic(text: str) -> str | None:
    bic = re.sub(r"^(?:SWIFT|BIC)+(?=\w{8})", "", compact(text))
    return bic if re.fullmatch(r"[A-Z\d]{4}[A-Z]{2}[A-Z\d]{2}(?:[A-Z\d]{3})?", bic) else None


def parse_account(text: str) -> str | None:
    return parse_reference(text) if sum(map(str.isdigit, text)) >= 4 else None


def parse_card_digits(text: str) -> str | None:
    found = re.search(r"(\d{4})\D*$", text.replace(" ", ""))
    return found[1] if found else None


IDENTIFIERS: dict[Kind, Callable[[str], str | None]] = {
    "reference": parse_reference,
    "tax_id": parse_tax_id,
    "iban": parse_whole_iban,
    "bic": parse_bic,
    "account": parse_account,
    "card_digits": parse_card_digits,
}
