"""From the subtotal to the change: the ladder of sums, the tenders and the tax table."""

from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from seetell.datasets.generators.commerce import TaxLine
from seetell.datasets.generators.commerce.sale import ZERO, make_price, money
from seetell.datasets.generators.receipts.roll import Cell
from seetell.datasets.generators.receipts.till import Till
from seetell.datasets.rendering.sheet import TOTAL_DUE

MISPRINTED = 0.03  # so that a model takes arithmetic as evidence and not as its only cue


class Rung(NamedTuple):
    caption: str
    value: Decimal
    name: str | None = None
    row: int | None = None


class Ladder:
    """Prints captions with their amounts in one receipt's manner."""

    def __init__(self, till: Till, edge: float) -> None:
        self.till, rng, roll = till, till.rng, till.roll
        self.edge = edge if till.chance(0.8) else roll.width * rng.uniform(0.75, 1)
        self.manner = rng.choice(["left"] * 8 + ["indented"] * 5 + ["right"] * 6 + ["inline"])
        self.indent = roll.width * rng.uniform(0.05, 0.45) if self.manner == "indented" else 0
        self.stop = self.edge - roll.pitch * rng.uniform(9, 15)
        self.colon = rng.choice(["", "", "", "", "", ":", ":", " :"])
        self.loose_colon = self.colon == " :" and self.manner != "right" and till.chance(0.6)
        self.currency = till.currency_on_all or till.chance(0.06)
        self.total_currency = self.currency or till.usually("currency_on_total")
        self.sign_apart = till.format.sign_first and till.chance(0.25 if till.format.sign_spaced else 0.04)
        self.dots = self.manner == "left" and till.chance(0.04)
        self.stress = roll.emphasis() if till.chance(0.55) else None
        self.stress_tenders = self.stress is not None and till.chance(0.15)
        self.zeros = till.usually("zero_lines")
        self.framed = till.chance(0.3)
        self.side = ""  # a note that shares the next rung's row
        self.total_is_due = False  # whether the only final sum is captioned as due

    def rung(self, phrase: str, value: Decimal, name: str | None = None) -> Rung:
        return Rung(self.till.caption(self.till.say(phrase), name), value, name)

    def print_all(self, rungs: list[Rung]) -> None:
        """A rule may set the total off, and two rungs may share a row."""
        till = self.till
        for rung, following in zip_longest(rungs, rungs[1:]):
            if following and following.name in ("total", "change") and not self.side and till.chance(0.025):
                self.side = f"{rung.caption}{self.colon} {till.money(rung.value, rung.name, rung.row)}"
                continue
            if rung.name == "total" and self.framed and rung is not rungs[0]:
                till.roll.divide()
            if rung.name == "total" and not self.side and till.chance(0.025):
                self.side = till.say("<clock>|[%]|<w_cashier> [%#]")
            self.print(rung)

    def print(self, rung: Rung) -> None:
        till, roll, final = self.till, self.till.roll, rung.name == "total"
        currency = self.total_currency if final else self.currency
        currency = currency and not any(tag and tag.name == "currency" for _, tag in till.text(rung.caption))
        name = TOTAL_DUE if final and self.total_is_due else rung.name
        value = till.money(rung.value, name, rung.row, currency and not self.sign_apart)
        stressed = final or (self.stress_tenders and rung.name in ("amount_paid", "change"))
        style = self.stress if stressed else None
        caption = rung.caption + self.colon * (not self.loose_colon)
        if rung.name in ("total", "subtotal") and till.chance(0.015):
            caption = ""
        side, self.side = self.side, ""
        if final and not side and till.chance(0.05):
            till.show(caption, till.rng.choice(["left", "centre"]), style)
            till.show(till.say("{||** }") + value, till.rng.choice(["right", "centre"]), style)
            return
        if not side and (self.manner == "inline" or (final and till.chance(0.03))):
            roll.row(
                [Cell(till.text(f"{caption} {value}"), self.edge, "right" if till.chance(0.9) else "centre")], style
            )
            return
        if self.dots and not side:
            used = roll.measure(till.text(caption + value), style) + 3 * roll.pitch
            count = int((self.edge - used) / roll.measure([(".", None)], style))
            caption += "." * count * (count > 3)
        text = till.text(caption)
        cells = [Cell(text, self.stop, "right") if self.manner == "right" else Cell(text, self.indent)]
        if side:
            cells = [Cell(till.text(side)), Cell(text, self.stop, "right")]
        between = ":" * self.loose_colon + (" " + till.say("<sign>")) * (currency and self.sign_apart)
        cells += [Cell(till.text(between), self.stop), Cell(till.text(value), self.edge, "right")]
        roll.row(cells, style)


def _tax_rungs(ladder: Ladder, phrase: str) -> list[Rung]:
    till, sale = ladder.till, ladder.till.sale
    lines = [line for line in sale.taxes if line.rate] or sale.taxes[:1]
    decimals, mark = (
        till.rng.choice([0, 0, 0, 1, 2, 2, 3 if till.market.country == "US" else 0]),
        till.rng.choice(["%"] * 6 + [" %"]),
    )
    several, rungs = len(lines) > 1, []
    if several and till.chance(0.25):
        return [ladder.rung("<tax_total>|<tax_name>", sale.tax, "tax")]
    form = phrase + ("_rated" if till.chance(0.85 if several else till.purchase.habits["tax_rate"]) else "")
    names = till.say("<stacked_taxes>").split(",") if several and lines[0].base == lines[1].base else None
    for row, line in enumerate(lines):
        values = {
            "rate": till.hold(till.format.rate(line.rate, "tax.rate", row, decimals, mark)),
            "base": till.money(line.base, "tax.base", row),
        }
        if names:
            values["tax_name"] = names[row % len(names)]
        caption = till.caption(till.say(f"<{form}>", **values), "tax.amount" if several else "tax")
        rungs.append(Rung(caption, line.amount, *(("tax.amount", row) if several else ("tax", None))))
    if several and till.chance(0.25):
        rungs.append(ladder.rung("<tax_total>", sale.tax, "tax"))
    return rungs


def _charges(ladder: Ladder, subtotal: bool) -> list[Rung]:
    """The subtotal, and what is taken from it or added to it before tax."""
    till, sale = ladder.till, ladder.till.sale
    rungs = []

    def share(rate: Decimal | None) -> str:
        percent = till.hold(till.format.rate(rate or ZERO, decimals=till.rng.choice([0, 0, 0, 2])))
        return till.say("{X|X|X %|X (%)|X @%|% X}").replace("%", percent) if rate else "X"

    if sale.discount or (ladder.zeros and till.chance(0.6)):
        off = -sale.discount if till.chance(0.7) else sale.discount
        rungs.append(ladder.rung(share(sale.discount_rate).replace("X", "<c_discount>"), off, "discount"))
    if subtotal:
        order = till.rng.choice(["before"] * 4 + ["after", "both"]) if rungs else "before"
        if order != "after":
            rungs.insert(0, ladder.rung("<c_subtotal>", sale.items_total, "subtotal" if order == "before" else None))
        if order != "before":
            rungs.append(ladder.rung("<c_subtotal>|<discounted>", sale.items_total - sale.discount, "subtotal"))
    if sale.service_charge or (ladder.zeros and till.food and till.chance(0.4)):
        phrase = share(sale.service_rate).replace("X", "<c_service_charge>")
        rungs.append(ladder.rung(phrase, sale.service_charge, "service_charge"))
    if sale.shipping:
        rungs.append(ladder.rung("<c_shipping>", sale.shipping, "shipping"))
    return rungs


def _categories(ladder: Ladder) -> list[Rung]:
    """Food and drink, summed apart."""
    till, items = ladder.till, ladder.till.sale.items
    cut = till.rng.randint(1, len(items))
    parts = [("<food_sum>", items[:cut]), ("<drink_sum>", items[cut:])]
    return [ladder.rung(phrase, sum((item.amount for item in part), ZERO)) for phrase, part in parts if part]


def _by_rate(ladder: Ladder) -> list[Rung]:
    """A sum for the goods of each rate. None of them is the subtotal, since each leaves the others out."""
    till, lines = ladder.till, ladder.till.sale.taxes
    form, grossed, rungs = till.say("<rated_net>", rate="<rate>"), till.chance(0.4), []
    alone = sum(bool(line.rate) for line in lines) == 1
    for row, line in sorted(enumerate(lines), key=lambda pair: pair[1].rate, reverse=till.chance(0.7)):
        rate = till.hold(till.format.rate(line.rate, "tax.rate", row))
        words = form if line.rate else till.say("<exempt>|<rated_net>", rate="<rate>")
        rungs.append(Rung(till.caption(words.replace("<rate>", rate), "tax.base"), line.base, "tax.base", row))
        if line.rate:
            name, plain = "tax" if alone else "tax.amount", till.hold(till.format.rate(line.rate))
            caption = till.say("<tax>" if "<rate>" in form else "<tax_rated>", rate=rate, base=till.money(line.base))
            rungs.append(Rung(till.caption(caption, name), line.amount, name, None if alone else row))
            rungs += [Rung(till.say("<rated_gross>", rate=plain), line.base + line.amount)] * grossed
    return rungs


def _counted(ladder: Ladder, rung: Rung) -> Rung:
    till = ladder.till
    return rung._replace(caption=till.say("<counted_sum>", sum=rung.caption, units=str(_units(till))))


def _units(till: Till) -> int:
    return sum(1 if item.measured else abs(int(item.quantity)) for item in till.sale.items)


def _misprint(till: Till, total: Decimal) -> Decimal:
    return total + make_price(till.rng, till.market, till.rng.uniform(0.05, 9)) if till.chance(MISPRINTED) else total


def sums(ladder: Ladder, tabled: bool) -> tuple[list[Rung], list[Rung]]:
    """The rungs down to the total, and those that note the tax that it includes."""
    till, sale = ladder.till, ladder.till.sale
    taxed = bool(sale.tax) or till.chance(0.6 if ladder.zeros else 0.25)
    extras = bool(sale.discount or sale.service_charge or sale.shipping)
    rungs = _categories(ladder) if till.food and till.chance(0.05) else []
    notes: list[Rung] = []
    gross = "<c_total>"
    if len({line.base for line in sale.taxes}) > 1 and sale.tax and till.usually("sums_by_rate"):
        rungs += _charges(ladder, False) + _by_rate(ladder)
    elif not sale.tax_included:
        rungs += _charges(ladder, till.chance(0.88 if taxed or extras else 0.4))
        if sale.tax and rungs and rungs[0].name == "subtotal" and till.usually("total_first"):
            rungs[0], gross = ladder.rung("<t_sum>", sale.items_total, "subtotal"), "<rounded>|<due>"
        if taxed and till.chance(0.04):
            rungs.append(ladder.rung("<taxable>", sale.taxes[0].base))
        rungs += _tax_rungs(ladder, "tax") * taxed
        if till.food and till.chance(0.02):
            rungs += _categories(ladder)
    elif taxed and till.usually("net_first"):
        rungs += [*_charges(ladder, False), ladder.rung("<net>", sale.net, "subtotal")]
        rungs += _tax_rungs(ladder, "tax") * till.chance(0.9)
        gross = "<gross>|<c_total>"
    else:
        rungs += _charges(ladder, till.chance(0.8 if extras else 0.3))
        if taxed and till.chance(0.2 if tabled else 0.75):
            notes = _tax_rungs(ladder, "included")
            if till.chance(0.25) and not any(rung.name == "subtotal" for rung in rungs):
                notes.insert(till.rng.choice([0, len(notes)]), ladder.rung("<net>", sale.net, "subtotal"))
            if till.usually("tax_before_total"):
                rungs, notes = rungs + notes, []
        gross = "<gross>|<c_total>|<c_total>" if taxed else gross

    final = gross if till.chance(0.8) else "<due>"
    if till.food and till.chance(0.3 if till.purchase.trade == "fastfood" else 0.03):
        final = "<mode_total>"
    elif till.purchase.trade in ("fuel", "parking", "taxi") and till.market.language == "en" and till.chance(0.4):
        final = f"<{till.purchase.trade}_total>"
    if sale.tip:
        if till.chance(0.6):
            rungs.append(ladder.rung("<before_tip>", sale.total - sale.rounding - sale.tip))
        rungs.append(ladder.rung("<c_tip>", sale.tip, "tip"))
    late = bool(sale.rounding) and till.usually("late_rounding")
    if late:
        notes.insert(0, ladder.rung("<c_rounding>", sale.rounding, "rounding"))
    elif sale.rounding or (till.market.cash_step > Decimal("0.01") and till.usually("zero_rounding")):
        if till.chance(0.65):
            rungs.append(ladder.rung(gross, sale.total - sale.rounding))
            final = "<rounded>|<rounded>|<c_total>"
        rungs.append(ladder.rung("<c_rounding>", sale.rounding, "rounding"))
    if till.purchase.refund and till.chance(0.5):
        final = "<refund_total>"
    total = _misprint(till, sale.total - sale.rounding * late)
    rungs.append(ladder.rung(final, total, "total"))
    if till.chance(0.1):
        rungs.append(ladder.rung("<due>|<due>|<rounded>" if "due" not in final else "<c_total>", total, "total"))
    else:
        ladder.total_is_due = final == "<due>"
    if rungs[0].name in ("subtotal", "total") and till.usually("counted_sum"):
        rungs[0] = _counted(ladder, rungs[0])
    return rungs, notes


def slip_sums(ladder: Ladder) -> list[Rung]:
    """All that a card terminal knows of the sale."""
    sale = ladder.till.sale
    if not sale.tip:
        return [ladder.rung("<before_tip>|<c_total>", sale.total, "total")]
    before = ladder.rung("<before_tip>", sale.total - sale.tip)
    return [before, ladder.rung("<c_tip>", sale.tip, "tip"), ladder.rung("<c_total>", sale.total, "total")]


def tenders(ladder: Ladder, method: str) -> list[Rung]:
    till, sale, cash = ladder.till, ladder.till.sale, ladder.till.purchase.cash
    paid, rungs = sale.paid, []

    def tender(words: str, value: Decimal, detail: str) -> Rung:
        announced = till.caption(till.say("<c_amount_paid>"), "amount_paid")
        form = f"<how>{detail}|<how>{detail}|<how>|<how>|<how>|<how>|<tendered>|<said>"
        return Rung(till.say(form, how=till.tag(words, "payment_method"), said=announced), value, "amount_paid")

    if paid > 0 and till.chance(0.035):
        part = money(till.market, sale.total * till.rng.randint(2, 8) / 10)
        rungs.append(tender(till.say("<voucher>"), part, ""))
        paid -= part
    rungs.append(tender(method, -paid if till.chance(0.04) else paid, "" if cash else " <masked>"))
    if sale.change or till.chance(0.75 if cash else 0.3):
        rungs.append(ladder.rung("<c_change>", -sale.change if till.chance(0.07) else sale.change, "change"))
    elif not ladder.total_is_due and till.chance(0.15):
        rungs.append(ladder.rung("<c_amount_due>", ZERO, "amount_due"))
    return rungs


def count_line(till: Till) -> str:
    return till.say("<count>", units=str(_units(till)), lines=str(len(till.sale.items)))


def print_tax_table(till: Till) -> None:
    rng, roll, sale = till.rng, till.roll, till.sale
    order = till.say("<tax_columns>")  # of r(ate), b(ase), t(ax) and g(ross)
    label, decimals = till.say("<tax_label>", flag="<flag>", rate="<rate>"), rng.choice([None, None, 1, 2])
    names = {"r": "tax.rate", "b": "tax.base", "t": "tax.amount", "g": None}
    rows = [[till.caption(till.say(f"<t_{key}>"), names[key]) for key in order]]
    lines = list(sale.taxes)
    if ZERO in till.market.tax_rates and all(line.rate for line in lines) and till.chance(0.2):
        lines.append(TaxLine(ZERO, ZERO, ZERO))
    currency = till.currency_on_all and till.chance(0.5)
    for row, line in enumerate(lines):
        rate = till.hold(till.format.rate(line.rate, "tax.rate", row, decimals, "%" * ("!" not in label)))
        cells = {"r": label.strip("!").replace("<flag>", till.flags[row if line.rate else -1]).replace("<rate>", rate)}
        for key, value in ("b", line.base), ("t", line.amount), ("g", line.base + line.amount):
            cells[key] = till.money(value, names[key], row, currency)
        rows.append([cells[key] for key in order])
    if till.chance(0.3):
        base = sum((line.base for line in lines), ZERO)
        cells = {"r": till.say("<t_sum>"), "b": till.money(base, currency=currency)}
        cells |= {"t": till.money(sale.tax, "tax", None, currency), "g": till.money(base + sale.tax, currency=currency)}
        rows.append([cells[key] for key in order])
    if till.chance(0.2):
        till.tell("{^|}<tax_title>")
    span, top = roll.width * rng.uniform(0.8, 1), roll.y
    for number, texts in enumerate(rows):
        step = span / (len(texts) + 0.2)
        placed = [Cell(till.text(text), step * (n + 1.2), "right") for n, text in enumerate(texts)]
        roll.row([Cell(placed[0].text), *placed[1:]])
        if number == 0 and till.chance(0.12):
            roll.rule()
    if till.chance(0.06):
        roll.sheet.frame((roll.margin - 6, top - 2, roll.margin + roll.width + 5, roll.y))
        roll.feed(0.3)
