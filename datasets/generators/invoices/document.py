"""A whole document from its parts."""

import random

from seetell.core.schema import DocumentType, Subtype
from seetell.datasets.generators.commerce.sale import ZERO
from seetell.datasets.generators.invoices import foot, statements, travel
from seetell.datasets.generators.invoices.blocks import Block, Text, plain, stack
from seetell.datasets.generators.invoices.deal import Deal
from seetell.datasets.generators.invoices.head import Head
from seetell.datasets.generators.invoices.items import Table
from seetell.datasets.generators.invoices.look import Look
from seetell.datasets.generators.invoices.pages import Pages
from seetell.datasets.generators.invoices.parties import Parties
from seetell.datasets.rendering.sheet import Generated, Sheet

KINDS = {"invoice": 58, "folio": 6, "credit_note": 9, "receipt": 5, "ticket": 7, "quote": 2, "proforma": 2.5,
         "order": 2, "delivery": 1.5, "statement": 2.5, "reminder": 3, "letter": 1.5}  # fmt: skip
TYPES: dict[str, DocumentType] = {"invoice": "invoice", "credit_note": "credit_note", "receipt": "receipt"}
SUBTYPES: dict[str, Subtype] = {"quote": "quote", "proforma": "proforma", "order": "order", "reminder": "reminder",
                                "delivery": "delivery_note", "statement": "statement"}  # fmt: skip


def generate_invoice(rng: random.Random, locale: str | None = None, kind: str | None = None) -> Generated:
    """An invoice, or another of the `KINDS` that an office prints. Without a locale it is from anywhere."""
    kind = kind or rng.choices(list(KINDS), list(KINDS.values()))[0]
    deal = Deal(rng, "statement" if kind == "letter" else kind, rng.random() < 0.045, locale)
    look = Look(deal)
    if kind == "ticket" and deal.chance(0.45):
        sheets = [travel.ticket_stub(look)]
    else:
        sheets = _letter(look) if kind == "letter" else _bill(look)
    facts = {"locale": deal.market.locale, "currency": deal.market.currency}
    return Generated(sheets, TYPES.get(deal.kind, "other"), facts, SUBTYPES.get(kind))


def _bill(look: Look) -> list[Sheet]:
    deal = look.deal
    head = Head(look, Parties(look))
    pages = Pages(
        look,
        foot.footer(look, deal.branded or not head.parts & {"vendor", "from", "from_line"}),
        lambda: foot.running_head(look),
    )
    top = [*head.blocks(), _introduction(look, head.family == "letter_heads")]
    if deal.variant == "ticket":
        top.append(travel.itinerary(look))
    if deal.kind == "statement" or (deal.kind == "reminder" and deal.chance(0.75)):
        for block in [*top, *statements.open_items(look, head)]:
            pages.add(block, look.gap)
    elif deal.variant == "folio":
        for block in top:
            pages.add(block, look.gap)
        travel.print_folio(look, pages)
    else:
        _print_items(look, head, pages, top)
    if deal.kind == "invoice" and deal.chance(0.2 if deal.trade == "utility" else 0.03):
        pages.turn()
        pages.add(statements.annex(look), look.gap)
    elif deal.chance(0.025):
        pages.turn()
        for block in _prose(look, 2):
            pages.add(block, look.size)
    elif len(pages.pages) == 1 and deal.chance(0.025):
        pages.repeat()
    return pages.sheets()


def _print_items(look: Look, head: Head, pages: Pages, top: list[Block]) -> None:
    """The head, the table of items over as many pages as it takes, and all that follows it."""
    deal = look.deal
    table = Table(look)
    headings, rows, rest = table.head(), table.rows(), foot.after_items(look, head, table.signs)
    if deal.kind == "invoice" and deal.chance(0.5 if deal.trade == "utility" else 0.03):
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


def _introduction(look: Look, letter: bool) -> Block:
    deal, lines = look.deal, []
    if deal.kind == "invoice" and deal.extra(0.7 if letter else 0.15):
        lines = [deal.say("sentence.greeting")] * deal.chance(0.6 if letter else 0.2) + [deal.say("sentence.intro")]
    elif deal.kind == "reminder" and deal.chance(0.9):
        lines = [deal.say("sentence.greeting")] * deal.chance(0.6) + [deal.say("sentence.reminder")]
    heading = look.caption("heading.items") if deal.extra(0.1) else []
    return stack([look.lines(lines, look.width), look.text(heading, look.width, look.bold)], look.size / 2)


def _prose(look: Look, paragraphs: int) -> list[Block]:
    deal, blocks = look.deal, [look.text(look.deal.say("sentence.subject"), look.width, look.large(1, 1.6))]
    texts = [deal.prose("sentence.prose", look.rng.randint(2, 5)) for _ in range(paragraphs)]
    return blocks + [look.text(text, look.width) for text in texts]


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
