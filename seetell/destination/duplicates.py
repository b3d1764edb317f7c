"""Which documents would be booked twice: copies of one file, and second scans of one invoice."""

import hashlib
from collections.abc import Sequence
from decimal import Decimal

from seetell.core.parts import part_of
from seetell.core.result import Extraction, Outcome
from seetell.core.values.words import fold

SAME_BYTES, SAME_INVOICE = "same bytes", "same vendor, number and total"
REASONS = (SAME_BYTES, SAME_INVOICE, SAME_INVOICE)  # for each of a document's keys
NO_KEY = 0


def duplicate_keys(result: Outcome) -> list[int]:
    """Hashes of the content, of the invoice under its matched vendor, and of the invoice under its printed vendor."""
    if result.status != "ok":
        return [NO_KEY] * len(REASONS)
    content = _key(result.sha256, str(part_of(result)))
    if not isinstance(result, Extraction) or (result.review and result.review.state == "rejected"):
        return [content, NO_KEY, NO_KEY]
    name, number, total = (
        found.value if (found := result.fields[field]) else None
        for field in ("vendor_name", "document_number", "total")
    )
    # A credit note or a reminder may repeat the vendor, number and total of its invoice, and a refund its receipt's.
    kind = "purchase" if result.type in ("invoice", "receipt") else f"{result.type} {result.subtype}"
    invoice = _bare(number), total and str(Decimal(total).normalize()), kind
    matched = (result.vendor.id or result.vendor.name) if result.vendor else None
    return [content, _key("matched", matched, *invoice), _key("printed", _bare(name), *invoice)]


class Duplicates:
    """Takes documents in order, and points each duplicate at the first of its kind."""

    def __init__(self) -> None:
        self._first: dict[int, str] = {}

    def mark(self, source: str, keys: Sequence[int]) -> dict[str, str | None]:
        earlier = ((self._first[key], reason) for key, reason in zip(keys, REASONS, strict=True) if key in self._first)
        original, reason = next(earlier, (None, None))
        for key in keys:
            if key != NO_KEY:
                self._first.setdefault(key, original or source)
        return {"duplicate_of": original, "duplicate_reason": reason}


def _key(*texts: str | None) -> int:
    if not all(texts):
        return NO_KEY
    return int.from_bytes(hashlib.blake2b(repr(texts).encode(), digest_size=8).digest(), signed=True)


def _bare(text: str | None) -> str:
    """Without what two scans of one document tend to differ in: case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, fold(text or "")))
