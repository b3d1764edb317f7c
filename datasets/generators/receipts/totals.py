"""From the subtotal to the change: the block of sums and the payments."""

from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from seetell.datasets.generators.commerce.sale import ZERO, make_price, money
from seetell.datasets.generators.receipts.printer import ReceiptPrinter
from seetell.datasets.generators.receipts.roll import Cell
from seetell.datasets.rendering.sheet import TOTAL_DUE

MISPRINTED = 0.03  # so that a model takes arithmetic as evidence and not as its only cue


class TotalsEntry(NamedTuple):
    caption: str
    value: Decimal
    name: str | None = None
    row: int | None = None


class TotalsBlock:
    """Prints captions with their amounts in one receipt's manner."""

    def __init__(self, printer: ReceiptPrinter, edge: float) -> None:
        self.printer, rng, roll = printer, printer.rng, printer.roll
        self.edge = edge if printer.maybe(0.8) else roll.width * rng.uniform(0.75, 1)
        self.manner = rng.choice(["left"] * 8 + ["indented"] * 5 + ["right"] * 6 + ["inline"])
        self.indent = roll.width * rng.uniform(0.05, 0.45) if self.manner == "indented" else 0
        self.stop = self.edge - roll.pitch * rng.uniform(9, 15)
        self.colon = rng.choice(["", "", "", "", "", ":", ":", " :"])
        self.loose_colon = self.colon == " :" and self.manner != "right" and printer.maybe(0.6)
        self.currency = printer.currency_on_all or printer.maybe(0.06)
        self.total_currency = self.currency or printer.usually("currency_on_total")
        self.sign_apart = printer.format.sign_first and printer.maybe(0.25 if printer.format.sign_spaced else 0.04)
        self.dots = self.manner == "left" and printer.maybe(0.04)
        self.stress = roll.emphasis() if printer.maybe(0.55) else None
        self.stress_tenders = self.stress is not None and printer.maybe(0.15)
        self.zeros = printer.usually("zero_lines")
        self.framed = printer.maybe(0.3)
        self.side = ""  # a note that shares the next entry's row
        self.total_is_due = False  # whether the only final sum is captioned as due

    def entry(self, phrase: str, value: Decimal, name: str | None = None) -> TotalsEntry:
        return TotalsEntry(self.printer.caption(self.printer.say(phrase), name), value, name)

    def print_all(self, entries: list[TotalsEntry]) -> None:
        """A rule may set the total off, and two entries may share a row."""
        printer = self.printer
        for entry, following in zip_longest(entries, entries[1:]):
            if following and following.name in ("total", "change") and not self.side and printer.maybe(0.025):
                self.side = f"{entry.caption}{self.colon} {printer.money(entry.value, entry.name, entry.row)}"
                continue
            if entry.name == "total" and self.framed and entry is not entries[0]:
                printer.roll.divide()
            if entry.name == "total" and not self.side and printer.maybe(0.025):
                self.side = printer.say("<clock>|[%]|<w_cashier> [%#]")
            self.print(entry)

    def print(self, entry: TotalsEntry) -> None:
        printer, roll, final = self.printer, self.printer.roll, entry.name == "total"
        currency = self.total_currency if final else self.currency
        currency = currency and not any(tag and tag.name == "currency" for _, tag in printer.text(entry.caption))
        name = TOTAL_DUE if final and self.total_is_due else entry.name
        value = printer.money(entry.value, name, entry.row, currency and not self.sign_apart)
        stressed = final or (self.stress_tenders and entry.name in ("amount_paid", "change"))
        style = self.stress if stressed else None
        caption = entry.caption + self.colon * (not self.loose_colon)
        if entry.name in ("total", "subtotal") and printer.maybe(0.015):
            caption = ""
        side, self.side = self.side, ""
        if final and not side and printer.maybe(0.05):
            printer.show(caption, printer.rng.choice(["left", "centre"]), style)
            printer.show(printer.say("{||** }") + value, printer.rng.choice(["right", "centre"]), style)
            return
        if not side and (self.manner == "inline" or (final and printer.maybe(0.03))):
            roll.row(
                [Cell(printer.text(f"{caption} {value}"), self.edge, "right" if printer.maybe(0.9) else "centre")],
                style,
            )
            return
        if self.dots and not side:
            used = roll.measure(printer.text(caption + value), style) + 3 * roll.pitch
            count = int((self.edge - used) / roll.measure([(".", None)], style))
            caption += "." * count * (count > 3)
        text = printer.text(caption)
        cells = [Cell(text, self.stop, "right") if self.manner == "right" else Cell(text, self.indent)]
        if side:
            cells = [Cell(printer.text(side)), Cell(text, self.stop, "right")]
        between = ":" * self.loose_colon + (" " + printer.say("<sign>")) * (currency and self.sign_apart)
        cells += [Cell(printer.text(between), self.stop), Cell(printer.text(value), self.edge, "right")]
        roll.row(cells, style)


def _tax_entries(totals: TotalsBlock, phrase: str) -> list[TotalsEntry]:
    printer, sale = totals.printer, totals.printer.sale
    lines = [line for line in sale.taxes if line.rate] or sale.taxes[:1]
    decimals, mark = (
        printer.rng.choice([0, 0, 0, 1, 2, 2, 3 if printer.market.country == "US" else 0]),
        printer.rng.choice(["%"] * 6 + [" %"]),
    )
    several, entries = len(lines) > 1, []
    if several and printer.maybe(0.25):
        return [totals.entry("<tax_total>|<tax_name>", sale.tax, "tax")]
    form = phrase + ("_rated" if printer.maybe(0.85 if several else printer.purchase.habits["tax_rate"]) else "")
    names = printer.say("<stacked_taxes>").split(",") if several and lines[0].base == lines[1].base else None
    for row, line in enumerate(lines):
        values = {
            "rate": printer.embed(printer.format.rate(line.rate, "tax.rate", row, decimals, mark)),
            "base": printer.money(line.base, "tax.base", row),
        }
        if names:
            values["tax_name"] = names[row % len(names)]
        caption = printer.caption(printer.say(f"<{form}>", **values), "tax.amount" if several else "tax")
        entries.append(TotalsEntry(caption, line.amount, *(("tax.amount", row) if several else ("tax", None))))
    if several and printer.maybe(0.25):
        entries.append(totals.entry("<tax_total>", sale.tax, "tax"))
    return entries


def _charges(totals: TotalsBlock, subtotal: bool) -> list[TotalsEntry]:
    """The subtotal, and what is taken from it or added to it before tax."""
    printer, sale = totals.printer, totals.printer.sale
    entries = []

    def share(rate: Decimal | None) -> str:
        percent = printer.embed(printer.format.rate(rate or ZERO, decimals=printer.rng.choice([0, 0, 0, 2])))
        return printer.say("{X|X|X %|X (%)|X @%|% X}").replace("%", percent) if rate else "X"

    if sale.discount or (totals.zeros and printer.maybe(0.6)):
        off = -sale.discount if printer.maybe(0.7) else sale.discount
        entries.append(totals.entry(share(sale.discount_rate).replace("X", "<c_discount>"), off, "discount"))
    if subtotal:
        order = printer.rng.choice(["before"] * 4 + ["after", "both"]) if entries else "before"
        if order != "after":
            entries.insert(0, totals.entry("<c_subtotal>", sale.items_total, "subtotal" if order == "before" else None))
        if order != "before":
            entries.append(totals.entry("<c_subtotal>|<discounted>", sale.items_total - sale.discount, "subtotal"))
    if sale.service_charge or (totals.zeros and printer.food and printer.maybe(0.4)):
        phrase = share(sale.service_rate).replace("X", "<c_service_charge>")
        entries.append(totals.entry(phrase, sale.service_charge, "service_charge"))
    if sale.shipping:
        entries.append(totals.entry("<c_shipping>", sale.shipping, "shipping"))
    return entries


def _categories(totals: TotalsBlock) -> list[TotalsEntry]:
    """Food and drink, summed apart."""
    printer, items = totals.printer, totals.printer.sale.items
    cut = printer.rng.randint(1, len(items))
    parts = [("<food_sum>", items[:cut]), ("<drink_sum>", items[cut:])]
    return [totals.entry(phrase, sum((item.amount for item in part), ZERO)) for phrase, part in parts if part]


def _by_rate(totals: TotalsBlock) -> list[TotalsEntry]:
    """A sum for the goods of each rate. None of them is the subtotal, since each leaves the others out."""
    printer, lines = totals.printer, totals.printer.sale.taxes
    form, grossed, entries = printer.say("<rated_net>", rate="<rate>"), printer.maybe(0.4), []
    alone = sum(bool(line.rate) for line in lines) == 1
    for row, line in sorted(enumerate(lines), key=lambda pair: pair[1].rate, reverse=printer.maybe(0.7)):
        rate = printer.embed(printer.format.rate(line.rate, "tax.rate", row))
        words = form if line.rate else printer.say("<exempt>|<rated_net>", rate="<rate>")
        entries.append(
            TotalsEntry(printer.caption(words.replace("<rate>", rate), "tax.base"), line.base, "tax.base", row)
        )
        if line.rate:
            name, plain = "tax" if alone else "tax.amount", printer.embed(printer.format.rate(line.rate))
            caption = printer.say(
                "<tax>" if "<rate>" in form else "<tax_rated>", rate=rate, base=printer.money(line.base)
            )
            entries.append(TotalsEntry(printer.caption(caption, name), line.amount, name, None if alone else row))
            entries += [TotalsEntry(printer.say("<rated_gross>", rate=plain), line.base + line.amount)] * grossed
    return entries


def _counted(totals: TotalsBlock, entry: TotalsEntry) -> TotalsEntry:
    printer = totals.printer
    return entry._replace(caption=printer.say("<counted_sum>", sum=entry.caption, units=str(_units(printer))))


def _units(printer: ReceiptPrinter) -> int:
    return sum(1 if item.measured else abs(int(item.quantity)) for item in printer.sale.items)


def _misprint(printer: ReceiptPrinter, total: Decimal) -> Decimal:
    return (
        total + make_price(printer.rng, printer.market, printer.rng.uniform(0.05, 9))
        if printer.maybe(MISPRINTED)
        else total
    )


def sums(totals: TotalsBlock, tabled: bool) -> tuple[list[TotalsEntry], list[TotalsEntry]]:
    """The entries down to the total, and those that note the tax that it includes."""
    printer, sale = totals.printer, totals.printer.sale
    taxed = bool(sale.tax) or printer.maybe(0.6 if totals.zeros else 0.25)
    extras = bool(sale.discount or sale.service_charge or sale.shipping)
    entries = _categories(totals) if printer.food and printer.maybe(0.05) else []
    notes: list[TotalsEntry] = []
    gross = "<c_total>"
    if len({line.base for line in sale.taxes}) > 1 and sale.tax and printer.usually("sums_by_rate"):
        entries += _charges(totals, False) + _by_rate(totals)
    elif not sale.tax_included:
        entries += _charges(totals, printer.maybe(0.88 if taxed or extras else 0.4))
        if sale.tax and entries and entries[0].name == "subtotal" and printer.usually("total_first"):
            entries[0], gross = totals.entry("<t_sum>", sale.items_total, "subtotal"), "<rounded>|<due>"
        if taxed and printer.maybe(0.04):
            entries.append(totals.entry("<taxable>", sale.taxes[0].base))
        entries += _tax_entries(totals, "tax") * taxed
        if printer.food and printer.maybe(0.02):
            entries += _categories(totals)
    elif taxed and printer.usually("net_first"):
        entries += [*_charges(totals, False), totals.entry("<net>", sale.net, "subtotal")]
        entries += _tax_entries(totals, "tax") * printer.maybe(0.9)
        gross = "<gross>|<c_total>"
    else:
        entries += _charges(totals, printer.maybe(0.8 if extras else 0.3))
        if taxed and printer.maybe(0.2 if tabled else 0.75):
            notes = _tax_entries(totals, "included")
            if printer.maybe(0.25) and not any(entry.name == "subtotal" for entry in entries):
                notes.insert(printer.rng.choice([0, len(notes)]), totals.entry("<net>", sale.net, "subtotal"))
            if printer.usually("tax_before_total"):
                entries, notes = entries + notes, []
        gross = "<gross>|<c_total>|<c_total>" if taxed else gross

    final = gross if printer.maybe(0.8) else "<due>"
    if printer.food and printer.maybe(0.3 if printer.purchase.trade == "fastfood" else 0.03):
        final = "<mode_total>"
    elif (
        printer.purchase.trade in ("fuel", "parking", "taxi") and printer.market.language == "en" and printer.maybe(0.4)
    ):
        final = f"<{printer.purchase.trade}_total>"
    if sale.tip:
        if printer.maybe(0.6):
            entries.append(totals.entry("<before_tip>", sale.total - sale.rounding - sale.tip))
        entries.append(totals.entry("<c_tip>", sale.tip, "tip"))
    late = bool(sale.rounding) and printer.usually("late_rounding")
    if late:
        notes.insert(0, totals.entry("<c_rounding>", sale.rounding, "rounding"))
    elif sale.rounding or (printer.market.cash_step > Decimal("0.01") and printer.usually("zero_rounding")):
        if printer.maybe(0.65):
            entries.append(totals.entry(gross, sale.total - sale.rounding))
            final = "<rounded>|<rounded>|<c_total>"
        entries.append(totals.entry("<c_rounding>", sale.rounding, "rounding"))
    if printer.purchase.refund and printer.maybe(0.5):
        final = "<refund_total>"
    total = _misprint(printer, sale.total - sale.rounding * late)
    entries.append(totals.entry(final, total, "total"))
    if printer.maybe(0.1):
        entries.append(totals.entry("<due>|<due>|<rounded>" if "due" not in final else "<c_total>", total, "total"))
    else:
        totals.total_is_due = final == "<due>"
    if entries[0].name in ("subtotal", "total") and printer.usually("counted_sum"):
        entries[0] = _counted(totals, entries[0])
    return entries, notes


def slip_sums(totals: TotalsBlock) -> list[TotalsEntry]:
    """All that a card terminal knows of the sale."""
    sale = totals.printer.sale
    if not sale.tip:
        return [totals.entry("<before_tip>|<c_total>", sale.total, "total")]
    before = totals.entry("<before_tip>", sale.total - sale.tip)
    return [before, totals.entry("<c_tip>", sale.tip, "tip"), totals.entry("<c_total>", sale.total, "total")]


def tenders(totals: TotalsBlock, method: str) -> list[TotalsEntry]:
    printer, sale, cash = totals.printer, totals.printer.sale, totals.printer.purchase.cash
    paid, entries = sale.paid, []

    def tender(words: str, value: Decimal, detail: str) -> TotalsEntry:
        announced = printer.caption(printer.say("<c_amount_paid>"), "amount_paid")
        form = f"<how>{detail}|<how>{detail}|<how>|<how>|<how>|<how>|<tendered>|<said>"
        return TotalsEntry(
            printer.say(form, how=printer.tag(words, "payment_method"), said=announced), value, "amount_paid"
        )

    if paid > 0 and printer.maybe(0.035):
        part = money(printer.market, sale.total * printer.rng.randint(2, 8) / 10)
        entries.append(tender(printer.say("<voucher>"), part, ""))
        paid -= part
    entries.append(tender(method, -paid if printer.maybe(0.04) else paid, "" if cash else " <masked>"))
    if sale.change or printer.maybe(0.75 if cash else 0.3):
        entries.append(totals.entry("<c_change>", -sale.change if printer.maybe(0.07) else sale.change, "change"))
    elif not totals.total_is_due and printer.maybe(0.15):
        entries.append(totals.entry("<c_amount_due>", ZERO, "amount_due"))
    return entries


def count_line(printer: ReceiptPrinter) -> str:
    return printer.say("<count>", units=str(_units(printer)), lines=str(len(printer.sale.items)))
