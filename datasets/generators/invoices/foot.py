"""All that follows the items: sums, how to pay, small print, and the footer."""

from seetell.datasets.generators.commerce.wording import phrases
from seetell.datasets.generators.invoices import banks, parties
from seetell.datasets.generators.invoices.blocks import Align, Block, Text, joined, rule, spread, stack
from seetell.datasets.generators.invoices.content import BILLS, PAYABLE
from seetell.datasets.generators.invoices.facts import (
    date_pair,
    number_pair,
    payable_pair,
)
from seetell.datasets.generators.invoices.head import Head
from seetell.datasets.generators.invoices.theme import Theme
from seetell.datasets.generators.invoices.totals import Totals


def _notes(theme: Theme, width: float) -> Block:
    bill, lines = theme.bill, []
    if bill.variant == "ticket":
        lines += [bill.say("sentence.ticket"), bill.say("sentence.ticket")]
    elif bill.kind in PAYABLE and bill.due and (bill.kind != "proforma" or bill.maybe(0.7)):
        lines += [bill.say(f"sentence.{key}") for key, share in (("pay_by", 0.25), ("pay", 0.35)) if bill.maybe(share)]
        lines += [bill.say("sentence.debit")] * bill.maybe(0.3 if bill.trade == "utility" else 0.03)
    elif bill.kind not in ("invoice", "reminder") and bill.maybe(0.5):
        key = {"credit_note": "credit", "receipt": "paid"}.get(bill.kind, "not_a_bill")
        lines.append(bill.say(f"sentence.{key}"))
    if bill.untaxed and bill.market.country != "US" and bill.maybe(0.7):
        lines.append(bill.say("sentence.no_tax"))
    notes = theme.rng.sample(phrases(bill.language, "sentence.note"), 2)
    lines += [bill.fill(bill.spell(note)) for note in notes if bill.optional(0.35)]
    heading = [*theme.caption("heading.notes"), theme.colon] if lines and bill.maybe(0.4) else []
    style = theme.rng.choice([theme.body, theme.body, theme.small])
    body = theme.lines([joined(lines, " ")] if bill.maybe(0.3) else lines, width, style)
    return stack([theme.text(heading, width, theme.bold), body])


def closing(theme: Theme, width: float) -> Block:
    bill = theme.bill
    name = bill.value("vendor_name" if bill.maybe(0.6) else "person")
    if bill.maybe(0.55):
        return stack([theme.text(bill.say("sentence.closing"), width), theme.text(name, width)], theme.gap / 2)
    lines = [theme.text(name, 400), rule(300, space=theme.size), theme.text(bill.say("sentence.signature"), 400)]
    return stack([stack(lines, align="centre")], align=theme.rng.choice(["left", "right", "right"]), width=width)


def _slip(theme: Theme) -> Block:
    """The part that goes back with the payment, which repeats the main values."""
    bill, room = theme.bill, theme.width * 0.4
    payee = [theme.caption("caption.remit_to"), bill.value("vendor_name"), *bill.address(bill.vendor, "vendor_address")]
    if bill.iban:
        payee.insert(1, bill.value("iban"))
    payer = [bill.value("customer_name"), *bill.address(bill.customer, "customer_address")]
    pairs = [number_pair(theme), theme.pair("payment_reference" if bill.iban else "due_date")]
    pairs += [theme.pair("customer_number")] * bill.maybe(0.5) + [payable_pair(theme)]
    cells = [
        stack([theme.lines(lines, room, theme.small) for lines in (payee, payer)], theme.size),
        theme.pairs(pairs, room),
    ]
    if bill.iban:
        cells.insert(1, parties.tiles(theme, 29, theme.width * 0.16))
    title = theme.text(bill.say("heading.slip"), theme.width, theme.bold)
    return stack([rule(theme.width, 120), title, spread(cells, theme.width)], theme.size / 2)


def after_items(theme: Theme, head: Head, signs: bool) -> list[Block]:
    bill, rng, width = theme.bill, theme.rng, theme.width
    if bill.kind == "delivery":
        return [_notes(theme, width), closing(theme, width)]
    totals = Totals(theme, signs)
    layout = rng.choices(["right", "left", "full", "across"], [76, 5, 10, 9])[0]
    share = {"full": 1, "across": rng.choice([1, 0.7])}.get(layout, rng.uniform(0.42, 0.56))
    sums = totals.block(width * share, layout == "across")
    beside = layout == "right" and bill.maybe(0.45)
    room = width * (1 - share) - 2 * theme.size if beside else width
    taxes = totals.tax_table(min(room, width * rng.uniform(0.5, 1))) if totals.tabled else Block()
    rest = [theme.pairs(head.payment, min(room, width * 0.7))] if head.payment else []
    rest.append(_notes(theme, room))
    if not head.parts & {"bank", "bank_box"} and bill.kind in PAYABLE and bill.maybe(0.38):
        rest.insert(rng.randint(0, len(rest)), banks.bank(theme, room))
    elif bill.kind == "invoice" and bill.optional(0.08):
        rest.append(head.party_blocks.remit_to(room))
    if beside:
        blocks = [spread([taxes if totals.tabled else rest.pop(0), sums], width)]
    else:
        blocks = [stack([sums], align="left" if layout == "left" else "right", width=width)]
        blocks.insert(rng.randint(0, 1), stack([taxes], align=rng.choice(["left", "right"]), width=width))
    blocks += [theme.text(totals.in_words(), width), *head.below_items(), *rest]
    if bill.kind in BILLS and bill.optional(0.45):
        align: Align = rng.choice(["left", "centre"])
        thanks = theme.text(bill.say("sentence.thanks"), width, rng.choice([theme.body, theme.bold]), align)
        blocks.append(stack([thanks], align=align, width=width))
    if bill.optional(0.4 if head.family != "business_heads" else 0.13):
        blocks.append(closing(theme, width))
    if bill.optional(0.4):
        counts = {"sentence.note": rng.randint(2, 7), "sentence.prose": rng.randint(0, 5), "sentence.legal": 1}
        blocks.append(theme.lines([bill.prose(key, count) for key, count in counts.items()], width, theme.small))
    slips = bill.market.country == "CH" or bill.trade == "utility"
    if bill.kind == "invoice" and bill.due and bill.maybe(0.4 if slips else 0.04):
        blocks.append(_slip(theme))
    elif bill.maybe(0.05):
        blocks.append(parties.tiles(theme, 25, 130))
    return blocks


def footer(theme: Theme, needed: bool) -> Block:
    """The vendor's particulars in small type. They are `needed` where the head gave no address."""
    bill, rng, width = theme.bill, theme.rng, theme.width
    if not bill.branded and not bill.maybe(0.93 if needed else 0.3 if bill.language == "en" else 0.6):
        return Block()
    line = rule(width, rng.choice([0, 150])) if bill.maybe(0.6) else Block()
    groups = [
        parties.contacts(theme, 1.2),
        parties.registrations(theme),
        banks.account(theme) if bill.optional(0.7) else [],
    ]
    if groups[2] and bill.optional(0.25):
        groups.append(banks.other_account(theme))
    if bill.optional(0.3):
        groups[1].append(theme.untagged("caption.director", bill.value("person")))
    groups = [group for group in groups if group]
    rng.shuffle(groups)
    named = needed or bill.maybe(0.6)
    if groups and not needed and bill.maybe(0.1):
        return stack([line, *(theme.strip([pair for pair in group if pair.caption], width) for group in groups[:2])])
    if groups and bill.maybe(0.3 if bill.language in ("en", "fr") else 0.6):
        columns = [[theme.as_line(pair) for pair in group] for group in groups]
        if named:
            columns.insert(0, [bill.value("vendor_name"), *bill.address(bill.vendor, "vendor_address")])
        room = width / len(columns) - theme.size
        return stack([line, spread([theme.lines(column, room, theme.small) for column in columns], width)])
    align: Align = rng.choice(["centre", "centre", "left"])
    name = joined([bill.value("vendor_name"), bill.value("vendor_address")], rng.choice([", ", " - ", " | ", " · "]))
    lines = [theme.text(name if named else [], width, theme.small, align)]
    lines += [theme.inline(group, width, align, theme.small) for group in groups]
    if bill.optional(0.35):
        lines.append(theme.text(bill.say("sentence.legal"), width, theme.small, align))
    if bill.optional(0.1):
        lines.append(theme.text([*bill.say("sentence.made_by"), " ", bill.pattern("software")], width, theme.small))
    return stack([line, *lines], align=align, width=width)


def running_head(theme: Theme) -> Block:
    """What a later page repeats of the first."""
    bill, room = theme.bill, theme.width * 0.48
    name: Text = bill.value("vendor_name") if bill.maybe(0.7) else []
    if bill.maybe(0.5):
        facts = theme.listed([number_pair(theme), date_pair(theme)], room)
    else:
        facts = theme.text(bill.say(theme.rng.choice(["heading.numbered", "heading.dated"])), room)
    return spread([theme.text(name, room, theme.large(1, 1.5)), facts], theme.width)
