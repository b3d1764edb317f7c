"""The bulk job's rules, as far as they need no running Ray."""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.storage import Document
from seetell.destination import parts
from seetell.destination.rows import Origin
from seetell.destination.tasks import EXTRACT
from seetell.jobs import bulk
from seetell.jobs.bulk import plan as plans
from seetell.jobs.bulk.saver import Finished, Saver
from seetell.jobs.bulk.tally import FALSE_STARTS, Tally
from seetell.jobs.common import lease as leases
from seetell.jobs.common.lease import Lease
from seetell.jobs.common.summary import write_summary
from seetell.settings import Settings
from tests.jobs.bulk_helpers import extraction, failed, invoice, run_here, store


@pytest.fixture
def finished(tmp_path):
    """A source, and a destination within it that has all of it."""
    (tmp_path / "a.pdf").write_bytes(invoice(1))
    run_here([tmp_path], tmp_path / "out")
    return [str(tmp_path)], str(tmp_path / "out")


@pytest.mark.parametrize("small", [0, parts.SMALL], ids=["some columns", "whole files"])
def test_a_plan_holds_what_is_new_changed_or_worth_retrying_and_drops_no_row(bucket, monkeypatch, small):
    monkeypatch.setattr(parts, "SMALL", small)
    store(f"s3://{bucket}", [extraction("/same"), extraction("/changed"), failed("/bad", "empty"), extraction("/gone")])
    destination = store(f"s3://{bucket}", [failed("/late", "timeout")], part="2")
    files = [Document(name, 1, "v1") for name in ("/same", "/bad", "/late", "/new", "./new")]
    files += [Document("/changed", 1, "v2"), Document("/.hidden", 1, "v1", False)]
    with Lease(destination) as lease:
        plan = plans.Plan(files, lease, "/", recipe="")
        (wave,) = plan.waves()
    first, second = (part.location for part in destination.parts())
    assert [(file.location, part) for file, part in wave] == [("/late", second), ("/new", None), ("/changed", first)]
    assert (plan.listed, plan.unchanged) == (6, 2)
    assert plan.counts == {"done": 1, "documents": 1, "to_review": 1, "empty": 1, "skipped": 1}
    assert len(list(destination.rows())) == 5


def test_work_starts_before_a_long_listing_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(plans, "FIRST_WAVE", 2)
    monkeypatch.setattr(plans, "LARGEST_WAVE", 5)
    files, destination = (Document(f"/{number}") for number in range(100)), store(tmp_path, [extraction("/a")])
    with Lease(destination) as lease:
        plan = plans.Plan(files, lease, "/", recipe="")
        waves = plan.waves()
        first = next(waves)
        assert plan.listed <= 11
        assert [item.location for wave in [first, *waves] for item, _ in wave] == [f"/{n}" for n in range(100)]


def test_shards_cover_a_wave_once_and_give_every_worker_some():
    rng = random.Random(0)
    for _ in range(200):
        wave, workers = range(int(10 ** rng.uniform(0, 4))), rng.randint(1, 64)
        shards = list(plans.shards(wave, workers))
        assert [item for shard in shards for item in shard] == list(wave)
        assert max(map(len, shards)) <= min(plans.LARGEST_SHARD, -(-len(wave) // workers))


def test_a_row_doubled_by_a_dying_jobs_last_write_is_mended(finished):
    (result,) = bulk.results(finished[1])
    later = result.model_copy(update={"model": "later"})
    store(finished[1], [later], part="9")
    bulk.run(*finished)
    assert list(bulk.results(finished[1])) == [later]


def test_a_run_with_nothing_to_do_changes_no_result_and_takes_none_for_a_source(finished):
    before = bulk.Destination(finished[1]).parts()
    summary = bulk.run(*finished)
    assert (summary.listed, summary.done, summary.unchanged, summary.pages) == (1, 1, 1, 0)
    assert bulk.Destination(finished[1]).parts() == before
    assert bulk.progress(finished[1]).state == "finished"


def test_other_custom_fields_or_another_task_are_refused_with_the_way_forward(finished):
    with pytest.raises(UsageError, match=r"fields was \{\} and is now \{'room'.*another destination"):
        bulk.run(*finished, Settings(fields={"room": "room number"}))
    with pytest.raises(UsageError, match="task was 'extract' and is now 'read'"):
        bulk.run(*finished, task="read")


def test_a_later_format_and_a_damaged_file_are_refused(finished, tmp_path):
    path = tmp_path / "out/_seetell/recipe.json"
    recipe = json.loads(path.read_text())
    path.write_text(json.dumps(recipe | {"format": 3}))
    with pytest.raises(UsageError, match="later seetell"):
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


def test_missing_credentials_end_the_command_with_their_cause(s3, bucket, tmp_path):
    s3.faults.append(lambda *_: (403, "AccessDenied"))  # as a private bucket answers a request that is not signed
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
    destination = bulk.Destination(str(tmp_path))
    with Lease(destination) as silent, Lease(destination) as successor:
        saver, rows = Saver(silent, print), EXTRACT.rows([extraction("/a")], Origin("/a"))
        saver.add(Finished(0, "/a", f"{destination.part_prefix}1.parquet", rows, {}, []))
        with pytest.raises(UsageError, match="another took it over"):
            saver.save()
        successor.check()
    assert not destination.parts()


def test_a_killed_job_is_reported_as_stopped(tmp_path):
    assert bulk.progress(str(tmp_path)) is None
    write_summary(bulk.Destination(str(tmp_path)), bulk.Summary(updated=0))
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
