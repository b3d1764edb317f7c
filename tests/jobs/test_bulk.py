"""The bulk job's rules, as far as they need no running Ray."""

import datetime
import json
import os
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import pandas as pd
import pytest

from seetell import Extractor
from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.result import Extraction, Failure
from seetell.core.storage import Document
from seetell.jobs import bulk
from seetell.jobs.bulk import destination as destinations
from seetell.jobs.bulk import lease as leases
from seetell.jobs.bulk import plan as plans
from seetell.jobs.bulk.lease import Lease
from seetell.jobs.bulk.part import Part
from seetell.jobs.bulk.tally import FALSE_STARTS, Tally
from seetell.jobs.bulk.tasks import TASKS
from seetell.settings import Settings
from tests.jobs.bulk_helpers import extraction, invoice, store


def failed(source, code):
    return Extraction(source=source, status="failed", error=Failure(code=code, message="."))


def sources(destination):
    return [result.source for result in bulk.results(destination.root)]


def planned(destination, files):
    with Lease(destination) as lease:
        plan = plans.Plan(files, destination, lease, "/")
        return plan, [[document.location for document in wave] for wave in plan.waves()]


@pytest.fixture
def finished(tmp_path):
    """A source, and a destination that has all of it."""
    source = tmp_path / "a.pdf"
    source.write_bytes(invoice(1))
    extractor, versions = Extractor(), {str(source): storage.find(str(source)).version}
    store(tmp_path / "out", [extractor.extract(source)], versions=versions, recipe=TASKS["extract"].recipe(extractor))
    return [str(tmp_path)], str(tmp_path / "out")


def test_duckdb_and_pandas_open_a_destination_as_it_is_with_real_types(tmp_path):
    item = {"description": "Rope", "quantity": "1.125", "amount": "-4.10"}
    result = extraction("/a", date="2026-03-14", time="09:30", total="1234.50", tip="9" * 40, items=[item])
    store(tmp_path, [result])
    store(tmp_path, [failed("/b", "empty")], part="2")
    query = f"select total, tip, date, time, items[1].quantity, confidence.total, format from '{tmp_path}/*.parquet'"
    day, time = datetime.date(2026, 3, 14), datetime.time(9, 30)
    assert duckdb.sql(query).fetchall()[0] == (Decimal("1234.5"), None, day, time, Decimal("1.125"), 0.5, 1)
    assert pd.read_parquet(tmp_path).set_index("source")["status"].to_dict() == {"/a": "ok", "/b": "failed"}
    assert list(bulk.results(str(tmp_path))) == [result, failed("/b", "empty")]


@pytest.mark.parametrize("small", [0, destinations.SMALL], ids=["some columns", "whole files"])
def test_a_plan_holds_what_is_new_changed_or_worth_retrying_and_drops_its_old_rows(bucket, monkeypatch, small):
    monkeypatch.setattr(destinations, "SMALL", small)
    rows = [extraction("/same"), extraction("/changed"), failed("/corrupt", "empty"), extraction("/gone")]
    store(f"s3://{bucket}", rows)
    destination = store(f"s3://{bucket}", [failed("/late", "timeout")], part="2")
    files = [Document(name, 1, "v1") for name in ("/same", "/corrupt", "/late", "/new", "./new")]
    plan, waves = planned(destination, [*files, Document("/changed", 1, "v2"), Document("/.hidden", 1, "v1", False)])
    assert waves == [["/late", "/new", "/changed"]]
    assert (plan.listed, plan.unchanged, plan.verdicts) == (6, 2, Counter(to_review=1, empty=1, skipped=1))
    assert sources(destination) == ["/same", "/corrupt", "/gone"]


def test_work_starts_before_a_long_listing_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(plans, "FIRST_WAVE", 2)
    monkeypatch.setattr(plans, "LARGEST_WAVE", 5)
    files, destination = (Document(f"/{number}") for number in range(100)), bulk.Destination(str(tmp_path))
    with Lease(destination) as lease:
        plan = plans.Plan(files, destination, lease, "/")
        waves = plan.waves()
        first = next(waves)
        assert plan.listed <= 11
        assert [item.location for wave in [first, *waves] for item in wave] == [f"/{n}" for n in range(100)]


def test_shards_cover_a_wave_once_and_give_every_worker_some():
    rng = random.Random(0)
    for _ in range(200):
        wave, workers = range(int(10 ** rng.uniform(0, 4))), rng.randint(1, 64)
        shards = list(plans.shards(wave, workers))
        assert [item for shard in shards for item in shard] == list(wave)
        assert max(map(len, shards)) <= min(plans.LARGEST_SHARD, -(-len(wave) // workers))


def test_a_row_doubled_by_a_dying_jobs_last_write_is_mended(tmp_path):
    store(tmp_path, [extraction("/a", total="1"), extraction("/b")])
    destination = store(tmp_path, [extraction("/a", total="2")], part="2")
    planned(destination, [])
    assert list(bulk.results(destination.root)) == [extraction("/b"), extraction("/a", total="2")]


def test_a_run_with_nothing_to_do_changes_no_result_and_takes_none_for_a_source(finished):
    before = bulk.Destination(finished[1]).parts()
    summary = bulk.run(*finished)
    assert (summary.listed, summary.done, summary.unchanged, summary.pages) == (1, 1, 1, 0)
    assert bulk.Destination(finished[1]).parts() == before
    assert bulk.progress(finished[1]).state == "finished"


def test_other_options_or_another_task_are_refused_with_the_way_forward(finished):
    with pytest.raises(UsageError, match=r"locale was None and is now 'de_DE'.*another --out"):
        bulk.run(*finished, Settings(locale="de_DE"))
    with pytest.raises(UsageError, match="task was 'extract' and is now 'read'"):
        bulk.run(*finished, task="read")


def test_other_weights_a_later_format_and_a_damaged_file_are_refused(finished, tmp_path):
    path = tmp_path / "out/_seetell/recipe.json"
    recipe = json.loads(path.read_text())
    for change, message in ({"model": "pointer 000000"}, "model was 'pointer 000000'"), ({"format": 2}, "later"):
        path.write_text(json.dumps(recipe | change))
        with pytest.raises(UsageError, match=message):
            bulk.run(*finished)
    path.write_text(json.dumps(recipe))
    (tmp_path / "out/part-1.parquet").write_bytes(b"cut short")
    with pytest.raises(UsageError, match=r"part-1\.parquet is damaged"):
        bulk.run(*finished)


def test_a_wrong_bucket_or_an_unwritable_destination_is_refused_with_its_cause(finished, s3, bucket):
    with pytest.raises(UsageError, match="'absent' does not exist"):
        bulk.run(["s3://absent/"], finished[1])
    with pytest.raises(UsageError, match="'absent' does not exist"):
        bulk.run(finished[0], "s3://absent/out")
    with pytest.raises(UsageError, match="cannot be written"):
        bulk.run(finished[0], finished[0][0] + "/a.pdf/out")
    s3.faults.append(lambda method, path: method == "PUT" and (403, "AccessDenied"))
    with pytest.raises(UsageError, match="cannot be written: S3 answered AccessDenied"):
        bulk.run(finished[0], f"s3://{bucket}/out")


def test_missing_credentials_end_the_command_with_their_cause(bucket, tmp_path):
    env = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}
    command = [sys.executable, "-m", "seetell", "extract", f"s3://{bucket}/", "--out", tmp_path]
    job = subprocess.run(command, env=env, capture_output=True, text=True)
    assert job.returncode == 2 and "no AWS credentials" in job.stderr


def test_of_jobs_that_start_together_one_has_the_destination_at_a_time(tmp_path):
    destination, inside = bulk.Destination(str(tmp_path)), []

    def job(_):
        with Lease(destination) as lease:
            inside.append(lease)
            storage.write(str(tmp_path / "work"), b"takes a moment")
            return inside == [lease] and inside.pop() is lease

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(job, range(4)))


def test_a_silent_job_loses_the_destination_and_can_write_no_more(tmp_path, monkeypatch):
    monkeypatch.setattr(leases, "SILENCE", 0)
    destination, task = bulk.Destination(str(tmp_path)), TASKS["extract"]
    with Lease(destination) as silent, Lease(destination) as successor:
        part = Part(silent, 0, task.schema)
        part.add(task.row(extraction("/a"), "/a", "v1"))
        with pytest.raises(UsageError, match="another took it over"):
            part.save()
        successor.check()
    assert not destination.parts()


def test_a_killed_job_is_reported_as_stopped(tmp_path):
    assert bulk.progress(str(tmp_path)) is None
    bulk.Destination(str(tmp_path)).publish(bulk.Summary(updated=0))
    assert bulk.progress(str(tmp_path)).state == "stopped"


def test_workers_that_die_before_any_document_end_the_job():
    tally = Tally()
    for _ in range(FALSE_STARTS):
        tally.begin(0)
    with pytest.raises(UsageError, match="keep dying"):
        tally.begin(0)


def test_a_hang_that_holds_the_interpreter_lock_still_ends_its_worker():
    code = """if True:
        import re
        from seetell.jobs.common.watchdog import Watchdog
        with Watchdog(0.05, print):
            re.match("(a+)+b", "a" * 99)"""
    worker = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert worker.returncode == 1 and "Timeout" in worker.stderr
