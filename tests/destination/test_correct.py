import csv
import datetime

import openpyxl
import pytest
from typer.testing import CliRunner

from seetell.cli.correct import correct
from seetell.command import application
from seetell.core.corrections import Correction, Entry
from seetell.core.errors import UsageError
from seetell.core.result import Posting
from seetell.destination import revision
from seetell.destination.cells import Cell, Style
from seetell.destination.export import export
from seetell.jobs import bulk
from tests.jobs.bulk_helpers import extraction, failed, store

FIELDS = {"vendor_name": "Łódź Cargo", "document_number": "0012", "vendor_phone": "+48 42 1", "time": "09:30"}


@pytest.fixture
def out(tmp_path):
    results = [
        extraction("a.pdf", date="2026-03-04", total="38.77", tip="1.00", custom={"room": "012"}, **FIELDS),
        extraction("łódź.pdf", date="2026-03-05", total="1217.80").model_copy(
            update={"posting": Posting(gross="1217.80")}
        ),
        failed("c.pdf", "empty"),
    ]
    return store(tmp_path / "out", results).root


def standing(out, name="total"):
    """Each document's review and value."""
    return [(r.review and r.review.state, r.fields[name] and r.fields[name].value) for r in bulk.results(out)]


def edited_csv(out, path, edits, rewrite=str, **saving):
    export(out, str(path))
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | edits.get(row["source"], {}) for row in csv.DictReader(file)]
    with path.open("w", encoding=saving.pop("encoding", "utf-8"), errors="replace", newline="") as file:
        csv.writer(file, **saving).writerows([rows[0], *(map(rewrite, row.values()) for row in rows)])
    return path


def test_an_edited_workbook_approves_what_was_changed_and_can_be_applied_twice(out, tmp_path):
    export(out, str(path := tmp_path / "march.xlsx"))
    book = openpyxl.load_workbook(path)
    cells = dict(zip(next(book["Documents"].values), book["Documents"][2], strict=True))
    cells["total"].value, cells["tip"].value, cells["due_date"].value = 28.77, "-", datetime.datetime(2026, 4, 1)
    book.save(path)
    run = CliRunner().invoke(application(correct), [out, str(path), "--by", "ap-desk"])
    assert (run.exit_code, run.stdout) == (0, "1 approved, 0 rejected, 2 unchanged, 0 refused\n")
    first = next(bulk.results(out))
    assert [name for name, value in first.fields.items() if value and value.corrected] == ["due_date", "total"]
    assert (first.posting.gross, first.fields["tip"], first.review.by) == ("28.77", None, "ap-desk")
    assert bulk.correct(out, path).unchanged == 3


@pytest.mark.parametrize("dates", ["{d:02}.{m:02}.2026", "{m}/{d}/2026", "{d:02}/{m:02}/26"])
def test_what_excel_rewrites_in_a_csv_is_no_correction(out, tmp_path, dates):
    saved = {"0012": "12", "012": "12", "09:30": "9:30:00", "38.77": "38,77", "1217.80": "1217,8", "1.00": "1"}
    saved |= {f"2026-03-0{day}": dates.format(d=day, m=3) for day in (4, 5)}
    edits = {"łódź.pdf": {"review": "Approved", "tax": "1.000"}}
    path = edited_csv(
        out, tmp_path / "a.csv", edits, lambda cell: saved.get(cell, cell), delimiter=";", encoding="cp1252"
    )
    assert str(bulk.correct(out, path)) == "1 approved, 0 rejected, 2 unchanged, 0 refused"
    assert standing(out, "tax") == [(None, None), ("approved", "1000"), (None, None)]


@pytest.mark.parametrize(
    ("kind", "saved", "exported", "typed"),
    [
        ("reference", "1.23457E+17", "123456789012345678", "123456789012345679"),
        ("reference", "123456789012345000", "123456789012345678", "123456789012346"),
        ("reference", "Mar-24", "2024-03", "INV-2024"),
        ("reference", "01.02.2024", "1/2/24", "1/3/24"),
        ("name", "Lód? ; '=1", "Łódź ; =1", "Lodz ; =1"),
        ("date", "46085", "2026-03-04", "2026-04-03"),
        ("amount", "1,217.8", "1217.80", "1217.08"),
    ],
)
def test_a_rewritten_cell_is_told_from_a_typed_one(kind, saved, exported, typed):
    style = Style(is_csv=True, is_export=True)
    assert (style.change(Cell(kind, saved, exported)), style.change(Cell(kind, typed, exported))) == (None, typed)


def test_three_digits_after_a_point_are_refused_in_a_table_that_does_not_show_its_decimal_mark():
    with pytest.raises(UsageError, match=r"can mean 1250 or 1\.2500"):
        Style(is_csv=True).change(Cell("amount", "1.250", "12.50"))


def test_each_refused_row_is_named_and_the_others_are_applied(out, tmp_path):
    rows = ["a.pdf,28.7o,", "absent.pdf,1,", "łódź.pdf,,03/04/2026", "c.pdf,5.00,14 March 2026", "c.pdf,6.00,"]
    (path := tmp_path / "a.csv").write_text("\n".join(["Source,Total,Date", *rows]), encoding="utf-8")
    run = CliRunner().invoke(application(correct), [out, str(path)])
    reasons = ["Line 2, a.pdf: Total", "Line 3, absent.pdf: No doc", "2026-03-04 or 2026-04-03", "Line 5 is about"]
    assert run.exit_code == 1 and all(map(str.__contains__, run.stderr.splitlines(), reasons)), run.stderr
    assert standing(out) == [(None, "38.77"), (None, "1217.80"), ("approved", "5.00")]


def test_a_stale_row_an_edited_posting_and_a_misspelt_column_are_refused(out, tmp_path):
    path = edited_csv(out, tmp_path / "a.csv", {"a.pdf": {"total": "1"}, "łódź.pdf": {"posting.gross": "5"}})
    assert bulk.correct(out, [{"source": "a.pdf", "total": 2, "type": "Credit note"}]).approved == 1
    stale, posting = bulk.correct(out, path).refused
    assert "has changed since" in stale.reason and "follows from the fields" in posting.reason
    with pytest.raises(UsageError, match="Rename it to total"):
        bulk.correct(out, [{"source": "a.pdf", "totl": "3"}])
    assert next(bulk.results(out)).posting.gross == "-2.00"
    assert bulk.correct(out, edited_csv(out, path, {"a.pdf": {"review": "pending"}})).withdrawn == 1


def test_one_table_approves_an_original_and_rejects_its_copy(tmp_path):
    out = store(tmp_path / "out", [extraction(name, sha256="same", total="1") for name in "abc"]).root
    path = edited_csv(out, tmp_path / "a.csv", {"a": {"total": "2"}, "b": {"review": "rejected"}})
    assert str(bulk.correct(out, path)) == "1 approved, 1 rejected, 1 unchanged, 0 refused"
    assert standing(out) == [("approved", "2"), ("rejected", "2"), ("approved", "2")]


def test_the_static_pages_file_brings_whole_corrections(out):
    correction = Correction(fields={"total": Entry(text="28,77 €")}).model_dump_json()
    row = {"source": "a.pdf", "review": "approved", "revision": revision(next(bulk.results(out)))}
    assert bulk.correct(out, [row | {"by": "ap-desk", "correction": correction}], by="other").approved == 1
    first = next(bulk.results(out))
    assert (first.fields["total"].text, first.posting.gross, first.review.by) == ("28,77 €", "28.77", "ap-desk")
