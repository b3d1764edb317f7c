"""The sums under the items, and the table of taxes."""

from dataclasses import replace
from decimal import Decimal

from seetell.core.values.words import UNSPACED
from seetell.datasets.generators.commerce.sale import ZERO, money
from seetell.datasets.generators.commerce.wording import pattern_of
from seetell.datasets.generators.invoices.blocks import BARE, BOXED, Align, Block, CellStyle, Text, plain, stack
from seetell.datasets.generators.invoices.look import Look, Pair

ALIGNS: dict[tuple[Align, Align], int] = {("left", "right"): 5, ("right", "right"): 4, ("left", "left"): 1}


def spell(number: int, numerals: list[str]) -> list[str]:
    """A whole number in words, place by place."""
    for unit, name in (1000, numerals[19]), (100, numerals[18]):
        if number >= unit:
            return [*spell(number // unit, numerals), name, *spell(number % unit, numerals)]
    tens, ones = divmod(number, 10)
    return [numerals[8 + tens]] * bool(tens) + [numerals[ones - 1]] * bool(ones)


class Totals:
    def __init__(self, look: Look, signs: bool) -> None:
        """`signs` says whether the items' amounts had currency signs."""
        self.look, self.deal, self.sale = look, look.deal, look.deal.sale
        deal = look.deal
        self.signs = deal.chance(0.92 if signs else 0.4)
        self.percent = deal.rng.choice([None, None, None, 2, 1]), deal.rng.choice(["%", "%", " %"])
        share = 0.5 if len(self.sale.taxes) > 1 else 0.06 if deal.language in ("en", "de") else 0.25
        self.tabled = not deal.untaxed and deal.chance(share)
        self.zeros = deal.chance(0.12)  # a template that prints every line, used or not

    def _money(self, value: Decimal, name: str | None = None, row: int | None = None) -> Text:
        return self.deal.amount(value, name, row, self.signs)

    def _rate(self, row: int) -> Text:
        return self.deal.format.rate(self.sale.taxes[row].rate, "tax.rate", row, *self.percent)

    def _pair(self, name: str, value: Decimal, key: str | None = None) -> Pair:
        return Pair(self.look.caption(f"sum.{key or name}", name), self._money(value, name))

    def _aside(self, key: str, value: Decimal) -> Pair:
        return self.look.aside(f"sum.{key}", self._money(value))

    def _before_tax(self) -> list[Pair]:
        deal, sale, look = self.deal, self.sale, self.look
        extras = []
        if sale.discount or (self.zeros and deal.chance(0.6)):
            pair = self._pair("discount", -sale.discount if deal.chance(0.6) else sale.discount)
            if sale.discount_rate and deal.chance(0.7):
                rate = deal.format.rate(sale.discount_rate)
                pair = pair._replace(caption=[*pair.caption, *deal.rng.choice([[" ", *rate], [" (", *rate, ")"]])])
            extras.append(pair)
        if sale.shipping or (self.zeros and deal.chance(0.6)):
            extras.append(self._pair("shipping", sale.shipping))
        if sale.service_charge:
            extras.append(self._pair("service_charge", sale.service_charge))
        if sale.tax_included:
            return [self._aside("before_discount", sale.items_total), *extras] if extras else []
        if sale.net != sale.items_total and deal.chance(0.3 if deal.language == "en" else 0.7):
            net = self._pair("subtotal", sale.net, "after_discount" if sale.discount else None)
            return [self._aside("before_discount", sale.items_total)] * deal.chance(0.8) + [*extras, net]
        if not extras and deal.chance(0.5 if deal.untaxed else 0.04):
            return []
        if self.zeros and deal.chance(0.4):
            extras.append(look.aside("sum.other", self._money(ZERO)))
        return [self._pair("subtotal", sale.items_total, "before_discount" if sale.discount else None), *extras]

    def taxes(self) -> list[Pair]:
        deal, sale, look = self.deal, self.sale, self.look
        single = len(sale.taxes) == 1
        if deal.untaxed and deal.chance(0.65):
            return []
        if (
            not sale.tax_included
            and not deal.tax_names
            and deal.chance(0.75 if self.tabled else 0.3 if single else 0.1)
        ):
            rate = (
                [Pair(look.caption("sum.tax_rate", "tax.rate"), self._rate(0))] if single and deal.chance(0.3) else []
            )
            return [*rate, self._pair("tax", sale.tax)]
        phrase, pairs = deal.pick("sum.tax_included" if sale.tax_included else "sum.tax_at"), []
        name = "tax" if single else "tax.amount"
        for row, line in enumerate(sale.taxes):
            values: dict[str, Text] = {"rate": self._rate(row), "base": self._money(line.base, "tax.base", row),
                      "tax_name": [deal.tax_names[row] if deal.tax_names else deal.tax_name]}  # fmt: skip
            caption = look.announce(deal.fill(phrase, **values), name)
            pairs.append(Pair(caption, self._money(line.amount, name, None if single else row)))
        if not single and deal.chance(0.3):
            pairs.append(self._pair("tax", sale.tax, "tax_sum"))
        return pairs

    def _total(self) -> Pair:
        deal = self.deal
        key = {"invoice": "total", "proforma": "total", "credit_note": "credit_total"}.get(deal.kind, "any_total")
        key = "new_charges" if deal.previous and deal.chance(0.7) else key
        amount = deal.amount(deal.total, deal.total_name, sign=self.signs or deal.chance(0.6))
        if len(deal.format.sign) == 1 and deal.format.sign_first and deal.chance(0.08):
            amount += [" ", *deal.value("currency")]
        return Pair(self.look.caption("sum.payable" if deal.asks else f"sum.{key}", "total"), amount, deal.chance(0.85))

    def pairs(self) -> list[Pair]:
        deal, sale = self.deal, self.sale
        pairs, taxes = self._before_tax(), self.taxes()
        if not pairs and not taxes and not deal.has_balance and not sale.rounding and deal.chance(0.15):
            return [self._total()._replace(caption=[])]  # a bare sum under the column
        if deal.extra(0.04):
            count = deal.format.number(sum((item.quantity for item in sale.items), ZERO))
            pairs.insert(0, self.look.aside("sum.quantity", count))
        if sale.tax_included and deal.chance(0.6):
            taxes.insert(0 if deal.chance(0.7) else len(taxes), self._pair("subtotal", sale.net))
        after = sale.tax_included and deal.chance(0.65)
        pairs += [] if after else taxes
        if sale.rounding:
            pairs.append(self._pair("rounding", sale.rounding))
        pairs += [self._total(), *taxes] if after else [self._total()]
        if deal.withheld:
            pairs.append(self._aside("withheld", -deal.withheld))
        if deal.previous:
            earlier = [self._pair("previous_balance", deal.previous)]
            earlier += [self._aside("amount_paid", -deal.settled)] * bool(deal.settled or deal.chance(0.3))
            pairs = [*earlier, *pairs] if deal.chance(0.55) else [*pairs, *earlier]
        if (deal.paid and (deal.has_balance or deal.chance(0.7))) or (
            deal.has_balance and not deal.previous and deal.chance(0.5)
        ):
            pairs.append(self._pair("amount_paid", -deal.paid if deal.has_balance and deal.chance(0.35) else deal.paid))
        if deal.has_balance:
            pairs.append(self._pair("amount_due", deal.due)._replace(strong=deal.chance(0.85)))
        return pairs + self._converted() * deal.converts

    def _converted(self) -> list[Pair]:
        """The tax, the total or both, repeated in another currency. These amounts are no fields."""
        deal, rng, look = self.deal, self.deal.rng, self.look
        rate = Decimal(rng.randint(6000, rng.choice([14000, 250000]))) / 10000
        form, signed = replace(deal.format, sign=deal.other_currency, sign_spaced=True), deal.chance(0.6)

        def amount(value: Decimal) -> Text:
            return [plain(form.amount(money(deal.market, value * rate), currency=signed))]

        def repeated(key: str, value: Decimal) -> Pair:
            return Pair([plain(look.caption(key)), rng.choice([" {}", " ({})"]).format(form.sign)], amount(value))

        tax = [repeated("sum.tax_sum", self.sale.tax)] * bool(self.sale.tax)
        total = [look.aside("sum.converted", amount(deal.total))]
        sums = rng.choice([tax, tax, total, total, [repeated("sum.after_discount", self.sale.net), *tax, *total]])
        return [look.aside("sum.exchange_rate", deal.format.number(rate))] * deal.chance(0.7) + sums

    def block(self, width: float, across: bool) -> Block:
        look, rng, pairs = self.look, self.look.rng, self.pairs()
        if across:
            return look.strip(pairs, width)
        if self.deal.chance(0.07):
            return look.listed(pairs, width, rng.choice(["right", "right", "left"]), rng.choice([look.body, look.bold]))
        dress = rng.choice([BARE] * 5 + [BOXED, CellStyle(below=True, grey=180)])
        heavy = rng.choice([dress, dress, dress._replace(above=True), dress._replace(fill=look.shade)])
        style = look.bold if self.deal.chance(0.7) else look.large(1.05, 1.4)
        aligns = rng.choices(list(ALIGNS), list(ALIGNS.values()))[0]
        slack = 1 if width == look.width else rng.uniform(0.1, 1)
        return look.columns(pairs, width, aligns, dress, slack, (style, heavy))

    def tax_table(self, width: float) -> Block:
        deal, sale, look = self.deal, self.sale, self.look
        if deal.tax_names and deal.chance(0.5):
            return self._taxes_side_by_side(width)
        columns = deal.rng.choice([["rate", "base", "tax_amount"], ["base", "rate", "tax_amount"]])
        columns += ["gross"] * (not deal.tax_names and deal.chance(0.4))
        names = {"rate": "tax.rate", "base": "tax.base", "tax_amount": "tax.amount"}
        rows = [[look.caption(f"column.{column}", names.get(column)) for column in columns]]
        for row, line in enumerate(sale.taxes):
            named: Text = [deal.tax_names[row], " "] if deal.tax_names else []
            cells = {"rate": named + self._rate(row), "base": self._money(line.base, "tax.base", row),
                     "tax_amount": self._money(line.amount, "tax.amount", row),
                     "gross": self._money(line.base + line.amount)}  # fmt: skip
            rows.append([cells[column] for column in columns])
        if columns[0] == "rate" and not deal.tax_names and deal.chance(0.35):
            gross = self._money(deal.total, "total") if not sale.rounding else self._money(sale.net + sale.tax)
            sums = [look.caption("sum.section"), self._money(sale.net), self._money(sale.tax, "tax"), gross]
            rows.append(sums[: len(columns)])
        heading = look.caption("heading.taxes") if deal.chance(0.5) else []
        return stack([look.text(heading, width, look.bold), look.across(rows, width)])

    def _taxes_side_by_side(self, width: float) -> Block:
        """One row for the taxed amount, with a pair of columns for each tax that falls on it."""
        look, sale = self.look, self.sale
        cells = [(look.caption("column.base", "tax.base"), self._money(sale.taxes[0].base, "tax.base", 0))]
        for row, (name, line) in enumerate(zip(self.deal.tax_names, sale.taxes, strict=True)):
            cells.append((look.announce([name, " %"], "tax.rate"), self._rate(row)))
            cells.append((look.announce([name], "tax.amount"), self._money(line.amount, "tax.amount", row)))
        if self.deal.chance(0.6):
            cells.append((look.caption("sum.tax_sum", "tax"), self._money(sale.tax, "tax")))
        return look.across([list(line) for line in zip(*cells, strict=True)], width)

    def in_words(self) -> Text:
        deal = self.deal
        numerals = pattern_of(deal.language, "value.numerals")
        if (
            not numerals
            or abs(deal.total) > 1e6
            or not deal.chance(0.03 if deal.market.country in ("US", "GB") else 0.3)
        ):
            return []
        words = (
            ("" if UNSPACED.search(numerals) else " ")
            .join(spell(int(abs(deal.total)), numerals.split()))
            .replace("_", " ")
        )
        cents = f" {int(abs(deal.total) * 100 % 100):02}/100" if deal.chance(0.5) else ""
        return [plain(self.look.caption("sum.in_words")), ": ", words + cents]
