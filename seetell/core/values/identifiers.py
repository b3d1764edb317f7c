"""Account numbers and tax ids, and their checksums."""

import re
from importlib import import_module

from seetell.core.values.words import fold, table


def compact(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def parse_iban(text: str) -> str | None:
    return re.sub(r"^IBAN(?=[A-Z]{2}\d)", "", re.sub(r"[^\w*•]", "", text).upper()) or None


def iban_holds(iban: str) -> bool | None:
    """None for one that is partly masked."""
    if re.search(r"[*•]|XXXX", iban):
        return None
    return bool(import_module("stdnum.iban").is_valid(iban, check_country=False))


def tax_id_holds(tax_id: str, page_text: str) -> bool | None:
    """Whether its checksum is right. None unless its shape, or the caption before it, makes its kind certain."""
    from stdnum.exceptions import InvalidChecksum, ValidationError

    number = compact(tax_id)
    for kind in table("tax_ids")["kinds"]:
        if not re.fullmatch(kind["shape"], number):
            continue
        if "caption" in kind and not re.search(f"(?i:{kind['caption']})(NO|NR|N)?{number}", compact(fold(page_text))):
            continue
        try:
            import_module(f"stdnum.{kind['check']}").validate(number)
        except ValidationError as error:
            return False if isinstance(error, InvalidChecksum) else None
        return True
    return None
