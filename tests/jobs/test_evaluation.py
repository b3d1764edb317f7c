"""What each figure means, on results and labels that are written out here."""

import json
import random
from decimal import Decimal

import pytest

from seetell.core.errors import UsageError
from seetell.core.geometry import rectangle
from seetell.core.result import Extraction, Region, Value
from seetell.core.schema import FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.core.text import Line, PageText, Span, Word
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.public.cord import load_cord
from seetell.jobs.evaluation.boxed import cord_cases, wildreceipt_cases
from seetell.jobs.evaluation.calibration import calibration
from seetell.jobs.evaluation.case import judge_lines
from seetell.jobs.evaluation.generated import judge_labelled
from seetell.jobs.evaluation.matching import Printed, by_value, is_grounded, labelled_size, spells
from seetell.jobs.evaluation.sroie import sroie_cases
from seetell.jobs.evaluation.tally import Tally
from seetell.jobs.evaluation.values import folder_cases


def box(row):
    return 10, 30 * row, 110, 30 * row + 20


def corners(row):
    return [number for corner in rectangle(*box(row)) for number in corner]


def found(text, value=None, row=0):
    return Value(text=text, value=value or text, confidence=0.9, regions=[Region(page=1, polygon=rectangle(*box(row)))])


def result(items=(), taxes=(), needs_review=False, **fields):
    return Extraction(
        source="a",
        type="receipt",
        fields=dict.fromkeys(FIELDS) | fields,
        items=[dict.fromkeys(ITEM_COLUMNS) | item for item in items],
        taxes=[dict.fromkeys(TAX_COLUMNS) | tax for tax in taxes],
        needs_review=needs_review,
    )


def figures(cases, *results):
    whole = Tally()
    for case, each in zip(cases, results, strict=True):
        case.judge(each, tally := Tally())
        whole.add(Tally.model_validate_json(tally.model_dump_json()))
    return whole.figures()


def write(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def sroie(folder, *companies):
    for number, company in enumerate(companies):
        write(folder / f"img/{number}.jpg")
        rows = (",".join(map(str, [*corners(row), text])) for row, text in enumerate([company, "TOTAL 9.50"]))
        write(folder / f"box/{number}.txt", "\n".join(rows))
        write(folder / f"entities/{number}.txt", {"company": company, "total": "9.50", "date": ""})
    return folder


def test_sroie_is_strict_on_spacing_and_lenient_on_all_but_letters_and_digits(tmp_path):
    cases = sroie_cases(sroie(tmp_path, "ACME CO."), None, False)
    got = figures(cases, result(vendor_name=found("Acme Co"), total=found("9.50", row=5), date=found("1/1/20")))
    assert (got["strict_f1"], got["lenient_f1"]) == (40, 80)  # the date is not labelled, so it counts against
    assert (got["grounded"], got["unreviewed"], got["unreviewed_right"]) == (50, 100, 100)
    assert 0 < got["strict_ted"] < got["lenient_ted"] < 100


def test_sroie_scores_unseen_vendors_apart(tmp_path):
    cases = sroie_cases(sroie(tmp_path / "test", "ACME", "BOLT"), sroie(tmp_path / "train", "ACME"), False)
    got = figures(cases, result(vendor_name=found("ACME")), result(vendor_name=found("BELT"), needs_review=True))
    assert (got["vendor_name"], got["unseen_vendors.vendor_name"]) == (50, 0)
    assert (got["unreviewed"], got["unreviewed_right"]) == (50, 0)


def test_held_out_vendors_are_a_part_of_the_split(tmp_path):
    cases = sroie_cases(sroie(tmp_path, *(f"{letter}SHOP" for letter in "ABCDEFGHIJKLMNOPQRST")), None, True)
    assert 0 < len(cases) < 10 and all(case.receipt.held_out for case in cases)


@pytest.fixture
def cord(tmp_path):
    def line(category, group, row, *words):
        quad = dict(zip([axis + corner for corner in "1234" for axis in "xy"], corners(row), strict=True))
        words = [{"text": text, "quad": quad, "is_key": int(text == "TOTAL")} for text in words]
        return {"category": category, "group_id": group, "words": words}

    lines = [line("menu.nm", 1, 0, "Es", "Teh"), line("menu.price", 1, 1, "5.000"), line("menu.nm", 2, 2, "Kopi")]
    lines += [line("menu.price", 2, 3, "12.000"), line("total.total_price", 3, 4, "TOTAL", "17.000")]
    menu = [{"nm": "Es Teh", "price": "5.000"}, {"nm": "Kopi", "price": "12.000"}]
    parse = {"menu": menu, "total": {"total_price": "17.000", "menuqty_cnt": "2"}}
    write(tmp_path / "image/a.png")
    write(tmp_path / "json/a.json", {"gt_parse": parse, "valid_line": lines})
    return tmp_path


def test_a_cord_entitys_text_leaves_out_its_caption(cord):
    (receipt,) = load_cord(cord)
    assert [entity.text for entity in receipt.entities] == ["Es Teh", "5.000", "Kopi", "12.000", "17.000"]
    assert receipt.entities[-1].polygon == rectangle(*box(4))


def test_cord_rows_need_the_description_beside_the_amount(cord):
    items = [
        {"description": found("Es Teh"), "amount": found("5.000", "5000")},
        {"description": found("Kapi"), "amount": found("12.000", "12000")},
    ]
    got = figures(cord_cases(cord), result(items, total=found("17.000", "17000", 4)))
    assert (got["total"], got["grounded"], got["items_f1"], got["rows_f1"]) == (100, 100, 100, 50)
    assert got["strict_f1"] == round(100 * 2 * 4 / 11, 1)  # the count of items, which seetell lacks, is a miss


def test_wildreceipt_leaves_out_a_tax_that_its_labels_leave_open(tmp_path):
    labelled = [(7, "03/04/19"), (19, "0.50"), (19, "0.25"), (23, "$1,204.50"), (15, "-2.00"), (0, "9.99")]
    notes = [{"label": label, "text": text, "box": corners(row)} for row, (label, text) in enumerate(labelled)]
    write(tmp_path / "test.txt", {"file_name": "a.jpg", "annotations": notes})
    items = [{"amount": found("2.00-", "-2.00")}, {"amount": found("9.99")}]
    got = figures(wildreceipt_cases(tmp_path), result(items, date=found("03-04-19"), total=found("1204.5", row=3)))
    expected = dict.fromkeys(["date", "total", "grounded", "unreviewed", "unreviewed_right"], 100)
    assert got == expected | {"items_f1": 66.7}


def test_a_null_label_must_be_null_and_a_failed_document_is_never_right(tmp_path):
    write(tmp_path / "files/a.pdf")
    record = json.dumps({"file": "a.pdf", "fields": {"total": 9.5, "tax": None, "tip": None}, "items": []})
    write(tmp_path / "labels.jsonl", f"\ufeff{record}\r\n\r\n{record}\r\n")
    first = result([{"amount": found("1")}], total=found("9,50", "9.50"), tip=found("1"))
    got = figures(folder_cases(tmp_path, set()), first, Extraction(source="a", status="failed"))
    assert (got["total"], got["tax"], got["tip"], got["all_fields"], got["items_f1"]) == (50, 50, 0, 33.3, 0)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"file": "b.pdf"}', "line 1: there is no file"),
        ('{"file": "a.pdf", "items": ["1,5"]}', "line 1: items 0"),
        ('{"file": "a.pdf", "fields": {"totl": "1"}}', "'totl' names no field"),
        ('{"file": "a.pdf", "fields": {"date": "14/03/2026"}}', "Write it like 2026-03-14"),
        ('{"file": "a.pdf", "fields": {"total": "1.234,50"}}', "Write it like -1234.50"),
        ("file,total", "line 1"),
    ],
)
def test_a_wrong_label_is_named(tmp_path, line, message):
    write(tmp_path / "a.pdf")
    write(tmp_path / "labels.jsonl", line)
    with pytest.raises(UsageError, match=message):
        folder_cases(tmp_path, set())


def test_generated_labels_imply_the_currency_and_the_only_tax_lines_sum():
    printed = [("vendor_name", "Acme", None), ("vendor_name", "Acme.Ltd", None), ("total", "€9,50", "9.50")]
    printed += [("tax.amount", "1,50", "1.50"), ("tip", "1,00", "1.00")]
    lines = tuple(Line.of([Word(text, 1, rectangle(*box(row)))], 1) for row, (_, text, _) in enumerate(printed))
    labels = [Label(name, [Span(1, row, 0, len(text))], 0, value) for row, (name, text, value) in enumerate(printed)]
    document = LabelledDocument([PageText(1, 200, 200, "px", lines)], "invoice", labels, facts={"currency": "EUR"})
    tax = found("1,50", "1.5", 3)
    fields = {"vendor_name": found("ACME LTD", row=1), "total": found("€9,50", "9.50", 2), "tax": tax}
    judge_labelled(document, result(taxes=[{"amount": tax}], currency=found("€", "EUR"), **fields), tally := Tally())
    wrong = {name: figure for name, figure in tally.figures().items() if figure < 100}
    assert wrong == {"type": 0, "field.tip": 0, "fields_f1": 88.9, "postable": 0}


def test_a_huge_polygon_or_another_page_is_not_grounded():
    huge = Value(text="1", confidence=1, regions=[Region(page=1, polygon=rectangle(0, 0, 500, 500))])
    assert is_grounded(found("1"), [Printed("1", box(0))])
    assert not is_grounded(huge, [Printed("1", box(0))])
    assert not is_grounded(found("1"), [Printed("1", box(0), page=2)])


def test_a_line_is_read_only_in_its_place_and_without_a_digit_more():
    assert spells("Total: RM 9.50", "TOTAL :RM9.50") and spells("RM9.50", "9.50")
    assert not spells("19.50", "9.50") and not spells("SUBTOTAL", "TOTAL")
    halves = [Printed("Shop", (60, 0, 110, 20)), Printed("Corner", (10, 0, 55, 20)), Printed("Cash", box(2))]
    judge_lines(
        [Printed("CORNER SHOP", box(0)), Printed("CASH", box(1)), Printed("**", box(3))], halves, tally := Tally()
    )
    assert tally.figures() == {"lines_read": 50}


def test_a_transcripts_size_is_the_amount_however_it_is_printed():
    rng = random.Random(0)
    for _ in range(300):
        decimals = rng.choice([0, 2])
        amount = Decimal(rng.randrange(10 ** rng.randint(1, 9))).scaleb(-decimals)
        text = f"{amount:,.{decimals}f}".translate(str.maketrans(",.", rng.choice([",.", ".,", " ,"])))
        assert labelled_size(rng.choice(["{}", "-{}", "$ {}", "{} T"]).format(text)) == by_value("total", amount)


def test_calibration_error_weighs_each_bin_by_its_size():
    curve = calibration([(1.0, True)] * 6 + [(0.55, False), (0.55, False)])
    assert curve["expected_error"] == 13.8
    assert [(b["from"], b["count"], b["right"]) for b in curve["bins"]] == [(50, 2, 0), (90, 6, 100)]
