"""A whole document from its parts."""

import random

from seetell.core.schema import DocumentType
from seetell.datasets.generators.commerce.sale import ZERO
from seetell.datasets.generators.invoices import foot
from seetell.datasets.generators.invoices.blocks import Block, Text, joined, plain, stack
from seetell.datasets.generators.invoices.deal import Deal
from seetell.datasets.generators.invoices.head import Head
from seetell.datasets.generators.invoices.items import Table
from seetell.datasets.generators.invoices.look import Look, Pair
from seetell.datasets.generators.invoices.pages import Pages
from seetell.datasets.generators.invoices.parties import Parties
from seetell.datasets.generators.invoices.wording import phrases
from seetell.datasets.rendering.sheet import Generated, Sheet

KINDS = {"invoice": 79, "credit_note": 8, "receipt": 6, "quote": 1.5, "proforma": 0.7, "order": 1, "delivery": 0.8,
         "statement": 1, "letter": 2}  # fmt: skip
TYPES: dict[str, DocumentType] = {"invoice": "invoice", "credit_note": "credit_note", "receipt": "receipt"}


def generate_invoice(rng: random.Random) -> Generated:
    """An invoice, or now and then a credit note, a receipt in an invoice's layout, or a document of type "other"."""
    kind = rng.choices(list(KINDS), list(KINDS.values()))[0]
    deal = Deal(rng, "statement" if kind == "letter" else kind, long=rng.random() < 0.045)
    look = Look(deal)
    sheets = _letter(look) if kind == "letter" else _bill(look)
    return Generated(sheets, TYPES.get(kind, "other"), {"locale": deal.market.locale, "currency": deal.market.currency})


def _bill(look: Look) -> list[Sheet]:
    deal = look.deal
    head = Head(look, Parties(look))
    pages = Pages(look, foot.footer(look, not head.parts & {"vendor", "from"}), lambda: foot.running_head(look))
    top = [*head.blocks(), _introduction(look, head.family == "letter_heads")]
    if deal.kind == "statement":
        for block in [*top, *_statement(look)]:
            pages.add(block, look.gap)
        return pages.sheets()
    table = Table(look)
    headings, rows, rest = table.head(), table.rows(), foot.after_items(look, head, table.signs)
    if deal.kind == "invoice" and deal.chance(0.05):
        # Utility and cloud bills give the sums first and the particulars after.
        top, rest = [*top, *rest[:2]], rest[2:]
    blocks = [block for block in (*top, headings, *rest) if block.height]
    spare = pages.room - sum(block.height for block in blocks) - sum(row.block.height for row in rows)
    gap = min(look.gap, spare / (len(blocks) + 1) / 1.3) if spare > len(blocks) * 10 else look.gap
    for block in top:
        pages.add(block, gap * look.rng.uniform(0.7, 1.3))
    carried, running = deal.chance(0.5), ZERO
    for index, row in enumerate(rows):
        reserve = 4 * look.size * look.leading * carried  # for the sum that is carried forward
        if index == 0:
            pages.add(stack([headings, row.block]), gap)
        elif row.block.height + reserve > pages.left and spare < 0:
            words = deal.say("sum.carried")
            if carried and (last := table.remark(words, running)).height <= pages.left:
                pages.add(last, 0)
            pages.turn()
            pages.add(stack([table.head(), table.remark(words, running) if carried else Block(), row.block]), gap)
        else:
            pages.add(row.block, 0)
        running += row.amount
    # Printed forms keep their sums at the foot of the page, however few the items.
    sunk = pages.left - sum(block.height + gap for block in rest) if deal.chance(0.12) else 0
    for index, block in enumerate(block for block in rest if block.height):
        pages.add(block, gap if index else max(sunk, gap * look.rng.uniform(0.1, 1)))
    if deal.chance(0.025):
        pages.turn()
        for block in _prose(look, 2):
            pages.add(block, look.size)
    return pages.sheets()


def _introduction(look: Look, letter: bool) -> Block:
    deal, lines = look.deal, []
    if deal.kind == "invoice" and deal.extra(0.7 if letter else 0.15):
        lines = [deal.say("sentence.greeting")] * deal.chance(0.6 if letter else 0.2) + [deal.say("sentence.intro")]
    heading = look.caption("heading.items") if deal.extra(0.1) else []
    return stack([look.lines(lines, look.width), look.text(heading, look.width, look.bold)], look.size / 2)


def _statement(look: Look) -> list[Block]:
    """Other invoices with a running balance. They are no items."""
    deal, balance = look.deal, ZERO
    keys = "column.date", "caption.document_number", "caption.due_date", "column.lone_amount", "column.balance"
    rows = [[look.caption(key) for key in keys]]
    for _ in range(look.rng.randint(1, 8)):
        balance += (amount := deal.other_amount())
        rows.append([deal.value("other_date"), [deal.pattern("document_number")], deal.value("other_date"),
                     deal.format.amount(amount), deal.format.amount(balance)])  # fmt: skip
    due = deal.format.amount(balance, "total", currency=True)
    total = look.columns([Pair(look.caption("sum.amount_due", "total"), due, True)], look.width / 2, ("left", "right"))
    blocks = [look.across(rows, look.width), stack([total], align="right", width=look.width)]
    if deal.chance(0.5):
        ages = phrases(deal.language, "sum.ageing")
        amounts = [deal.format.amount(ZERO if index else balance) for index in range(len(ages))]
        blocks.append(look.across([[[age] for age in ages], amounts], look.width))
    return blocks


def _prose(look: Look, paragraphs: int) -> list[Block]:
    deal, blocks = look.deal, [look.text(look.deal.say("sentence.subject"), look.width, look.large(1, 1.6))]
    for _ in range(paragraphs):
        sentences = look.rng.sample(phrases(deal.language, "sentence.prose"), look.rng.randint(2, 5))
        blocks.append(look.text(joined(map(deal.fill, sentences), " "), look.width))
    return blocks


def _letter(look: Look) -> list[Sheet]:
    """A letter or a plain page of prose, in which nothing is a field."""
    deal, people = look.deal, Parties(look)
    blocks = _prose(look, look.rng.randint(2, 5))
    if deal.chance(0.65):
        lines: list[Text] = [deal.say("heading.place"), deal.say("sentence.greeting")]
        opening = [people.vendor(look.width, "left", large=True), people.customer(look.width, "left", False)]
        blocks = [*opening, look.text(lines[0], look.width), blocks[0], look.text(lines[1], look.width), *blocks[1:]]
        blocks.append(foot.closing(look, look.width))
    pages = Pages(look, Block(), Block)
    for block in blocks:
        block.runs = [(x, y, [plain(pieces)], style) for x, y, pieces, style in block.runs]
        pages.add(block, look.gap)
    return pages.sheets()
