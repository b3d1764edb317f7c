"""Hotel folios and tickets, whose dates, routes and payments are easily taken for a bill's own."""

import datetime as dt
from decimal import Decimal

from seetell.datasets.generators.commerce.sale import ZERO
from seetell.datasets.generators.invoices import parties
from seetell.datasets.generators.invoices.blocks import Align, Block, CellStyle, Text, joined, row, spread, stack
from seetell.datasets.generators.invoices.head import card_pairs, date_pair, number_pair
from seetell.datasets.generators.invoices.look import Look, Pair
from seetell.datasets.generators.invoices.pages import Pages
from seetell.datasets.generators.invoices.totals import Totals
from seetell.datasets.rendering.sheet import Sheet, Tag


def print_folio(look: Look, pages: Pages) -> None:
    """A guest's account: the charges night by night, the payment among them, and a balance that is usually zero."""
    deal, rng, sale = look.deal, look.rng, look.deal.sale
    two_columns = deal.chance(0.7)  # Otherwise a payment is a negative charge.
    widths = [look.width * share for share in ((0.17, 0.49, 0.17, 0.17) if two_columns else (0.2, 0.55, 0.25))]
    aligns: list[Align] = ["left", "left", "right", "right"]

    def line(cells: list[Text], style: CellStyle | None = None) -> Block:
        face = look.bold if style else look.body
        texts = [look.text(cell, width - 10, face) for cell, width in zip(cells, widths, strict=False)]
        return row(texts, widths, aligns, (4, look.size * 0.1), style or CellStyle())

    def money(value: Decimal, name: str | None = None, index: int | None = None) -> Text:
        return deal.amount(value, name, index, sign=False)

    headings = [look.caption("column.date"), look.caption("column.description", "item.description"),
                look.caption("column.charges", "item.amount"), look.caption("column.credits")]  # fmt: skip
    pages.add(line(headings, rng.choice([CellStyle(look.shade), CellStyle(below=True)])), look.gap)
    start, end = deal.service
    for index, item in enumerate(sale.items):
        day = deal.format.date(start + (end - start) * index // len(sale.items), None)
        name: Text = [(item.description, Tag("item.description", index))]
        pages.add(line([day, name, money(item.amount, "item.amount", index), []]), 0)
    totals = Totals(look, False)
    if not sale.tax_included:
        for pair in totals.taxes():
            pages.add(line([deal.format.date(end, None), pair.caption, pair.value, []]), 0)
    if deal.paid:
        card: Text = [(deal.card, Tag("payment_method")), *[" ", *deal.value("card_last4")] * deal.chance(0.5)]
        paid = [[], money(deal.paid, "amount_paid")] if two_columns else [money(-deal.paid, "amount_paid")]
        pages.add(line([deal.format.date(end, None), card, *paid]), 0)
    total = [[], look.caption("sum.any_total", "total"), money(deal.total, "total"), money(deal.paid, "amount_paid")]
    pages.add(line(total, CellStyle(above=True)), look.size / 2)
    if deal.has_balance:
        due = Pair(look.caption("sum.amount_due", "amount_due"), deal.amount(deal.due, "amount_due"), True)
        pages.add(stack([look.listed([due], look.width)], align="right", width=look.width), look.size / 2)
    if sale.tax and sale.tax_included:
        included = look.listed(totals.taxes(), look.width) if deal.chance(0.3) else totals.tax_table(look.width * 0.7)
        pages.add(included, look.gap)
    if deal.paid and deal.chance(0.5):
        slip = [*card_pairs(look), look.aside("caption.other_number", deal.value("code"))]
        pages.add(look.pairs(slip, look.width * 0.6), look.gap)
    for key in "sentence.thanks", "sentence.signature":
        pages.add(look.text(deal.say(key) if deal.chance(0.5) else [], look.width), look.gap)


def _clock(look: Look, name: str | None = None) -> Text:
    return look.deal.format.time(dt.time(look.rng.randrange(24), look.rng.randrange(60)), name)


def _travel_date(look: Look) -> Text:
    return look.deal.format.date(look.deal.date + dt.timedelta(look.rng.choice([0, 1, 3, 12, 40])), None)


def _route(look: Look) -> Text:
    return joined([look.deal.value("city"), look.deal.value("city")], look.rng.choice([" - ", " > ", " – ", " / "]))


def itinerary(look: Look) -> Block:
    deal = look.deal
    if deal.chance(0.4):
        when = look.aside("caption.travel_date", [*_travel_date(look), " ", *_clock(look)])
        return stack([look.text(_route(look), look.width, look.large(1.1, 2)), look.listed([when], look.width)])
    rows = [[look.caption(key) for key in ("column.origin", "column.destination", "caption.travel_date")]]
    for _ in range(look.rng.randint(1, 3)):
        rows.append([deal.value("city"), deal.value("city"), [*_travel_date(look), " ", *_clock(look)]])
    return look.across(rows, look.width)


def ticket_stub(look: Look) -> Sheet:
    """A card from a ticket machine: the fare and the route in large type, a price, and little else."""
    deal, rng, width = look.deal, look.rng, look.rng.uniform(420, 760)
    half = width * 0.48
    price = [rng.choice(["", "", "", "**", "*** "]), *deal.amount(deal.total, "total")]
    if deal.chance(0.5):
        price = look.glued(Pair(look.caption(rng.choice(["column.lone_amount", "sum.any_total"]), "total"), price))
    issued = [*deal.value("date"), " ", *_clock(look, "time")] if deal.chance(0.7) else look.glued(date_pair(look))
    number = look.glued(number_pair(look)) if deal.chance(0.4) else deal.value("code")
    heading = [deal.title] if deal.chance(0.4) else [deal.sale.items[0].description]
    top = [look.text(heading, half, look.large(1.1, 1.8)), parties.logo(look, half, "left", named=True)]
    middle = [
        look.text(_route(look) if deal.chance(0.7) else deal.value("city"), width, look.large(1, 1.8)),
        look.listed([look.aside("caption.travel_date", _travel_date(look))] * deal.chance(0.6), width),
        look.text(deal.say("value.fare") if deal.chance(0.5) else [], width),
        look.text(deal.say("sentence.ticket") if deal.chance(0.5) else [], width, look.small),
    ]
    rng.shuffle(middle)
    taxes = Totals(look, True).taxes() if deal.sale.tax > ZERO and deal.chance(0.4) else []
    paid = [pair._replace(caption=[]) for pair in card_pairs(look)] * deal.chance(0.4)
    rows = [
        spread(top[:: rng.choice([1, -1])], width) if deal.chance(0.6) else stack(top[:: rng.choice([1, -1])]),
        *middle,
        spread([look.listed(paid, half), look.text(price, half, look.large(1, 1.9))], width),
        look.listed(taxes, width, style=look.small),
        spread([look.text(issued, half), look.text(number, half)], width),
        look.inline(parties.contacts(look, 0.4) + parties.registrations(look, 0.3), width, style=look.small),
    ]
    card = stack(rows, look.size * rng.uniform(0.2, 1))
    sheet = Sheet(width + 80, card.height + 80)
    Block().put(card, 40, 40).print_on(sheet)
    return sheet
