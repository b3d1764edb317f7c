"""Hotel folios and tickets, whose dates, routes and payments are easily taken for a bill's own."""

import datetime as dt
from decimal import Decimal

from seetell.datasets.generators.commerce.sale import ZERO
from seetell.datasets.generators.invoices import parties
from seetell.datasets.generators.invoices.blocks import Align, Block, CellStyle, Text, joined, row, spread, stack
from seetell.datasets.generators.invoices.facts import (
    card_pairs,
    date_pair,
    number_pair,
)
from seetell.datasets.generators.invoices.pages import Pages
from seetell.datasets.generators.invoices.theme import Pair, Theme
from seetell.datasets.generators.invoices.totals import Totals
from seetell.datasets.rendering.sheet import Sheet, Tag


def print_folio(theme: Theme, pages: Pages) -> None:
    """A guest's account: the charges night by night, the payment among them, and a balance that is usually zero."""
    bill, rng, sale = theme.bill, theme.rng, theme.bill.sale
    two_columns = bill.maybe(0.7)  # Otherwise a payment is a negative charge.
    widths = [theme.width * share for share in ((0.17, 0.49, 0.17, 0.17) if two_columns else (0.2, 0.55, 0.25))]
    aligns: list[Align] = ["left", "left", "right", "right"]

    def line(cells: list[Text], style: CellStyle | None = None) -> Block:
        face = theme.bold if style else theme.body
        texts = [theme.text(cell, width - 10, face) for cell, width in zip(cells, widths, strict=False)]
        return row(texts, widths, aligns, (4, theme.size * 0.1), style or CellStyle())

    def money(value: Decimal, name: str | None = None, index: int | None = None) -> Text:
        return bill.amount(value, name, index, sign=False)

    headings = [theme.caption("column.date"), theme.caption("column.description", "item.description"),
                theme.caption("column.charges", "item.amount"), theme.caption("column.credits")]  # fmt: skip
    pages.add(line(headings, rng.choice([CellStyle(theme.shade), CellStyle(below=True)])), theme.gap)
    start, end = bill.service
    for index, item in enumerate(sale.items):
        day = bill.format.date(start + (end - start) * index // len(sale.items), None)
        name: Text = [(item.description, Tag("item.description", index))]
        pages.add(line([day, name, money(item.amount, "item.amount", index), []]), 0)
    totals = Totals(theme, False)
    if not sale.tax_included:
        for pair in totals.taxes():
            pages.add(line([bill.format.date(end, None), pair.caption, pair.value, []]), 0)
    if bill.paid:
        card: Text = [(bill.card, Tag("payment_method")), *[" ", *bill.value("card_last4")] * bill.maybe(0.5)]
        paid = [[], money(bill.paid, "amount_paid")] if two_columns else [money(-bill.paid, "amount_paid")]
        pages.add(line([bill.format.date(end, None), card, *paid]), 0)
    total = [[], theme.caption("sum.any_total", "total"), money(bill.total, "total"), money(bill.paid, "amount_paid")]
    pages.add(line(total, CellStyle(above=True)), theme.size / 2)
    if bill.has_balance:
        due = Pair(theme.caption("sum.amount_due", "amount_due"), bill.amount(bill.due, "amount_due"), True)
        pages.add(stack([theme.listed([due], theme.width)], align="right", width=theme.width), theme.size / 2)
    if sale.tax and sale.tax_included:
        included = theme.listed(totals.taxes(), theme.width) if bill.maybe(0.3) else totals.tax_table(theme.width * 0.7)
        pages.add(included, theme.gap)
    if bill.paid and bill.maybe(0.5):
        slip = [*card_pairs(theme), theme.untagged("caption.other_number", bill.value("code"))]
        pages.add(theme.pairs(slip, theme.width * 0.6), theme.gap)
    for key in "sentence.thanks", "sentence.signature":
        pages.add(theme.text(bill.say(key) if bill.maybe(0.5) else [], theme.width), theme.gap)


def _clock(theme: Theme, name: str | None = None) -> Text:
    return theme.bill.format.time(dt.time(theme.rng.randrange(24), theme.rng.randrange(60)), name)


def _travel_date(theme: Theme) -> Text:
    return theme.bill.format.date(theme.bill.date + dt.timedelta(theme.rng.choice([0, 1, 3, 12, 40])), None)


def _route(theme: Theme) -> Text:
    return joined([theme.bill.value("city"), theme.bill.value("city")], theme.rng.choice([" - ", " > ", " – ", " / "]))


def itinerary(theme: Theme) -> Block:
    bill = theme.bill
    if bill.maybe(0.4):
        when = theme.untagged("caption.travel_date", [*_travel_date(theme), " ", *_clock(theme)])
        return stack([theme.text(_route(theme), theme.width, theme.large(1.1, 2)), theme.listed([when], theme.width)])
    rows = [[theme.caption(key) for key in ("column.origin", "column.destination", "caption.travel_date")]]
    for _ in range(theme.rng.randint(1, 3)):
        rows.append([bill.value("city"), bill.value("city"), [*_travel_date(theme), " ", *_clock(theme)]])
    return theme.across(rows, theme.width)


def ticket_stub(theme: Theme) -> Sheet:
    """A card from a ticket machine: the fare and the route in large type, a price, and little else."""
    bill, rng, width = theme.bill, theme.rng, theme.rng.uniform(420, 760)
    half = width * 0.48
    price = [rng.choice(["", "", "", "**", "*** "]), *bill.amount(bill.total, "total")]
    if bill.maybe(0.5):
        price = theme.as_line(Pair(theme.caption(rng.choice(["column.lone_amount", "sum.any_total"]), "total"), price))
    issued = [*bill.value("date"), " ", *_clock(theme, "time")] if bill.maybe(0.7) else theme.as_line(date_pair(theme))
    number = theme.as_line(number_pair(theme)) if bill.maybe(0.4) else bill.value("code")
    heading: Text = [bill.title] if bill.maybe(0.4) else [bill.sale.items[0].description]
    top = [theme.text(heading, half, theme.large(1.1, 1.8)), parties.logo(theme, half, "left", named=True)]
    middle = [
        theme.text(_route(theme) if bill.maybe(0.7) else bill.value("city"), width, theme.large(1, 1.8)),
        theme.listed([theme.untagged("caption.travel_date", _travel_date(theme))] * bill.maybe(0.6), width),
        theme.text(bill.say("value.fare") if bill.maybe(0.5) else [], width),
        theme.text(bill.say("sentence.ticket") if bill.maybe(0.5) else [], width, theme.small),
    ]
    rng.shuffle(middle)
    taxes = Totals(theme, True).taxes() if bill.sale.tax > ZERO and bill.maybe(0.4) else []
    paid = [pair._replace(caption=[]) for pair in card_pairs(theme)] * bill.maybe(0.4)
    rows = [
        spread(top[:: rng.choice([1, -1])], width) if bill.maybe(0.6) else stack(top[:: rng.choice([1, -1])]),
        *middle,
        spread([theme.listed(paid, half), theme.text(price, half, theme.large(1, 1.9))], width),
        theme.listed(taxes, width, style=theme.small),
        spread([theme.text(issued, half), theme.text(number, half)], width),
        theme.inline(parties.contacts(theme, 0.4) + parties.registrations(theme, 0.3), width, style=theme.small),
    ]
    card = stack(rows, theme.size * rng.uniform(0.2, 1))
    sheet = Sheet(width + 80, card.height + 80)
    Block().put(card, 40, 40).print_on(sheet)
    return sheet
