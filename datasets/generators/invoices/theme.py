"""One document's typography, and its ways of setting captions with their values."""

from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from seetell.datasets.generators.commerce import expand, invent_word
from seetell.datasets.generators.commerce.wording import capitals
from seetell.datasets.generators.invoices.bill import Bill
from seetell.datasets.generators.invoices.blocks import (
    BARE,
    BOXED,
    Align,
    Block,
    CellStyle,
    Text,
    joined,
    measure,
    row,
    stack,
    text,
)
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Tag
from seetell.datasets.rendering.typefaces import Kind, choose_face

A4, LETTER = (1240, 1754), (1275, 1650)  # px at 150 dpi
KINDS: dict[Kind, int] = {"sans": 77, "serif": 17, "mono": 6}


class Pair(NamedTuple):
    caption: Text
    value: Text
    strong: bool = False


class Theme:
    def __init__(self, bill: Bill) -> None:
        self.bill = bill
        self.rng = rng = bill.rng
        self.page = LETTER if bill.market.country in ("US", "CA", "MX") else A4
        self.margin = rng.uniform(55, 140)
        self.width = self.page[0] - self.margin - rng.uniform(max(55, self.margin - 40), self.margin)
        face = choose_face(rng, rng.choices(list(KINDS), list(KINDS.values()))[0])
        self.size = size = rng.uniform(17, 24)
        if (wide := Style(face, size).width("Invoice 1234") / 130) > 1:
            self.size = size = max(17, size / wide)
        self.body = Style(face, size, grey=rng.choice([0, 0, 0, 30, 60]))
        self.bold = replace(self.body, face=face.bold())
        self.small = replace(self.body, size=max(13, size * rng.uniform(0.7, 0.92)))
        self.label = rng.choice([self.body, self.body, self.bold, self.bold, replace(self.body, grey=105)])
        self.leading = rng.uniform(1.12, 1.5)
        self.gap = size * rng.uniform(0.8, 2.4)
        self.shade = rng.randint(205, 242)
        self.capitals = bill.maybe(bill.habits.capitals)
        self.colon = expand(rng, bill.habits.colons)

    def large(self, low: float, high: float) -> Style:
        return replace(self.bold if self.bill.maybe(0.75) else self.body, size=self.size * self.rng.uniform(low, high))

    def text(self, pieces: Text, width: float, style: Style | None = None, align: Align = "left") -> Block:
        return text(pieces, style or self.body, width, align, self.leading)

    def lines(self, lines: list[Text], width: float, style: Style | None = None, align: Align = "left") -> Block:
        return stack([self.text(line, width, style, align) for line in lines], align=align)

    def caption(self, key: str, name: str | None = None, row: int | None = None, **values: Text) -> Text:
        return self.as_caption(self.bill.say(key, **values), name, row)

    def as_caption(self, phrase: Text, name: str | None, row: int | None = None) -> Text:
        """The phrase as the caption of the field `name`. Values inside it keep their own tags."""
        tag = Tag(f"caption.{name}", row) if name else None
        pieces: Text = []
        for bare, run in groupby(phrase, lambda piece: isinstance(piece, str)):
            if bare:
                words = "".join(map(str, run))
                pieces.append((capitals(words) if self.capitals else words, tag))
            else:
                pieces += run
        return pieces

    def pair(self, name: str, value: Text | None = None, key: str | None = None) -> Pair:
        """A field under its own caption, or under the key's."""
        return Pair(self.caption(key or f"caption.{name}", name), value or self.bill.value(name))

    def untagged(self, key: str, value: Text) -> Pair:
        """A caption and value that are no field."""
        return Pair(self.caption(key), value)

    def custom(self, index: int) -> Pair:
        caption = self.caption("caption.custom", "custom", index)
        if self.bill.maybe(0.3):
            caption = [(invent_word(self.rng), Tag("caption.custom", index))]
        return Pair(caption, [(self.bill.pattern("custom"), Tag("custom", index))])

    def as_line(self, pair: Pair, colon: str | None = None) -> Text:
        if not pair.caption:
            return pair.value
        last = pair.caption[-1]
        if (last if isinstance(last, str) else last[0]).endswith("#") and self.bill.maybe(0.6):
            return [*pair.caption, self.rng.choice(["", " "]), *pair.value]
        colon = self.colon if colon is None else colon
        unspaced = colon == "：" or (colon and self.bill.maybe(0.04))  # The wide colon has its own space.
        return [*pair.caption, colon if unspaced else colon + " ", *pair.value]

    def listed(self, pairs: list[Pair], width: float, align: Align = "left", style: Style | None = None) -> Block:
        """Each value straight after its caption."""
        return self.lines([self.as_line(pair, self.colon or ":") for pair in pairs], width, style, align)

    def inline(self, pairs: list[Pair], width: float, align: Align = "left", style: Style | None = None) -> Block:
        separator = self.rng.choice([" | ", " - ", " · ", "     ", ", ", " • "])
        return self.text(joined(map(self.as_line, pairs), separator), width, style, align)

    def columns(
        self, pairs: list[Pair], width: float, aligns: tuple[Align, Align], ruling: CellStyle = BARE,
        slack: float = 0, strong: tuple[Style, CellStyle] | None = None, pad: float | None = None,
    ) -> Block:  # fmt: skip
        """Captions in one column and values in the next, widened by a share `slack` of the room that is left."""
        if not pairs:
            return Block()
        pad = self.size * 0.35 if pad is None else pad
        rise = self.size * self.rng.choice([0.15, 0.3] if ruling != BARE else [0, 0, 0.1, 0.3])
        colon = self.colon if ruling == BARE or self.bill.maybe(0.4) else ""
        heavy, heavy_ruling = strong or (self.bold, ruling)
        right = min(width * 0.6, max(measure(p.value, heavy if p.strong else self.body) for p in pairs) + 2 * pad + 1)
        captions = [[*pair.caption, colon] if pair.caption else [] for pair in pairs]
        room = width - right - 2 * pad
        left = [self.text(c, room, heavy if p.strong else self.label) for c, p in zip(captions, pairs, strict=True)]
        first = max(block.width for block in left) + 2 * pad
        spare = (width - first - right) * slack
        widths = first + spare * 0.6, right + spare * 0.4
        values = [self.text(p.value, right - 2 * pad, heavy if p.strong else self.body, aligns[1]) for p in pairs]
        return stack(
            row(cells, widths, aligns, (pad, rise), heavy_ruling if pair.strong else ruling)
            for pair, *cells in zip(pairs, left, values, strict=True)
        )

    def above(self, pairs: list[Pair], width: float, align: Align = "left") -> Block:
        """Each caption over its value, one under the other."""
        colon = self.rng.choice(["", self.colon])
        cells = [
            stack([self.text([*p.caption, colon], width, self.label, align), self.text(p.value, width, None, align)],
                  align=align)
            for p in pairs
        ]  # fmt: skip
        return stack(cells, self.size * self.rng.uniform(0.2, 0.7), align)

    def across(self, rows: list[list[Text]], width: float) -> Block:
        """A small table whose first row is its captions."""
        pad = self.size * 0.35
        needs = [max(measure(cell, self.bold) for cell in column) + 3 * pad for column in zip(*rows, strict=True)]
        spare = width - sum(needs)
        widths = [need + spare / len(needs) if spare > 0 else need * width / sum(needs) for need in needs]
        align: Align = self.rng.choice(["left", "left", "centre", "centre", "right"])
        head, rest = self.rng.choice(
            [(BARE, BARE), (BOXED, BOXED), (BOXED._replace(fill=self.shade), BOXED), (CellStyle(self.shade), BARE),
             (CellStyle(below=True), BARE)]
        )  # fmt: skip
        blocks = []
        for index, cells in enumerate(rows):
            style = self.body if index else self.label
            texts = [self.text(cell, room - 2 * pad, style, align) for cell, room in zip(cells, widths, strict=True)]
            blocks.append(row(texts, widths, [align] * len(cells), (pad, pad / 2), rest if index else head))
        return stack(blocks)

    def strip(self, pairs: list[Pair], width: float) -> Block:
        """Captions in a row over their values."""
        count = -(-len(pairs) // -(-len(pairs) * 170 // int(width))) if pairs else 1
        groups = [pairs[start : start + count] for start in range(0, len(pairs), count)]
        return stack(
            [self.across([[p.caption for p in g], [p.value for p in g]], width) for g in groups], self.size / 2
        )

    def pairs(self, pairs: list[Pair], width: float, align: Align = "left") -> Block:
        """Captions with their values, in any of the usual ways."""
        draw, rng = self.rng.random(), self.rng
        if draw < 0.25:
            return self.listed(pairs, width, align)
        if draw < 0.35 and len(pairs) < 7:
            return self.above(pairs, width, align)
        if draw < 0.43 and len(pairs) < 7 and width > 340:
            return self.strip(pairs, min(width, 230 * len(pairs) + 1))
        if draw < 0.46:
            return self.inline(pairs, width, align)
        ruling = rng.choice([BARE] * 7 + [BOXED, CellStyle(self.shade), CellStyle(below=True, grey=170)])
        ways: list[tuple[Align, Align]] = [
            ("left", "left"),
            ("left", "left"),
            ("left", "right"),
            ("right", align),
            ("right", "left"),
        ]
        return self.columns(pairs, min(width, 620), rng.choice(ways), ruling, rng.choice([0, 0.1, 0.3, 0.7]))

    def framed(self, block: Block, width: float, ruling: CellStyle = BOXED, align: Align = "left") -> Block:
        """The block must be `size` narrower than `width`."""
        return row([block], [width], [align], (self.size / 2, self.size / 3), ruling)
