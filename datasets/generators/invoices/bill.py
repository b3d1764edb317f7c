"""A document's content in words: its phrases filled in, and its values as tagged text."""

import datetime as dt
import re
from decimal import Decimal

from seetell.datasets.generators.commerce import (
    Party,
    make_iban,
)
from seetell.datasets.generators.commerce.parties import local_text
from seetell.datasets.generators.commerce.wording import phrases
from seetell.datasets.generators.invoices.blocks import Text, joined, plain
from seetell.datasets.generators.invoices.content import Content
from seetell.datasets.rendering.sheet import Tag


class Bill(Content):
    def amount(self, value: Decimal, name: str | None = None, row: int | None = None, sign: bool = True) -> Text:
        return self.format.amount(value, name, row, sign, 0 if self.whole and not value % 1 else None)

    def say(self, key: str, **values: Text) -> Text:
        """One of the key's phrases, with its values filled in and tagged."""
        return self.fill(self.pick(key), **values)

    def fill(self, phrase: str, **values: Text) -> Text:
        """`<name>` is a value, and words in backticks are the caption of the value that follows them."""
        pieces: Text = []
        for caption, name, words in re.findall(r"`(.*?)`|<(\w+)>|([^`<]+)", phrase):
            if name:
                pieces += values[name] if name in values else self.value(name)
            elif caption:
                announced = re.findall(r"<(\w+)", phrase.partition(f"`{caption}`")[2])[0]
                pieces.append((caption, Tag(f"caption.{self.payable if announced == 'total' else announced}")))
            else:
                pieces.append(words)
        return pieces

    def prose(self, key: str, count: int) -> Text:
        """A paragraph of the key's sentences. A period that it mentions is not the one that is billed."""
        options = phrases(self.language, key)
        sentences = map(self.spell, self.rng.sample(options, min(count, len(options))))
        return joined((self.fill(sentence, period=self.value("other_date")) for sentence in sentences), " ")

    def words(self, key: str) -> str:
        return plain(self.say(key))

    @property
    def payable(self) -> str:
        """The field that "please pay" asks for."""
        return "amount_due" if self.has_balance else "total"

    def address(self, party: Party, name: str | None) -> list[Text]:
        tag = Tag(name) if name else None
        return [[(line, tag)] for line in party.address]

    def value(self, name: str) -> Text:
        """A new printing of one of the bill's values, or of a made-up one that is no field."""
        rng, form = self.rng, self.format
        match name:
            case "vendor_name" | "customer_name":
                return [((self.vendor if name == "vendor_name" else self.customer).legal_name, Tag(name))]
            case "letterhead":
                return [(self.brand if self.branded else self.vendor.legal_name, Tag("vendor_name"))]
            case "vendor_tax_id" | "customer_tax_id":
                return [((self.vendor if name == "vendor_tax_id" else self.customer).tax_id, Tag(name))]
            case "vendor_address":
                return [(", ".join(line.rstrip(",") for line in self.vendor.address), Tag(name))]
            case "vendor_phone":
                return [(self.vendor.phone, Tag(name))]
            case "document_number":
                return [(self.number, Tag(name))]
            case "payment_reference":
                return [(self.reference, Tag(name))]
            case "iban":
                return [(self.iban or "", Tag(name))]
            case "customer_number" | "bic":
                return [(getattr(self, name), Tag(name))]
            case "bank_account":
                return [(self.account, Tag(name))]
            case "card_last4":
                return [self.pattern("card_mask"), (self.card_digits, Tag(name))]
            case "service_start" | "service_end":
                return form.date(self.service[name == "service_end"], name)
            case "own_account":  # the customer's, from which a direct debit is taken
                account = make_iban(rng, self.market) or self.pattern("account")
                return [account if self.maybe(0.4) else account[:4] + "X" * (len(account) - 8) + account[-4:]]
            case "date":
                return form.date(self.date)
            case "due_date":
                return form.date(self.due_date, name)
            case "total" if self.has_balance:
                return self.amount(self.due, "amount_due")
            case "total":
                return self.amount(self.total, self.total_name)
            case "currency":
                return form.currency(code=True)
            case "within":
                return [(self.words("sentence.within"), Tag("payment_terms"))]
            case "other_date":
                return form.date(
                    self.date + dt.timedelta(rng.choice([0, rng.randint(-45, 0), rng.randint(-9, 20)])), None
                )
            case "period" if self.maybe(0.15):
                return form.date(self.service[0], None, "(month) (yyyy)" if self.market.is_latin else "(mm)/(yyyy)")
            case "period":
                return joined([self.value("service_start"), self.value("service_end")], self.pattern("range_mark"))
            case "other_amount":
                return form.amount(self.other_amount(), currency=True)
            case "percent":
                return form.rate(Decimal(rng.choice(["1", "1.5", "2", "2", "3", "5", "8", "10"])))
            case "person":
                return [local_text(rng, self.market, "<person>")]
            case "city":
                return [local_text(rng, self.market, "<city>")]
            case "code":
                return [self.pattern("code")]
            case "small":
                return [str(rng.randint(2, 24))]
            case "year":
                return [str(self.date.year - rng.choice([0, rng.randint(1, 60)]))]
        known = {
            "days": str(self.days),
            "tax_name": self.tax_name,
            "title": self.title,
            "email": self.vendor.email,
            "web": self.vendor.web,
            "other_currency": self.other_currency,
        }
        return [known[name]]
