"""Tables whose rows look like items and are none: open invoices, and the details in an annex."""

from seetell.datasets.generators.commerce.sale import ZERO, money
from seetell.datasets.generators.commerce.wording import phrases
from seetell.datasets.generators.invoices import banks, foot
from seetell.datasets.generators.invoices.blocks import Block, Text, stack
from seetell.datasets.generators.invoices.head import Head
from seetell.datasets.generators.invoices.theme import Pair, Theme
from seetell.datasets.rendering.sheet import TOTAL_DUE


def open_items(theme: Theme, head: Head) -> list[Block]:
    """The body of a statement or a reminder: other invoices, what is owed on them, and how to pay."""
    bill, rng, reminder = theme.bill, theme.rng, theme.bill.kind == "reminder"
    keys = ["column.date", "caption.document_number", "caption.due_date", "column.lone_amount", "column.balance"]
    columns = rng.choice([[0, 1, 2, 3, 4], [1, 0, 2, 3], [0, 1, 3, 4], [1, 0, 2, 3, 4]])
    balance = bill.other_amount() if not reminder and bill.maybe(0.4) else ZERO
    opening = [theme.pair("previous_balance", bill.amount(balance, "previous_balance"), "sum.previous_balance")]
    blocks = [stack([theme.listed(opening, theme.width)], align="right", width=theme.width)] * bool(balance)
    rows = [[theme.caption(key) for key in keys]]
    for _ in range(rng.choice([1, 1, 1, 2, 3]) if reminder else rng.randint(2, 9)):
        paid = not reminder and balance > 0 and bill.maybe(0.3)
        amount = -money(bill.market, balance / rng.randint(1, 3)) if paid else bill.other_amount()
        balance += amount
        reference: Text = bill.say("sum.amount_paid") if paid else [bill.pattern("document_number")]
        rows.append([bill.value("other_date"), reference, [] if paid else bill.value("other_date"),
                     bill.format.amount(amount), bill.format.amount(balance)])  # fmt: skip
    fee = money(bill.market, bill.market.scale * rng.choice([0, 0, 3, 5, 10, 40]) * reminder)
    bill.total, bill.due, bill.total_name = balance + fee, balance + fee, TOTAL_DUE
    sums = [theme.untagged("sum.reminder_fee", bill.amount(fee))] * bool(fee)
    sums.append(Pair(theme.caption(rng.choice(["sum.amount_due", "sum.payable"]), "total"), bill.value("total"), True))
    blocks.append(theme.across([[cells[column] for column in columns] for cells in rows], theme.width))
    blocks.append(stack([theme.columns(sums, theme.width / 2, ("left", "right"))], align="right", width=theme.width))
    if not reminder and bill.maybe(0.5):
        ages = phrases(bill.language, "sum.ageing")
        amounts = [bill.format.amount(ZERO if index else balance) for index in range(len(ages))]
        blocks.append(theme.across([[[age] for age in ages], amounts], theme.width))
    blocks += [theme.pairs(head.payment, theme.width * 0.7)] if head.payment else []
    blocks += [theme.text(bill.say("sentence.pay_by"), theme.width)] * (reminder and bill.maybe(0.6))
    blocks += [banks.bank(theme, theme.width)] * bill.maybe(0.4)
    return blocks + [foot.closing(theme, theme.width)] * bill.maybe(0.6 if reminder else 0.1)


def annex(theme: Theme) -> Block:
    """Calls, hours or shipments behind the items, with a sum of their own."""
    bill, rng, total = theme.bill, theme.rng, ZERO
    rows: list[list[Text]] = [[theme.caption(f"column.{key}") for key in ("date", "description", "quantity", "amount")]]
    for _ in range(rng.randint(3, 14)):
        item = rng.choice(bill.sale.items)
        total += (amount := money(bill.market, item.amount * rng.randint(3, 40) / 100))
        what: Text = [item.description[:40]] if bill.maybe(0.33) else bill.value(rng.choice(["person", "code"]))
        rows.append([bill.value("other_date"), what, bill.value("small"), bill.format.amount(amount)])
    rows += [[[], theme.caption("sum.section"), [], bill.format.amount(total)]] * bill.maybe(0.7)
    heading = theme.text(bill.say("heading.annex"), theme.width, theme.large(1, 1.6))
    return stack([heading, theme.across(rows, theme.width)], theme.size)
