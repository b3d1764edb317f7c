import pickle

import pytest

from seetell.core.corrections import Correction, CorrectionError, Entry, RowCorrection, apply_correction
from seetell.core.interpret import interpret
from seetell.core.result import Check, Extraction, Failure, Findings, Review
from tests.core.pages import cite, typed

APPROVED = Review(state="approved", by="ap-desk", at="2027-01-05T09:12:00Z")
REJECTED = APPROVED.model_copy(update={"state": "rejected"})
PAGES = [
    typed("""Maple Tools
04/05/2024
Glue           6.49
Hinge         20.15
Subtotal      26.64
Tax 8%         2.13
TOTAL         38.77""")
]


def extracted(**changes):
    def row(**texts):
        return {name: cite(PAGES, text) for name, text in texts.items() if text}

    fields = {"vendor_name": "Maple Tools", "subtotal": "26.64", "total": "38.77"} | changes
    items, taxes = [row(amount="6.49"), row(amount="20.15")], [row(rate="8%", amount="2.13")]
    findings = Findings(type="receipt", fields=row(**fields), items=items, taxes=taxes)
    return Extraction(source="a.png", **interpret(findings, PAGES, None, 0.9))


def typing(**texts):
    return Correction(fields={name: text and Entry(text=text) for name, text in texts.items()})


def failed(result):
    return {check.name for check in result.checks if not check.passed}


def refusal(result, correction, review=APPROVED):
    with pytest.raises(CorrectionError) as refused:
        apply_correction(result, correction, review)
    return refused.value


def test_a_corrected_total_reaches_the_checks_and_the_posting():
    before = extracted()
    after = apply_correction(before, typing(total="28,77"), APPROVED)
    total = after.fields["total"]
    assert (total.value, total.corrected, total.original) == ("28.77", True, before.fields["total"])
    assert "totals_add_up" in failed(before) and not failed(after)
    assert (after.posting.net, after.posting.gross) == ("26.64", "28.77")
    assert (after.needs_review, after.review_reasons, after.review) == (False, [], APPROVED)
    assert before == extracted() and Extraction.model_validate_json(after.model_dump_json()) == after


def test_approval_clears_the_flag_but_a_failed_check_stays_listed():
    before = extracted()
    before.checks.append(Check(name="one_invoice", passed=False, detail="Another invoice starts on page 2."))
    for correction in Correction(), typing(date="2024-04-05"):
        after = apply_correction(before, correction, APPROVED)
        assert not after.needs_review and {"totals_add_up", "one_invoice"} <= failed(after)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("total", "1.217,80", "1217.80"),
        ("total", "11.25 CR", "-11.25"),
        ("total", "RM 1 217.80", "1217.80"),
        ("date", "14 März 2024", "2024-03-14"),
        ("date", "14.03.24", "2024-03-14"),
        ("currency", "eur", "EUR"),
        ("iban", "de89 3704 0044 0532 0130 00", "DE89370400440532013000"),
    ],
)
def test_an_entry_is_normalised_as_an_extracted_text_is(name, text, value):
    assert apply_correction(extracted(), typing(**{name: text})).fields[name].value == value


@pytest.mark.parametrize(
    ("name", "text", "caption"),
    [
        *(("total", text, "Total") for text in ("28.7o", "2x8.77", "28:77", "1.2.3", "abc", "1e5", "NaN", "9" * 40)),
        *(("date", text, "Date") for text in ("2024-13-45", "31.02.2024", "1o.03.2024", "soon")),
        ("currency", "XQZ", "Currency"),
        ("iban", "DE89370400440532013001", "IBAN"),
        ("vendor_name", "x" * 5000, "Vendor"),
        ("colour", "red", "colour"),
    ],
    ids=lambda value: value[:12],
)
def test_an_invalid_value_is_refused_by_name(name, text, caption):
    for entry in Entry(text=text), Entry(text=text, value=text):
        [problem] = refusal(extracted(), Correction(fields={name: entry}), None).problems
        assert problem.field == name and problem.message.startswith(caption)


def test_all_problems_come_at_once_beside_the_valid_entries():
    correction = typing(total="28.77", date="never")
    correction.items = [RowCorrection(row=1, cells={"amount": Entry(text="2o.15")})]
    error = pickle.loads(pickle.dumps(refusal(extracted(), correction)))
    assert [problem.field for problem in error.problems] == ["date", "items.0.amount"]
    assert "Amount of item 1" in str(error)
    assert error.result.fields["total"].value == "28.77" and error.result.review is None


def test_only_what_is_posted_needs_a_total():
    assert refusal(extracted(total=None), Correction()).problems[0].field == "total"
    assert refusal(extracted(), typing(total=None)).problems[0].field == "total"
    quote = apply_correction(extracted(total=None), Correction(type="other", subtype="quote"), APPROVED)
    assert (quote.subtype, quote.posting, quote.needs_review) == ("quote", None, False)


def test_an_ambiguous_date_must_be_settled():
    before = extracted(date="04/05/2024")
    assert "date_order_known" in failed(before)
    assert refusal(before, Correction()).problems[0].choices == ["2024-04-05", "2024-05-04"]
    settled = Correction(fields={"date": Entry(text="04/05/2024", value="2024-05-04")})
    after = apply_correction(before, settled, APPROVED)
    assert after.fields["date"].value == "2024-05-04" and "date_order_known" not in failed(after)


def test_three_digits_after_a_mark_are_not_guessed_at():
    assert refusal(extracted(), typing(total="1.250")).problems[0].choices == ["1.250", "1250"]


def test_a_confirmed_value_loses_its_doubt_and_is_no_correction():
    before = extracted()
    after = apply_correction(before, Correction(fields={"subtotal": Entry(text="26.640", value="26.640")}))
    assert after.fields["subtotal"] == before.fields["subtotal"].model_copy(update={"confidence": 1.0})


def test_a_preview_drops_only_the_reasons_that_were_seen_to():
    assert {reason.field for reason in apply_correction(extracted(), typing(total="28.77")).review_reasons} == {"date"}
    mended = apply_correction(extracted(), typing(total="28.77", date=None))
    assert mended.needs_review and [reason.code for reason in mended.review_reasons] == ["unapproved"]


def test_the_tax_and_its_only_line_are_corrected_together():
    after = apply_correction(extracted(), typing(tax="12.13"))
    assert after.taxes[0]["amount"].value == after.posting.tax == "12.13"
    assert apply_correction(extracted(), typing(tax=None)).posting.tax == "0.00"
    lines = [RowCorrection(row=0), RowCorrection(cells={"amount": Entry(text="10.00")})]
    assert apply_correction(extracted(), Correction(taxes=lines)).posting.tax == "12.13"


def test_rows_custom_fields_and_the_type_can_be_changed():
    picked = Entry(text="Hinge", regions=cite(PAGES, "Hinge").regions)
    items = [RowCorrection(row=1, cells={"description": picked}), RowCorrection(cells={"amount": Entry(text="6,49")})]
    correction = Correction(type="credit_note", items=items, custom={"left": Entry(text="14 March 2024")})
    after = apply_correction(extracted(), correction.then(typing(total="28.77")), APPROVED)
    assert [row["amount"].value for row in after.items] == ["20.15", "6.49"] and not failed(after)
    assert after.items[0]["description"].regions == picked.regions
    assert (after.custom["left"].value, after.posting.gross) == ("2024-03-14", "-28.77")


def test_an_unreadable_document_can_be_keyed_in_or_rejected():
    unread = Extraction(source="a.pdf", status="failed", error=Failure(code="damaged", message="It is damaged."))
    keyed = apply_correction(unread, typing(total="9.50", currency="GBP"), APPROVED)
    assert (keyed.status, keyed.error, keyed.posting.gross, keyed.posting.currency) == ("ok", None, "9.50", "GBP")
    assert refusal(unread, Correction()).problems[0].field == "total"
    assert apply_correction(unread, Correction(), REJECTED).status == "failed"


def test_a_rejected_document_is_never_posted():
    after = apply_correction(extracted(), typing(total="28.7o"), REJECTED)
    assert (after.posting, after.needs_review, after.review_reasons[0].code) == (None, True, "rejected")
