"""A document's numbers, dates and terms, each with its caption."""

from seetell.datasets.generators.invoices import parties
from seetell.datasets.generators.invoices.blocks import Text
from seetell.datasets.generators.invoices.content import PAYABLE, SERVICES
from seetell.datasets.generators.invoices.theme import Pair, Theme
from seetell.datasets.rendering.sheet import Tag


def number_pair(theme: Theme) -> Pair:
    bill = theme.bill
    key = "number" if bill.maybe(0.17) else "document_number" if bill.kind == "invoice" else "number_of"
    if bill.variant == "ticket" or (bill.kind == "proforma" and bill.maybe(0.4)):
        key = "booking" if bill.variant == "ticket" else "document_number"
    value = bill.value("document_number")
    return theme.pair("document_number", ["#", *value] if bill.maybe(0.04) else value, f"caption.{key}")


def date_pair(theme: Theme) -> Pair:
    bill = theme.bill
    key = {"invoice": "date", "receipt": "paid_date"}.get(bill.kind) or bill.rng.choice(["any_date", "date_of"])
    return theme.pair("date", key=f"caption.{key}")


def payable_pair(theme: Theme) -> Pair:
    """What there is to pay, printed away from the totals. It is `amount_due` only beside a total by that name."""
    bill = theme.bill
    if bill.has_balance or (bill.kind == "invoice" and not bill.total_is_due and bill.maybe(0.5)):
        return Pair(theme.caption("sum.amount_due", "amount_due"), bill.amount(bill.due, "amount_due"), True)
    key = "sum.payable" if bill.total_is_due else "sum.total" if bill.kind == "invoice" else "sum.any_total"
    return Pair(theme.caption(key, "total"), bill.amount(bill.total, bill.total_name), True)


def card_pairs(theme: Theme) -> list[Pair]:
    bill = theme.bill
    card: Text = [(bill.card, Tag("payment_method"))]
    if bill.maybe(0.6):
        return [theme.pair("payment_method", [*card, " ", *bill.value("card_last4")])]
    return [theme.pair("payment_method", card), theme.pair("card_last4", key="caption.card")][: bill.rng.randint(1, 2)]


def _service_pairs(theme: Theme) -> list[Pair]:
    """A stay, a journey or the period that is billed."""
    bill = theme.bill
    if bill.variant == "ticket":
        return [theme.pair("customer_name", key="caption.passenger")] * bill.maybe(0.6)
    if bill.trade == "hotel":
        stay = [theme.pair("service_start", key="caption.arrival"), theme.pair("service_end", key="caption.departure")]
        room = theme.untagged("caption.room", [str(bill.rng.randint(1, 2400))])
        guest = theme.untagged("caption.guest", bill.value("person"))
        return [guest] * (not bill.private and bill.maybe(0.6)) + [room, *stay][:: bill.rng.choice([1, 1, 1, -1])]
    if not bill.maybe(0.85 if bill.trade == "utility" else 0.25 if bill.trade in SERVICES else 0.04):
        return []
    if bill.maybe(0.2):
        return [theme.pair("service_start"), theme.pair("service_end")]
    return [theme.pair("service_start", bill.value("period"), "caption.period")]


def payment_pairs(theme: Theme) -> list[Pair]:
    bill, pairs = theme.bill, []
    if bill.kind in PAYABLE and bill.maybe(0.62 if bill.due else 0.15):
        pairs.append(theme.pair("due_date"))
    if bill.kind in ("invoice", "proforma", "order", "quote") and bill.optional(0.4):
        terms = bill.words("value.at_once" if bill.at_once else "value.terms")
        pairs.insert(bill.rng.randint(0, 1), theme.pair("payment_terms", [(terms, Tag("payment_terms"))]))
    if bill.paid and bill.maybe(0.6 if bill.due == 0 else 0.2):
        pairs += card_pairs(theme)
    elif bill.optional(0.15 if bill.language in ("en", "de") else 0.5):
        pairs.append(theme.pair("payment_method", [(bill.pick("value.transfer"), Tag("payment_method"))]))
    if bill.kind == "invoice" and bill.maybe(0.7 if bill.market.payment_reference else 0.04):
        pairs.append(theme.pair("payment_reference"))
    return pairs


def side_pairs(theme: Theme) -> list[Pair]:
    """The order number and the like, among numbers and dates that are no field."""
    bill = theme.bill
    probabilities = [
        ("other_number", "code", 0.4), ("other_number", "code", 0.2), ("other_person", "person", 0.18),
        ("other_date", "other_date", bill.habits.supply_date),
        ("valid_until", "due_date", 0.9 * (bill.kind in ("quote", "proforma", "order"))),
        ("original", "code", 0.8 if bill.kind == "credit_note" else 0.03),
    ]  # fmt: skip
    pairs = []
    for key, name, share in probabilities:
        if bill.optional(share):
            value = bill.format.date(bill.due_date, None) if name == "due_date" else bill.value(name)
            pairs.append(
                theme.untagged(f"caption.{key}", [bill.pattern("document_number")] if key == "original" else value)
            )
    if bill.kind != "order" and bill.optional(0.35):
        order: Text = [(bill.pattern("purchase_order"), Tag("purchase_order"))]
        pairs.append(
            theme.pair("purchase_order", order) if bill.maybe(0.9) else theme.untagged("caption.purchase_order", [])
        )
    if bill.optional(0.1):
        pairs.append(theme.untagged("caption.carrier", bill.say("value.carrier") if bill.maybe(0.8) else []))
    if bill.optional(0.06):
        pairs.append(theme.untagged("caption.status", bill.say("heading.status" if bill.due else "heading.paid")))
    if bill.optional(0.08):
        pairs.append(theme.pair("currency"))
    if bill.optional(0.08):
        pairs.append(parties.tax_id(theme, "vendor", apart=True))
    if not bill.private and bill.optional(0.09):
        pairs.append(parties.tax_id(theme, "customer", apart=True))
    if bill.maybe(0.04):
        pairs.append(theme.pair("customer_name"))
    if bill.maybe(0.35):
        pairs += [theme.custom(index) for index in range(bill.rng.randint(1, 3))]
    if bill.maybe(0.9 if bill.trade == "utility" else 0.35):
        pairs.append(theme.pair("customer_number"))
    bill.rng.shuffle(pairs)
    place = bill.rng.randint(0, len(pairs))
    return [*pairs[:place], *_service_pairs(theme), *pairs[place:]]
