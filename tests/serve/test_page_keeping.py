"""Where documents and decisions are kept: in a destination, in the browser, or in a static folder."""

import re
import subprocess
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.jobs import bulk
from seetell.serve.review.folder import write_review
from tests.conftest import free_port
from tests.serve import browsing
from tests.serve.browsing import box, choose, csv_rows, decided, download, enter, listed, saved, shown, upload, visit
from tests.serve.conftest import Books
from tests.serve.samples import TOTAL, receipt

KEY = "a-key-for-these-tests"


def parquet_rows(root):
    parts = storage.starting(f"{root}/part-")
    return [row for part in parts for row in pq.read_table(pa.BufferReader(storage.read(part.location))).to_pylist()]


def assert_in_the_books(page, books, by):
    (row,) = browsing.sheet_rows(download(page, "Excel"))
    assert (row["total"], row["needs_review"], row["review"]) == (14.85, False, "approved")
    (row,) = parquet_rows(books.root)
    assert (row["total"], row["needs_review"], row["review"]["by"]) == (Decimal(TOTAL), False, by)


def test_seetell_review_takes_a_correction_to_the_workbook_and_the_parquet_with_no_ray(books, page):
    books.add("a.pdf", receipt(), total="20.00")
    without_ray = "import sys; sys.modules['ray'] = None; from seetell.cli import main; main()"
    command = [sys.executable, "-c", without_ray, "review", books.root, f"--port={free_port()}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            visit(page, process.stderr.readline().split()[-1], "a.pdf")
            page.fill("#reviewer", "accounts")
            box(page, "total").fill("14,85")
            page.click("#approve")
            decided(page)
            assert_in_the_books(page, books, "accounts")
        finally:
            process.terminate()


def test_on_s3_with_a_key_and_a_slow_link_the_key_is_asked_for_once_and_a_wrong_one_is_named(bucket, serve, page):
    books = Books(f"s3://{bucket}/books")
    books.add("a.pdf", receipt(), total="20.00")
    page.goto(serve(books.store, KEY))
    slow = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 50_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)
    refused = []
    page.on("response", lambda response: response.status == 401 and refused.append(response))
    page.fill("#key [name=reviewer]", "accounts")
    expect(page.locator("#key .failed")).to_be_hidden()
    page.fill("#key [name=key]", "not the key")
    page.keyboard.press("Enter")
    expect(page.locator("#key .failed")).to_be_visible()
    refused.clear()
    page.fill("#key [name=key]", KEY)
    page.keyboard.press("Enter")
    shown(page, "a.pdf")
    enter(page, "total", "14.58")
    box(page, "total").fill(TOTAL)  # while the first is still on its way
    page.keyboard.press("Control+Enter")
    decided(page)
    assert_in_the_books(page, books, "accounts")
    assert not refused


@pytest.mark.parametrize("is_kept", [True, False], ids=["destination", "browser"])
def test_two_tabs_lose_nothing_of_each_others(books, serve, page, is_kept):
    url, other = serve(books.store if is_kept else None), page.context.new_page()
    page.goto(url)
    upload(page, [("a.pdf", receipt())])
    shown(page, "a.pdf")
    other.goto(url)
    other.select_option("[name=state]", "all")
    choose(other, "a.pdf")
    enter(page, "total", "15.00")
    saved(page)
    box(other, "document_number").fill("R-1")
    other.click("#approve")  # It has not seen the new total, so it may not approve that.
    expect(other.locator(".conflict")).to_contain_text("everybody's changes")
    expect(box(other, "total")).to_have_value("15.00")
    saved(other)
    expect(other.locator(".badge")).to_have_text("To review")

    shown(other, "a.pdf")
    box(other, "total").fill("16.00")
    other.click("#approve")
    decided(other)
    enter(page, "total", "17.00")
    expect(page.locator(".conflict")).to_contain_text(re.compile("approved.*Total was set to 16.00"))
    page.click("text=Drop my changes")
    (row,) = csv_rows(download(page, "CSV of the documents"))
    assert (row["total"], row["document_number"], row["review"]) == ("16.00", "R-1", "approved")


def test_the_browser_keeps_its_list_and_two_files_of_one_name_apart(serve, page):
    page.goto(serve())
    upload(page, [("scan.pdf", receipt("FIRST SHOP"))])
    shown(page, "scan.pdf")
    enter(page, "vendor_name", "=First, Ltd")
    page.click("#approve")
    decided(page)
    upload(page, [("scan.pdf", receipt("SECOND SHOP", pages=2))])
    expect(listed(page)).not_to_have_count(1)
    page.reload()
    expect(page.locator(".head p")).to_contain_text("scan (2).pdf")
    upload(page, [("again.pdf", receipt("FIRST SHOP"))])
    shown(page, "scan.pdf")
    rows = {row["source"]: row for row in browsing.sheet_rows(download(page, "Excel"))}
    assert (rows.pop("scan.pdf")["vendor_name"], {row["review"] for row in rows.values()}) == (
        "=First, Ltd",
        {"pending"},
    )
    first, second = csv_rows(download(page, "Labels"))
    assert (first["file"], first["vendor_name"], second["item.amount"]) == ("scan.pdf", "'=First, Ltd", "9.00")

    listed(page).filter(has_not_text="First").first.click()
    page.click("text=Split or join pages")
    page.set_checked("dialog >> text=Page 2", len(rows) == 1)
    page.click("dialog >> text=Apply")
    expect(listed(page)).to_have_count(4 - len(rows))
    page.click("text=Remove the file")
    page.click("dialog >> text=Remove >> nth=-1")
    expect(listed(page)).to_have_count(1)


def test_a_dropped_folder_waits_out_a_network_cut(books, serve, page, tmp_path):
    for name, data in {"a.pdf": receipt(), "March/a.pdf": receipt("OTHER"), "notes.txt": b"x", ".x.pdf": b"x"}.items():
        storage.write(str(tmp_path / "inbox" / name), data)
    page.goto(serve(books.store))
    page.wait_for_selector("#drop")
    page.context.set_offline(True)
    session, dragged = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    for kind in "dragEnter", "dragOver", "drop":
        event = {"type": kind, "x": 300, "y": 300, "data": dragged | {"files": [str(tmp_path / "inbox")]}}
        session.send("Input.dispatchDragEvent", event)
    expect(page.locator("#connection")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(listed(page)).to_have_count(2)
    expect(page.locator("#uploads")).to_contain_text("Left out 1 file")
    expect(page.locator("#connection")).to_be_hidden()
    assert [row["source"] for row in books.store.search(sort="source").rows] == ["inbox/a.pdf", "inbox/March/a.pdf"]
    assert "failed" not in books.states()


def test_the_list_opens_on_what_is_flagged_and_is_filtered_searched_and_sorted(books, serve, page):
    books.add("a.pdf", receipt("ZINC WORKS"), doubted=["date"])
    books.add("b.pdf", receipt("ALDER FARM"), total="20.00")
    books.add("c.pdf", receipt("MILL BAKERY"))
    visit(page, serve(books.store), "a.pdf")
    vendors = listed(page).locator("strong")
    expect(vendors).to_have_text(["ZINC WORKS", "ALDER FARM"])
    expect(listed(page).first).to_contain_text("The date is doubtful.")
    page.select_option("[name=state]", "all")
    page.select_option("[name=sort]", "vendor_name")
    expect(vendors).to_have_text(["ALDER FARM", "MILL BAKERY", "ZINC WORKS"])
    page.fill("[name=search]", "mill 14.85")
    expect(vendors).to_have_text(["MILL BAKERY"])
    choose(page, "c.pdf")
    expect(page.locator(".badge")).to_have_text("No review needed")
    assert "check first" not in page.inner_text("#form").lower()


def test_a_static_folder_hands_its_decisions_back(books, tmp_path, page):
    id = books.add("a.pdf", receipt("</script>; =CAFE"), total="20.00")
    books.add("b.pdf", receipt("OTHER"), doubted=["date"])
    books.add("c.pdf", receipt("CLEAN"))
    assert write_review(books.root, tmp_path / "review") == 2
    visit(page, (tmp_path / "review/index.html").as_uri(), "a.pdf")
    enter(page, "total", "28.7o")
    expect(page.locator("[data-name=total] .problem")).to_be_visible()
    box(page, "total").press("F2")
    page.dblclick(f"[data-word='{TOTAL}']")
    enter(page, "vendor_name", "Café; =1")
    expect(page.locator(".checks")).to_be_empty()
    page.click("#approve")
    shown(page, "b.pdf")
    page.click("#reject")
    decided(page, "Rejected")
    page.reload()
    (file := tmp_path / "decisions.csv").write_bytes(download(page, "Decisions").read_bytes())
    assert not bulk.correct(books.root, file).refused
    fields = books.result(id).fields
    assert (fields["total"].value, len(fields["total"].regions), fields["vendor_name"].value) == (TOTAL, 1, "Café; =1")
    assert books.states() == ["approved", "rejected", "passed"]


def test_a_static_folder_replaces_an_earlier_one_and_nothing_else(books, tmp_path):
    books.add("a.pdf", receipt(), total="20.00")
    books.add("b.pdf", receipt("CLEAN"))
    folder = tmp_path / "review"
    assert write_review(books.root, folder, everything=True) == 2
    (folder / "labels.csv").write_text("mine")
    assert write_review(books.root, folder) == len(list(folder.glob("pages/*.js"))) == 1
    assert (folder / "labels.csv").read_text() == "mine"
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="would replace"):
        write_review(books.root, tmp_path)
