import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from seetell import Extractor
from seetell.core.errors import DocumentError, UsageError
from seetell.extractor import spreading
from seetell.extractor.workers import Workers
from seetell.settings import Settings
from tests.batches import FIRST, SECOND, TAXI, invoice, pdf
from tests.slips import saved, slip


def totals(results):
    return [result.error.code if result.error else result.fields["total"].value for result in results]


def test_paths_folders_bytes_and_open_files_give_a_result_for_each_document(tmp_path):
    (tmp_path / "two.pdf").write_bytes(pdf(FIRST, SECOND))
    (tmp_path / "notes.txt").write_text("Call the printer.")
    with zipfile.ZipFile(tmp_path / "zipped.zip", "w") as archive:
        archive.writestr("taxi.pdf", pdf(TAXI))
        archive.writestr("list.txt", "One receipt.")
    extractor, skipped = Extractor(), []
    results = list(extractor.extract_all([tmp_path, pdf(TAXI), io.BytesIO(b"")], on_skip=skipped.append))
    names = ["two.pdf#1", "two.pdf#2", "zipped.zip#taxi.pdf", "<bytes>", "<bytes>"]
    assert [os.path.basename(result.source) for result in results] == names
    assert totals(results) == ["1608.00", "90.00", "19.40", "19.40", "empty"]
    assert [os.path.basename(each.source) for each in skipped] == ["notes.txt", "zipped.zip#list.txt"]
    with (tmp_path / "two.pdf").open("rb") as file:
        assert [result.file for result in extractor.extract_all(file)] == [file.name] * 2
    with (tmp_path / "notes.txt").open() as file, pytest.raises(UsageError, match="binary"):
        list(extractor.extract_all(file))


def test_a_script_without_a_main_guard_runs_once_and_gets_a_folder_in_order(tmp_path):
    for number in range(spreading.MANY_FILES):
        data = pdf(invoice(f"HJ-{2000 + number}", 19, 100 + 5 * number, 50)) if number != 3 else b"%PDF-1.4"
        (tmp_path / f"{number:02}.pdf").write_bytes(data)
    (script := tmp_path / ".script.py").write_text(
        "import psutil, seetell\n"
        "print('started')\n"
        f"for result in seetell.Extractor().extract_all({str(tmp_path)!r}, workers=2):\n"
        "    print(result.model_dump_json())\n"
        "    children = len(psutil.Process().children())\n"
        "print(children, len(psutil.Process().children()))\n"
    )
    started, *lines, children = subprocess.check_output([sys.executable, script], text=True).splitlines()
    assert (started, children) == ("started", "2 0")
    alone = Extractor().extract_all(tmp_path, workers=1)
    assert list(map(json.loads, lines)) == [result.model_dump(mode="json") for result in alone]


def test_workers_read_a_long_scans_pages_and_a_short_file_starts_none(monkeypatch):
    monkeypatch.setattr(spreading, "LONG", 2)
    calls, call = [], Workers.call
    monkeypatch.setattr(Workers, "call", lambda *given: calls.append(given[1]) or call(*given))
    page = slip()[0].draw()
    assert totals(Extractor().extract_all(saved(page), workers=2)) == ["24.23"] and not calls
    (result,) = Extractor().extract_all(saved(page, "TIFF", save_all=True, append_images=[page]), workers=2)
    assert (totals([result]), len(result.pages)) == (["24.23"], 2)
    assert sum(getattr(function, "__name__", "") == "_read" for function in calls) == 2


def test_a_worker_that_dies_fails_one_call_and_is_replaced():
    workers = Workers(Settings(locale="de_DE"), 1)
    try:
        assert workers.call(getattr, "settings").locale == "de_DE"
        with pytest.raises(DocumentError, match="ended"):
            workers.call(sys.exit)
        assert workers.call(getattr, "settings").locale == "de_DE"
    finally:
        workers.close()


def test_other_options_share_the_loaded_models():
    extractor = Extractor()
    other = extractor.with_options(locale="en_GB", fields={"vat": "VAT no"})
    assert other.model is extractor.model and other.reader is extractor.reader
    assert list(other.extract(pdf(FIRST)).custom) == ["vat"] and extractor.extract(pdf(FIRST)).custom == {}
    with pytest.raises(UsageError, match="klingon"):
        extractor.with_options(locale="klingon")
