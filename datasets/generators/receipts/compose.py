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
from seetell.datasets.generators.receipts.purchase import make_purchase
from seetell.datasets.generators.receipts.roll import Roll
from seetell.datasets.generators.receipts.till import Till
from seetell.datasets.generators.receipts.totals import Ladder, count_line, print_tax_table, slip_sums, sums, tenders
from seetell.datasets.rendering.sheet import Generated

TORN_BEFORE_TOTAL = 0.035


def generate_receipt(rng: random.Random, locale: str | None = None) -> Generated:
    """A labelled receipt, the same one for the same state of `rng`. Without a locale it is from anywhere."""
    purchase = make_purchase(rng, locale)
    layout = choose_layout(rng, purchase)
    narrow = [30, 32, 32, 33, 36] if layout.columns < 4 and purchase.market.country != "MY" else []
    roll = Roll(rng, rng.choice([*narrow, 38, 40, 40, 42, 42, 44, 48]) + 3 * max(0, layout.columns - 4))
    till = Till(rng, purchase, roll)
    top, foot = choose_details(till)
    masked = till.usually("masked")

    if masked:
        roll.feed(rng.uniform(0, 9))
        print_details(till, [till.say("<other_detail>|<mode>|<table>")] * till.chance(0.2))
    else:
        _print_head(till, top)
    torn_at = rng.uniform(0.3, 1) * roll.y if till.chance(0.04) else 0
    roll.divide()
    if not masked and till.usually("slip_only"):
        _print_slip_alone(till)
        _print_foot(till, foot)
    elif till.chance(TORN_BEFORE_TOTAL):
        ladder = Ladder(till, print_items(till, layout))
        ladder.print_all(list(takewhile(lambda rung: rung.name != "total", sums(ladder, False)[0]))[: rng.randrange(3)])
    else:
        _print_payment(till, print_items(till, layout), masked)
        if masked or till.chance(0.08):
            roll.feed(rng.uniform(0, 6) * masked)
        else:
            _print_foot(till, foot)
    facts = {"locale": purchase.market.locale, "currency": purchase.market.currency}
    return Generated([roll.cut(torn_at)], "receipt", facts)


def _print_head(till: Till, details: list[str]) -> None:
    roll, titled = till.roll, till.usually("title") or till.purchase.refund
    if titled and till.chance(0.12):
        print_title(till)
        titled = False
    if till.chance(0.04):
        print_details(till, details)
        details = []
    print_vendor(till)
    roll.divide()
    if titled:
        print_title(till)
        if till.chance(0.4):
            roll.divide()
    if till.chance(0.03):
        roll.picture("bars")
    print_details(till, details)
    if till.usually("customer"):
        print_customer(till)
    if till.purchase.trade in ("fuel", "parking", "taxi", "hotel", "pharmacy") and till.chance(0.7):
        till.tell(f"<about_{till.purchase.trade}>")
    if till.food and till.chance(0.3):
        roll.divide()
        till.tell("{^|^|!|}<decorated>", words=till.say("<mode>"))


def _print_payment(till: Till, edge: float, masked: bool) -> None:
    rng, roll, ladder = till.rng, till.roll, Ladder(till, edge)
    tabled = till.usually("tax_table") and (bool(till.sale.tax) or till.chance(0.5))
    rungs, notes = sums(ladder, tabled)
    count_place = rng.choice(["first", "side", "total", "last", "last"]) if till.chance(0.33) else None
    if till.chance(0.08):
        roll.rule(roll.width * rng.uniform(0.4, 0.8))
    else:
        roll.divide()
    if count_place == "first":
        till.show(count_line(till))
    elif count_place == "side":
        ladder.side = " ".join(count_line(till).split())
    if tabled and till.chance(0.07):
        print_tax_table(till)
        roll.divide()
        tabled = False
    ladder.print_all(rungs)
    if till.chance(0.35):
        roll.divide()
    if count_place == "total":
        till.show(count_line(till))

    unpaid = till.purchase.trade in ("restaurant", "bar") and not till.sale.tip and till.usually("unpaid")
    method = till.say("<cash>" if till.purchase.cash else "<card>")
    payments = [] if unpaid or till.chance(0.06) else tenders(ladder, method)
    ladder.print_all(notes + payments if till.chance(0.5) else payments + notes)
    if count_place == "last":
        till.show(count_line(till), rng.choice(["left", "left", "centre"]))

    slip = payments and not till.purchase.cash and not masked and till.usually("card_slip")
    blocks = ["table"] * tabled + ["slip"] * bool(slip) + ["guide"] * (till.food and till.usually("tip_guide"))
    blocks += ["savings"] * till.chance(0.05 if till.food else 0.22)
    if till.chance(0.3):
        rng.shuffle(blocks)
    for block in blocks:
        roll.divide()
        if block == "table":
            print_tax_table(till)
        elif block == "slip":
            paid = till.money(abs(payments[0].value), "amount_paid", currency=till.chance(0.6))
            till.tell("<slip>", paid=paid, how=till.tag(method, "payment_method"))
        elif block == "guide":
            _print_tip_guide(till)
        else:
            till.tell("<savings>", rng.choice(["left", "centre"]))


def _print_slip_alone(till: Till) -> None:
    till.tell("<card_details>", how=till.tag(till.say("<card>"), "payment_method"))
    till.roll.divide()
    ladder = Ladder(till, till.roll.width)
    ladder.print_all(slip_sums(ladder))
    if till.food and not till.sale.tip and till.chance(0.6):
        till.tell("<blank_tip>")


def _print_tip_guide(till: Till) -> None:
    """Suggested tips, or blank lines to write one on: amounts and captions that state nothing."""
    if till.chance(0.25):
        till.tell("<blank_tip>")
        return
    till.tell("^<guide_title>")
    form, rows = till.say("<guide_row>", share="<share>", tip="<tip>", after="<after>"), []
    basis = till.rng.choice([till.sale.items_total, till.sale.total])
    for share in till.say("<guide_shares>").split():
        tip = money(till.market, basis * Decimal(share) / 100)
        values = {"tip": till.money(tip, currency=True), "after": till.money(till.sale.total + tip, currency=True)}
        rows.append(till.say(form, share=share, **values))
    till.show(("  " if "<after>" not in form and till.chance(0.25) else "\n").join(rows), "centre")


def _print_foot(till: Till, details: list[str]) -> None:
    rng, roll = till.rng, till.roll
    blocks = ["details"] + ["thanks"] * till.chance(0.8) + ["blurb"] * rng.choice([0, 0, 1, 1, 1, 2, 3])
    blocks += ["bars"] * till.chance(0.07 if till.food else 0.3) + ["matrix"] * till.chance(0.07)
    blocks += ["company"] * till.chance(0.06)
    if till.chance(0.55):
        rng.shuffle(blocks)
    align = "centre" if till.chance(0.82) else "left"
    roll.divide()
    for block in blocks:
        if block == "details":
            print_details(till, details)
        elif block == "bars":
            roll.picture("bars")
            till.tell("^<barcode>")
        elif block == "matrix":
            roll.picture("matrix")
        elif block == "company":
            till.tell(
                "<legal_name>\n<address>{|\n<phone_line>}{|\n<tax_id_line>}", "centre", address=address_block(till)
            )
        else:
            kind = "<thanks>" if block == "thanks" else "<food_blurb>" if till.food else "<blurb>"
            kind = "<prose>|<prose> <prose>" if till.chance(0.06) else kind
            till.tell(kind, "centre" if align == "centre" else "left")
        if till.chance(0.5):
            roll.divide()
