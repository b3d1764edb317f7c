"""Seeing a document: its pages, polygons, answers and marks."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.serve.browsing import box, choose, enter, saved, shown, upload, visit
from tests.serve.samples import TOTAL, photo, receipt, red_box
from tests.slips import highlighted
from tests.slips import saved as as_png

LIT = re.compile(r"\blit\b")
TOTAL_SHAPE = "polygon[data-key=total]"


def assert_total_is_outlined(page):
    """By the pixels on the screen, so that the picture and the polygon are both tested."""
    expect(box(page, "total")).to_have_value(TOTAL)
    box(page, "total").focus()
    page.locator("#pages image[href]").evaluate("image => image.decode()")
    view, shape = page.locator("#pages").bounding_box(), page.locator(TOTAL_SHAPE).bounding_box()
    shot = Image.open(io.BytesIO(page.screenshot(clip=view)))
    left, top = shape["x"] - view["x"], shape["y"] - view["y"]
    outline = left, top, left + shape["width"], top + shape["height"]
    assert red_box(shot) == pytest.approx(outline, abs=0.4 * min(shape["width"], shape["height"]))


def test_the_totals_polygon_lies_on_the_printed_total(serve, page):
    files = {"a.pdf": receipt(), "rotated.pdf": receipt(rotated=True), "turned.jpg": photo(turned=True)}
    page.goto(serve())
    upload(page, files.items())
    for name in files:
        choose(page, name)
        assert_total_is_outlined(page)
    box(page, "total").blur()
    page.click("#turn")
    assert_total_is_outlined(page)


def test_pointing_lights_and_scrolls_even_after_a_click_and_zooming_stays_on_its_page(books, serve, page):
    books.add("long.pdf", receipt(pages=12), doubted=["date"])
    visit(page, serve(books.store), "long.pdf")
    row, shape = page.locator(".row[data-name=total]"), page.locator(TOTAL_SHAPE)
    box(page, "date").click()
    page.locator("#pages").evaluate("pages => pages.scrollTo(0, 0)")
    for pointed, other in (row, shape), (shape, row):
        pointed.hover()
        expect(other).to_have_class(LIT)
        expect(other).to_be_in_viewport()
        page.hover(".brand")
        expect(other).not_to_have_class(LIT)
    view = page.locator("#pages").bounding_box()
    middle = [view["x"] + view["width"] / 2, view["y"] + view["height"] / 2]
    for button in ["#larger"] * 3 + ["#turn"] + ["#smaller"] * 3:
        page.click(button)
        assert page.evaluate("at => document.elementFromPoint(...at).closest('figure').dataset.page", middle) == "12"


def test_answers_and_marks_are_in_sight_and_outlast_a_redraw(books, serve, page):
    books.add("a.pdf", receipt(), doubted=["date"])
    visit(page, serve(books.store), "a.pdf")
    answers = page.locator("#answers > *")
    for count, question in enumerate(["table", "name of the ship's captain"], 1):
        page.fill("#question", question)
        page.keyboard.press("Enter")
        expect(answers).to_have_count(count)
    expect(answers.last).to_contain_text("no answer")
    expect(answers.last).to_be_in_viewport(ratio=1)
    page.click("text=Add an item")
    enter(page, "items.2.description", "Bread")
    saved(page)
    expect(answers.locator("textarea")).to_have_value("17")

    upload(page, [("marked.png", as_png(highlighted("Oat milk")))])
    shown(page, "marked.png")
    page.click("text=Find what is marked")
    expect(page.locator("#marks textarea")).to_have_value("Oat milk 4.29")
    choose(page, "a.pdf")
    expect(answers).to_have_count(2)
    choose(page, "marked.png")
    page.hover("#marks .row")
    expect(page.locator("polygon.lit")).to_have_count(2)


def test_markup_in_a_document_or_its_name_stays_text(books, serve, page):
    markup, name = "<script>alert(1)<script>", "<img src=x>.pdf"
    books.add(name, receipt(markup), doubted=["total"])
    visit(page, serve(books.store), name)
    expect(page.locator(".head h1")).to_have_text(markup)
    page.keyboard.press("F2")
    page.click(f"[data-word='{markup}']")
    expect(page.locator("#picked")).to_contain_text(markup)
    page.click("#pick-done")
    expect(page.locator(".row[data-name=total] .problem")).to_contain_text(markup)
    assert page.locator("main script, main img").count() == 0
