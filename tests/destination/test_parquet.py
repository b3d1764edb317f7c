"""The Parquet as other programs read it, and destinations that an earlier release wrote.

`format_1/results` is what `seetell extract inbox --out results` wrote in `format_1`, with release 0.1.0.
"""

import datetime
import itertools
import json
import re
import shutil
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from seetell.core.storage import local
from seetell.destination import Destination, ReviewStore, parts
from seetell.destination.tasks import EXTRACT, TASKS
from tests.conftest import ROOT
from tests.jobs.bulk_helpers import extraction, failed, run_here, store


@pytest.fixture
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "books"))


def manuals_sum():
    query = re.search(r"```sql\n(.*?);", (ROOT / "docs/bulk.md").read_text(), re.DOTALL)[1]
    return duckdb.sql(query).fetchall()


def test_duckdb_and_pandas_open_a_destination_as_it_is_with_real_types(tmp_path):
    item = {"description": "Rope", "quantity": "1.125", "amount": "-4.10"}
    result = extraction("/a", date="2026-03-14", time="09:30", total="1234.50", tip="9" * 40, items=[item])
    store(tmp_path, [result])
    destination = store(tmp_path, [failed("/b", "empty")], part="2")
    query = f"select total, tip, date, time, items[1].quantity, confidence.total, format from '{tmp_path}/*.parquet'"
    day = datetime.date(2026, 3, 14)
    assert duckdb.sql(query).fetchall()[0] == (Decimal("1234.5"), None, day, "09:30", Decimal("1.125"), 0.5, 2)
    assert pd.read_parquet(tmp_path).set_index("source")["status"].to_dict() == {"/a": "ok", "/b": "failed"}
    assert list(destination.results()) == [result, failed("/b", "empty")]


def test_no_column_has_a_type_that_spark_cannot_open():
    assert not [task.name for task in TASKS.values() if re.search(r"time(32|64)|\[ns|uint", str(task.schema.types))]


def test_format_1_is_read_whole_without_being_changed(books):
    before = Destination("results").parts()
    stored = [json.loads(text) for text in pq.read_table("results")["result"].to_pylist()]
    results = [result.model_dump(mode="json") for result in Destination("results").results()]
    assert Destination("results").parts() == before and len(results) == 5
    for old, new in zip(stored, results, strict=True):
        assert old.pop("fields").items() <= new["fields"].items() and len(old.pop("pages")) == len(new["pages"])
        assert old.items() <= new.items() and bool(new["review_reasons"]) == old["needs_review"]


def test_a_migration_that_is_killed_at_any_write_loses_nothing_and_is_finished_later(books, monkeypatch):
    expected, draft = list(Destination("results").results()), local._draft
    for allowed in itertools.count():
        writes, root = itertools.count(), shutil.copytree("results", f"try-{allowed}")

        def until_killed(*arguments, writes=writes, allowed=allowed):
            if next(writes) >= allowed:
                raise KeyboardInterrupt
            return draft(*arguments)

        with monkeypatch.context() as killed:
            killed.setattr(local, "_draft", until_killed)
            try:
                ReviewStore(root)
                break
            except KeyboardInterrupt:
                assert list(Destination(root).results()) == expected
        ReviewStore(root)
        table = pq.read_table(root)
        assert table["format"].to_pylist() == [2] * 5 and table["duplicate_of"].null_count == 4
    assert allowed >= 4


def test_a_job_goes_on_in_a_moved_destination_of_format_1_and_the_manuals_sum_is_right(books):
    summary = run_here(["inbox"], "results")
    assert (summary.unchanged, summary.pages, len(pq.read_table("results"))) == (5, 0, 5)
    assert manuals_sum() == [("Harbour Supplies Ltd", "GBP", 120 - 24)]  # less the credit note, and without the copy
    assert run_here(["inbox"], "results", redo=True).unchanged == 0
    assert "pointer 5b3de2" not in pq.read_table("results")["model"].to_pylist()


def test_a_part_gets_the_columns_that_a_later_release_adds(tmp_path):
    (part,) = store(tmp_path, [extraction("/a", sha256="same"), extraction("/b", sha256="same")]).parts()
    later = replace(EXTRACT, columns=EXTRACT.columns | {"new_field": pa.string()})
    parts.read_columns(part, later, ["source"])
    assert pq.read_table(tmp_path, columns=["new_field", "duplicate_of"]).to_pydict() == {
        "new_field": [None, None],
        "duplicate_of": [None, "/a"],
    }
