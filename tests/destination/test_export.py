import csv
import datetime
import json
import os
import subprocess
import sys

import openpyxl
import pytest
from typer.testing import CliRunner

from seetell.cli import app
from seetell.core.documents import Skipped
from seetell.core.errors import UsageError
from seetell.core.marks import Mark, MarkedExtraction
from seetell.core.result import Extraction, Posting, Reading, ReviewReason, Vendor
from seetell.destination import revision, to_dataframe, workbook
from seetell.destination.export import export, export_results
from seetell.jobs.bulk import Summary, results
from seetell.jobs.common.summary import write_summary
from tests.jobs.bulk_helpers import extraction, store

ITEMS = [{"description": "Tau, 8 m", "quantity": "1.125", "amount": "20"}, {"description": "Pfand", "amount": "-4.10"}]
CAFE = extraction(
    "a.pdf", vendor_name="Café Müller", document_number="0012", date="2026-03-14", total="15.90", items=ITEMS,
    custom={"room": "12"},
)  # fmt: skip
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", " =1+1", "a;=1+1", "#N/A", "bell\x07"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_sheet(book, name):
    headings, *rows = book[name].values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def exported(tmp_path, results, name):
    export(store(tmp_path / "out", results).root, str(tmp_path / name))
    return tmp_path / name


def test_csv_has_documents_and_items_apart_with_plain_numbers_and_dates(tmp_path):
    (document,) = read_csv(exported(tmp_path, [CAFE], "march.csv"))
    wanted = {"vendor_name": "Café Müller", "date": "2026-03-14", "total": "15.90", "tip": "", "custom.room": "12"}
    assert wanted.items() <= document.items()
    items = [(i["source"], i["line"], i["quantity"], i["amount"]) for i in read_csv(tmp_path / "march-items.csv")]
    assert items == [("a.pdf", "1", "1.125", "20.00"), ("a.pdf", "2", "", "-4.10")]


def test_excel_has_real_numbers_and_dates_and_keeps_leading_zeros(tmp_path):
    book = openpyxl.load_workbook(exported(tmp_path, [CAFE], "march.xlsx"))
    wanted = {"total": 15.9, "date": datetime.datetime(2026, 3, 14), "document_number": "0012"}
    assert wanted.items() <= read_sheet(book, "Documents")[0].items()
    assert [item["amount"] for item in read_sheet(book, "Items")] == [20, -4.1]


def test_a_table_too_long_for_a_sheet_goes_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    book = openpyxl.load_workbook(exported(tmp_path, [CAFE], "march.xlsx"))
    assert [row["line"] for name in ("Items", "Items 2") for row in read_sheet(book, name)] == [1, 2]


def test_no_cell_runs_as_a_formula(tmp_path):
    results = [extraction(text, vendor_name=text, items=[{"description": text}]) for text in FORMULAS]
    book = openpyxl.load_workbook(exported(tmp_path, results, "all.xlsx"))
    assert not {cell.data_type for sheet in book for row in sheet for cell in row} & {"f", "e"}
    assert [row["vendor_name"] for row in read_sheet(book, "Documents")] == [*FORMULAS[:-1], "bell "]
    exported(tmp_path, results, "all.csv")
    rows = read_csv(tmp_path / "all.csv") + read_csv(tmp_path / "all-items.csv")
    pieces = [piece for row in rows for cell in row.values() for piece in cell.split(";")]
    assert "'=1+1" in pieces and not any(piece.strip().startswith(tuple("=+-@")) for piece in pieces)


def test_json_lines_are_the_results_with_likely_duplicates_flagged(tmp_path):
    same = {"vendor_name": "CAFE MULLER.", "document_number": "00-12", "total": "15.9"}
    matched = {"vendor": Vendor(id="V-1", name="Café Müller GmbH", matched_by="iban")}
    results = [
        CAFE,
        extraction("copy.pdf", sha256=CAFE.sha256),
        extraction("photo.jpg", **same),
        extraction("next.pdf", **same | {"document_number": "0013"}),
        extraction("credit.pdf", type="credit_note", **same),
        extraction("reminder.pdf", type="other", **same),
        extraction("head.pdf", **same | {"document_number": "7"}).model_copy(update=matched),
        extraction("logo.jpg", **same | {"document_number": "7", "vendor_name": "CM"}).model_copy(update=matched),
        *(extraction(f"batch.pdf#{n}", sha256="one").model_copy(update={"file": "batch.pdf"}) for n in (1, 2)),
        *(extraction(f"coffee-{day}.jpg", vendor_name="Kiosk", total="3") for day in (1, 2)),
    ]
    lines = exported(tmp_path, results, "all.jsonl").read_text(encoding="utf-8").splitlines()
    assert [Extraction.model_validate_json(line) for line in lines] == results
    flags = {row["source"]: (row["duplicate_of"], row["duplicate_reason"]) for row in map(json.loads, lines)}
    assert {source: flag for source, flag in flags.items() if flag[0]} == {
        "copy.pdf": ("a.pdf", "same bytes"),
        "photo.jpg": ("a.pdf", "same vendor, number and total"),
        "logo.jpg": ("head.pdf", "same vendor, number and total"),
    }


def test_the_command_exports_from_s3_and_says_when_the_job_is_unfinished(bucket, tmp_path):
    write_summary(store(f"s3://{bucket}/out", [CAFE]), Summary())
    run = CliRunner().invoke(app, ["export", f"s3://{bucket}/out/", "--to", str(tmp_path / "a.csv")])
    assert run.exit_code == 0 and "The job is running" in run.stderr
    assert len(read_csv(tmp_path / "a.csv")) == 1


def test_a_wrong_call_is_refused_and_spares_an_earlier_export(tmp_path):
    earlier = exported(tmp_path, [CAFE], "a.csv")
    with pytest.raises(UsageError, match="ends in"):
        export(str(tmp_path / "out"), str(tmp_path / "a.xls"))
    with pytest.raises(UsageError, match="holds no results"):
        export(str(tmp_path / "absent"), str(earlier))
    (tmp_path / "out/part-0.parquet").write_bytes(b"cut short")
    with pytest.raises(UsageError, match="damaged"):
        export(str(tmp_path / "out"), str(earlier))
    assert len(read_csv(earlier)) == 1


def test_results_keep_the_marks_of_a_job_that_read_them(tmp_path):
    mark = Mark(kind="highlight", text="Pfand", confidence=0.9, regions=[])
    marked = MarkedExtraction(**dict(CAFE), marks=[mark])
    store(tmp_path, [marked], marks=True)
    assert list(results(str(tmp_path))) == [marked]


def test_results_go_straight_to_a_workbook_with_their_posting_reasons_and_what_was_skipped(tmp_path):
    posting, reason = Posting(gross="-15.90", due_date="2026-04-01"), ReviewReason(code="doubtful", message="Look.")
    result = CAFE.model_copy(update={"posting": posting, "confidence": 0.62, "review_reasons": [reason]})
    first = extraction("first.pdf")  # it lacks the custom field, whose column must be there all the same
    export_results(iter([first, result]), str(tmp_path / "a.xlsx"), [Skipped("notes.txt", "It is text.")])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    wanted = {"posting.gross": -15.9, "posting.due_date": datetime.datetime(2026, 4, 1), "confidence": 0.62}
    wanted |= {"review_reasons": "Look.", "review": "pending", "revision": revision(result), "custom.room": "12"}
    assert wanted.items() <= read_sheet(book, "Documents")[1].items()
    assert read_sheet(book, "Skipped") == [{"source": "notes.txt", "reason": "It is text."}]
    with pytest.raises(UsageError, match=r"only to \.jsonl"):
        export_results([Reading(source="a.pdf")], str(tmp_path / "a.csv"))


def test_a_dataframe_of_results_equals_that_of_their_destination(tmp_path):
    frame = to_dataframe([CAFE])
    assert frame.equals(to_dataframe(store(tmp_path, [CAFE]).root))
    assert (float(frame["total"].sum()), frame["custom.room"][0]) == (15.9, "12")


def test_a_killed_export_leaves_no_results_anywhere(tmp_path):
    code = """if True:
        import os, sys
        from seetell.core.result import Extraction
        from seetell.destination import export, workbook
        workbook._package = lambda _: os._exit(9)  # once every sheet is written
        export.export_results([Extraction(source="a.pdf")], sys.argv[1])"""
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "a.xlsx"], env=os.environ | {"TMPDIR": str(tmp_path)})
    assert run.returncode == 9 and not list(tmp_path.iterdir())
