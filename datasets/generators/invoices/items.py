"""The table of items, as rows that a page break can part."""

from dataclasses import dataclass, replace
from decimal import Decimal

from seetell.datasets.generators.commerce import Item, expand
from seetell.datasets.generators.commerce.sale import ZERO, money
from seetell.datasets.generators.invoices.blocks import (
    BARE,
    BOXED,
    Align,
    Block,
    CellStyle,
    Text,
    measure,
    plain,
    row,
    stack,
    text,
)
from seetell.datasets.generators.invoices.theme import Theme
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Tag

LABELS = {name: name for name in ("description", "quantity", "unit_price", "amount", "code", "unit", "discount")}
LABELS |= {"tax_rate": "tax_rate", "net": "amount"}
ALIGNS: tuple[Align, ...] = ("right", "centre", "left")
TEXT_COLUMNS = ("position", "code", "description", "unit", "date", "extra")


@dataclass
class ItemRow:
    block: Block
    amount: Decimal = ZERO


def _choose_columns(theme: Theme) -> list[str]:
    bill, sale = theme.bill, theme.bill.sale
    english, taxed = bill.language == "en", not bill.untaxed
    if bill.kind == "delivery":
        return ["position", "code", "description", "ordered", "quantity", "unit"][bill.rng.randint(0, 2) :]
    discounted = any(item.discount for item in sale.items)
    if not discounted and bill.maybe(0.12):
        return ["date"] * bill.maybe(0.25) + ["description"] + ["quantity"] * bill.maybe(0.25) + ["amount"]
    front = [name for name, share in (("position", 0.25 if english else 0.5), ("date", 0.09), ("code", 0.3))
             if bill.maybe(share)]  # fmt: skip
    count = ["ordered"] * bill.maybe(0.04) + ["quantity"] + ["unit"] * bill.maybe(0.18 if english else 0.4)
    if count[0] == "ordered" and bill.maybe(0.6):
        count.append("back_order")
    elif bill.maybe(0.15):
        count.reverse()
    price = ["unit_price"] * bill.maybe(0.96) + ["discount"] * (discounted or bill.maybe(0.05))
    named = ["description"] + ["extra"] * bill.maybe(0.7 if bill.market.country == "IN" else 0.04)
    if "code" in front and bill.maybe(0.15):
        named.append(front.pop())
    draw = bill.rng.random()
    if draw < 0.17:
        middle = [*count, *front, *named, *price] if "position" not in front else [*front, *count, *named, *price]
    else:
        middle = [*front, *named, *price, *count] if draw < 0.32 else [*front, *named, *count, *price]
    if taxed and not sale.tax_included and bill.maybe(bill.habits.tax_columns):
        ending = expand(bill.rng, bill.habits.item_endings).split()
        return [name for name in middle if name not in ("date", "ordered", "back_order")] + ending
    if taxed and bill.maybe(0.8 if len(sale.taxes) > 1 else 0.08 if bill.market.country == "US" else 0.3):
        tax = "tax_rate" if bill.maybe(0.8) else "tax_amount"
        return bill.rng.choice([[*middle, tax, "amount"]] * 3 + [[*middle, "amount", tax]])
    return [*middle, "amount"]


class Table:
    def __init__(self, theme: Theme) -> None:
        self.theme, self.bill = theme, theme.bill
        bill, rng = theme.bill, theme.rng
        self.columns = _choose_columns(theme)
        self.signs = bill.maybe(0.6 if bill.language == "en" else 0.45) and len(self.columns) < 8
        self.quantity_decimals = rng.choice([None, None, None, None, 2, 2, 3])
        self.price_decimals = 4 if bill.format.decimals and bill.maybe(0.03) else None
        self.unit_after = "unit" not in self.columns and bill.maybe(0.15)
        self.percent = rng.choice(["%", "%", " %", ""]), rng.choice([None, None, None, 1, 2])
        self.long_names, self.details = rng.choice([0, 0, 0.3, 0.7]), rng.choice([0, 0, 0, 0.4, 0.9]) * bill.density
        self.details *= bill.variant != "ticket"
        self.position = rng.choice(["{}"] * 5 + ["{}.", "{}.", "{}0", "{:03}", "1.{}"])
        # Some tables end in one line total, which has the tax of the column before it.
        after_tax = self.columns[-2:] in (["tax_amount", "amount"], ["tax_rate", "amount"])
        self.taxed_amounts = after_tax and not bill.sale.tax_included and bill.maybe(0.2)
        self.upper_case = bill.maybe(0.07)
        self.drop = rng.choices([0, 0.5, 1], [72, 20, 8])[0]
        self.pad = theme.size * rng.uniform(0.3, 0.6), theme.size * rng.choice([0.05, 0.15, 0.25, 0.4, 0.6])
        grey = rng.choice([0, 0, 120, 190])
        lined, boxed, sides = (
            CellStyle(below=True, grey=grey),
            BOXED._replace(grey=grey),
            CellStyle(sides=True, grey=grey),
        )
        dark, light = CellStyle(rng.randint(20, 110)), CellStyle(theme.shade)
        self.head_ruling, self.ruling = rng.choice(
            [(lined, BARE), (lined, lined), (lined._replace(above=True), BARE), (boxed, boxed), (boxed, sides),
             (boxed._replace(fill=theme.shade), boxed), (dark, BARE), (dark, lined), (light, BARE), (light, lined),
             (BARE, BARE)]
        )  # fmt: skip
        self.banded = bill.maybe(0.12)
        numbers = rng.choices(ALIGNS, [78, 11, 11])[0]
        counts: Align = rng.choice([numbers, numbers, "centre"])
        self.aligns: list[Align] = [
            "left" if name in TEXT_COLUMNS else counts if name in ("quantity", "tax_rate") else numbers
            for name in self.columns
        ]
        self.cells = [[self._cell(name, item, n) for name in self.columns] for n, item in enumerate(bill.sale.items)]
        self.keys = [self._heading_key(name) for name in self.columns]
        self.headings = [self._heading(name, key) for name, key in zip(self.columns, self.keys, strict=True)]
        self.sums = self._sums() if "net" in self.columns and bill.maybe(0.6) else []
        self.headless = len(self.columns) == 2 and bill.maybe(0.3)
        self._fit()

    def _money(self, value: Decimal, name: str | None = None, index: int | None = None) -> Text:
        return self.bill.amount(value, name, index, self.signs)

    def _cell(self, column: str, item: Item, index: int) -> Text:
        bill, form = self.bill, self.bill.format
        name = f"item.{LABELS.get(column)}"
        tax = money(bill.market, item.amount * item.tax_rate / (100 + item.tax_rate * bill.sale.tax_included))
        match column:
            case "position":
                return [self.position.format(index + 1)]
            case "code" | "unit":
                return [(item.code if column == "code" else item.unit, Tag(name, index))]
            case "description":
                words = item.description
                while bill.maybe(self.long_names) and len(words) < 80:
                    words += bill.rng.choice([" ", ", ", " - "]) + bill.pick("value.more")
                return [(words.upper() if self.upper_case else words, Tag(name, index))]
            case "quantity":
                count = form.number(item.quantity, name, index, None if item.measured else self.quantity_decimals)
                return [*count, " ", (item.unit, Tag("item.unit", index))] if self.unit_after else count
            case "ordered" | "back_order":
                return form.number(abs(item.quantity) if column == "ordered" else ZERO)
            case "unit_price" if self.price_decimals:
                return form.amount(item.unit_price, name, index, self.signs, self.price_decimals)
            case "unit_price":
                return self._money(item.unit_price, name, index)
            case "amount" if self.taxed_amounts:
                return self._money(item.amount + tax, name, index)
            case "discount" if item.discount_rate:
                return form.rate(item.discount_rate, name, index, self.percent[1], self.percent[0] or "%")
            case "discount":
                return self._money(abs(item.discount), name, index) if item.discount else []
            case "tax_rate":
                return form.rate(item.tax_rate, name, index, self.percent[1], self.percent[0])
            case "tax_amount":
                return self._money(tax)
            case "gross":
                return self._money(item.amount + tax)
            case "date":
                return bill.value("other_date")
            case "extra":
                return [str(bill.rng.randint(1000, 999999))]
        return self._money(item.amount, name, index)

    def _heading_key(self, column: str) -> str:
        if column == "amount" and "unit_price" not in self.columns:
            return "lone_amount"
        if column == "amount" and self.taxed_amounts:
            return "gross"
        hourly = self.bill.trade == "services" and "unit" not in self.columns and not self.unit_after
        return "hours" if column == "quantity" and hourly and self.bill.maybe(0.25) else column

    def _heading(self, column: str, key: str) -> Text:
        bill = self.bill
        words = self.theme.caption(f"column.{key}", f"item.{LABELS[column]}" if column in LABELS else None)
        if column in ("amount", "unit_price", "net") and not self.signs and bill.maybe(0.25):
            currency = bill.format.currency(code=bill.maybe(0.6))
            return [*words, " (", *currency, ")"] if bill.maybe(0.5) else [*words, " ", *currency]
        return words

    def _sums(self) -> list[Text]:
        """A last row that adds up the net, tax and gross columns, where those are the document's own sums."""
        bill, sale = self.bill, self.bill.sale
        if sale.net != sale.items_total or sale.rounding:
            return []
        caption = ("sum.any_total", "total") if "gross" in self.columns else ("sum.subtotal", "subtotal")
        known = {"net": self._money(sale.net, "subtotal"), "tax_amount": self._money(sale.tax, "tax"),
                 "gross": self._money(bill.total, "total"),
                 "description": self.theme.caption(*caption)}  # fmt: skip
        return [known.get(name, []) for name in self.columns]

    def _fit(self) -> None:
        """Give each column what it needs and the description the rest, in smaller type if that is too little."""
        theme, needs = self.theme, []
        folded = len(self.columns) > 5 or self.bill.maybe(0.2)
        for index, heading in enumerate(self.headings):
            words: list[Text] = [[word] for word in plain(heading).split()] if folded else [heading]
            cells = [cells[index] for cells in [*self.cells, self.sums] if cells]
            widest = max(cells, key=lambda cell: len(plain(cell)))
            needs.append(max(measure(cell, theme.bold) for cell in [*words, widest]) * 1.04 + 2 * self.pad[0])
        wide = self.columns.index("description")
        others = sum(needs) - needs[wide]
        scale = min(1, theme.width * 0.77 / others)
        spare = max(0, theme.width * self.theme.rng.uniform(0.35, 0.68) - others) / max(3, len(needs) - 1)
        self.widths = [need * scale + spare for need in needs]
        self.widths[wide] += theme.width - sum(self.widths)
        self.pad = self.pad[0] * scale, self.pad[1]
        self.style = replace(theme.body, size=theme.size * scale)
        self.bold = replace(theme.bold, size=theme.size * scale)

    def _texts(self, cells: list[Text], style: Style, aligns: list[Align]) -> list[Block]:
        return [
            text(cell, style, width - 2 * self.pad[0], align, self.theme.leading)
            for cell, width, align in zip(cells, self.widths, aligns, strict=True)
        ]

    def _line(self, cells: list[Text], style: Style, ruling: CellStyle) -> Block:
        return row(self._texts(cells, style, self.aligns), self.widths, self.aligns, self.pad, ruling)

    def head(self) -> Block:
        """A new printing of the column headings."""
        if self.headless:
            return Block()
        fresh: dict[Tag, Tag] = {}
        headings: list[Text] = [
            [p if isinstance(p, str) or not p[1] else (p[0], fresh.setdefault(p[1], replace(p[1]))) for p in heading]
            for heading in self.headings
        ]
        ruling, style = (
            self.head_ruling,
            self.style if self.theme.label == self.theme.body and self.banded else self.bold,
        )
        if ruling.fill is not None and ruling.fill < 128:
            style = replace(style, grey=255)
        aligns: list[Align] = ["centre"] * len(headings) if ruling.sides and self.drop != 1 else self.aligns
        pad = self.pad[0], max(self.pad[1], 4)
        return row(self._texts(headings, style, aligns), self.widths, aligns, pad, ruling, self.drop)

    def remark(self, words: Text, amount: Decimal | None = None) -> Block:
        """A row that is no item: a section's heading or sum, or a sum carried over."""
        known = {"description": words}
        if amount is not None:
            known["amount"] = known["net"] = self._money(amount)
        return self._line([known.get(name, []) for name in self.columns], self.bold, self.ruling)

    def _item(self, index: int, named: Style, detail: Style) -> Block:
        bill, wide = self.bill, self.columns.index("description")
        cells, room = self._texts(self.cells[index], self.style, self.aligns), self.widths[wide] - 2 * self.pad[0]
        lines = [self.theme.text(self.cells[index][wide], room, named)]
        while bill.maybe(self.details / len(lines) ** 2):
            lines.append(self.theme.text(bill.say("value.detail"), room, detail))
        cells[wide] = stack(lines)
        ruling = self.ruling._replace(fill=243) if self.banded and index % 2 else self.ruling
        return row(cells, self.widths, self.aligns, self.pad, ruling, self.drop)

    def rows(self) -> list[ItemRow]:
        bill, rng, items = self.bill, self.theme.rng, self.bill.sale.items
        named = self.bold if self.details and bill.maybe(0.4) else self.style
        detail = replace(self.style, size=self.style.size * rng.choice([1, 0.85]), grey=rng.choice([0, 100]))
        starts = [0, rng.randint(1, len(items) - 1)] if len(items) > 2 and bill.maybe(0.12) else []
        summed, rows, part = bill.maybe(0.5), [], ZERO
        for index, item in enumerate(items):
            if index in starts:
                rows.append(ItemRow(self.remark(bill.say("heading.section"))))
            rows.append(ItemRow(self._item(index, named, detail), item.amount))
            part += item.amount
            if starts and summed and index + 1 in (starts[1], len(items)):
                rows.append(ItemRow(self.remark(bill.say("sum.section"), part)))
                part = ZERO
        if self.ruling != BARE and len(items) < 7 and bill.maybe(0.25):
            # A template's unused rows, in some of which a formula shows a zero.
            zeros: list[Text] = [[], [], [], self._money(ZERO), ["-"]]
            zero = rng.choice(zeros)
            blank: list[Text] = [zero if name == "amount" else [" "] for name in self.columns]
            rows += [ItemRow(self._line(blank, self.style, self.ruling)) for _ in range(rng.randint(1, 7))]
        if self.sums:
            rows.append(ItemRow(self._line(self.sums, self.bold, self.ruling._replace(above=True))))
        elif self.ruling.sides or bill.maybe(0.5):
            rows[-1].block.put(row([Block()], [self.theme.width], ["left"], (0, 1), CellStyle(above=True)), 0,
                               rows[-1].block.height)  # fmt: skip
        return rows
