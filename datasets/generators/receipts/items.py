"""The item lines. A layout from layouts.toml gives each item's rows and cells; the columns fit themselves to them."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from seetell.datasets.generators.commerce import Item, expand, load_patterns
from seetell.datasets.generators.commerce.goods import goods_text
from seetell.datasets.generators.commerce.sale import money
from seetell.datasets.generators.receipts.printer import LAYOUTS, ReceiptPrinter
from seetell.datasets.generators.receipts.purchase import FOOD, Purchase, pick
from seetell.datasets.generators.receipts.roll import Cell, Text

SLOT = re.compile(r"<(\w)>")
COLUMNS = {
    "d": "description", "q": "quantity", "p": "unit_price", "a": "amount", "c": "code", "u": "unit",
    "x": "discount", "r": "tax_rate",
}  # fmt: skip
CASES: list[Callable[[str], str]] = [str, str, str, str.upper, str.upper, str.upper, str.title, str.capitalize]
LOOSE = "\v"  # starts a cell that sets no column's width, and runs on to the next cell in its row


@dataclass(frozen=True)
class ItemLayout:
    one: str  # the rows of an item whose quantity is one
    many: str
    weighed: str

    @property
    def columns(self) -> int:
        return self.one.split("\n")[0].count("\t") + 1


def choose_layout(rng: random.Random, purchase: Purchase) -> ItemLayout:
    layouts = load_patterns(LAYOUTS)
    family = pick(rng, purchase.habits["food_layouts" if purchase.trade in FOOD else "shop_layouts"])
    if purchase.trade == "fuel" and rng.random() < 0.6:
        family = "fuel"
    forms = rng.choice(layouts["items"][family])
    known: dict[str, str] = {}

    def resolve(key: str) -> str:
        if len(key) == 1:
            return f"<{key}>"
        return known.get(key) or known.setdefault(key, expand(rng, layouts[key], resolve))

    known["one"] = expand(rng, forms[0], resolve)
    many = forms[-1] if len(forms) > 1 else "<one>"
    weighed = many.replace("<times>", "<weight>")
    return ItemLayout(known["one"], expand(rng, many, resolve), expand(rng, weighed, resolve))


class _ItemFormatter:
    """Fills a layout in, by habits that hold for the whole receipt."""

    def __init__(self, printer: ReceiptPrinter, layout: ItemLayout) -> None:
        self.printer, self.layout, rng = printer, layout, printer.rng
        rates = sorted({item.tax_rate for item in printer.sale.items}, reverse=True)
        self.flags = dict(
            zip(rates, (printer.flags[-1 if not rate else n] for n, rate in enumerate(rates)), strict=True)
        )
        flagged = printer.maybe(0.15 if printer.food and printer.market.country != "MY" else 0.55)
        self.flag_place = rng.choice(["after"] * 7 + ["glued", "glued", "before", "first"]) if flagged else None
        self.case = rng.choice(CASES)
        self.longest = rng.choice([12, 16, 18, 20, 24, 99, 99, 99, 99, 99])
        self.quantity_decimals = rng.choice([1, 2, 3]) if layout.columns > 2 and printer.maybe(0.12) else None
        self.price_decimals = rng.choice([3, 4]) if layout.columns > 2 and printer.maybe(0.03) else None
        if printer.purchase.trade == "fuel" and printer.market.decimals:
            self.price_decimals = 3
        self.currency = printer.currency_on_all and printer.maybe(0.85)
        self.price_currency = self.currency and printer.maybe(0.6)
        self.modifiers = rng.choice([0, 0, 0.2, 0.5]) if printer.food else 0
        self.priced_modifiers = printer.maybe(0.12)  # at nothing
        self.remarks = rng.choice([0, 0, 0, 0, 0.2, 0.6]) if not printer.food else 0
        self.bullet = printer.say("<bullet>")
        self.signed = printer.maybe(0.85)
        self.inline_discounts = printer.maybe(0.15)
        self.groups = printer.maybe(0.07)
        cells = next(row.split("\t") for row in layout.one.split("\n") if "<a>" in row)
        self.amount_column = next(n for n, cell in enumerate(cells) if "<a>" in cell)
        cells = next(row.split("\t") for row in layout.one.split("\n") if "<d>" in row)
        self.name_column = next(n for n, cell in enumerate(cells) if "<d>" in cell)

    def cell(self, slot: str, item: Item, row: int, name: str, form: str) -> str:
        printer, column = self.printer, f"item.{COLUMNS.get(slot)}"
        match slot:
            case "d":
                return name
            case "q":
                decimals = None if item.measured else self.quantity_decimals
                return printer.embed(printer.format.number(item.quantity, column, row, decimals))
            case "p":
                return printer.money(item.unit_price, column, row, self.price_currency, self.price_decimals)
            case "a":
                amount = printer.money(item.amount if "<x>" in form else item.gross, column, row, self.currency)
                return amount + self.flags[item.tax_rate] * (self.flag_place == "glued")
            case "x":
                return printer.money(item.discount, column, row, False)
            case "r":
                return printer.embed(printer.format.rate(item.tax_rate, column, row))
            case "c" | "u":
                return printer.tag(item.code if slot == "c" else item.unit, column, row)
            case "v":
                return item.unit
            case "e":  # a second unit price, without tax
                return printer.money(
                    money(printer.market, item.unit_price * 100 / (100 + item.tax_rate)), currency=False
                )
        return str(row + 1)

    def with_flag(self, cells: list[str], flag: str) -> list[str]:
        if self.flag_place in ("after", "before", "first"):
            cells.insert(
                {"after": self.amount_column + 1, "before": self.amount_column, "first": 0}[self.flag_place], flag
            )
        return cells

    def note_row(self, words: str, amount: str = "") -> list[str]:
        """A row under an item."""
        cells = [""] * self.layout.columns
        cells[self.amount_column] = amount
        cells[self.name_column if self.name_column != self.amount_column else 0] = LOOSE + words
        return self.with_flag(cells, "")

    def headings(self) -> list[list[str]]:
        printer, rows = self.printer, []
        for line in self.layout.one.split("\n"):
            cells = []
            for cell in line.split("\t"):
                slots = [
                    slot for slot in SLOT.findall(cell) if slot not in "nv" and (slot != "u" or printer.maybe(0.4))
                ]
                names = [COLUMNS.get(slot) for slot in slots]
                words = [
                    printer.caption(printer.say(f"<h_{name or 'unit_price'}>"), name and f"item.{name}")
                    for name in names
                ]
                cells.append(LOOSE * ("d" in slots) + " ".join(words))
            rows.append(
                self.with_flag(cells, printer.say("{||<h_flag>}") * ("<a>" in line and self.flag_place == "after"))
            )
        if len(rows) > 1 and printer.maybe(0.65):
            return [[next((cell for cell in column if cell), "") for column in zip(*rows, strict=True)]]
        return rows

    def rows(self, row: int, item: Item, kind: str) -> list[list[str]]:
        printer, layout, rows = self.printer, self.layout, []
        words = printer.say("<deposit>") if kind == "deposit" else item.description
        words = self.case(words)[: self.longest].strip()
        name = printer.tag(words, "item.description", row)
        if self.groups and kind == "item" and (row == 0 or printer.maybe(0.35)):
            rows.append(self.note_row(printer.say("<course>" if printer.food else "<department>")))
        if kind == "void":
            rows.append(self.note_row(printer.say("<void>")))
        if kind == "add_on" and printer.maybe(0.7):
            return [
                self.note_row(
                    self.bullet.rstrip("1x ").ljust(2) + name,
                    printer.money(item.gross, "item.amount", row, self.currency),
                )
            ]
        form = layout.weighed if item.measured else layout.one if abs(item.quantity) == 1 else layout.many
        for line in form.split("\n"):
            cells = []
            for cell in line.split("\t"):
                loose = "<d>" in cell or (len(SLOT.findall(cell)) > 1 and cell not in layout.one)
                cells.append(LOOSE * loose + SLOT.sub(lambda slot: self.cell(slot[1], item, row, name, form), cell))
            rows.append(self.with_flag(cells, self.flags[item.tax_rate] * ("<a>" in line)))
        if item.discount and "<x>" not in form:
            rows += self.discount(row, item)
        while printer.maybe(self.modifiers):
            extra = goods_text(printer.rng, printer.market, "<modifier>|<modifier>|<modifier>|<drink>|<word>")
            extra = self.bullet + self.case(extra) + printer.say(" (<figure>)") * printer.maybe(0.04)
            rows.append(self.note_row(extra, printer.money(Decimal(0), currency=False) * self.priced_modifiers))
        if not item.discount and printer.maybe(self.remarks):
            saved = money(printer.market, abs(item.gross) * Decimal(printer.rng.randint(5, 40)) / 100)
            values = {"was": printer.money(abs(item.gross) + saved), "less": printer.money(saved)}
            rows += [self.note_row("  " + line) for line in printer.say("<remark>", **values).split("\n")]
        return rows

    def discount(self, row: int, item: Item) -> list[list[str]]:
        printer = self.printer
        words = "  " + printer.caption(printer.say("<coupon>"), "item.discount")
        if item.discount_rate and printer.maybe(0.6):
            words += printer.say("{ | | @}") + printer.embed(printer.format.rate(item.discount_rate))
        off = printer.money(-item.discount if self.signed else item.discount, "item.discount", row, self.currency)
        return [self.note_row(f"{words} {off}") if self.inline_discounts else self.note_row(words, off)]


def _clip(printer: ReceiptPrinter, text: Text, room: float) -> Text:
    """Cut a closing description short, as tills do."""
    *start, (words, tag) = text
    while len(words) > 6 and printer.roll.measure([*start, (words, tag)]) > room:
        words = words[:-1]
    return [*start, (words.rstrip(), tag)]


def print_items(printer: ReceiptPrinter, layout: ItemLayout) -> float:
    """Returns the x at which the amounts end."""
    rng, roll, formatter = printer.rng, printer.roll, _ItemFormatter(printer, layout)
    probability = printer.purchase.habits["headings"]
    heads = formatter.headings() if printer.maybe(probability * 0.6 if layout.columns < 3 else probability**0.6) else []
    pairs = enumerate(zip(printer.sale.items, printer.purchase.kinds, strict=True))
    blocks = [heads, *(formatter.rows(row, item, kind) for row, (item, kind) in pairs)]
    texts = [
        [[(cell[:1] == LOOSE, printer.text(cell.lstrip(LOOSE))) for cell in row] for row in block] for block in blocks
    ]

    shifted = formatter.flag_place in ("first", "before")
    amount_column, name_column = (
        formatter.amount_column + shifted,
        formatter.name_column + (formatter.flag_place == "first"),
    )
    columns = list(zip(*(row for block in texts for row in block), strict=True))
    widths = [max((roll.measure(text) for loose, text in column if not loose), default=0) for column in columns]
    indent = roll.pitch * rng.choice([0, 0, 0, 0, 1, 2]) * (layout.columns < 4)
    slack = roll.width - indent * rng.choice([1, 2]) - sum(widths) - roll.pitch * (len(widths) - 1)
    beside = any(
        "<d>" in line and line.partition("<d>")[2].partition("\t")[2].strip("\t") for line in layout.one.split("\n")
    )
    spare = min(max(0, slack - 16 * roll.pitch) / len(widths), roll.pitch * rng.choice([0, 1, 2]))
    if not beside:
        spare = max(0, slack) / max(1, len(widths) - 1) * rng.uniform(0.4, 1)
    starts = [indent]
    for column, width in enumerate(widths[:-1]):
        gap = roll.pitch + (0 if column == amount_column and formatter.flag_place else spare)
        starts.append(starts[-1] + width + gap)
    left_over = max(0, slack + indent + sum(widths[:-1]) + roll.pitch * (len(widths) - 1) - starts[-1])
    stretchy = name_column if name_column < amount_column else amount_column - 1
    starts = [start + left_over * (column > stretchy) for column, start in enumerate(starts)]
    probe = formatter.with_flag(
        ["".join(c) for c in zip(*(r.split("\t") for r in layout.one.split("\n")), strict=True)], ""
    )
    right = [bool(re.search("<[apxre]>", cell)) or (cell == "<q>" and printer.maybe(0.7)) for cell in probe]

    clip, low, apart = printer.maybe(0.45), printer.maybe(0.15), printer.maybe(0.06)
    hang = roll.pitch * rng.choice([0, 0, 1, 2])
    for number, block in enumerate(texts):
        for row in block:
            cells: list[Cell] = []
            more: list[list[Cell]] = []  # the rest of a wrapped description
            for column, (loose, text) in enumerate(row):
                if not text:
                    continue
                if not loose:
                    flush = right[column]
                    cells.append(Cell(text, starts[column] + widths[column] * flush, "right" if flush else "left"))
                    continue
                ends = [starts[n] - roll.pitch for n in range(column + 1, len(row)) if row[n][1]]
                room = max(9 * roll.pitch, min([*ends, roll.width]) - starts[column])
                if clip and text[-1][1] and text[-1][1].name == "item.description":
                    text = _clip(printer, text, room)
                first, *rest = roll.wrap(text, room) if number else [text]
                cells.append(Cell(first, starts[column]))
                more, kept = [[Cell(line, starts[column] + hang)] for line in rest] or more, len(cells)
            if more and low:
                cells, more[-1] = cells[:kept], more[-1] + cells[kept:]
            for line in cells, *more:
                roll.row(line)
        if number == 0 and block and printer.maybe(0.6):
            roll.rule()
        elif apart and block:
            roll.feed(0.6)
    return min(roll.width, starts[amount_column] + widths[amount_column])
