"""The sums under the items, and the table of taxes."""

from dataclasses import replace
from decimal import Decimal

from seetell.core.values.words import UNSPACED
from seetell.datasets.generators.commerce.sale import ZERO, money
from seetell.datasets.generators.commerce.wording import pattern_of
from seetell.datasets.generators.invoices.blocks import BARE, BOXED, Align, Block, CellStyle, Text, plain, stack
from seetell.datasets.generators.invoices.theme import Pair, Theme

ALIGNS: dict[tuple[Align, Align], int] = {("left", "right"): 5, ("right", "right"): 4, ("left", "left"): 1}


def spell(number: int, numerals: list[str]) -> list[str]:
    """A whole number in words, place by place."""
    for unit, name in (1000, numerals[19]), (100, numerals[18]):
        if number >= unit:
            return [*spell(number // unit, numerals), name, *spell(number % unit, numerals)]
    tens, ones = divmod(number, 10)
    return [numerals[8 + tens]] * bool(tens) + [numerals[ones - 1]] * bool(ones)


class Totals:
    def __init__(self, theme: Theme, signs: bool) -> None:
        """`signs` says whether the items' amounts had currency signs."""
        self.theme, self.bill, self.sale = theme, theme.bill, theme.bill.sale
        bill = theme.bill
        self.signs = bill.maybe(0.92 if signs else 0.4)
        self.percent = bill.rng.choice([None, None, None, 2, 1]), bill.rng.choice(["%", "%", " %"])
        share = 0.5 if len(self.sale.taxes) > 1 else 0.06 if bill.language in ("en", "de") else 0.25
        self.tabled = not bill.untaxed and bill.maybe(share)
        self.zeros = bill.maybe(0.12)  # a template that prints every line, used or not

    def _money(self, value: Decimal, name: str | None = None, row: int | None = None) -> Text:
        return self.bill.amount(value, name, row, self.signs)

    def _rate(self, row: int) -> Text:
        return self.bill.format.rate(self.sale.taxes[row].rate, "tax.rate", row, *self.percent)

    def _pair(self, name: str, value: Decimal, key: str | None = None) -> Pair:
        return Pair(self.theme.caption(f"sum.{key or name}", name), self._money(value, name))

    def _untagged(self, key: str, value: Decimal) -> Pair:
        return self.theme.untagged(f"sum.{key}", self._money(value))

    def _before_tax(self) -> list[Pair]:
        bill, sale, theme = self.bill, self.sale, self.theme
        extras = []
        if sale.discount or (self.zeros and bill.maybe(0.6)):
            pair = self._pair("discount", -sale.discount if bill.maybe(0.6) else sale.discount)
            if sale.discount_rate and bill.maybe(0.7):
                rate = bill.format.rate(sale.discount_rate)
                pair = pair._replace(caption=[*pair.caption, *bill.rng.choice([[" ", *rate], [" (", *rate, ")"]])])
            extras.append(pair)
        if sale.shipping or (self.zeros and bill.maybe(0.6)):
            extras.append(self._pair("shipping", sale.shipping))
        if sale.service_charge:
            extras.append(self._pair("service_charge", sale.service_charge))
        if sale.tax_included:
            return [self._untagged("before_discount", sale.items_total), *extras] if extras else []
        if sale.net != sale.items_total and bill.maybe(0.3 if bill.language == "en" else 0.7):
            net = self._pair("subtotal", sale.net, "after_discount" if sale.discount else None)
            return [self._untagged("before_discount", sale.items_total)] * bill.maybe(0.8) + [*extras, net]
        if not extras and bill.maybe(0.5 if bill.untaxed else 0.04):
            return []
        if self.zeros and bill.maybe(0.4):
            extras.append(theme.untagged("sum.other", self._money(ZERO)))
        return [self._pair("subtotal", sale.items_total, "before_discount" if sale.discount else None), *extras]

    def taxes(self) -> list[Pair]:
        bill, sale, theme = self.bill, self.sale, self.theme
        single = len(sale.taxes) == 1
        if bill.untaxed and bill.maybe(0.65):
            return []
        if not sale.tax_included and not bill.tax_names and bill.maybe(0.75 if self.tabled else 0.3 if single else 0.1):
            rate = (
                [Pair(theme.caption("sum.tax_rate", "tax.rate"), self._rate(0))] if single and bill.maybe(0.3) else []
            )
            return [*rate, self._pair("tax", sale.tax)]
        phrase, pairs = bill.pick("sum.tax_included" if sale.tax_included else "sum.tax_at"), []
        name = "tax" if single else "tax.amount"
        for row, line in enumerate(sale.taxes):
            values: dict[str, Text] = {"rate": self._rate(row), "base": self._money(line.base, "tax.base", row),
                      "tax_name": [bill.tax_names[row] if bill.tax_names else bill.tax_name]}  # fmt: skip
            caption = theme.as_caption(bill.fill(phrase, **values), name)
            pairs.append(Pair(caption, self._money(line.amount, name, None if single else row)))
        if not single and bill.maybe(0.3):
            pairs.append(self._pair("tax", sale.tax, "tax_sum"))
        return pairs

    def _total(self) -> Pair:
        bill = self.bill
        key = {"invoice": "total", "proforma": "total", "credit_note": "credit_total"}.get(bill.kind, "any_total")
        key = "new_charges" if bill.previous and bill.maybe(0.7) else key
        amount = bill.amount(bill.total, bill.total_name, sign=self.signs or bill.maybe(0.6))
        if len(bill.format.sign) == 1 and bill.format.sign_first and bill.maybe(0.08):
            amount += [" ", *bill.value("currency")]
        return Pair(
            self.theme.caption("sum.payable" if bill.total_is_due else f"sum.{key}", "total"), amount, bill.maybe(0.85)
        )

    def pairs(self) -> list[Pair]:
        bill, sale = self.bill, self.sale
        pairs, taxes = self._before_tax(), self.taxes()
        if not pairs and not taxes and not bill.has_balance and not sale.rounding and bill.maybe(0.15):
            return [self._total()._replace(caption=[])]  # a bare sum under the column
        if bill.optional(0.04):
            count = bill.format.number(sum((item.quantity for item in sale.items), ZERO))
            pairs.insert(0, self.theme.untagged("sum.quantity", count))
        if sale.tax_included and bill.maybe(0.6):
            taxes.insert(0 if bill.maybe(0.7) else len(taxes), self._pair("subtotal", sale.net))
        after = sale.tax_included and bill.maybe(0.65)
        pairs += [] if after else taxes
        if sale.rounding:
            pairs.append(self._pair("rounding", sale.rounding))
        pairs += [self._total(), *taxes] if after else [self._total()]
        if bill.withheld:
            pairs.append(self._untagged("withheld", -bill.withheld))
        if bill.previous:
            earlier = [self._pair("previous_balance", bill.previous)]
            earlier += [self._untagged("amount_paid", -bill.settled)] * bool(bill.settled or bill.maybe(0.3))
            pairs = [*earlier, *pairs] if bill.maybe(0.55) else [*pairs, *earlier]
        if (bill.paid and (bill.has_balance or bill.maybe(0.7))) or (
            bill.has_balance and not bill.previous and bill.maybe(0.5)
        ):
            pairs.append(self._pair("amount_paid", -bill.paid if bill.has_balance and bill.maybe(0.35) else bill.paid))
        if bill.has_balance:
            pairs.append(self._pair("amount_due", bill.due)._replace(strong=bill.maybe(0.85)))
        return pairs + self._converted() * bill.converts

    def _converted(self) -> list[Pair]:
        """The tax, the total or both, repeated in another currency. These amounts are no fields."""
        bill, rng, theme = self.bill, self.bill.rng, self.theme
        rate = Decimal(rng.randint(6000, rng.choice([14000, 250000]))) / 10000
        form, signed = replace(bill.format, sign=bill.other_currency, sign_spaced=True), bill.maybe(0.6)

        def amount(value: Decimal) -> Text:
            return [plain(form.amount(money(bill.market, value * rate), currency=signed))]

        def repeated(key: str, value: Decimal) -> Pair:
            return Pair([plain(theme.caption(key)), rng.choice([" {}", " ({})"]).format(form.sign)], amount(value))

        tax = [repeated("sum.tax_sum", self.sale.tax)] * bool(self.sale.tax)
        total = [theme.untagged("sum.converted", amount(bill.total))]
        sums = rng.choice([tax, tax, total, total, [repeated("sum.after_discount", self.sale.net), *tax, *total]])
        return [theme.untagged("sum.exchange_rate", bill.format.number(rate))] * bill.maybe(0.7) + sums

    def block(self, width: float, across: bool) -> Block:
        theme, rng, pairs = self.theme, self.theme.rng, self.pairs()
        if across:
            return theme.strip(pairs, width)
        if self.bill.maybe(0.07):
            return theme.listed(
                pairs, width, rng.choice(["right", "right", "left"]), rng.choice([theme.body, theme.bold])
            )
        ruling = rng.choice([BARE] * 5 + [BOXED, CellStyle(below=True, grey=180)])
        heavy = rng.choice([ruling, ruling, ruling._replace(above=True), ruling._replace(fill=theme.shade)])
        style = theme.bold if self.bill.maybe(0.7) else theme.large(1.05, 1.4)
        aligns = rng.choices(list(ALIGNS), list(ALIGNS.values()))[0]
        slack = 1 if width == theme.width else rng.uniform(0.1, 1)
        return theme.columns(pairs, width, aligns, ruling, slack, (style, heavy))

    def tax_table(self, width: float) -> Block:
        bill, sale, theme = self.bill, self.sale, self.theme
        if bill.tax_names and bill.maybe(0.5):
            return self._taxes_side_by_side(width)
        columns = bill.rng.choice([["rate", "base", "tax_amount"], ["base", "rate", "tax_amount"]])
        columns += ["gross"] * (not bill.tax_names and bill.maybe(0.4))
        names = {"rate": "tax.rate", "base": "tax.base", "tax_amount": "tax.amount"}
        rows = [[theme.caption(f"column.{column}", names.get(column)) for column in columns]]
        for row, line in enumerate(sale.taxes):
            named: Text = [bill.tax_names[row], " "] if bill.tax_names else []
            cells = {"rate": named + self._rate(row), "base": self._money(line.base, "tax.base", row),
                     "tax_amount": self._money(line.amount, "tax.amount", row),
                     "gross": self._money(line.base + line.amount)}  # fmt: skip
            rows.append([cells[column] for column in columns])
        if columns[0] == "rate" and not bill.tax_names and bill.maybe(0.35):
            gross = self._money(bill.total, "total") if not sale.rounding else self._money(sale.net + sale.tax)
            sums = [theme.caption("sum.section"), self._money(sale.net), self._money(sale.tax, "tax"), gross]
            rows.append(sums[: len(columns)])
        heading = theme.caption("heading.taxes") if bill.maybe(0.5) else []
        return stack([theme.text(heading, width, theme.bold), theme.across(rows, width)])

    def _taxes_side_by_side(self, width: float) -> Block:
        """One row for the taxed amount, with a pair of columns for each tax that falls on it."""
        theme, sale = self.theme, self.sale
        cells = [(theme.caption("column.base", "tax.base"), self._money(sale.taxes[0].base, "tax.base", 0))]
        for row, (name, line) in enumerate(zip(self.bill.tax_names, sale.taxes, strict=True)):
            cells.append((theme.as_caption([name, " %"], "tax.rate"), self._rate(row)))
            cells.append((theme.as_caption([name], "tax.amount"), self._money(line.amount, "tax.amount", row)))
        if self.bill.maybe(0.6):
            cells.append((theme.caption("sum.tax_sum", "tax"), self._money(sale.tax, "tax")))
        return theme.across([list(line) for line in zip(*cells, strict=True)], width)

    def in_words(self) -> Text:
        bill = self.bill
        numerals = pattern_of(bill.language, "value.numerals")
        if (
            not numerals
            or abs(bill.total) > 1e6
            or not bill.maybe(0.03 if bill.market.country in ("US", "GB") else 0.3)
        ):
            return []
        words = (
            ("" if UNSPACED.search(numerals) else " ")
            .join(spell(int(abs(bill.total)), numerals.split()))
            .replace("_", " ")
        )
        cents = f" {int(abs(bill.total) * 100 % 100):02}/100" if bill.maybe(0.5) else ""
        return [plain(self.theme.caption("sum.in_words")), ": ", words + cents]
