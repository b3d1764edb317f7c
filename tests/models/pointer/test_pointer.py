import random
from dataclasses import replace

import numpy as np
import pytest

from seetell.core.geometry import Transform
from seetell.core.text import Line
from seetell.datasets.augmentation.misread import misread
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.labels import read_labelled, write_labelled
from seetell.datasets.rendering.sheet import Generated
from seetell.models.pointer.candidates import candidate, candidates
from seetell.models.pointer.choice import choose
from seetell.models.pointer.confidence import Calibration
from seetell.models.pointer.fitting import fit
from seetell.models.pointer.labelling import label
from seetell.models.pointer.pointer import Pointer
from seetell.models.pointer.tokens import lay_out
from seetell.models.runtime import locate
from tests.slips import slip


@pytest.fixture(scope="module")
def pointer():
    return Pointer(locate("pointer"))


def pages_of(**parts):
    return Generated([slip(**parts)[0]], "receipt").labelled().pages


def index_of(seen, text):
    return [token.text for token in seen.layout.tokens].index(text)


def told(seen, name, **shares):
    """The predictions, with each of the texts that likely to be the field where it is last printed, and no other."""
    seen.probabilities[:, seen.classes.index(name)] = 0
    picks = seen.picks.get(name, np.zeros(len(seen.probabilities)))
    picks[:] = 0
    for text, share in shares.items():
        index = max(index for index, token in enumerate(seen.layout.tokens) if token.text == text)
        seen.probabilities[index] = 0
        seen.probabilities[index, [0, seen.classes.index(name)]] = 1 - share, share
        picks[index] = share
    return seen


@pytest.mark.parametrize(
    "parts",
    [
        "Date:|12/03/2024",
        "TOTAL|14.10",
        "5.20|S",
        "#|417",
        "2|x|1.50",
        "RM5.00",
        "11.25CR",
        "19/03/2024|14:05",
        "Nº|20418",
        "請求番号：|A-123",
        "合計|7,086|円",
        "2024年3月19日",
        "株式会社木工|御中",
    ],
)
def test_a_value_is_cut_free_of_what_is_printed_against_it(parts):
    layout = lay_out(pages_of(head=[parts.replace("|", "")]))
    assert [token.text for token in layout.tokens if token.line == 0] == parts.split("|")


@pytest.mark.parametrize("seed", range(8))
def test_rows_hold_together_under_turn_and_perspective(seed):
    (page,), rng = pages_of(), np.random.default_rng(seed)
    corners = np.array([(0, 0), (page.width, 0), (page.width, page.height), (0, page.height)])
    transform = Transform.between(corners, corners + rng.uniform(-45, 45, (4, 2))).then(
        Transform.turn(rng.uniform(0, 6))
    )
    lines = [Line.of([replace(w, polygon=transform.polygon(w.polygon)) for w in line.words], 1) for line in page.lines]
    flat, bent = lay_out([page]), lay_out([replace(page, lines=tuple(lines))])
    assert (bent.tokens, bent.rows.tolist()) == (flat.tokens, flat.rows.tolist())


@pytest.mark.parametrize("seed", range(25))
def test_every_value_is_a_copy_of_printed_words_however_badly_they_were_read(pointer, seed):
    rng = random.Random(f"test {seed}")
    document = misread(rng, generate_document(rng).labelled(), 0.3, photo=True)
    assert all(document.text(each) == document.text(each).strip() != "" for each in document.labels)
    findings, printed = (
        pointer.find(document.pages),
        " ".join(line.text for page in document.pages for line in page.lines),
    )
    for value in [
        *findings.fields.values(),
        *(cell for row in findings.items + findings.taxes for cell in row.values()),
    ]:
        assert all(word in printed for word in value.text.split())
        assert value.regions and 0 <= value.confidence <= 1


def test_arithmetic_decides_between_two_candidates_for_the_total(pointer):
    seen = pointer.see(pages_of(sums=[("Subtotal", "22.54"), ("Tax", "1.69"), ("TOTAL", "24.23"), ("Points", "71.10")]))
    told(seen, "total", **{"24.23": 0.35, "71.10": 0.6})
    assert choose(seen).fields["total"].text == "24.23"


def test_a_doubtful_item_is_taken_in_when_the_sum_needs_it(pointer):
    seen = pointer.see(pages_of())
    told(seen, "item.amount", **{"4.29": 1, "5.50": 0.3, "12.75": 1})
    assert [row["amount"].text for row in choose(seen).items] == ["4.29", "5.50", "12.75"]


@pytest.mark.parametrize(("confidence", "total"), [(0.4, "22.54"), (1.0, "72.54")])
def test_a_badly_read_total_gives_way_to_a_sound_printing_and_a_misprinted_one_stays(pointer, confidence, total):
    (page,) = pages_of(sums=[("Subtotal", "22.54"), ("TOTAL", "72.54"), ("Cash", "30.00"), ("Change", "7.46")])
    lines = [
        Line.of([replace(word, confidence=confidence if word.text == "72.54" else 1) for word in line.words], 1)
        for line in page.lines
    ]
    seen = told(
        told(pointer.see([replace(page, lines=tuple(lines))]), "subtotal", **{"22.54": 1}), "total", **{"72.54": 1}
    )
    assert choose(seen).fields["total"].text == total


@pytest.mark.parametrize(
    ("printed", "amounts"), [("24.23 24.23", ["24.23"] * 2), ("1 024,23", ["1 024,23"]), ("516, 780", ["516, 780"])]
)
def test_numbers_side_by_side_are_one_amount_only_where_they_spell_one(pointer, printed, amounts):
    seen = pointer.see(pages_of(head=[printed]))
    told(seen, "total").probabilities[:, seen.classes.index("total")] = seen.layout.lines == 0
    for _, logits in seen.links:
        logits[:] = 5
    assert [candidate.text for candidate in candidates(seen, "total")] == amounts


def test_known_values_are_found_as_printed_and_arithmetic_labels_the_rest(pointer, tmp_path):
    known = [("total", None, "24.23"), ("date", None, "2025-06-21"), ("vendor_name", None, "Maple Street Markt")]
    document = label(pointer.see(pages_of()), [*known, ("iban", None, "DE00 1234")])
    found = {(each.name, document.text(each)) for each in document.labels}
    assert {("total", "$24.23"), ("date", "06/21/2025"), ("vendor_name", "MAPLE STREET MARKET")} <= found
    assert {("item.amount", "5.50"), ("tax", "1.69")} <= found
    assert "iban" not in document.known
    write_labelled(tmp_path / "labelled.jsonl", [document])
    assert read_labelled(tmp_path) == [document]


def test_nothing_is_labelled_where_the_sums_fail(pointer):
    assert label(pointer.see(pages_of(sums=[("TOTAL", "31.99")])), []).known == frozenset()


def test_calibration_learns_how_often_values_are_right(tmp_path):
    measures = {"constant": 1, "picked": 2, "share": 2, "read": 2, "weakest": 2}
    measures |= {"rival": 0, "repeated": 0, "holds": 0, "fails": 0}
    Calibration({"total": fit("total", [(measures, number % 10 < 3) for number in range(1000)])}).write(tmp_path)
    assert Calibration.read(tmp_path).probability("total", measures) == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("printed", ["06/21/2025.15:53:52", "[Sale]06/21/2025", "-06/21/2025"])
def test_a_date_is_given_without_what_is_printed_against_it(pointer, printed):
    seen = pointer.see(pages_of(date=printed))
    tokens = [index for index, token in enumerate(seen.layout.tokens) if "2025" in token.text]
    assert candidate(seen, "date", tokens).text == "06/21/2025"


@pytest.mark.parametrize(
    ("name", "printed", "given"),
    [
        ("vendor_phone", "(937) 555-0142", "(937) 555-0142"),
        ("document_number", "(A-1042)", "A-1042"),
        ("total", "(5.00)", "(5.00)"),
        ("total", "(5.00", "5.00"),
    ],
)
def test_brackets_stay_only_where_they_belong_to_the_value(pointer, name, printed, given):
    seen = pointer.see(pages_of(head=[printed]))
    tokens = [index for index, token in enumerate(seen.layout.tokens) if token.line == 0]
    assert candidate(seen, name, tokens).text == given


@pytest.mark.parametrize(
    ("name", "printed", "given"),
    [
        ("time", "21:49 SH03", "21:49"),
        ("time", "9:41 PM", "9:41 PM"),
        ("time", "21 : 49", "21 : 49"),
        ("vendor_phone", "Whatsapp", None),
        ("vendor_tax_id", "No. 1", None),
        ("payment_method", "E.&.O.E.", None),
        ("payment_method", "QR", "QR"),
    ],
)
def test_a_value_has_the_shape_of_its_kind(pointer, name, printed, given):
    seen = pointer.see(pages_of(head=[printed]))
    found = candidate(seen, name, [index for index, token in enumerate(seen.layout.tokens) if token.line == 0])
    assert (found and found.text) == given


def test_thousands_stay_with_an_amount_that_was_taken_for_another_kind(pointer):
    seen = pointer.see(pages_of(sums=[("VAT", "3 200,45")]))
    thousands = index_of(seen, "3")
    told(seen, "tax.amount", **{"3": 1})
    assert candidate(seen, "tax", [thousands + 1]).text == "3 200,45"
