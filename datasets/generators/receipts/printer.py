"""One till's wording and habits of print.

The parts of a receipt compose plain strings. A tagged value stands in them as one private-use character, which
`ReceiptPrinter.text` turns back into pieces. In a line, a tab parts cells, `~` parts a caption from its value, and a
leading `^` centres, `!` stresses and `=` alone divides.
"""

import datetime as dt
import random
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path

from seetell.datasets.generators.commerce import choose_formatter, expand, invent_word, load_patterns, make_company
from seetell.datasets.generators.commerce.parties import local_text
from seetell.datasets.generators.commerce.sale import make_price
from seetell.datasets.generators.commerce.wording import capitals, language_file, pattern_of
from seetell.datasets.generators.receipts.purchase import FOOD, Purchase
from seetell.datasets.generators.receipts.roll import Align, Cell, PaperRoll, Text
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Piece, Tag

LAYOUTS = Path(__file__).with_name("layouts.toml")
FIRST_EMBEDDED = 0xE000
EMBEDDED = re.compile("([\ue000-\uf8ff])")
KEPT = re.compile("([\n\t\ue000-\uf8ff])")
ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
LOCAL_WORDING = 0.75  # how often a region's own phrase wins over its language's


class ReceiptPrinter:
    def __init__(self, rng: random.Random, purchase: Purchase, roll: PaperRoll) -> None:
        self.rng, self.purchase, self.roll = rng, purchase, roll
        self.market, self.sale = purchase.market, purchase.sale
        self.food = purchase.trade in FOOD
        self.vendor = make_company(rng, self.market, purchase.trade)
        self.format = choose_formatter(rng, self.market)
        language = self.market.language if self.usually("local_words") else "en"
        self.slots: dict[str, Callable[[], str]] = {}
        self._language, self._own = language, language_file(language)["receipt"]
        self._regional = self._own.get(purchase.habits["region"] if language == "en" else self.market.country, {})
        if self.maybe(0.04) and self.market.language == "en":
            self.format = replace(self.format, date_form=self.say("<odd_date>"))
        self._embedded: list[tuple[str, Tag | None]] = []
        self.capitals = self.maybe(0.36)
        self.caption_capitals = self.maybe(0.25)
        self.accents = self.maybe(0.8)
        self.bare_cents = self.market.language == "en" and self.maybe(0.06)  # ".99"
        self.whole_numbers = self.maybe(0.025)  # "12" for 12.00
        self.unknown_language = self.maybe(0.012)  # captions in a language that the model does not know
        self.separator = rng.choice([": ", ": ", ": ", ": ", ":", ":", " : ", " : ", " ", " ", ":  "])
        if "：" in self.market.colons and self.maybe(0.5):
            self.separator = "："
        self.currency_on_all = self.usually("currency_on_all")
        self.flags = self.say("<flags>").split(",")  # by tax rate from the highest; the last is for none
        self.name_tagged = True  # whether the trading name counts as the vendor's
        self.slots = self._slots()

    def _slots(self) -> dict[str, Callable[[], str]]:
        rng, moment, vendor = self.rng, self.purchase.moment, self.vendor
        tax_name = expand(rng, self.market.tax_name)
        card_digits = expand(rng, "[####]")
        number = expand(rng, self._pattern("serial"), lambda form: moment.strftime("%" + "%".join(form)))

        @cache
        def brand() -> str:
            """The name over the door, which may not be the company's."""
            other = not self.name_tagged and self.maybe(0.5)
            return make_company(rng, self.market, self.purchase.trade).name if other else vendor.name

        def near(days: int) -> str:
            return self.embed(self.format.date(moment + dt.timedelta(days), None))

        def clock(minutes: int) -> str:
            return self.embed(self.format.time(moment + dt.timedelta(minutes=minutes), None))

        return {
            "date": lambda: self.embed(self.format.date(moment)),
            "other_date": lambda: self.embed(choose_formatter(rng, self.market).date(moment)),
            "time": lambda: self.embed(self.format.time(moment)),
            "weekday": lambda: self.format.weekday(moment, self.maybe(0.3)),
            "later": lambda: near(rng.choice([7, 14, 30, 30, 60, 90, rng.randint(2, 400)])),
            "earlier": lambda: near(-rng.randint(1, 20)),
            "clock": lambda: clock(-rng.randint(3, 200)),
            "number": lambda: self.tag(number, "document_number"),
            "name": lambda: self.tag(vendor.name, "vendor_name" if self.name_tagged else None),
            "customer_number": lambda: self.tag(expand(rng, "[%####]|[%######]|[00%#####]"), "customer_number"),
            "brand": brand,
            "legal_name": lambda: self.tag(vendor.legal_name, "vendor_name"),
            "phone": lambda: self.tag(vendor.phone, "vendor_phone"),
            "other_phone": lambda: expand(rng, self.market.phone),
            "tax_id_caption": lambda: self.tag(vendor.tax_id_caption, "caption.vendor_tax_id"),
            "tax_id": lambda: self.tag(vendor.tax_id, "vendor_tax_id"),
            "last4": lambda: self.tag(card_digits, "card_last4"),
            "web": lambda: vendor.web,
            "email": lambda: vendor.email,
            "person": lambda: local_text(rng, self.market, self._pattern("staff")),
            "prose": lambda: local_text(rng, self.market, "<sentence>"),
            "town": lambda: local_text(rng, self.market, "<city>"),
            "year": lambda: str(rng.randint(1950, 2001)),
            "tax_name": lambda: tax_name,
            "sign": lambda: self.embed(self.format.currency()),
            "iso": lambda: self.embed(self.format.currency(code=True)),
            "price": lambda: self.money(make_price(rng, self.market, rng.lognormvariate(1.5, 1.2)), currency=True),
            "figure": lambda: self.money(make_price(rng, self.market, rng.lognormvariate(1.5, 1.2))),
        }

    def maybe(self, probability: float) -> bool:
        return self.rng.random() < probability

    def usually(self, habit: str) -> bool:
        return self.maybe(self.purchase.habits[habit])

    def _pattern(self, key: str) -> str:
        if "." in key:  # one of the phrases that offices use too
            return pattern_of(self._language, key)
        if key in self._regional and self.maybe(LOCAL_WORDING):
            return self._regional[key]
        return self._own.get(key) or load_patterns(LAYOUTS).get(key) or pattern_of(self._language, f"receipt.{key}")

    def say(self, pattern: str, **values: str) -> str:
        """Expand a pattern. `<c.total>` is the phrase `total` tagged as that field's caption."""

        def resolve(key: str) -> str:
            if key in values:
                return values[key]
            if key.startswith("c."):
                return self.caption(expand(self.rng, self._pattern("c_" + key[2:]), resolve), key[2:])
            if key in self.slots:
                return self.slots[key]()
            return expand(self.rng, self._pattern(key), resolve)

        return expand(self.rng, pattern, resolve)

    def embed(self, pieces: Sequence[Piece]) -> str:
        embedded = ""
        for piece in pieces:
            if isinstance(piece, str):
                embedded += piece
            else:
                embedded += chr(FIRST_EMBEDDED + len(self._embedded))
                self._embedded.append(piece)
        return embedded

    def tag(self, words: str, name: str | None, row: int | None = None) -> str:
        """Tag the words, around line breaks and any values that are already embedded among them."""
        tag = Tag(name, row) if name else None
        return self.embed([part if n % 2 else (part, tag) for n, part in enumerate(KEPT.split(words)) if part])

    def caption(self, words: str, name: str | None) -> str:
        if self.unknown_language:
            words = re.sub(r"[^\W\d]{3,}", lambda word: invent_word(random.Random(word[0] + self.vendor.name)), words)
        return self.tag(capitals(words) if self.caption_capitals else words, name and f"caption.{name}")

    def money(
        self, value: Decimal, name: str | None = None, row: int | None = None,
        currency: bool | None = None, decimals: int | None = None,
    ) -> str:  # fmt: skip
        if self.whole_numbers and not value % 1:
            decimals = 0
        pieces = self.format.amount(value, name, row, self.currency_on_all if currency is None else currency, decimals)
        if self.bare_cents and abs(value) < 1:
            pieces = [p if isinstance(p, str) else (p[0].replace("0.", "."), p[1]) for p in pieces]
        return self.embed(pieces)

    def text(self, line: str) -> Text:
        if not line:
            return []
        pieces = []
        for index, part in enumerate(EMBEDDED.split(line.replace("~", self.separator))):
            words, tag = self._embedded[ord(part) - FIRST_EMBEDDED] if index % 2 else (part, None)
            if self.capitals and not (tag and tag.value):
                words = capitals(words)
            if not self.accents and not words.isascii():
                words = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", words)))
            if words:
                pieces.append((words, tag))
        return pieces

    def show(self, block: str, align: Align = "left", style: Style | None = None) -> None:
        """Print lines that `say` has expanded."""
        roll = self.roll
        for line in filter(None, block.split("\n")):
            if line == "=":
                roll.divide()
                continue
            own_style = roll.emphasis() if line[0] == "!" else style
            cells = [self.text(cell) for cell in line.lstrip("!^").split("\t")]
            if len(cells) == 1:
                roll.paragraph(cells[0], "centre" if line[0] in "!^" else align, own_style)
                continue
            last = len(cells) - 1
            placed = [Cell(cell, roll.width * n / last, "centre" if n else "left") for n, cell in enumerate(cells)]
            roll.row(placed, own_style)

    def print_phrase(self, pattern: str, align: Align = "left", **values: str) -> None:
        self.show(self.say(pattern, **values), align)
