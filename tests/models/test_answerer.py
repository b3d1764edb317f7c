import json
import math
import random

import numpy as np
import pytest
import torch

from seetell.core.geometry import bounds
from seetell.core.interpret import normalise
from seetell.core.result import Reading, Value
from seetell.datasets.labels import Label
from seetell.datasets.questions.asked import labelled_answers, load_asked
from seetell.datasets.questions.drawing import written_questions
from seetell.jobs.evaluate_questions import evaluate_questions
from seetell.models.answerer.answerer import FILE, Answerer
from seetell.models.answerer.inputs import network_inputs
from seetell.models.answerer.layout import layouts_of
from seetell.models.answerer.network import INPUTS
from seetell.models.answerer.train_answerer import AnswererRecipe
from seetell.models.catalogue import load_model
from seetell.models.runtime import Network, locate
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request
from tests.core.pages import typed

FOLIO = """Harbour Hotel

Room No.: 412   Guests: 2
Cashier: Anna Berg
Booking ref        QX-5512
Cost center:       7730
Licence plate:KL 204

Arrival        Departure      Floor
19/03/2024     21/03/2024     4

Description     Qty   Unit price   Amount
Club sandwich   2     14.00        28.00
Laundry bag     3     5.50         16.50

City tax                           2.68
Total                              47.18"""

GERMAN = """Hotel Seeblick GmbH

Lieferadresse:
Am Hafen 12
24103 Kiel

Zimmer:        17
Anreise:       02.05.2024
Abreise:       06.05.2024
Kennzeichen:   KI-AB 204"""

ANSWERS = {
    "What is the room number?": "412",
    "How many people stayed?": "2",
    "Who served us?": "Anna Berg",
    "What is the reservation number?": "QX-5512",
    "cost centre": "7730",
    "What is the car's registration?": "KL 204",
    "When did the guest leave?": "21/03/2024",
    "floor": "4",
    "What is the unit price of the laundry bag?": "5.50",
    "How many sandwiches were bought?": "2",
    "How much was the tourist tax?": "2.68",
    "What is the table number?": None,
    "What is the parcel's tracking number?": None,
    "What did the champagne cost?": None,
    "": None,
}


@pytest.fixture(scope="module")
def answerer():
    return Answerer(locate("answerer"))


def asked(answerer, questions, pages):
    answers = answerer.answer(list(questions), pages, dict)
    return {question: answers[question].text if question in answers else None for question in questions}


@pytest.mark.parametrize("turn", [0, 0.2, math.pi / 2])
def test_what_is_printed_is_found_by_its_meaning_at_any_turn_and_nothing_else(answerer, turn):
    assert asked(answerer, ANSWERS, [typed(FOLIO, turn=turn)]) == ANSWERS


def test_a_question_finds_a_caption_in_another_language_and_an_answer_may_span_lines(answerer):
    wanted = {
        "When did the guest leave?": "06.05.2024",
        "Which room was it?": "17",
        "What is the delivery address?": "Am Hafen 12 24103 Kiel",
    }
    assert asked(answerer, wanted, [typed(GERMAN)]) == wanted


def test_an_answer_points_at_its_own_characters_on_its_own_page(answerer):
    pages = [typed(""), typed("Thank you", 2), typed("Room No.:412\nGuests: 2", 3)]
    (region,) = answerer.answer(["room number"], pages, dict)["room number"].regions
    assert (region.page, bounds(region.polygon)) == (3, (90, 0, 120, 16))


def test_the_fields_are_extracted_only_for_a_question_that_asks_for_one(answerer):
    total = Value(text="47.18", value="47.18", confidence=0.99, regions=[])
    assert answerer.answer(["How much is it in all?"], [], lambda: {"total": total}) == {
        "How much is it in all?": total
    }
    assert answerer.answer(["room number"], [typed(FOLIO)], pytest.fail)["room number"].text == "412"


def test_check_out_is_answered_with_the_extracted_end_of_the_stay(answerer):
    pages, question = [typed(GERMAN)], "When did the guest check out?"
    fields = normalise(load_model("pointer").find(pages), pages, None).fields
    assert answerer.answer([question], pages, lambda: fields)[question].value == "2024-05-06"


@pytest.mark.parametrize(
    ("question", "field"),
    [
        ("What is the total?", "total"),
        ("Who is the vendor?", "vendor_name"),
        ("What's the invoice no.?", "document_number"),
        ("When is payment due?", "due_date"),
        ("What is the room number?", None),
        ("What is the delivery date?", None),
        ("What is the total weight?", None),
    ],
)
def test_a_question_names_a_field_only_if_it_asks_for_that(answerer, question, field):
    assert answerer.field_asked(question) == field


def test_pairs_are_listed_beside_and_under_their_captions(answerer):
    pairs = {pair.caption.text: pair.value.text for pair in answerer.pairs([typed(FOLIO)])}
    wanted = {"Room No": "412", "Cashier": "Anna Berg", "Departure": "21/03/2024", "Total": "47.18"}
    assert wanted.items() <= pairs.items()


def test_any_text_gets_an_answer_that_is_printed_or_none(answerer):
    rng = random.Random(0)
    for _ in range(60):
        page, *questions = (
            "".join(rng.choices("ab Z19:.,#(）|/-号Ω\ufffd\n  ", k=rng.randrange(90))) for _ in range(3)
        )
        found = answerer.answer(questions, [typed(page)], dict, threshold=0).values()
        for value in *found, *(pair.value for pair in answerer.pairs([typed(page)])):
            assert 0 <= value.confidence <= 1 and all(word in page for word in value.text.split())


@pytest.fixture
def folder(tmp_path):
    asks = [{"question": q, "answer": a} for q, a in ANSWERS.items() if q] + [{"question": "Who?", "answer": "Nobody"}]
    (tmp_path / "labels.jsonl").write_text(json.dumps({"file": "folio.pdf", "asks": asks}))
    reading = Reading(
        source="in/folio.pdf", pages=[{"width": 800, "height": 1000, "unit": "px"}], lines=typed(FOLIO).lines
    )
    (tmp_path / "readings.jsonl").write_text(reading.model_dump_json())
    return tmp_path


def test_real_answers_are_labelled_where_they_are_printed(folder):
    document = labelled_answers(load_asked(folder, folder / "readings.jsonl")[0])
    found = {q.text: {document.text(Label("", spans)) for spans in q.answers} for q in written_questions(document)}
    assert found == {question: {answer} - {None} for question, answer in ANSWERS.items() if question}


def test_training_goes_on_from_the_shipped_weights_into_a_folder_that_is_scored_and_calibrated(folder, capsys):
    data = {"asked": str(folder), "readings": str(folder / "readings.jsonl")}
    recipe = AnswererRecipe(Request("debug", data, init="answerer"))
    assert train(recipe, folder / "ours")["generated_recall"] > 0.6
    evaluate_questions(folder, folder / "readings.jsonl", str(folder / "ours"), calibrate=True)
    assert int(json.loads(capsys.readouterr().out)["answerable_right"].split()[0]) >= 9
    assert (folder / "ours/calibration.json").exists()


def test_the_exported_file_computes_what_the_network_does_at_another_size():
    network = AnswererRecipe(Request("debug", init="answerer")).network().eval()
    arrays = network_inputs(next(layouts_of([typed(GERMAN)])), ["room"])
    with torch.no_grad():
        own = network(*(torch.from_numpy(arrays[name]) for name in INPUTS))
    for exported, wanted in zip(Network(locate("answerer") / FILE)(**arrays), own, strict=True):
        np.testing.assert_allclose(exported, wanted.numpy(), atol=0.01, rtol=1e-3)
