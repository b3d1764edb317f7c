"""What goes into the books. This is the one place for values that are derived and not printed."""

import re
import tomllib
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

from seetell.core.interpret.arithmetic import total_tax
from seetell.core.interpret.values import Values, plain
from seetell.core.result import Posting
from seetell.core.values.words import fold


def posting(values: Values) -> Posting | None:
    if values.findings.type == "other":
        return None
    printed = {name: value.value for name, value in values.fields.items() if value and value.value}
    entry = Posting(
        currency=printed.get("currency", values.home_currency),
        due_date=printed.get("due_date") or _due_by_terms(printed.get("date"), printed.get("payment_terms")),
    )
    if (total := values.sums.total) is None:
        return entry
    sign = Decimal(-1 if total < 0 or values.findings.type == "credit_note" else 1)
    gross = sign * abs(total)
    tax = sign * total_tax(values.sums) + 0 * gross  # the zero gives it the total's decimals
    return entry.model_copy(update={"net": plain(gross - tax), "tax": plain(tax), "gross": plain(gross)})


def _due_by_terms(issued: str | None, terms: str | None) -> str | None:
    """The longest period is the one without a discount. Terms that count from anything but the date give nothing."""
    if not issued or not terms:
        return None
    words, terms = _term_words(), fold(terms)
    if re.search(words["other_start"], terms):
        return None
    periods = re.findall(rf"(?<![\d.,])(\d{{1,3}})[\s)-]*(?:{words['days']})", terms)
    periods += re.findall(r"\b(?:net|netto|n)[\s/-]*(\d{1,3})\b(?![.,]\d)", terms)
    days = max(map(int, periods), default=None)
    if days is None and re.search(words["at_once"], terms):
        days = 0
    return None if days is None else (date.fromisoformat(issued) + timedelta(days)).isoformat()


@cache
def _term_words() -> dict[str, str]:
    lists = tomllib.loads(Path(__file__).with_name("terms.toml").read_text("utf-8"))
    return {name: "|".join(map(fold, words)) for name, words in lists.items()}
