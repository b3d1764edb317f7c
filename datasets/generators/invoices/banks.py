"""The ways in which the vendor's bank accounts are printed."""

from seetell.datasets.generators.commerce import make_company, make_iban
from seetell.datasets.generators.commerce.parties import local_text
from seetell.datasets.generators.invoices.blocks import (
    BOXED,
    Align,
    Block,
    Text,
    joined,
    row,
    stack,
)
from seetell.datasets.generators.invoices.parties import tax_id
from seetell.datasets.generators.invoices.theme import Pair, Theme
from seetell.datasets.labels import UNSURE
from seetell.datasets.rendering.sheet import Tag


def _bank_name(theme: Theme) -> str:
    return local_text(theme.rng, theme.bill.market, "<bank>")


def account(theme: Theme) -> list[Pair]:
    bill = theme.bill
    pairs = [theme.untagged("caption.bank", [_bank_name(theme)])] if bill.maybe(0.65) else []
    if pairs and bill.maybe(0.3):
        pairs[0] = pairs[0]._replace(caption=[])
    if pairs and bill.optional(0.12):
        pairs.append(Pair([], [", ".join(make_company(theme.rng, bill.market).address)]))  # the bank's own
    if bill.optional(0.3):
        pairs.insert(theme.rng.randint(0, 1), theme.untagged("caption.holder", bill.value("vendor_name")))
    if not bill.iban or bill.maybe(0.5 if bill.market.country in ("GB", "CZ", "SE") else 0.1):
        pairs.append(theme.pair("bank_account", key="caption.account"))
        if bill.maybe(0.6):
            pairs.append(theme.untagged("caption.routing", [bill.pattern("routing")]))
    if bill.iban:
        pairs.append(theme.pair("iban"))
    if bill.maybe(0.65 if bill.iban else 0.2):
        pairs.append(theme.pair("bic"))
    return pairs


def other_account(theme: Theme) -> list[Pair]:
    """A further bank of the vendor's. Its numbers are as right as the first's, so they are marked as unsure."""
    bill = theme.bill
    number = make_iban(theme.rng, bill.market) or bill.pattern("account")
    bic = bill.pattern("bic").replace("__", bill.market.country)
    keys = {"caption.iban" if bill.iban else "caption.account": number, "caption.bic": bic}
    return [Pair([], [_bank_name(theme)]), *(theme.untagged(key, [(text, Tag(UNSURE))]) for key, text in keys.items())]


def bank(theme: Theme, width: float, align: Align = "left") -> Block:
    bill, pairs = theme.bill, account(theme)
    if bill.optional(0.3):
        pairs.append(theme.pair("payment_reference"))
    heading = theme.caption("heading.bank") if bill.maybe(0.7) else []
    body = theme.listed(pairs, width) if bill.maybe(0.6) else theme.columns(pairs, width, ("left", "left"))
    return stack([theme.text(heading, width, theme.bold), body])


def bank_box(theme: Theme, width: float) -> Block:
    """The model payment order at the top of a Russian or Ukrainian bill, which starts with the bank's name."""
    bill, left = theme.bill, width * 0.56
    account = theme.pair("iban") if bill.iban else theme.pair("bank_account", key="caption.account")
    codes = [theme.untagged(f"caption.{key}", [bill.pattern(key)]) for key in ("routing", "account")]
    ids = [tax_id(theme, "vendor"), theme.untagged("caption.registration", [bill.pattern("registration")])]
    payee = [joined(map(theme.as_line, ids), "   "), bill.value("vendor_name"), theme.caption("caption.holder")]
    rows: list[tuple[list[Text], list[Pair]]] = [
        ([[_bank_name(theme)], theme.caption("caption.bank")], codes),
        (payee, [account]),
    ]
    cells = [[theme.lines(lines, left - 12), theme.listed(pairs, width - left - 12)] for lines, pairs in rows]
    return stack(row(pair, [left, width - left], ["left", "left"], (5, 3), BOXED) for pair in cells)
