"""All that stands above the items: parties, title, numbers and dates."""

import datetime as dt
from dataclasses import replace
from itertools import dropwhile, takewhile

from seetell.datasets.generators.commerce import load_patterns
from seetell.datasets.generators.commerce.wording import capitals
from seetell.datasets.generators.invoices import banks, parties
from seetell.datasets.generators.invoices.blocks import BOXED, Align, Block, CellStyle, Text, rule, spread, stack
from seetell.datasets.generators.invoices.content import BILLS, PATTERNS
from seetell.datasets.generators.invoices.facts import (
    date_pair,
    number_pair,
    payable_pair,
    payment_pairs,
    side_pairs,
)
from seetell.datasets.generators.invoices.theme import Theme

Plan = list[list[list[str]]]  # rows of cells of parts
ITEMS = [["items"]]  # the row of a plan at which the items stand
FAMILIES = ("business_heads", "letter_heads", "form_heads")


class Head:
    """Fills a plan with parts. Each fact goes to one part: the title, the place line, or a group of pairs."""

    def __init__(self, theme: Theme, party_blocks: parties.PartyBlocks) -> None:
        self.theme, self.party_blocks, self.bill = theme, party_blocks, theme.bill
        bill, rng = theme.bill, theme.rng
        self.family = rng.choices(FAMILIES, bill.habits.heads)[0]
        self.plan = self._choose_plan()
        if bill.variant == "folio" and not any("meta" in cell for cells in self.plan for cell in cells):
            self.plan.insert(1, [["meta"]])  # A folio always has a place for the dates of the stay.
        self.parts = parts = {part for cells in self.plan for cell in cells for part in cell}
        groups = [part for part in ("meta", "more", "strip") if part in parts]
        titled = not groups or bill.maybe(
            max(bill.habits.dated_titles, 0.6 if self.family != "business_heads" else 0.27)
        )
        dated = not groups or bill.maybe(bill.habits.dated_titles + 0.07)
        self.heading = "dated" if titled and "place" not in parts and dated else "numbered" if titled else ""
        # A number, and perhaps a date, may stand under the title with no caption.
        self.bare = rng.choice([1, 1, 2]) if not titled and bill.maybe(0.14) else 0
        main = []
        if not (titled or self.bare) or bill.maybe(0.2):
            main += [number_pair(theme)] if bill.maybe(0.985) else []
        if not (self.heading == "dated" or "place" in parts or self.bare == 2):
            main.insert(0 if bill.maybe(0.25) else 1, date_pair(theme))
            if bill.maybe(0.025):
                main.append(theme.pair("time", bill.format.time(dt.time(rng.randrange(24), rng.randrange(60)))))
        self.payment = payment_pairs(theme)  # what is left here is printed under the totals
        side = side_pairs(theme)
        if groups and bill.maybe(0.8 if bill.language in ("en", "sv", "cs") else 0.55):
            (main if bill.maybe(0.7) else side).extend(self.payment)
            self.payment = []
        if bill.kind == "invoice" and bill.maybe(0.08):
            side.append(payable_pair(theme))
        self.groups = dict(zip(groups, [main, side], strict=False))
        if len(groups) == 1:
            for pair in side:
                main.insert(len(main) if bill.maybe(0.6) else rng.randint(0, len(main)), pair)

    def _choose_plan(self) -> Plan:
        bill, rng = self.bill, self.theme.rng
        is_own = bool(bill.habits.own_heads) and bill.maybe(0.6)
        form = rng.choice(bill.habits.own_heads if is_own else load_patterns(PATTERNS)[self.family])
        plan = [[cell.split() for cell in cells.split("|")] for cells in form.split("/")]
        unwanted = {"ship"} if not bill.optional(0.6) else set()
        if bill.kind not in BILLS or bill.variant == "folio":
            unwanted.add("items")
        if bill.kind not in BILLS or bill.kind == "credit_note":
            unwanted |= {"box", "banner"}
        if bill.maybe(0.04):
            unwanted.add("customer")
        plan = [[[part for part in cell if part not in unwanted] for cell in cells] for cells in plan]
        plan = [cells[::-1] if bill.maybe(0.12) else cells for cells in plan]
        if not is_own and bill.maybe(0.08):
            index = rng.randrange(len(plan) - 1) if len(plan) > 1 else 0
            plan[index : index + 2] = plan[index : index + 2][::-1]
        return plan

    def _title(self, width: float, align: Align) -> Block:
        theme, bill = self.theme, self.bill
        title: Text = [capitals(bill.title) if bill.maybe(0.25 if self.heading else 0.5) else bill.title]
        if not self.heading and bill.maybe(0.03):
            title = [" ".join(bill.title.upper())]
        words = bill.say(f"heading.{self.heading}", title=title) if self.heading else title
        if not self.heading and not self.bare and bill.kind == "invoice" and bill.maybe(0.05):
            return Block()
        style = theme.large(1.05, 1.8) if self.heading else theme.large(1.3, 3)
        if width == theme.width and bill.maybe(0.15):
            dark = bill.maybe(0.5)
            line = theme.text(words, width - theme.size, replace(style, grey=255 * dark), align)
            lines = [theme.framed(line, width, CellStyle(70 if dark else theme.shade), align)]
        else:
            lines = [theme.text(words, width, replace(style, grey=theme.rng.choice([0, 0, 60, 120])), align)]
        if self.bare:
            number = [theme.rng.choice(["#", "#", "# ", "", ""]), *bill.value("document_number")]
            lines.append(theme.text(number, width, theme.large(1, 1.4), align))
        if self.bare == 2:
            lines.append(theme.text(bill.value("date"), width))
        if bill.optional(0.12):
            lines.append(theme.text(bill.say("heading.copy" if bill.due else "heading.paid"), width, None, align))
        return stack(lines, align=align)

    def _part(self, name: str, width: float, align: Align) -> Block:
        theme, bill, party_blocks, parts = self.theme, self.bill, self.party_blocks, self.parts
        match name:
            case "logo":
                return parties.logo(theme, width, align, named=not parts & {"vendor", "from", "from_line", "sender"})
            case "vendor" | "from":
                return party_blocks.vendor(width, align, name == "from", bill.maybe(0.15 if "logo" in parts else 0.75))
            case "customer":
                captioned = "from" in parts or bill.maybe(0.12 if self.family == "letter_heads" else 0.84)
                return party_blocks.customer(
                    width, "left" if bill.maybe(0.7) else align, captioned and "sender" not in parts
                )
            case "from_line" | "to_line":
                return parties.run_in(theme, "vendor" if name == "from_line" else "customer", width)
            case "addressee":
                return parties.addressee(theme, width)
            case "bank_box":
                return banks.bank_box(theme, width)
            case "ship":
                return party_blocks.ship_to(width, "left")
            case "for":
                return party_blocks.purpose(width)
            case "sender":
                return parties.sender(theme, width, alone=not parts & {"vendor", "logo"})
            case "bank":
                return banks.bank(theme, width)
            case "title":
                return self._title(width, align)
            case "place":
                line = theme.text(bill.say("heading.place"), width)
                return stack([line], align=theme.rng.choice(["right", "right", "left"]), width=width)
            case "banner":
                key = "sentence.paid" if bill.kind == "receipt" else "sentence.banner"
                return theme.text(bill.say(key), width, theme.large(1.1, 1.6))
            case "box":
                pair, room = payable_pair(theme), min(width, 380) - theme.size
                cells = [theme.text(pair.caption, room, theme.label), theme.text(pair.value, room, theme.large(1.2, 2))]
                ruling = theme.rng.choice([BOXED, CellStyle(theme.shade), CellStyle()])
                return theme.framed(stack(cells, align=align), room + theme.size, ruling, align)
            case "strip":
                return theme.strip(self.groups.get(name, []), width)
            case "meta" | "more" if self.groups.get(name):
                heading = theme.caption("heading.details") if bill.optional(0.08) else []
                return stack([theme.text(heading, width, theme.bold), theme.pairs(self.groups[name], width, align)])
        return Block()

    def _row(self, cells: list[list[str]]) -> Block:
        theme, bill = self.theme, self.bill
        if len(cells) == 1:
            align: Align = "centre" if "^" in cells[0] else "left"
            return stack(
                [self._part(name, theme.width, align) for name in cells[0]], theme.size / 2, align, theme.width
            )
        room = (theme.width - 1.6 * theme.size * (len(cells) - 1)) / len(cells)
        flush = bill.maybe(0.6)  # the last cell ends at the right margin, or else starts on its column
        blocks = []
        for index, cell in enumerate(cells):
            last = index == len(cells) - 1 and flush
            align = "right" if last and "customer" not in cell[1:] and bill.maybe(0.7) else "left"
            block = stack([self._part(name, room, align) for name in cell], theme.size * 0.6, align)
            blocks.append(stack([block], align="right" if last else "left", width=room))
        return spread(blocks, theme.width)

    def below_items(self) -> list[Block]:
        """Some forms name the seller under the sums."""
        return [self._row(cells) for cells in dropwhile(lambda cells: cells != ITEMS, self.plan)][1:]

    def blocks(self) -> list[Block]:
        theme = self.theme
        rows = [self._row(cells) for cells in takewhile(lambda cells: cells != ITEMS, self.plan)]
        if self.bill.maybe(0.25):
            rows[0] = stack([rows[0], rule(theme.width, theme.rng.choice([0, 150]))])
        if self.bill.maybe(0.3 if self.bill.trade == "utility" else 0.1):
            align: Align = theme.rng.choice(["left", "centre", "right"])
            style = theme.rng.choice([theme.small, theme.body, theme.large(1, 1.5)])
            notice = theme.text(self.bill.say("heading.notice"), theme.width, style, align)
            rows.insert(0, stack([notice], align=align, width=theme.width))
        return rows
