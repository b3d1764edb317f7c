import math
import random
from decimal import Decimal

import pytest
from PIL import Image, ImageOps

from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.core.geometry import Transform, bounds, box_iou, rectangle
from seetell.core.result import Extraction
from seetell.datasets.augmentation import degrade
from seetell.datasets.rendering.render import Style, draw_text
from seetell.datasets.rendering.typefaces import Face, bundled
from tests.slips import ITEMS, SUMS, saved, slip


@pytest.fixture(scope="module")
def extractor():
    return Extractor()


def values(result, *names):
    return [result.fields[name] and result.fields[name].value for name in names]


def amounts(result):
    return [item["amount"].value for item in result.items]


def assert_total_at(result, polygon):
    (region,) = result.fields["total"].regions
    assert box_iou(bounds(region.polygon), bounds(polygon)) > 0.6
    height = math.dist(polygon[0], polygon[3])
    assert math.dist(region.polygon[0], polygon[0]) < height / 2, "the first corner is the text's top left"


def test_a_receipt_gives_its_fields_items_and_their_places(extractor):
    sheet, boxes = slip()
    result = extractor.extract(saved(sheet.draw()))
    assert values(result, "vendor_name", "vendor_address") == [
        "MAPLE STREET MARKET",
        "88 Maple Street Dayton, OH 45402",
    ]
    assert values(result, "date", "time", "currency") == ["2025-06-21", "09:41", "USD"]
    assert values(result, "subtotal", "tax", "total", "amount_paid", "change") == [
        "22.54",
        "1.69",
        "24.23",
        "30.00",
        "5.77",
    ]
    assert [(item["description"].text, item["amount"].text) for item in result.items] == ITEMS
    assert len(result.fields["vendor_address"].regions) == 2
    assert (result.type, result.needs_review, result.fields["due_date"]) == ("receipt", False, None)
    assert_total_at(result, rectangle(*boxes["TOTAL"]))
    assert Extraction.model_validate_json(result.model_dump_json()) == result


@pytest.mark.parametrize(
    ("degrees", "scale", "side"),
    [
        (90, 1, 900),
        (180, 1, 900),
        (270, 1, 900),
        (9, 1, 900),
        (-38, 1, 900),
        (0, 0.5, 400),
        (0, 4, 2600),
        (2, 1.4, 4800),
    ],
)
def test_a_receipt_is_found_at_any_turn_and_size_with_polygons_in_the_files_frame(extractor, degrees, scale, side):
    sheet, boxes = slip()
    image = sheet.draw().resize((round(sheet.width * scale), round(sheet.height * scale)))
    placing = (
        Transform.shift(-image.width / 2, -image.height / 2)
        .then(Transform.turn(math.radians(degrees)))
        .then(Transform.shift(side / 2, side / 2))
    )
    result = extractor.extract(saved(placing.warp(image, (side, side), 255), compress_level=1))
    assert values(result, "total", "date") == ["24.23", "2025-06-21"]
    assert_total_at(result, Transform.scale(scale).then(placing).polygon(rectangle(*boxes["TOTAL"])))


def test_light_text_on_dark_reads_as_dark_on_light_does(extractor):
    assert amounts(extractor.extract(saved(ImageOps.invert(slip()[0].draw())))) == ["4.29", "5.50", "12.75"]


def test_a_worn_photo_gives_the_total(extractor):
    photos = [degrade.captured(random.Random(seed), slip()[0].draw().reduce(2), 12) for seed in range(4)]
    assert [values(extractor.extract(saved(photo)), "total") for photo in photos] == [["24.23"]] * 4


def test_a_very_long_receipt_loses_no_item(extractor):
    items = [(ITEMS[n % 3][0], f"{Decimal(317 + 53 * n) / 100:.2f}") for n in range(230)]
    total = str(sum(Decimal(price) for _, price in items))
    result = extractor.extract(saved(slip(items=items, sums=[("TOTAL", total)])[0].draw()))
    assert amounts(result) == [price for _, price in items]
    assert values(result, "total") == [total]


def test_identical_rows_stay_apart(extractor):
    result = extractor.extract(saved(slip(items=[ITEMS[0]] * 4, sums=[("TOTAL", "17.16")])[0].draw()))
    assert amounts(result) == ["4.29"] * 4


def test_a_total_that_does_not_add_up_is_kept_and_flagged(extractor):
    result = extractor.extract(saved(slip(sums=[*SUMS[:2], ("TOTAL", "$34.23")])[0].draw()))
    assert values(result, "total") == ["34.23"]
    assert result.needs_review
    assert "totals_add_up" in [check.name for check in result.checks if not check.passed]


def test_a_total_that_is_not_printed_is_not_invented(extractor):
    result = extractor.extract(saved(slip(sums=[])[0].draw()))
    assert (result.fields["total"], result.needs_review) == (None, True)


@pytest.mark.parametrize("size", [(600, 800), (1, 1), (3, 4000), (4000, 3)])
def test_a_blank_page_of_any_shape_is_read_as_empty(extractor, size):
    result = extractor.extract(saved(Image.new("L", size, 250)))
    assert (result.status, result.type, result.items, result.needs_review) == ("ok", "other", [], True)


def test_an_unknown_script_is_flagged_and_not_passed_off_as_read(extractor):
    page, style = Image.new("L", (620, 300), 255), Style(Face(str(bundled() / "DejaVuSans.ttf")), 26)
    for row, text in enumerate(["מכולת השכונה", "לחם אחיד 54.00", "חמאה מלוחה 189.00", "סך הכול 243.00"]):
        draw_text(page, 30, 40 + 50 * row, text, style)
    result = extractor.extract(saved(page))
    (check,) = [check for check in result.checks if check.name == "script_known"]
    assert (check.passed, result.needs_review) == (False, True)
    assert "paddleocr" in check.detail


def test_accents_cases_and_currency_signs_are_read_with_a_polygon_for_each_word(extractor):
    texts = ["Bäckerei Müller 12,50 €", "Crème brûlée £7.20", "Sprzedaż łącznie", "Celkem k úhradě", "Número de años"]
    page, style = Image.new("L", (620, 360), 255), Style(Face(str(bundled() / "DejaVuSans.ttf")), 28)
    for row, text in enumerate(texts):
        draw_text(page, 30, 40 + 56 * row, text, style)
    lines = extractor.read(saved(page)).lines
    assert [line.text for line in lines] == texts
    edges = style.edges(texts[0])
    assert box_iou(bounds(lines[0].words[1].polygon), (30 + edges[9], 40, 30 + edges[15], 68)) > 0.7


def test_questions_are_answered_from_the_page_or_not_at_all():
    data = saved(slip(sums=[*SUMS, ("Locker number:", "B-417")])[0].draw())
    result = Extractor(fields={"locker": "locker number", "room": "room number"}).extract(data)
    assert (result.custom["locker"].text, result.custom["room"]) == ("B-417", None)
    assert Extractor().ask(data, "What is the total?").answer.value == "24.23"
    pairs = {pair.caption.text.strip(":"): pair.value.value for pair in Extractor().pairs(data).pairs}
    assert pairs["Locker number"] == "B-417"


def test_an_unreadable_file_is_a_failed_result_that_names_the_cause(extractor, tmp_path):
    cut_short = saved(slip()[0].draw(), "JPEG")[:2000]
    results = [extractor.extract(source) for source in (b"", cut_short, tmp_path / "gone.png")]
    assert [(result.status, result.needs_review) for result in results] == [("failed", True)] * 3
    assert len({result.error.code for result in results}) == 3


def test_a_wrong_model_is_a_wrong_call_and_no_failed_document(tmp_path):
    with pytest.raises(UsageError, match=r"not a model"):
        Extractor(model=str(tmp_path)).extract(saved(slip()[0].draw()))
