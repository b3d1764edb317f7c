import random
import re
from decimal import Decimal

import pytest

from seetell.core.errors import UsageError
from seetell.core.schema import of_kind
from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.core.values.signs import currency_codes
from seetell.core.values.words import languages
from seetell.datasets.generators.commerce import markets
from seetell.datasets.generators.commerce.wording import defaults, language_file, phrases
from seetell.datasets.generators.invoices import generate_invoice
from seetell.datasets.generators.invoices.bill import Bill
from seetell.datasets.generators.receipts import generate_receipt
from seetell.datasets.generators.text_lines import document_lines
from seetell.datasets.rendering import typefaces
from seetell.datasets.rendering.render import Style

OFFICE = "title", "heading", "caption", "column", "sum", "value", "sentence"


def test_there_are_thirty_languages_and_each_has_a_market():
    assert len(languages()) >= 30
    assert {market.language for market in markets().values()} == set(languages())


@pytest.mark.parametrize("language", languages())
def test_a_language_has_every_phrase_that_has_no_default_and_each_can_be_filled(language):
    own, english = language_file(language), language_file("en")
    bill = Bill(random.Random(0), "invoice", False, language)
    given = {name: ["1"] for name in ("page", "pages", "rate", "base")}
    for table in OFFICE:
        assert set(english[table]) <= {*own[table], *defaults().get(table, ())}
        for key in english[table]:
            for phrase in phrases(language, f"{table}.{key}"):
                pieces = bill.fill(bill.spell(phrase), **given)
                assert not re.search(r"[{}<`]", "".join(p if isinstance(p, str) else p[0] for p in pieces))
    assert {key for key in english["receipt"] if re.match("[chw]_", key)} <= {*own["receipt"], *defaults()["receipt"]}


@pytest.mark.parametrize("locale", markets())
def test_what_a_market_prints_is_read_back_as_its_value(locale):
    rng = random.Random(locale)
    for generate in generate_invoice, generate_invoice, generate_receipt:
        document = generate(rng, locale).labelled()
        assert document.facts["locale"] == locale
        for label in document.labels:
            text = document.text(label)
            if label.name in of_kind("date"):
                assert label.value in map(str, read_date(text).readings.values()), text
            elif label.name == "total":
                assert Decimal(label.value) in (parse_amount(text, mark) for mark in ("", ".", ",")), text
            elif label.name == "currency":
                assert label.value in currency_codes(text), text


def test_an_unknown_locale_is_refused_with_those_that_exist():
    with pytest.raises(UsageError, match="de_DE"):
        generate_invoice(random.Random(0), "xx")


def test_cjk_text_is_measured_and_drawn_without_a_cjk_font(monkeypatch):
    monkeypatch.setattr(typefaces, "families", lambda kind: [])
    face = typefaces.Face(str(typefaces.bundled() / "DejaVuSerif.ttf"))
    assert Style(face).width("請求書") == 3 * typefaces.WIDE
    assert typefaces.glyph.__wrapped__(face, "請").ink.any()


def test_the_readers_lines_keep_to_its_alphabet():
    alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    lines = document_lines(20, alphabet)
    assert len(lines) > 200
    assert set(filter(str.isalpha, "".join(lines))) <= set(alphabet)
