"""What the tests of the review page do in a browser."""

import csv
import io
import os

import openpyxl
from playwright.sync_api import expect

PATIENCE = int(os.environ.get("PAGE_PATIENCE", 120_000))  # ms, for a busy machine
expect.set_options(timeout=PATIENCE)


def box(page, key):
    return page.locator(f"#form [data-key='{key}']")


def shown(page, name):
    """Wait until this document is open, and has been for long enough to be decided."""
    expect(page.locator(".head p").first).to_have_text(name)
    expect(page.locator("#approve")).to_have_attribute("aria-disabled", "false")


def visit(page, url, name):
    page.goto(url)
    shown(page, name)


def choose(page, name):
    page.click(f"#documents [title='{name}']")
    shown(page, name.rpartition("/")[2])


def enter(page, key, text):
    box(page, key).fill(text)
    box(page, key).press("Enter")


def saved(page):
    expect(page.locator(".status")).to_have_text("Saved")


def decided(page, state="Approved"):
    expect(page.locator("#toast")).to_contain_text(state)


def upload(page, files):
    """`files` are pairs of a name and the bytes."""
    expect(page.locator("body.starting")).to_have_count(0)
    page.set_input_files("#files", [{"name": name, "mimeType": "", "buffer": data} for name, data in files])


def listed(page):
    return page.locator("#documents .entry")


def download(page, label):
    page.click("#menu-button")
    with page.expect_download() as started:
        page.click(f"#menu >> text={label}")
    return started.value.path()


def csv_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def sheet_rows(path, sheet="Documents"):
    headings, *rows = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))[sheet].values
    return [dict(zip(headings, row, strict=True)) for row in rows]
