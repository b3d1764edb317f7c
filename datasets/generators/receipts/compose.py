"""Puts a receipt's parts in one of the orders that tills use."""

import random
from decimal import Decimal
from itertools import takewhile

from seetell.datasets.generators.commerce.sale import money
from seetell.datasets.generators.receipts.head import (
    address_block,
    choose_details,
    print_customer,
    print_details,
    print_title,
    print_vendor,
)
from seetell.datasets.generators.receipts.items import choose_layout, print_items
from seetell.datasets.generators.receipts.printer import ReceiptPrinter
from seetell.datasets.generators.receipts.purchase import make_purchase
from seetell.datasets.generators.receipts.roll import PaperRoll
from seetell.datasets.generators.receipts.tax_table import print_tax_table
from seetell.datasets.generators.receipts.totals import (
    TotalsBlock,
    count_line,
    slip_sums,
    sums,
    tenders,
)
from seetell.datasets.rendering.sheet import Generated

TORN_BEFORE_TOTAL = 0.035


def generate_receipt(rng: random.Random, locale: str | None = None) -> Generated:
    """A labelled receipt, the same one for the same state of `rng`. Without a locale it is from anywhere."""
    purchase = make_purchase(rng, locale)
    layout = choose_layout(rng, purchase)
    narrow = [30, 32, 32, 33, 36] if layout.columns < 4 and purchase.market.country != "MY" else []
    roll = PaperRoll(rng, rng.choice([*narrow, 38, 40, 40, 42, 42, 44, 48]) + 3 * max(0, layout.columns - 4))
    printer = ReceiptPrinter(rng, purchase, roll)
    top, foot = choose_details(printer)
    masked = printer.usually("masked")

    if masked:
        roll.feed(rng.uniform(0, 9))
        print_details(printer, [printer.say("<other_detail>|<mode>|<table>")] * printer.maybe(0.2))
    else:
        _print_head(printer, top)
    torn_at = rng.uniform(0.3, 1) * roll.y if printer.maybe(0.04) else 0
    roll.divide()
    if not masked and printer.usually("slip_only"):
        _print_slip_alone(printer)
        _print_foot(printer, foot)
    elif printer.maybe(TORN_BEFORE_TOTAL):
        totals = TotalsBlock(printer, print_items(printer, layout))
        totals.print_all(
            list(takewhile(lambda entry: entry.name != "total", sums(totals, False)[0]))[: rng.randrange(3)]
        )
    else:
        _print_payment(printer, print_items(printer, layout), masked)
        if masked or printer.maybe(0.08):
            roll.feed(rng.uniform(0, 6) * masked)
        else:
            _print_foot(printer, foot)
    facts = {"locale": purchase.market.locale, "currency": purchase.market.currency}
    return Generated([roll.cut(torn_at)], "receipt", facts)


def _print_head(printer: ReceiptPrinter, details: list[str]) -> None:
    roll, titled = printer.roll, printer.usually("title") or printer.purchase.refund
    if titled and printer.maybe(0.12):
        print_title(printer)
        titled = False
    if printer.maybe(0.04):
        print_details(printer, details)
        details = []
    print_vendor(printer)
    roll.divide()
    if titled:
        print_title(printer)
        if printer.maybe(0.4):
            roll.divide()
    if printer.maybe(0.03):
        roll.picture("bars")
    print_details(printer, details)
    if printer.usually("customer"):
        print_customer(printer)
    if printer.purchase.trade in ("fuel", "parking", "taxi", "hotel", "pharmacy") and printer.maybe(0.7):
        printer.print_phrase(f"<about_{printer.purchase.trade}>")
    if printer.food and printer.maybe(0.3):
        roll.divide()
        printer.print_phrase("{^|^|!|}<decorated>", words=printer.say("<mode>"))


def _print_payment(printer: ReceiptPrinter, edge: float, masked: bool) -> None:
    rng, roll, totals = printer.rng, printer.roll, TotalsBlock(printer, edge)
    tabled = printer.usually("tax_table") and (bool(printer.sale.tax) or printer.maybe(0.5))
    entries, notes = sums(totals, tabled)
    count_place = rng.choice(["first", "side", "total", "last", "last"]) if printer.maybe(0.33) else None
    if printer.maybe(0.08):
        roll.rule(roll.width * rng.uniform(0.4, 0.8))
    else:
        roll.divide()
    if count_place == "first":
        printer.show(count_line(printer))
    elif count_place == "side":
        totals.side = " ".join(count_line(printer).split())
    if tabled and printer.maybe(0.07):
        print_tax_table(printer)
        roll.divide()
        tabled = False
    totals.print_all(entries)
    if printer.maybe(0.35):
        roll.divide()
    if count_place == "total":
        printer.show(count_line(printer))

    unpaid = printer.purchase.trade in ("restaurant", "bar") and not printer.sale.tip and printer.usually("unpaid")
    method = printer.say("<cash>" if printer.purchase.cash else "<card>")
    payments = [] if unpaid or printer.maybe(0.06) else tenders(totals, method)
    totals.print_all(notes + payments if printer.maybe(0.5) else payments + notes)
    if count_place == "last":
        printer.show(count_line(printer), rng.choice(["left", "left", "centre"]))

    slip = payments and not printer.purchase.cash and not masked and printer.usually("card_slip")
    blocks = ["table"] * tabled + ["slip"] * bool(slip) + ["guide"] * (printer.food and printer.usually("tip_guide"))
    blocks += ["savings"] * printer.maybe(0.05 if printer.food else 0.22)
    if printer.maybe(0.3):
        rng.shuffle(blocks)
    for block in blocks:
        roll.divide()
        if block == "table":
            print_tax_table(printer)
        elif block == "slip":
            paid = printer.money(abs(payments[0].value), "amount_paid", currency=printer.maybe(0.6))
            printer.print_phrase("<slip>", paid=paid, how=printer.tag(method, "payment_method"))
        elif block == "guide":
            _print_tip_guide(printer)
        else:
            printer.print_phrase("<savings>", rng.choice(["left", "centre"]))


def _print_slip_alone(printer: ReceiptPrinter) -> None:
    printer.print_phrase("<card_details>", how=printer.tag(printer.say("<card>"), "payment_method"))
    printer.roll.divide()
    totals = TotalsBlock(printer, printer.roll.width)
    totals.print_all(slip_sums(totals))
    if printer.food and not printer.sale.tip and printer.maybe(0.6):
        printer.print_phrase("<blank_tip>")


def _print_tip_guide(printer: ReceiptPrinter) -> None:
    """Suggested tips, or blank lines to write one on: amounts and captions that state nothing."""
    if printer.maybe(0.25):
        printer.print_phrase("<blank_tip>")
        return
    printer.print_phrase("^<guide_title>")
    form, rows = printer.say("<guide_row>", share="<share>", tip="<tip>", after="<after>"), []
    basis = printer.rng.choice([printer.sale.items_total, printer.sale.total])
    for share in printer.say("<guide_shares>").split():
        tip = money(printer.market, basis * Decimal(share) / 100)
        values = {
            "tip": printer.money(tip, currency=True),
            "after": printer.money(printer.sale.total + tip, currency=True),
        }
        rows.append(printer.say(form, share=share, **values))
    printer.show(("  " if "<after>" not in form and printer.maybe(0.25) else "\n").join(rows), "centre")


def _print_foot(printer: ReceiptPrinter, details: list[str]) -> None:
    rng, roll = printer.rng, printer.roll
    blocks = ["details"] + ["thanks"] * printer.maybe(0.8) + ["blurb"] * rng.choice([0, 0, 1, 1, 1, 2, 3])
    blocks += ["bars"] * printer.maybe(0.07 if printer.food else 0.3) + ["matrix"] * printer.maybe(0.07)
    blocks += ["company"] * printer.maybe(0.06)
    if printer.maybe(0.55):
        rng.shuffle(blocks)
    align = "centre" if printer.maybe(0.82) else "left"
    roll.divide()
    for block in blocks:
        if block == "details":
            print_details(printer, details)
        elif block == "bars":
            roll.picture("bars")
            printer.print_phrase("^<barcode>")
        elif block == "matrix":
            roll.picture("matrix")
        elif block == "company":
            printer.print_phrase(
                "<legal_name>\n<address>{|\n<phone_line>}{|\n<tax_id_line>}", "centre", address=address_block(printer)
            )
        else:
            kind = "<thanks>" if block == "thanks" else "<food_blurb>" if printer.food else "<blurb>"
            kind = "<prose>|<prose> <prose>" if printer.maybe(0.06) else kind
            printer.print_phrase(kind, "centre" if align == "centre" else "left")
        if printer.maybe(0.5):
            roll.divide()
