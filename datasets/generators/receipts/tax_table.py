"""A receipt's table of taxes by rate."""

from seetell.datasets.generators.commerce import TaxLine
from seetell.datasets.generators.commerce.sale import ZERO
from seetell.datasets.generators.receipts.printer import ReceiptPrinter
from seetell.datasets.generators.receipts.roll import Cell


def print_tax_table(printer: ReceiptPrinter) -> None:
    rng, roll, sale = printer.rng, printer.roll, printer.sale
    order = printer.say("<tax_columns>")  # of r(ate), b(ase), t(ax) and g(ross)
    label, decimals = printer.say("<tax_label>", flag="<flag>", rate="<rate>"), rng.choice([None, None, 1, 2])
    names = {"r": "tax.rate", "b": "tax.base", "t": "tax.amount", "g": None}
    rows = [[printer.caption(printer.say(f"<t_{key}>"), names[key]) for key in order]]
    lines = list(sale.taxes)
    if ZERO in printer.market.tax_rates and all(line.rate for line in lines) and printer.maybe(0.2):
        lines.append(TaxLine(ZERO, ZERO, ZERO))
    currency = printer.currency_on_all and printer.maybe(0.5)
    for row, line in enumerate(lines):
        rate = printer.embed(printer.format.rate(line.rate, "tax.rate", row, decimals, "%" * ("!" not in label)))
        cells = {
            "r": label.strip("!").replace("<flag>", printer.flags[row if line.rate else -1]).replace("<rate>", rate)
        }
        for key, value in ("b", line.base), ("t", line.amount), ("g", line.base + line.amount):
            cells[key] = printer.money(value, names[key], row, currency)
        rows.append([cells[key] for key in order])
    if printer.maybe(0.3):
        base = sum((line.base for line in lines), ZERO)
        cells = {"r": printer.say("<t_sum>"), "b": printer.money(base, currency=currency)}
        cells |= {
            "t": printer.money(sale.tax, "tax", None, currency),
            "g": printer.money(base + sale.tax, currency=currency),
        }
        rows.append([cells[key] for key in order])
    if printer.maybe(0.2):
        printer.print_phrase("{^|}<tax_title>")
    span, top = roll.width * rng.uniform(0.8, 1), roll.y
    for number, texts in enumerate(rows):
        step = span / (len(texts) + 0.2)
        placed = [Cell(printer.text(text), step * (n + 1.2), "right") for n, text in enumerate(texts)]
        roll.row([Cell(placed[0].text), *placed[1:]])
        if number == 0 and printer.maybe(0.12):
            roll.rule()
    if printer.maybe(0.06):
        roll.sheet.frame((roll.margin - 6, top - 2, roll.margin + roll.width + 5, roll.y))
        roll.feed(0.3)
