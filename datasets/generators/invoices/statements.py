"""Tables whose rows look like items and are none: open invoices, and the details in an annex."""

from seetell.datasets.generators.commerce.sale import ZERO, money
from seetell.datasets.generators.commerce.wording import phrases
from seetell.datasets.generators.invoices import foot, parties
from seetell.datasets.generators.invoices.blocks import Block, Text, stack
from seetell.datasets.generators.invoices.head import Head
from seetell.datasets.generators.invoices.look import Look, Pair
from seetell.datasets.rendering.sheet import TOTAL_DUE


def open_items(look: Look, head: Head) -> list[Block]:
    """The body of a statement or a reminder: other invoices, what is owed on them, and how to pay."""
    deal, rng, reminder = look.deal, look.rng, look.deal.kind == "reminder"
    keys = ["column.date", "caption.document_number", "caption.due_date", "column.lone_amount", "column.balance"]
    columns = rng.choice([[0, 1, 2, 3, 4], [1, 0, 2, 3], [0, 1, 3, 4], [1, 0, 2, 3, 4]])
    balance = deal.other_amount() if not reminder and deal.chance(0.4) else ZERO
    opening = [look.pair("previous_balance", deal.amount(balance, "previous_balance"), "sum.previous_balance")]
    blocks = [stack([look.listed(opening, look.width)], align="right", width=look.width)] * bool(balance)
    rows = [[look.caption(key) for key in keys]]
    for _ in range(rng.choice([1, 1, 1, 2, 3]) if reminder else rng.randint(2, 9)):
        paid = not reminder and balance > 0 and deal.chance(0.3)
        amount = -money(deal.market, balance / rng.randint(1, 3)) if paid else deal.other_amount()
        balance += amount
        reference = deal.say("sum.amount_paid") if paid else [deal.pattern("document_number")]
        rows.append([deal.value("other_date"), reference, [] if paid else deal.value("other_date"),
                     deal.format.amount(amount), deal.format.amount(balance)])  # fmt: skip
    fee = money(deal.market, deal.market.scale * rng.choice([0, 0, 3, 5, 10, 40]) * reminder)
    deal.total, deal.due, deal.total_name = balance + fee, balance + fee, TOTAL_DUE
    sums = [look.aside("sum.reminder_fee", deal.amount(fee))] * bool(fee)
    sums.append(Pair(look.caption(rng.choice(["sum.amount_due", "sum.payable"]), "total"), deal.value("total"), True))
    blocks.append(look.across([[cells[column] for column in columns] for cells in rows], look.width))
    blocks.append(stack([look.columns(sums, look.width / 2, ("left", "right"))], align="right", width=look.width))
    if not reminder and deal.chance(0.5):
        ages = phrases(deal.language, "sum.ageing")
        amounts = [deal.format.amount(ZERO if index else balance) for index in range(len(ages))]
        blocks.append(look.across([[[age] for age in ages], amounts], look.width))
    blocks += [look.pairs(head.payment, look.width * 0.7)] if head.payment else []
    blocks += [look.text(deal.say("sentence.pay_by"), look.width)] * (reminder and deal.chance(0.6))
    blocks += [parties.bank(look, look.width)] * deal.chance(0.4)
    return blocks + [foot.closing(look, look.width)] * deal.chance(0.6 if reminder else 0.1)


def annex(look: Look) -> Block:
    """Calls, hours or shipments behind the items, with a sum of their own."""
    deal, rng, total = look.deal, look.rng, ZERO
    rows: list[list[Text]] = [[look.caption(f"column.{key}") for key in ("date", "description", "quantity", "amount")]]
    for _ in range(rng.randint(3, 14)):
        item = rng.choice(deal.sale.items)
        total += (amount := money(deal.market, item.amount * rng.randint(3, 40) / 100))
        what = rng.choice([[item.description[:40]], deal.value("person"), deal.value("code")])
        rows.append([deal.value("other_date"), what, deal.value("small"), deal.format.amount(amount)])
    rows += [[[], look.caption("sum.section"), [], deal.format.amount(total)]] * deal.chance(0.7)
    heading = look.text(deal.say("heading.annex"), look.width, look.large(1, 1.6))
    return stack([heading, look.across(rows, look.width)], look.size)
