"""Correcting and deciding, and the slips of hand that must do no harm."""

import re

from playwright.sync_api import expect

from seetell import Extractor
from tests.serve.browsing import box, choose, decided, enter, listed, saved, shown, visit
from tests.serve.samples import TOTAL, extracted, receipt


def test_no_document_is_approved_unseen(books, serve, page):
    for name in "abcd":
        books.add(f"{name}.pdf", receipt(f"SHOP {name}", change="7.15"))
    visit(page, serve(books.store), "a.pdf")
    expect(page.locator(".verdict")).to_contain_text("The change does not match")
    expect(page.locator("#approve")).not_to_be_focused()

    page.click("#approve")
    shown(page, "b.pdf")
    page.locator("#approve").dispatch_event("click", {"detail": 2})  # the second half of a slow double click
    page.focus("#approve")
    page.keyboard.down("Enter")
    shown(page, "c.pdf")
    for _ in range(8):  # it is still held
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert books.states() == ["approved", "approved", "flagged", "flagged"]
    expect(page.locator("[data-state=confirmed]")).to_have_count(0)

    pictures = []
    page.route("**/pages", lambda route: pictures.append(route))
    page.keyboard.press("Control+Enter")
    expect(page.locator(".head p")).to_have_text("d.pdf")
    page.keyboard.press("Control+Enter")  # before its picture has come
    while not pictures:
        page.wait_for_timeout(20)
    pictures[0].continue_()
    shown(page, "d.pdf")
    assert books.states() == ["approved", "approved", "approved", "flagged"]


def test_what_cannot_be_posted_is_not_approved_and_checks_follow_the_corrections(books, serve, page):
    id = books.add("a.pdf", receipt(), total=None)
    visit(page, serve(books.store), "a.pdf")
    page.click("#approve")
    expect(page.locator("[data-name=total] .problem")).to_contain_text("missing")
    expect(box(page, "total")).to_be_focused()
    enter(page, "total", "28.7o")
    enter(page, "date", "2024-13-45")
    page.keyboard.press("Control+Enter")
    expect(page.locator("[data-name=total] .problem")).to_contain_text("28.7o")
    expect(page.locator("[data-name=date] .problem")).to_contain_text("2024-13-45")
    assert books.states() == ["flagged"]

    enter(page, "date", "14 March 2026")
    enter(page, "total", "14,85")
    expect(box(page, "date")).to_have_value("2026-03-14")
    expect(page.locator(".checks")).to_contain_text("The totals add up")
    enter(page, "total", "28.77")
    expect(page.locator(".verdict")).to_contain_text("The totals do not add up")
    expect(page.locator(".checks")).not_to_contain_text("The totals")
    expect(page.locator(".posting")).to_contain_text("Net27.42")
    assert books.result(id).needs_review


def two_with_doubtful_totals(books):
    """They are from different vendors, so that approving the first teaches nothing about the second."""
    shops = {"a.pdf": receipt("ANCHOR CAFE"), "b.pdf": receipt("BIRCH ROAD DINER", town="Tucson, AZ 85701")}
    return [books.add(name, data, total="20.00", doubted=["total"]) for name, data in shops.items()]


def test_approving_takes_the_words_that_are_picked_and_no_others(books, serve, page):
    first, second = two_with_doubtful_totals(books)
    visit(page, serve(books.store), "a.pdf")
    page.keyboard.press("F2")
    page.click(f"[data-word='{TOTAL}']")
    page.click("#approve")
    shown(page, "b.pdf")
    page.keyboard.press("F2")
    page.locator(".cursor").wait_for()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Control+Enter")
    decided(page, "Nothing in this list")
    picked, untouched = (books.result(id).fields["total"] for id in (first, second))
    assert (picked.value, picked.original.value, len(picked.regions)) == (TOTAL, "20.00", 1)
    assert (untouched.value, untouched.corrected) == ("20.00", False)

    box(page, "total").press("F2")
    page.locator(".cursor").wait_for()
    for key in "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(box(page, "total")).to_have_value(TOTAL)
    expect(page.locator(".badge")).to_have_text("To review")  # a change needs a new approval
    box(page, "tax").fill("1.36")
    for _ in range(2):
        page.keyboard.press("Control+Enter")
        expect(page.locator(".badge")).to_have_text("Approved")
        shown(page, "b.pdf")
    assert (books.result(second).review.state, books.result(second).fields["tax"].value) == ("approved", "1.36")


def test_typing_and_clicks_go_where_they_were_meant_to(books, serve, page):
    _, id = two_with_doubtful_totals(books)
    visit(page, serve(books.store), "a.pdf")
    page.keyboard.press("Control+Enter")
    shown(page, "b.pdf")
    page.keyboard.type("14.")
    page.reload()
    shown(page, "b.pdf")
    page.keyboard.type("85")
    expect(box(page, "total")).to_have_value(TOTAL)

    # The correction takes reasons away, and so moves the button while it is pressed.
    page.hover("[aria-label='Remove item 1']")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.mouse.down()
    page.mouse.up()
    expect(page.locator("#items tbody tr")).to_have_count(1)
    page.click("text=Restore 1 item")
    expect(box(page, "items.0.amount")).to_have_value("4.50")
    for _ in range(2):
        page.keyboard.press("Control+z")
    expect(page.locator("#items tbody tr")).to_have_count(2)
    saved(page)
    page.dblclick("[aria-label='Remove item 1']")
    box(page, "total").fill("99")
    for _ in range(2):
        page.keyboard.press("Escape")
    saved(page)
    result = books.result(id)
    assert (result.fields["total"].value, [item["amount"].value for item in result.items]) == (TOTAL, ["9.00"])


def test_type_tax_lines_own_fields_ambiguous_dates_and_absent_values_can_be_set(books, serve, page):
    data = receipt(date="03/04/2026", town="Harbour Town")
    result = extracted("a.pdf", data, document_number="17").model_copy(update={"custom": {"cost_centre": None}})
    id = books.store.add("a.pdf", data, [result])[0].id
    visit(page, serve(books.store), "a.pdf")
    assert "--locale" not in page.inner_text("main")
    page.click("text=3 April 2026")
    expect(box(page, "date")).to_have_value("2026-04-03")
    box(page, "type").select_option("credit_note")
    enter(page, "custom.cost_centre", "Sales")
    enter(page, "document_number", "")
    expect(box(page, "document_number")).to_have_attribute("placeholder", "not printed")
    page.select_option("[aria-label='Add a field']", "purchase_order")
    page.keyboard.type("PO-7")
    for _ in range(2):  # the first stays empty
        page.click("text=Add a tax line")
    enter(page, "taxes.1.rate", "10 %")
    enter(page, "taxes.1.amount", "1,35")
    expect(box(page, "taxes.1.amount")).to_have_value("1.35")
    page.click("#approve")
    decided(page)
    result = books.result(id)
    assert (result.type, result.posting.gross, result.fields["date"].value) == ("credit_note", "-14.85", "2026-04-03")
    assert (result.fields["document_number"], result.fields["purchase_order"].value) == (None, "PO-7")
    assert (result.custom["cost_centre"].value, [tax["rate"].value for tax in result.taxes]) == ("Sales", ["10"])


def test_an_unreadable_document_is_keyed_in_or_rejected(books, serve, page):
    files = {"a.pdf": b"%PDF-1.4", "b.pdf": b"%PDF-1.5"}
    ids = [books.store.add(name, data, [Extractor().extract(data, name)])[0].id for name, data in files.items()]
    visit(page, serve(books.store), "a.pdf")
    expect(page.locator(".verdict")).to_contain_text("truncated")
    with page.expect_download() as started:
        page.click("#pages >> text=Download the file")
    assert started.value.path().read_bytes() == files["a.pdf"]
    for key, text in {"vendor_name": "Quay Taxis", "date": "2026-03-14", "total": "31.20"}.items():
        enter(page, key, text)
    page.click("#approve")
    shown(page, "b.pdf")
    page.click("#reject")
    decided(page, "Rejected")
    assert (books.result(ids[0]).posting.gross, books.states()) == ("31.20", ["approved", "rejected"])
    page.click("#reopen")
    expect(listed(page)).to_have_count(1)


def test_a_split_is_mended(books, serve, page):
    books.add("scan.pdf", receipt(pages=3), doubted=["total"])
    visit(page, serve(books.store), "scan.pdf")
    page.click("text=Split or join pages")
    page.check("dialog >> text=Page 3")
    page.click("dialog >> text=Apply")
    shown(page, "scan.pdf#1")
    page.select_option("[name=state]", "all")
    choose(page, "scan.pdf#2")
    expect(page.locator("#pages figcaption")).to_have_text(["Page 3"])
    rows = books.store.search(sort="source").rows
    assert [[size.number for size in books.result(row["id"]).pages] for row in rows] == [[1, 2], [3]]


def test_an_approval_teaches_the_vendors_next_document_and_no_other(books, serve, page):
    slips = [("a.pdf", "HARBOUR CAFE", "14"), ("b.pdf", "HARBOUR CAFE", "21"), ("c.pdf", "MILL BAKERY", "21")]
    _, second, other = (
        books.add(name, receipt(vendor, date=f"03/{day}/2026", town=f"{vendor.title()} Lane"), vendor_name=None)
        for name, vendor, day in slips
    )
    before = books.result(other)
    visit(page, serve(books.store), "a.pdf")
    enter(page, "vendor_name", "Harbour Cafe")
    page.click("#approve")
    shown(page, "b.pdf")
    expect(box(page, "vendor_name")).to_have_value(re.compile("harbour cafe", re.IGNORECASE))
    assert (books.result(second).fields["date"].value, books.result(second).review) == ("2026-03-21", None)
    choose(page, "c.pdf")
    assert books.result(other) == before
