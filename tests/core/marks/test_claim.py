import pytest

from seetell.core.marks import Mark
from seetell.core.marks.claim import claim
from tests.core.pages import cite, typed

RECEIPT = "Corner Cafe\nSoup      4.20\nWine      9.00\nBread     1.35\nDiscount  0.50\nTip       2.00\nTotal    16.05"


def claimed(*marked, turn=0.0, unclear=None):
    pages = [typed(RECEIPT, turn=turn)]

    def value(text):
        return cite(pages, text).model_copy(update={"value": None if text == unclear else text})

    fields = {"vendor_name": "Corner Cafe", "discount": "0.50", "tip": "2.00", "total": "16.05"}
    items = [("Soup", "4.20"), ("Wine", "9.00"), ("Bread", "1.35")]
    found = claim(
        [Mark(kind="highlight", text=text, confidence=1, regions=cite(pages, text).regions) for text in marked],
        {name: value(text) for name, text in fields.items()} | {"tax": None},
        [{"description": value(name), "amount": value(amount), "code": None} for name, amount in items],
    )
    return found.items, found.fields, found.sum


@pytest.mark.parametrize("turn", [0, 0.6])
def test_a_mark_on_any_cell_claims_its_item_once(turn):
    assert claimed("Soup", "4.20", "1.35", turn=turn) == ([0, 2], [], "5.55")


def test_marked_extras_are_added_and_a_total_never_counts_twice():
    assert claimed("Soup", "2.00", "0.50") == ([0], ["discount", "tip"], "5.70")
    assert claimed("Soup", "16.05") == ([0], ["total"], "4.20")
    assert claimed("2.00", "16.05") == ([], ["tip", "total"], "16.05")


def test_there_is_no_sum_without_an_amount_or_with_an_unclear_one():
    assert claimed() == ([], [], None)
    assert claimed("Cafe") == ([], ["vendor_name"], None)
    assert claimed("Soup", "Wine", unclear="9.00") == ([0, 1], [], None)
