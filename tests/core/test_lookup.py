import math

import pytest

from seetell.core.geometry import bounds
from seetell.core.lookup import field_asked, look_up
from tests.core.pages import typed

FOLIO = """Harbour Hotel
Room No.: 412   Guests 2
Cashier: Anna Berg Till: 7
Booking ref        QX-5512
Rate plan          Flexible
Loyalty tier       Gold
Licence plate:KL 204
Check-in date    : 19/03/2024

Departure     Floor     Package
21/03/2024    4         Half board

Description     Qty   Unit price   Amount
Room service    2     14.00        28.00
Laundry bag     3     5.50         16.50
Parking               9.00         9.00

City tax 5%                        2.68
Ask the driver about our 24 hour shuttle
Signature:"""

ANSWERS = {
    "What is the room number?": "412",
    "room": "412",
    "How many guests are there?": "2",
    "Who was the cashier?": "Anna Berg",
    "till number": "7",
    "What is the booking reference?": "QX-5512",
    "rate plan": "Flexible",
    "What is the license plate on this receipt?": "KL 204",
    "When is check-in?": "19/03/2024",
    "departure": "21/03/2024",
    "Which floor?": "4",
    "package": "Half board",
    "What is the unit price of the laundry bag?": "5.50",
    "What is the quantity of room service?": "2",
    "amount for laundry": "16.50",
    "How much is the city tax?": "2.68",
    "What is the table number?": None,
    "What is the booking date?": None,
    "What is the quantity of parking?": None,
    "What is the amount of breakfast?": None,
    "Who is the driver?": None,
    "signature": None,
    "What is it?": None,
    "": None,
}


@pytest.mark.parametrize("turn", [0, 0.2, math.pi / 2])
@pytest.mark.parametrize(("question", "answer"), ANSWERS.items())
def test_what_is_printed_is_found_at_any_turn_and_nothing_else(question, answer, turn):
    found = look_up(question, [typed(FOLIO, turn=turn)])
    assert (found and found.text) == answer


def test_an_answer_points_at_its_own_characters_on_its_own_page():
    (region,) = look_up("room number", [typed(""), typed("Rm#412", 2)]).regions
    assert (region.page, bounds(region.polygon)) == (2, (30, 0, 60, 16))


@pytest.mark.parametrize(
    ("question", "field"),
    [
        ("What is the total?", "total"),
        ("What is the total amount of this invoice?", "total"),
        ("Who is the vendor?", "vendor_name"),
        ("What's the invoice no.?", "document_number"),
        ("invoice date", "date"),
        ("When is payment due?", "due_date"),
        ("When was the invoice issued?", "date"),
        ("What is the supplier's address?", "vendor_address"),
        ("What is the room number?", None),
        ("What is the delivery date?", None),
        ("What is the total weight?", None),
        ("What is the customer number?", None),
        ("When is check-in?", None),
    ],
)
def test_only_a_plain_question_names_a_standard_field(question, field):
    assert field_asked(question) == field


def test_an_empty_column_does_not_answer_with_the_next_header():
    page = typed("Salesperson   Ship via   Due date\n              Courier\nKundennr. 17\nPeriod: 1 May – 31 May")
    answers = [look_up(question, [page]) for question in ("salesperson", "ship via", "Kundennummer", "period")]
    assert [found and found.text for found in answers] == [None, "Courier", "17", "1 May – 31 May"]
