import random
import re
from collections import Counter
from decimal import Decimal
from itertools import combinations

import pytest

from seetell.core.schema import AMOUNT_FIELDS, FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.datasets.generators.commerce import markets
from seetell.datasets.generators.receipts import generate_receipt
from seetell.datasets.generators.receipts.items import choose_layout
from seetell.datasets.generators.receipts.purchase import make_purchase

NAMES = {*FIELDS, *(f"item.{name}" for name in ITEM_COLUMNS), *(f"tax.{name}" for name in TAX_COLUMNS)}
MONEY = {*AMOUNT_FIELDS, "item.amount", "item.unit_price", "item.discount", "tax.base", "tax.amount"}


@pytest.fixture(scope="module")
def receipts():
    anywhere = [generate_receipt(random.Random(seed)) for seed in range(150)]
    return anywhere + [generate_receipt(random.Random(locale), locale) for locale in markets()]


@pytest.fixture(scope="module")
def documents(receipts):
    return [receipt.labelled() for receipt in receipts]


def values(document, name):
    return [Decimal(label.value) for label in document.labels if label.name == name]


def test_the_same_seed_gives_the_same_receipt():
    first, again = (generate_receipt(random.Random(7)) for _ in range(2))
    assert first.labelled() == again.labelled()
    assert first.sheets[0].draw() == again.sheets[0].draw()


def test_text_stays_on_the_paper_and_never_overlaps(receipts):
    for receipt in receipts:
        (sheet,) = receipt.sheets
        boxes = [(run.x, run.y, run.x + run.style.width(run.text), run.y + run.style.size) for run in sheet.runs]
        assert all(a >= 0 and b >= 0 and c <= sheet.width and d <= sheet.height for a, b, c, d in boxes)
        for one, other in combinations(boxes, 2):
            across = min(one[2], other[2]) - max(one[0], other[0])
            assert across <= 0 or min(one[3], other[3]) <= max(one[1], other[1])


def test_no_pattern_syntax_reaches_the_paper(documents):
    for document in documents:
        for line in document.pages[0].lines:
            assert not re.search(r"[<{}|\[\]~^\ue000-\uf8ff]", line.text)


def test_labels_have_known_names_and_rows(documents):
    for document in documents:
        for label in document.labels:
            assert label.name.removeprefix("caption.") in NAMES
            assert (label.row is not None) == label.name.startswith(("item.", "tax."))


def test_an_amount_label_covers_exactly_its_printed_number(documents):
    for document in documents:
        for label in (label for label in document.labels if label.name in MONEY):
            text = document.text(label)
            assert int(re.sub(r"\D", "", text)) == int(re.sub(r"\D", "", label.value))
            if "discount" not in label.name:
                assert bool(re.search(r"[-(]|CR", text)) == label.value.startswith("-")


def test_every_item_has_one_description_and_one_amount_in_printed_order(documents):
    for document in documents:
        described = [label.row for label in document.labels if label.name == "item.description"]
        priced = [label.row for label in document.labels if label.name == "item.amount"]
        assert described == priced == list(range(len(priced)))


def test_repeated_fields_agree(documents):
    for document in documents:
        for name in "date", "total", "subtotal", "tax", "currency":
            assert len({label.value for label in document.labels if label.name == name}) <= 1


def test_payment_less_change_is_the_total_except_for_rare_misprints():
    documents = (generate_receipt(random.Random(seed)).labelled() for seed in range(500))
    outcomes = Counter(
        # Some tills round only the payment.
        abs(abs(paid[0]) - abs(change[0]) - total[0]) in (0, *map(abs, values(document, "rounding")))
        for document in documents
        if len(paid := values(document, "amount_paid")) == 1
        and (change := values(document, "change"))
        and (total := values(document, "total"))
        and total[0] > 0
    )
    assert outcomes[True] > 40
    assert outcomes[False] < 0.1 * outcomes[True]


def test_items_add_up_to_the_subtotal_where_tax_comes_on_top(documents):
    checked = 0
    for document in documents:
        adjusted = any(label.name in ("discount", "item.discount") for label in document.labels)
        if document.facts["locale"] == "en_US" and not adjusted and (subtotal := values(document, "subtotal")):
            assert sum(values(document, "item.amount")) == subtotal[0]
            checked += 1
    assert checked > 15


def test_the_main_fields_are_usually_there_and_sometimes_not(documents):
    seen = Counter(name for document in documents for name in {label.name for label in document.labels})
    for name in "vendor_name", "vendor_address", "date", "total", "item.amount":
        assert 0.7 * len(documents) < seen[name] < len(documents)


def test_item_layouts_keep_one_number_of_columns():
    rng = random.Random(0)
    for _ in range(600):
        layout = choose_layout(rng, make_purchase(rng))
        rows = "\n".join([layout.one, layout.many, layout.weighed]).split("\n")
        assert {row.count("\t") + 1 for row in rows} == {layout.columns}
