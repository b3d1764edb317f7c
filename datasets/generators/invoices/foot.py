"""All that follows the items: sums, how to pay, small print, and the footer."""

from seetell.datasets.generators.commerce.wording import phrases
from seetell.datasets.generators.invoices import parties
from seetell.datasets.generators.invoices.blocks import Align, Block, Text, joined, rule, spread, stack
from seetell.datasets.generators.invoices.deal import BILLS, PAYABLE
from seetell.datasets.generators.invoices.head import Head, date_pair, number_pair, payable_pair
from seetell.datasets.generators.invoices.look import Look
from seetell.datasets.generators.invoices.totals import Totals


def _notes(look: Look, width: float) -> Block:
    deal, lines = look.deal, []
    if deal.variant == "ticket":
        lines += [deal.say("sentence.ticket"), deal.say("sentence.ticket")]
    elif deal.kind in PAYABLE and deal.due and (deal.kind != "proforma" or deal.chance(0.7)):
        lines += [deal.say(f"sentence.{key}") for key, share in (("pay_by", 0.25), ("pay", 0.35)) if deal.chance(share)]
        lines += [deal.say("sentence.debit")] * deal.chance(0.3 if deal.trade == "utility" else 0.03)
    elif deal.kind not in ("invoice", "reminder") and deal.chance(0.5):
        key = {"credit_note": "credit", "receipt": "paid"}.get(deal.kind, "not_a_bill")
        lines.append(deal.say(f"sentence.{key}"))
    if deal.untaxed and deal.market.country != "US" and deal.chance(0.7):
        lines.append(deal.say("sentence.no_tax"))
    notes = look.rng.sample(phrases(deal.language, "sentence.note"), 2)
    lines += [deal.fill(deal.spell(note)) for note in notes if deal.extra(0.35)]
    heading = [*look.caption("heading.notes"), look.colon] if lines and deal.chance(0.4) else []
    style = look.rng.choice([look.body, look.body, look.small])
    body = look.lines([joined(lines, " ")] if deal.chance(0.3) else lines, width, style)
    return stack([look.text(heading, width, look.bold), body])


def closing(look: Look, width: float) -> Block:
    deal = look.deal
    name = deal.value("vendor_name" if deal.chance(0.6) else "person")
    if deal.chance(0.55):
        return stack([look.text(deal.say("sentence.closing"), width), look.text(name, width)], look.gap / 2)
    lines = [look.text(name, 400), rule(300, space=look.size), look.text(deal.say("sentence.signature"), 400)]
    return stack([stack(lines, align="centre")], align=look.rng.choice(["left", "right", "right"]), width=width)


def _slip(look: Look) -> Block:
    """The part that goes back with the payment, which repeats the main values."""
    deal, room = look.deal, look.width * 0.4
    payee = [look.caption("caption.remit_to"), deal.value("vendor_name"), *deal.address(deal.vendor, "vendor_address")]
    if deal.iban:
        payee.insert(1, deal.value("iban"))
    payer = [deal.value("customer_name"), *deal.address(deal.customer, "customer_address")]
    pairs = [number_pair(look), look.pair("payment_reference" if deal.iban else "due_date")]
    pairs += [look.pair("customer_number")] * deal.chance(0.5) + [payable_pair(look)]
    cells = [
        stack([look.lines(lines, room, look.small) for lines in (payee, payer)], look.size),
        look.pairs(pairs, room),
    ]
    if deal.iban:
        cells.insert(1, parties.tiles(look, 29, look.width * 0.16))
    title = look.text(deal.say("heading.slip"), look.width, look.bold)
    return stack([rule(look.width, 120), title, spread(cells, look.width)], look.size / 2)


def after_items(look: Look, head: Head, signs: bool) -> list[Block]:
    deal, rng, width = look.deal, look.rng, look.width
    if deal.kind == "delivery":
        return [_notes(look, width), closing(look, width)]
    totals = Totals(look, signs)
    layout = rng.choices(["right", "left", "full", "across"], [76, 5, 10, 9])[0]
    share = {"full": 1, "across": rng.choice([1, 0.7])}.get(layout, rng.uniform(0.42, 0.56))
    sums = totals.block(width * share, layout == "across")
    beside = layout == "right" and deal.chance(0.45)
    room = width * (1 - share) - 2 * look.size if beside else width
    taxes = totals.tax_table(min(room, width * rng.uniform(0.5, 1))) if totals.tabled else Block()
    rest = [look.pairs(head.payment, min(room, width * 0.7))] if head.payment else []
    rest.append(_notes(look, room))
    if not head.parts & {"bank", "bank_box"} and deal.kind in PAYABLE and deal.chance(0.38):
        rest.insert(rng.randint(0, len(rest)), parties.bank(look, room))
    elif deal.kind == "invoice" and deal.extra(0.08):
        rest.append(head.people.remit_to(room))
    if beside:
        blocks = [spread([taxes if totals.tabled else rest.pop(0), sums], width)]
    else:
        blocks = [stack([sums], align="left" if layout == "left" else "right", width=width)]
        blocks.insert(rng.randint(0, 1), stack([taxes], align=rng.choice(["left", "right"]), width=width))
    blocks += [look.text(totals.in_words(), width), *head.below_items(), *rest]
    if deal.kind in BILLS and deal.extra(0.45):
        align: Align = rng.choice(["left", "centre"])
        thanks = look.text(deal.say("sentence.thanks"), width, rng.choice([look.body, look.bold]), align)
        blocks.append(stack([thanks], align=align, width=width))
    if deal.extra(0.4 if head.family != "business_heads" else 0.13):
        blocks.append(closing(look, width))
    if deal.extra(0.4):
        counts = {"sentence.note": rng.randint(2, 7), "sentence.prose": rng.randint(0, 5), "sentence.legal": 1}
        blocks.append(look.lines([deal.prose(key, count) for key, count in counts.items()], width, look.small))
    slips = deal.market.country == "CH" or deal.trade == "utility"
    if deal.kind == "invoice" and deal.due and deal.chance(0.4 if slips else 0.04):
        blocks.append(_slip(look))
    elif deal.chance(0.05):
        blocks.append(parties.tiles(look, 25, 130))
    return blocks


def footer(look: Look, needed: bool) -> Block:
    """The vendor's particulars in small type. They are `needed` where the head gave no address."""
    deal, rng, width = look.deal, look.rng, look.width
    if not deal.branded and not deal.chance(0.93 if needed else 0.3 if deal.language == "en" else 0.6):
        return Block()
    line = rule(width, rng.choice([0, 150])) if deal.chance(0.6) else Block()
    groups = [
        parties.contacts(look, 1.2),
        parties.registrations(look),
        parties.account(look) if deal.extra(0.7) else [],
    ]
    if groups[2] and deal.extra(0.25):
        groups.append(parties.other_account(look))
    if deal.extra(0.3):
        groups[1].append(look.aside("caption.director", deal.value("person")))
    groups = [group for group in groups if group]
    rng.shuffle(groups)
    named = needed or deal.chance(0.6)
    if groups and not needed and deal.chance(0.1):
        return stack([line, *(look.strip([pair for pair in group if pair.caption], width) for group in groups[:2])])
    if groups and deal.chance(0.3 if deal.language in ("en", "fr") else 0.6):
        columns = [[look.glued(pair) for pair in group] for group in groups]
        if named:
            columns.insert(0, [deal.value("vendor_name"), *deal.address(deal.vendor, "vendor_address")])
        room = width / len(columns) - look.size
        return stack([line, spread([look.lines(column, room, look.small) for column in columns], width)])
    align: Align = rng.choice(["centre", "centre", "left"])
    name = joined([deal.value("vendor_name"), deal.value("vendor_address")], rng.choice([", ", " - ", " | ", " · "]))
    lines = [look.text(name if named else [], width, look.small, align)]
    lines += [look.inline(group, width, align, look.small) for group in groups]
    if deal.extra(0.35):
        lines.append(look.text(deal.say("sentence.legal"), width, look.small, align))
    if deal.extra(0.1):
        lines.append(look.text([*deal.say("sentence.made_by"), " ", deal.pattern("software")], width, look.small))
    return stack([line, *lines], align=align, width=width)


def running_head(look: Look) -> Block:
    """What a later page repeats of the first."""
    deal, room = look.deal, look.width * 0.48
    name: Text = deal.value("vendor_name") if deal.chance(0.7) else []
    if deal.chance(0.5):
        facts = look.listed([number_pair(look), date_pair(look)], room)
    else:
        facts = look.text(deal.say(look.rng.choice(["heading.numbered", "heading.dated"])), room)
    return spread([look.text(name, room, look.large(1, 1.5)), facts], look.width)
