from decimal import Decimal

import pytest

from seetell.core.interpret.arithmetic import Item, Sums, Tax, verdicts


def sums(text):
    """From `items=1+2 taxes=rate/base/amount total=3`."""
    given = dict(part.split("=") for part in text.split())
    items = [Item(Decimal(amount)) for amount in given.pop("items", "").split("+") if amount]
    rows = [row.split("/") for row in given.pop("taxes", "").split("+") if row]
    taxes = [Tax(*(Decimal(cell) if cell else None for cell in row)) for row in rows]
    return Sums(items=items, taxes=taxes, **{name: Decimal(amount) for name, amount in given.items()})


ORDINARY = {
    "tax on top": "items=6.49+11.25+8.90 subtotal=26.64 taxes=8//2.13 total=28.77 amount_paid=50.00 change=21.23",
    "tax inside": "items=11.90+23.80 subtotal=35.70 taxes=19//5.70 total=35.70",
    "gross items, net subtotal": "items=11.90+23.80 subtotal=30.00 taxes=19/30.00/5.70 total=35.70",
    "gross base": "items=35.70 taxes=19/35.70/5.70 total=35.70",
    "two rates": "items=100.00+50.00 subtotal=150.00 taxes=19/100.00/19.00+7/50.00/3.50 total=172.50",
    "exempt items": "items=10.00+30.00 subtotal=40.00 taxes=8//0.80 total=40.80",
    "discount before": "items=50.00+50.00 discount=10.00 subtotal=90.00 taxes=10//9.00 total=99.00",
    "discount after": "items=50.00+50.00 subtotal=100.00 discount=10.00 taxes=10//9.00 total=99.00",
    "coupon line": "items=5.00+-1.00 total=4.00",
    "service and tip": "subtotal=100.00 service_charge=10.00 taxes=6//6.60 tip=5.00 total=121.60",
    "printed rounding": "subtotal=10.02 rounding=0.02 total=10.00 amount_paid=20.00 change=10.00",
    "silent rounding": "items=10.02 total=10.02 amount_paid=20.00 change=10.00",
    "rupiah": "subtotal=43636 tax=4363 total=48000 amount_paid=50000 change=2000",
    "withholding": "subtotal=1000.00 taxes=21/1000.00/210.00+15/1000.00/-150.00 total=1060.00",
    "credit note": "items=100.00 subtotal=-100.00 taxes=19//-19.00 total=-119.00",
    "rate alone": "subtotal=200.00 taxes=3// total=206.00",
    "part paid by card": "items=30.00 total=30.00 amount_paid=10.00 change=0.00",
}


@pytest.mark.parametrize("text", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_practice_fails_nothing(text):
    found = set(verdicts(sums(text)).values())
    assert True in found and False not in found


@pytest.mark.parametrize(
    ("identity", "text"),
    [
        ("items_add_up", "items=6.49+11.25 subtotal=26.64 tax=2.13 total=28.77"),
        ("items_add_up", "items=6.49+11.25 total=17.47"),
        ("totals_add_up", "subtotal=26.64 tax=2.13 total=38.77"),
        ("totals_add_up", "subtotal=26.64 taxes=8//2.13 total=26.64"),
        ("totals_add_up", "subtotal=10.02 rounding=-0.02 total=10.02"),
        ("tax_matches_rate", "taxes=19/100.00/16.00"),
        ("tax_matches_rate", "subtotal=26.64 taxes=8//3.13"),
        ("tax_matches_rate", "items=10.00+30.00 subtotal=40.00 taxes=8//1.50"),
        ("change_matches", "total=50.00 amount_paid=50.00 change=21.23"),
    ],
)
def test_a_wrong_figure_fails_its_identity(identity, text):
    assert verdicts(sums(text))[identity] is False


def test_item_discounts_may_come_off_the_amounts():
    assert verdicts(Sums(items=[Item(Decimal(10), discount=Decimal(3))], total=Decimal(7)))["items_add_up"]


def test_nothing_applies_without_its_inputs():
    assert set(verdicts(sums("total=5.00")).values()) == {None}
