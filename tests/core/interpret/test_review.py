import pytest

from tests.core.interpret.documents import RECEIPT, receipt, run


def reasons(result):
    assert result.needs_review == bool(result.review_reasons)
    return [(reason.code, reason.field) for reason in result.review_reasons]


def test_a_sure_document_has_no_reasons():
    assert reasons(receipt()) == [] and receipt().confidence > 0.9


def test_doubt_of_the_type_is_a_reason():
    assert reasons(receipt(said={"type_confidence": 0.6})) == [("doubtful", "type")]


@pytest.mark.parametrize(("kind", "wanted"), [("invoice", [("maybe_missed", "due_date")]), ("receipt", [])])
def test_a_value_that_may_have_been_missed_counts_where_it_is_booked(kind, wanted):
    assert reasons(receipt(kind=kind, said={"missed": {"due_date": 0.4}})) == wanted


def test_many_small_doubts_add_up_and_the_greatest_is_named():
    result = receipt(confidence=0.96, said={"type_confidence": 0.95})
    assert reasons(result) == [("doubtful", "type")] and result.confidence < 0.9


def test_a_failed_check_is_a_reason_with_its_figures():
    result = receipt(RECEIPT.replace("28.77", "38.77"), total="$38.77")
    assert reasons(result) == [("totals_add_up", "total")] and "38.77" in result.review_reasons[0].message


def test_what_is_missing_is_named():
    assert reasons(run(RECEIPT, total="$28.77")) == [("missing", "vendor_name"), ("missing", "date")]


def test_a_reminder_says_what_it_is():
    result = receipt(kind="other", said={"subtype": "reminder"})
    assert (result.subtype, result.confidence) == ("reminder", 0)
    assert [reason.message for reason in result.review_reasons] == ["This looks like a reminder, which is not posted."]


def test_no_reason_names_an_option_of_the_command():
    result = run("\ufffd" * 40 + "\n04/05/2024\n1.234", date="04/05/2024", total="1.234")
    assert len(result.review_reasons) >= 3 and not any("--" in reason.message for reason in result.review_reasons)
