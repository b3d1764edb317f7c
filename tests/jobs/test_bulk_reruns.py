"""A destination that is used month after month. The workers' code runs in this process, as Ray would add nothing."""

import csv
import hashlib
import io
import os
import shutil
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from seetell import Extractor
from seetell.core import storage
from seetell.core.corrections import Correction, Entry
from seetell.destination import ReviewStore
from seetell.destination.export import export
from seetell.jobs import bulk
from seetell.settings import Settings
from tests.jobs.bulk_helpers import invoice, run_here


@pytest.fixture(autouse=True)
def inbox(tmp_path, monkeypatch):
    for number in range(3):
        storage.write(f"{tmp_path}/books/in/{number}.pdf", invoice(number))
    monkeypatch.chdir(tmp_path / "books")


def run(*sources, **options):
    return run_here(sources or ["in"], "out", **options)


def column(name):
    table = pq.read_table("out")
    return dict(zip(table["source"].to_pylist(), table[name].to_pylist(), strict=True))


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def approve(source, **fields):
    review = ReviewStore("out")
    correction = Correction(fields={name: Entry(text=text) for name, text in fields.items()})
    return review.decide(column("id")[source], column("revision")[source], "approved", correction)


def test_a_good_row_stays_when_its_file_is_deleted_offline_or_fails_to_download(monkeypatch):
    os.mkdir("links")
    os.symlink("../in/2.pdf", "links/2.pdf")
    sources = "in/0.pdf", "in/1.pdf", "links"
    run(*sources)
    before = column("result")
    os.remove("in/0.pdf")
    os.remove("in/2.pdf")
    Path("in/1.pdf").write_bytes(invoice("changed"))
    monkeypatch.setattr(storage.sources, "read", lambda *_: os.stat("absent"))
    assert run(*sources).failures == {"unreadable": 1} and column("result") == before


def test_a_folder_that_was_offline_leaves_no_failed_row_once_it_is_back():
    os.symlink("../share", "in/share")
    assert run().failed == 1
    storage.write("share/3.pdf", invoice(3))
    assert run().failed == 0 and set(column("status").values()) == {"ok"}


def test_a_renamed_touched_or_moved_file_keeps_its_one_row_and_its_decision_unread(monkeypatch):
    run()
    approve("in/0.pdf", total="99.00")
    os.rename("in/0.pdf", "in/paid.pdf")
    os.utime("in/1.pdf", (0, 0))
    assert run().pages == 0 and list(column("total")) == ["in/paid.pdf", "in/1.pdf", "in/2.pdf"]
    os.rename("in/1.pdf", "in/2.pdf")
    assert run().pages == 0
    monkeypatch.chdir(shutil.copytree(".", "../moved", copy_function=shutil.copy))
    shutil.rmtree("../books")
    assert run().pages == 0 and column("sha256")["in/2.pdf"] == hashlib.sha256(invoice(1)).hexdigest()
    assert column("location") == {name: os.path.abspath(name) for name in ("in/paid.pdf", "in/2.pdf")}
    assert column("total")["in/paid.pdf"] == 99


def test_an_object_that_is_moved_in_s3_keeps_its_row_and_a_copy_is_marked(bucket):
    source = f"s3://{bucket}/in"
    storage.write(f"{source}/a.pdf", invoice(1))
    run(source)
    approve(f"{source}/a.pdf", total="99.00")
    storage.delete(f"{source}/a.pdf")
    for name in "b.pdf", "c.pdf":
        storage.write(f"{source}/{name}", invoice(1))
    assert run(source).pages == 1 and set(column("total").values()) == {99}
    assert column("duplicate_of") == {f"{source}/b.pdf": None, f"{source}/c.pdf": f"{source}/b.pdf"}


def test_new_weights_go_on_and_redo_takes_the_older_rows_but_keeps_decisions(monkeypatch):
    run()
    approved, old = approve("in/0.pdf", total="99.00").result, Extractor().model.name
    load = Extractor.model.func

    def newer(extractor):
        monkeypatch.setattr(model := load(extractor), "name", "pointer newer")
        return model

    monkeypatch.setattr(Extractor.model, "func", newer)
    Path("in/3.pdf").write_bytes(invoice(3))
    assert run().pages == 1 and list(column("model").values()) == [old, old, old, "pointer newer"]
    assert run(redo=True).pages == 2 and list(column("model").values()) == [old, *["pointer newer"] * 3]
    assert run(redo=True).pages == 0 and next(bulk.results("out")) == approved
    Path("in/0.pdf").write_bytes(invoice("changed"))
    run()
    assert column("review")["in/0.pdf"] is None and len(column("review")) == 4
    run(redo=True, settings=Settings(review_threshold=0))
    assert column("review_reasons")["in/0.pdf"][0]["code"] == "changed" and column("needs_review")["in/0.pdf"]


def test_a_mended_split_and_a_decision_within_it_survive_redo():
    Path("in/0.pdf").write_bytes(data := invoice(0, pages=3))
    run("in/0.pdf")
    review = ReviewStore("out")
    first = review.get(review.search().rows[0]["id"])
    results = Extractor().documents(data, groups={first.result.sha256: [[1], [2, 3]]}).results
    review.split(first.id, first.revision, results)
    approve("in/0.pdf#2", total="99.00")
    assert run("in/0.pdf", redo=True, settings=Settings(locale="en_US")).pages == 3
    assert column("pages") == {"in/0.pdf#1": 1, "in/0.pdf#2": 2} and column("total")["in/0.pdf#2"] == 99


def test_a_files_documents_are_replaced_together_and_all_that_is_skipped_is_named():
    Path("in/all.zip").write_bytes(zipped({"a.pdf": invoice(4), "b.pdf": invoice(5), "notes.txt": "Paid"}))
    Path("in/.hidden.pdf").write_bytes(invoice(6))
    Path("in/notes.txt").write_text("Paid")
    summary = run()
    assert (summary.done, summary.documents, summary.skipped) == (4, 5, 2)
    approve("in/all.zip#b.pdf", total="99.00")
    Path("in/all.zip").write_bytes(zipped({"b.pdf": invoice(5), "c.pdf": invoice(7), "readme.txt": "Paid"}))
    run()
    assert list(column("file"))[3:] == ["in/all.zip#b.pdf", "in/all.zip#c.pdf"]
    assert column("total")["in/all.zip#b.pdf"] == 99
    export("out", "all.csv")
    with open("all-skipped.csv", encoding="utf-8-sig") as file:
        skipped = {row["source"]: row["reason"] for row in csv.DictReader(file)}
    assert list(skipped) == ["in/.hidden.pdf", "in/all.zip#readme.txt", "in/notes.txt"] and all(skipped.values())


def test_a_job_learns_from_the_approvals_in_its_own_destination():
    run("in/0.pdf")
    approve("in/0.pdf")
    run()
    assert column("vendor")["in/1.pdf"]["name"] == "Harbour Supplies Ltd"


def test_runs_within_one_second_keep_their_order():
    names = [f"in/{number}.pdf" for number in range(9, 3, -1)]
    for name in names:
        Path(name).write_bytes(invoice(name))
        run(name)
    assert [result.source for result in bulk.results("out")] == names
