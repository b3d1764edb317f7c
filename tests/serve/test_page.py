import csv
import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.serve.review import write_review
from tests.jobs.bulk_helpers import store
from tests.serve.samples import TOTAL, photo, receipt, red_box
from tests.slips import highlighted, saved

expect.set_options(timeout=60_000)
LIT = re.compile(r"\blit\b")
TOTAL_BOX, TOTAL_SHAPE = "input[data-key=total]", "polygon[data-key=total]"


def drop(page, server, files):
    page.goto(server.url)
    page.set_input_files("#files", [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()])
    page.fill("#key input", server.KEY)
    page.keyboard.press("Enter")


def labels(page):
    with page.expect_download() as download:
        page.click("#download")
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def assert_total_is_outlined(page):
    """By the pixels on the screen, so that the picture and the polygon are both tested."""
    expect(page.locator(TOTAL_BOX)).to_have_value(TOTAL)
    picture = page.locator("#pages image[href]")
    picture.wait_for()
    picture.evaluate("image => image.decode()")
    desk, box = page.locator("#pages").bounding_box(), page.locator(TOTAL_SHAPE).bounding_box()
    shot = Image.open(io.BytesIO(page.screenshot(clip=desk)))
    left, top = box["x"] - desk["x"], box["y"] - desk["y"]
    outline = left, top, left + box["width"], top + box["height"]
    assert red_box(shot) == pytest.approx(outline, abs=0.4 * min(box["width"], box["height"]))


def test_the_totals_polygon_lies_on_the_printed_total(server, page):
    files = {"a.pdf": receipt(), "rotated.pdf": receipt(rotated=True), "turned.jpg": photo(turned=True)}
    drop(page, server, files)
    for name in files:
        page.click(f"#documents [title='{name}']")
        page.focus(TOTAL_BOX)
        assert_total_is_outlined(page)
    page.click("#turn")
    page.focus(TOTAL_BOX)
    assert_total_is_outlined(page)


def test_a_value_and_its_polygon_light_each_other_and_a_question_is_answered(server, page):
    drop(page, server, {"a.pdf": receipt()})
    row, shape = page.locator(".row[data-name=total]"), page.locator(TOTAL_SHAPE)
    for pointed, other in (row, shape), (shape, row):
        pointed.hover()
        expect(other).to_have_class(LIT)
        page.hover(".brand")
        expect(other).not_to_have_class(LIT)
    page.fill("#question", "table")
    page.keyboard.press("Enter")
    expect(page.locator("#answers input")).to_have_value("17")


def test_marks_are_found_on_request_and_outlined(server, page):
    drop(page, server, {"a.png": saved(highlighted("Oat milk"))})
    page.click("#find-marks")
    expect(page.locator("[data-name=marked_passage] textarea")).to_have_value("Oat milk 4.29")
    page.hover("[data-name=marked_passage]")
    expect(page.locator("polygon.lit")).to_have_count(2)


def test_values_are_corrected_by_typing_clicking_and_keys_and_download_as_labels(server, page):
    drop(page, server, {"März, 1.pdf": receipt()})
    page.fill("[data-key=date]:is(input)", "=1+1")
    page.focus(TOTAL_BOX)
    page.click(".row[data-name=total] .pick")
    page.click("[data-word='13.50']")
    page.click("#pick-done")
    expect(page.locator(TOTAL_BOX)).to_have_value("13.50")
    assert labels(page) == [{"file": "März, 1.pdf", "date": "'=1+1", "total": "13.50"}]

    page.focus(TOTAL_BOX)
    page.keyboard.press("F2")
    page.locator(".cursor").wait_for()
    for key in "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(page.locator(TOTAL_BOX)).to_have_value("1.35")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+Enter")
    approved = labels(page)
    assert (approved[0]["total"], approved[0]["date"]) == (TOTAL, "'=1+1")
    assert [(row["file"], row["item.amount"]) for row in approved] == [("März, 1.pdf", "4.50"), ("März, 1.pdf", "9.00")]


def test_markup_in_a_document_or_its_name_stays_text(server, page):
    markup = "<script>alert(1)</script>"
    drop(page, server, {"<img src=x>.pdf": receipt(markup), "<b>empty.pdf": b""})
    page.focus(TOTAL_BOX)
    page.keyboard.press("F2")
    page.click(f"[data-word='{markup}']")
    expect(page.locator("#picked")).to_contain_text(markup)
    page.click("#pick-done")
    expect(page.locator(".sum")).to_contain_text(markup)
    page.click("#documents button:nth-child(2)")
    expect(page.locator("#ledger")).to_contain_text("<b>empty.pdfThe file is empty.")
    assert page.locator("main script, main img, main b").count() == 0


def test_the_api_reference_needs_nothing_from_elsewhere(server, page):
    page.goto(server.url + "/docs")
    expect(page.locator("#reference")).to_contain_text("POST /v1/ask")


@pytest.fixture
def destination(tmp_path):
    """A job's results: a wrong sum, a clean receipt, a broken file, and a file that changed afterwards."""
    wrong = receipt("</script> CAFE", change="7.15")
    files = {"a.pdf": wrong, "b.pdf": receipt(), "c.pdf": b"%PDF-1.4", "d.pdf": receipt(change="8.15")}
    results, extractor = [], Extractor()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        results.append(extractor.extract(tmp_path / name).model_copy(update={"needs_review": name != "b.pdf"}))
    results[0].fields["date"].confidence = 0.01
    (tmp_path / "d.pdf").write_bytes(receipt())
    return store(tmp_path / "out", results, recipe={"format": 1, "task": "extract", "review_threshold": 0.02}).root


def test_a_review_works_from_a_folder_and_keeps_its_corrections(destination, tmp_path, page):
    assert write_review(destination, tmp_path / "review") == 3
    page.goto((tmp_path / "review/index.html").as_uri())
    first = page.locator("#ledger section").first
    expect(first.locator(".note.failed")).to_contain_text("The change does not match")
    expect(first.locator(".row").first).to_have_attribute("data-name", "date")
    page.focus(TOTAL_BOX)
    assert_total_is_outlined(page)
    page.press("input[data-key=date]", "Enter")
    page.reload()
    assert labels(page) == [{"file": str(tmp_path / "a.pdf"), "date": "03/14/2026"}]
    for cause in "truncated", "has changed":
        page.keyboard.press("Alt+ArrowDown")
        expect(page.locator("main")).to_contain_text(cause)


def test_a_review_replaces_an_earlier_one_and_nothing_else(destination, tmp_path):
    folder = tmp_path / "review"
    assert write_review(destination, folder, everything=True) == 4
    (folder / "labels.csv").write_text("mine")
    assert write_review(destination, folder) == len(list(folder.glob("pages/*.js"))) == 3
    assert (folder / "labels.csv").read_text() == "mine"
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="would replace"):
        write_review(destination, tmp_path)
