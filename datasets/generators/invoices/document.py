"""A whole document from its parts."""

import random

from seetell.core.schema import DocumentType, Subtype
from seetell.datasets.generators.commerce.sale import ZERO
from seetell.datasets.generators.invoices import foot, statements, travel
from seetell.datasets.generators.invoices.bill import Bill
from seetell.datasets.generators.invoices.blocks import Block, Text, plain, stack
from seetell.datasets.generators.invoices.head import Head
from seetell.datasets.generators.invoices.items import Table
from seetell.datasets.generators.invoices.pages import Pages
from seetell.datasets.generators.invoices.parties import PartyBlocks
from seetell.datasets.generators.invoices.theme import Theme
from seetell.datasets.rendering.sheet import Generated, Sheet

KINDS = {"invoice": 58, "folio": 6, "credit_note": 9, "receipt": 5, "ticket": 7, "quote": 2, "proforma": 2.5,
         "order": 2, "delivery": 1.5, "statement": 2.5, "reminder": 3, "letter": 1.5}  # fmt: skip
TYPES: dict[str, DocumentType] = {"invoice": "invoice", "credit_note": "credit_note", "receipt": "receipt"}
SUBTYPES: dict[str, Subtype] = {"quote": "quote", "proforma": "proforma", "order": "order", "reminder": "reminder",
                                "delivery": "delivery_note", "statement": "statement"}  # fmt: skip


def generate_invoice(rng: random.Random, locale: str | None = None, kind: str | None = None) -> Generated:
    """An invoice, or another of the `KINDS` that an office prints. Without a locale it is from anywhere."""
    kind = kind or rng.choices(list(KINDS), list(KINDS.values()))[0]
    bill = Bill(rng, "statement" if kind == "letter" else kind, rng.random() < 0.045, locale)
    theme = Theme(bill)
    if kind == "ticket" and bill.maybe(0.45):
        sheets = [travel.ticket_stub(theme)]
    else:
        sheets = _print_letter(theme) if kind == "letter" else _print_bill(theme)
    facts = {"locale": bill.market.locale, "currency": bill.market.currency}
    return Generated(sheets, TYPES.get(bill.kind, "other"), facts, SUBTYPES.get(kind))


def _print_bill(theme: Theme) -> list[Sheet]:
    bill = theme.bill
    head = Head(theme, PartyBlocks(theme))
    pages = Pages(
        theme,
        foot.footer(theme, bill.branded or not head.parts & {"vendor", "from", "from_line"}),
        lambda: foot.running_head(theme),
    )
    top = [*head.blocks(), _introduction(theme, head.family == "letter_heads")]
    if bill.variant == "ticket":
        top.append(travel.itinerary(theme))
    if bill.kind == "statement" or (bill.kind == "reminder" and bill.maybe(0.75)):
        for block in [*top, *statements.open_items(theme, head)]:
            pages.add(block, theme.gap)
    elif bill.variant == "folio":
        for block in top:
            pages.add(block, theme.gap)
        travel.print_folio(theme, pages)
    else:
        _print_items(theme, head, pages, top)
    if bill.kind == "invoice" and bill.maybe(0.2 if bill.trade == "utility" else 0.03):
        pages.turn()
        pages.add(statements.annex(theme), theme.gap)
    elif bill.maybe(0.025):
        pages.turn()
        for block in _prose(theme, 2):
            pages.add(block, theme.size)
    elif len(pages.pages) == 1 and bill.maybe(0.025):
        pages.repeat()
    return pages.sheets()


def _print_items(theme: Theme, head: Head, pages: Pages, top: list[Block]) -> None:
    """The head, the table of items over as many pages as it takes, and all that follows it."""
    bill = theme.bill
    table = Table(theme)
    headings, rows, rest = table.head(), table.rows(), foot.after_items(theme, head, table.signs)
    if bill.kind == "invoice" and bill.maybe(0.5 if bill.trade == "utility" else 0.03):
        # Utility and cloud bills give the sums first and the particulars after.
        top, rest = [*top, *rest[:2]], rest[2:]
    blocks = [block for block in (*top, headings, *rest) if block.height]
    spare = pages.room - sum(block.height for block in blocks) - sum(row.block.height for row in rows)
    gap = min(theme.gap, spare / (len(blocks) + 1) / 1.3) if spare > len(blocks) * 10 else theme.gap
    for block in top:
        pages.add(block, gap * theme.rng.uniform(0.7, 1.3))
    carried, running = bill.maybe(0.5), ZERO
    for index, row in enumerate(rows):
        reserve = 4 * theme.size * theme.leading * carried  # for the sum that is carried forward
        if index == 0:
            pages.add(stack([headings, row.block]), gap)
        elif row.block.height + reserve > pages.left and spare < 0:
            words = bill.say("sum.carried")
            if carried and (last := table.remark(words, running)).height <= pages.left:
                pages.add(last, 0)
            pages.turn()
            pages.add(stack([table.head(), table.remark(words, running) if carried else Block(), row.block]), gap)
        else:
            pages.add(row.block, 0)
        running += row.amount
    # Printed forms keep their sums at the foot of the page, however few the items.
    blank_space = pages.left - sum(block.height + gap for block in rest) if bill.maybe(0.12) else 0
    for index, block in enumerate(block for block in rest if block.height):
        pages.add(block, gap if index else max(blank_space, gap * theme.rng.uniform(0.1, 1)))


def _introduction(theme: Theme, letter: bool) -> Block:
    bill, lines = theme.bill, []
    if bill.kind == "invoice" and bill.optional(0.7 if letter else 0.15):
        lines = [bill.say("sentence.greeting")] * bill.maybe(0.6 if letter else 0.2) + [bill.say("sentence.intro")]
    elif bill.kind == "reminder" and bill.maybe(0.9):
        lines = [bill.say("sentence.greeting")] * bill.maybe(0.6) + [bill.say("sentence.reminder")]
    heading = theme.caption("heading.items") if bill.optional(0.1) else []
    return stack([theme.lines(lines, theme.width), theme.text(heading, theme.width, theme.bold)], theme.size / 2)


def _prose(theme: Theme, paragraphs: int) -> list[Block]:
    bill, blocks = theme.bill, [theme.text(theme.bill.say("sentence.subject"), theme.width, theme.large(1, 1.6))]
    texts = [bill.prose("sentence.prose", theme.rng.randint(2, 5)) for _ in range(paragraphs)]
    return blocks + [theme.text(text, theme.width) for text in texts]


def _print_letter(theme: Theme) -> list[Sheet]:
    """A letter or a plain page of prose, in which nothing is a field."""
    bill, party_blocks = theme.bill, PartyBlocks(theme)
    blocks = _prose(theme, theme.rng.randint(2, 5))
    if bill.maybe(0.65):
        lines: list[Text] = [bill.say("heading.place"), bill.say("sentence.greeting")]
        opening = [
            party_blocks.vendor(theme.width, "left", large=True),
            party_blocks.customer(theme.width, "left", False),
        ]
        blocks = [
            *opening,
            theme.text(lines[0], theme.width),
            blocks[0],
            theme.text(lines[1], theme.width),
            *blocks[1:],
        ]
        blocks.append(foot.closing(theme, theme.width))
    pages = Pages(theme, Block(), Block)
    for block in blocks:
        block.runs = [(x, y, [plain(pieces)], style) for x, y, pieces, style in block.runs]
        pages.add(block, theme.gap)
    return pages.sheets()
