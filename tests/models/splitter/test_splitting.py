import math
import random

import pytest
from PIL import Image

from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.core.geometry import Transform, bounds
from seetell.core.parts import pages_of, part_of
from seetell.core.text import PageText
from seetell.datasets.generators.documents import generate_document
from seetell.models.splitter import compose
from seetell.models.splitter.fit import fit_splitter
from seetell.models.splitter.score import score_splitter
from seetell.models.splitter.splitter import CERTAIN, SPLIT, SUSPECTED, Splitter
from tests.batches import FIRST, SECOND, TAXI, TERMS, invoice, pdf
from tests.slips import saved, slip


@pytest.fixture(scope="module")
def extractor():
    return Extractor()


@pytest.fixture(scope="module")
def generated():
    return [generate_document(random.Random(seed)).labelled().pages for seed in range(24)]


def summary(results):
    return [([page.number for page in r.pages], r.fields["total"] and r.fields["total"].value) for r in results]


def failed(result):
    return {check.name for check in result.checks if not check.passed} & {"one_invoice", "split_certain"}


def test_a_batch_comes_apart_with_terms_and_blank_pages_beside_their_documents(extractor):
    data = pdf([], FIRST, TERMS, SECOND, [], TAXI)
    results = extractor.documents(data, "scan.pdf").results
    assert summary(results) == [([1, 2, 3], "1608.00"), ([4, 5], "90.00"), ([6], "19.40")]
    assert [(r.file, r.source, part_of(r)) for r in results] == [("scan.pdf", f"scan.pdf#{n}", n) for n in (1, 2, 3)]
    assert [result.fields["total"].regions[0].page for result in results] == [2, 1, 1]
    assert results[1].fields["amount_paid"] is None
    assert "CITY CABS" in pages_of(data, results[2])[0].lines[0].text
    assert extractor.ask(data, "What is the total?", part=results[1]).answer.value == "90.00"


def test_an_invoice_that_runs_over_stays_one_and_raises_no_alarm(extractor):
    (result,) = extractor.documents(pdf(FIRST[:10], FIRST[:8] + FIRST[10:], TERMS), "a.pdf").results
    assert (result.source, summary([result]), failed(result)) == ("a.pdf", [([1, 2, 3], "1608.00")], set())


@pytest.mark.parametrize("same_page", [False, True])
def test_a_second_copy_adds_no_items(extractor, same_page):
    copy = invoice("HJ-20418", 19, 740, 170, 430, mark="Duplicate")
    (result,) = extractor.documents(pdf(FIRST + [("", "")] * 4 + copy) if same_page else pdf(FIRST, copy)).results
    assert [item["amount"].value for item in result.items] == ["740.00", "170.00", "430.00"]
    assert len(result.pages) == 2 - same_page


def test_two_invoices_that_differ_only_in_their_number_are_no_copies(extractor):
    results = extractor.documents(pdf(FIRST, invoice("HJ-20419", 19, 740, 170, 430))).results
    assert [result.fields["document_number"].value for result in results] == ["HJ-20418", "HJ-20419"]


def test_two_invoices_on_one_page_come_apart(extractor):
    results = extractor.documents(pdf(FIRST + [("", "")] * 4 + SECOND)).results
    assert summary(results) == [([1], "1608.00"), ([1], "90.00")]


def test_receipts_on_one_sheet_keep_their_places_on_it(extractor):
    head, items = ["CORNER BAKERY", "5 Elm Road", "Salem, OR 97301"], [("Bagel", "2.10"), ("Green tea", "3.15")]
    slips = slip()[0], slip(head, "07/14/2025", items, [("TOTAL", "$5.25"), ("Visa", "5.25")])[0]
    sheet = Image.new("L", (1300, 720), 235)
    for each, left, turn in zip(slips, (20, 680), (4, -3), strict=True):
        sheet.paste(each.draw().rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=235), (left, 40))
    results = extractor.documents(saved(sheet)).results
    assert summary(results) == [([1], "24.23"), ([1], "5.25")]
    assert [bounds(result.fields["total"].regions[0].polygon)[0] > 680 for result in results] == [False, True]


def test_one_result_of_several_documents_needs_review(extractor):
    result = extractor.extract(pdf(FIRST, SECOND), "two.pdf")
    assert (result.source, summary([result]), failed(result)) == ("two.pdf", [([1], "1608.00")], {"one_invoice"})
    assert result.needs_review and "2 documents" in result.review_reasons[0].message


@pytest.mark.parametrize(
    ("probability", "flags"),
    [
        (SUSPECTED / 2, [set()]),
        (SUSPECTED, [{"one_invoice"}]),
        (SPLIT, [{"split_certain"}] * 2),
        (CERTAIN, [set()] * 2),
    ],
)
def test_a_doubtful_boundary_is_flagged_on_both_sides(extractor, monkeypatch, probability, flags):
    monkeypatch.setattr(Splitter, "starts", lambda *_: probability)
    results = extractor.documents(pdf(FIRST, SECOND)).results
    assert list(map(failed, results)) == flags
    assert all(result.needs_review for result in results if failed(result))


def test_a_persons_groups_replace_the_splitters(extractor):
    data = pdf(FIRST + [("", "")] * 4 + SECOND, TERMS, TAXI)
    digest = extractor.extract(data).sha256
    results = extractor.documents(data, groups={digest: [[1, 2], [1], [3]]}).results
    assert summary(results) == [([1, 2], "1608.00"), ([1], "90.00"), ([3], "19.40")]
    for groups in [[1], [2]], [[1, 2, 3, 4]], [[1, 2, 3], []], [[1, 2, 3], [3]]:
        with pytest.raises(UsageError, match=r"(?i)page"):
            extractor.documents(data, groups={digest: groups})


def test_a_plain_page_is_shown_to_the_model_once(extractor, monkeypatch):
    calls, find = [], extractor.model.find
    monkeypatch.setattr(extractor.model, "find", lambda *given: calls.append(given) or find(*given))
    extractor.documents(pdf(FIRST))
    assert len(calls) == 1


@pytest.mark.parametrize("seed", range(8))
def test_any_scatter_of_lines_at_any_turn_loses_and_doubles_none(extractor, generated, seed):
    rng, lines = random.Random(seed), []
    for pages in rng.sample(generated, rng.randint(1, 3)):
        place = Transform.turn(rng.uniform(-math.pi, math.pi)).then(Transform.shift(rng.uniform(0, 6000), 0))
        lines += compose.moved(rng.sample(pages[0].lines, rng.choice([1, len(pages[0].lines)])), place)
    parts = extractor.splitter.split([PageText(1, 8000, 3000, "px", tuple(lines))], extractor.model.find)
    assert sorted(id(line) for part in parts for line in part.texts[0].lines) == sorted(map(id, lines))


def test_a_splitter_that_is_fitted_anew_parts_batches(extractor, generated, tmp_path):
    others = [generate_document(random.Random(seed)).labelled().pages for seed in range(24, 72)]
    fit_splitter([others], extractor.model.find, tmp_path, count=48, seed=0)
    verdicts = score_splitter(Splitter(tmp_path), generated, extractor.model.find, count=4, seed=0)["in a batch"]
    assert verdicts["right"] + verdicts["right and flagged"] >= 13  # of 16
