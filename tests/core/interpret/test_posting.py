import pytest

from tests.core.interpret.documents import run


def posted(text, **found):
    posting = run(text, **{"kind": "invoice"} | found).posting
    return posting.net, posting.tax, posting.gross


def lines(*pairs):
    return [{"rate": rate, "amount": amount} for rate, amount in pairs]


@pytest.mark.parametrize(("kind", "sign"), [("credit_note", ""), ("credit_note", "-"), ("receipt", "-")])
def test_a_credit_or_a_refund_is_negative_however_it_is_printed(kind, sign):
    found = {"subtotal": f"{sign}100.00", "tax": f"{sign}20.00", "total": f"{sign}120.00"}
    assert posted("\n".join(found.values()), kind=kind, **found) == ("-100.00", "-20.00", "-120.00")


def test_the_gross_sum_is_the_total_and_not_what_is_still_due():
    assert posted("120.00\n45.00", total="120.00", amount_due="45.00") == ("120.00", "0.00", "120.00")


@pytest.mark.parametrize(
    ("tax", "taxes", "total"),
    [
        (None, lines(("9%", "9.00"), ("9%", "9.00")), "118.00"),  # central and state tax
        ("9.00", lines(("9%", "9.00"), ("9%", "9.00")), "118.00"),  # one of them is taken for the sum
        (None, lines(("18%", "18.00"), ("18%", "18.00")), "118.00"),  # one tax, printed twice
        (None, lines(("7%", "7.00"), ("11%", "11.00"), ("18%", "18.00")), "118.00"),  # two lines and their sum
        (None, lines(("18%", "18.00"), ("15%", "-15.00")), "103.00"),  # a withheld one
    ],
)
def test_each_tax_counts_once_and_a_withheld_one_not_at_all(tax, taxes, total):
    text = f"100.00 {total} 9% 7% 11% 18% 15%\n9.00 7.00 11.00 18.00 -15.00"
    assert posted(text, subtotal="100.00", total=total, taxes=taxes, **{"tax": tax} if tax else {})[1] == "18.00"


@pytest.mark.parametrize(
    ("terms", "due"),
    [
        ("Net 30", "2024-04-18"),
        ("2/10, n/30", "2024-04-18"),
        ("2% 10, net 30 days", "2024-04-18"),
        ("14 Tage 2% Skonto, 30 Tage netto", "2024-04-18"),
        ("14 päivää netto", "2024-04-02"),
        ("Due on receipt", "2024-03-19"),
        ("30 jours fin de mois", None),
        ("By cheque", None),
    ],
)
def test_the_due_date_falls_back_on_the_terms(terms, due):
    result = run(f"19 March 2024\n{terms}", kind="invoice", date="19 March 2024", payment_terms=terms)
    assert (result.posting.due_date, result.fields["due_date"]) == (due, None)


def test_the_currency_falls_back_on_the_vendors_country():
    result = run("Leeds LS1 4AP\nTotal  9.50", vendor_address="Leeds LS1 4AP", total="9.50")
    assert (result.posting.currency, result.fields["currency"]) == ("GBP", None)


def test_an_other_has_no_posting():
    assert run("9.50", kind="other", total="9.50").posting is None
