"""Whole jobs on a real Ray. Each is dear, so each shows several things."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from seetell import Extractor
from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.jobs import bulk
from tests.conftest import ROOT
from tests.jobs.bulk_helpers import invoice

ODD_KEYS = ["März 2026/reçu 1.pdf", "a*b [1].pdf", "50% + tax?versionId=1.pdf", "no-extension", "wrong.txt"]
NO_DOCUMENTS = {"folder/": b"", "notes.txt": b"Paid in March.", ".hidden.pdf": invoice(0)}


def until(condition, seconds=240):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.3)


@pytest.fixture(scope="module")
def rough(cluster, s3, tmp_path_factory):
    """A job from S3 to S3 in which everything goes wrong that it should survive."""
    folder, name = tmp_path_factory.mktemp("faults"), "rough"
    (folder / "warm.pdf").write_bytes(invoice(0))
    s3.create_bucket(Bucket=name)
    files = {key: invoice(key.encode().hex()[:8]) for key in [*ODD_KEYS, "crashes.pdf", "unlucky.pdf", "denied.pdf"]}
    files |= {f"plain-{number:02}.pdf": invoice(number) for number in range(12)}
    files |= {"hangs.pdf": invoice(1, pages=2), "slow.pdf": invoice(2, pages=6), "corrupt.pdf": invoice(3)[:200]}
    for key, data in (files | NO_DOCUMENTS).items():
        s3.put_object(Bucket=name, Key=f"in/{key}", Body=data)
    requests = Counter()

    def unreliable(method, path):
        requests[method, path] += 1
        if path.endswith("denied.pdf"):
            return 403, "AccessDenied"
        return {1: (503, "SlowDown"), 2: (500, "InternalError")}.get(requests[method, path])

    source, out = f"s3://{name}/in/", f"s3://{name}/out"
    env = {"PYTHONPATH": str(Path(__file__).parent / "faults"), "FAULTS": str(folder)}
    env["DOOMED_NODE"] = cluster.worker.node_id
    command = ["python", "jobs/extract.py", source, "--out", out]
    s3.faults.append(unreliable)
    with cluster.start(*command, "--page-timeout", 10, env=env) as job:
        until(lambda: (folder / "node is busy").exists() or job.poll() is not None)
        with cluster.worker_dead():
            log, _ = job.communicate(timeout=600)
    s3.faults.clear()
    assert "The results are in" in log, log
    results = list(bulk.results(out))
    return SimpleNamespace(**locals(), summary=bulk.progress(out))


def test_each_document_is_in_the_output_once_whatever_dies(rough):
    assert (rough.folder / "node is busy").exists() and (rough.folder / "worker was killed").exists()
    assert sorted(result.source for result in rough.results) == sorted(rough.source + key for key in rough.files)


def test_only_the_bad_documents_fail_and_each_names_its_cause(rough):
    errors = {result.source.removeprefix(rough.source): result.error for result in rough.results if result.error}
    assert set(errors) == {"corrupt.pdf", "crashes.pdf", "denied.pdf", "hangs.pdf"}
    assert errors["crashes.pdf"].code == "crashed"
    assert "AccessDenied" in errors["denied.pdf"].message
    assert "Page 2 took more than 10 seconds" in errors["hangs.pdf"].message


def test_results_equal_those_of_the_extractor(rough):
    extractor = Extractor()
    for result in rough.results:
        key = result.source.removeprefix(rough.source)
        if key not in ("crashes.pdf", "denied.pdf", "hangs.pdf"):
            assert result == extractor.extract(rough.files[key], result.source)


def test_the_log_shows_progress_and_the_summary_counts_every_file(rough):
    summary, good = rough.summary, [result for result in rough.results if result.status == "ok"]
    assert (summary.state, summary.done, summary.failed, summary.skipped) == ("finished", len(good), 4, 3)
    assert summary.to_review == sum(result.needs_review for result in good)
    assert summary.pages == sum(len(result.pages) for result in good)
    assert str(summary) in rough.log and f" of {summary.listed} files: " in rough.log
    assert rough.job.returncode == 1


def test_a_rerun_takes_only_what_is_new_changed_or_worth_retrying_and_survives_a_kill(rough, cluster, s3):
    (rough.folder / "mended").touch()
    (rough.folder / "log").unlink()
    fresh = {
        "plain-03.pdf": invoice("changed"),
        **{f"z-{n}.pdf": invoice(n) for n in range(4)},
        "z-stalls.pdf": invoice(9),
    }
    for key, data in fresh.items():
        s3.put_object(Bucket="rough", Key=f"in/{key}", Body=data)
    expected = sorted(rough.source + key for key in rough.files | fresh)

    def sources():
        return sorted(result.source for result in bulk.results(rough.out))

    def all_but_the_last_are_saved():
        good = {
            row["source"]: row["file_sha256"] for row in bulk.Destination(rough.out).rows() if row["status"] == "ok"
        }
        changed = hashlib.sha256(fresh["plain-03.pdf"]).hexdigest()
        return len(good) == len(expected) - 2 and good[rough.source + "plain-03.pdf"] == changed  # less the corrupt one

    # Ten files make shards of two, so `z-3.pdf` is saved while its worker is stuck on the next.
    with cluster.start(*rough.command, working_dir=".", env=rough.env) as job:
        until(lambda: job.poll() is not None or all_but_the_last_are_saved())
        assert job.poll() is None, job.communicate()[0]
        assert bulk.progress(rough.out).state == "running"
        with pytest.raises(UsageError, match="Another job is writing"):
            bulk.run([rough.source], rough.out)
        (lease,) = storage.starting(f"{rough.out}/_seetell/leases/")
        os.kill(json.loads(storage.read(lease.location))["pid"], signal.SIGKILL)
        job.communicate(timeout=300)
    (rough.folder / "go on").touch()
    finished = cluster.submit(*rough.command, working_dir=".", env=rough.env)

    assert sources() == expected, finished.stdout
    attempts = [line.removeprefix(rough.source) for line in (rough.folder / "log").read_text().splitlines()]
    assert sorted(attempts) == sorted([*fresh, "z-stalls.pdf", "crashes.pdf", "denied.pdf", "hangs.pdf"])
    results = {result.source.removeprefix(rough.source): result for result in bulk.results(rough.out)}
    assert [key for key, result in results.items() if result.error] == ["corrupt.pdf"]
    assert results["plain-03.pdf"] == Extractor().extract(fresh["plain-03.pdf"], rough.source + "plain-03.pdf")
    assert bulk.progress(rough.out).unchanged == len(expected) - 1


def test_a_destination_in_the_uploaded_working_directory_is_refused(submit):
    job = submit("python", "jobs/extract.py", "README.md", "--out", "results", working_dir=".")
    assert job.returncode == 1 and "would vanish" in job.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that means another folder to each process")
def test_a_local_destination_that_another_node_lacks_is_refused(cluster, tmp_path):
    (tmp_path / "a.pdf").write_bytes(invoice(1))
    command = [sys.executable, ROOT / "jobs/ocr.py", tmp_path / "a.pdf", "--out", "/proc/self/cwd/out"]
    job = subprocess.run(command, cwd=tmp_path, env=cluster.env, capture_output=True, text=True)
    assert job.returncode == 2 and "does not share" in job.stderr, job.stderr
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_job_run_from_python_leaves_no_tally_behind(cluster, tmp_path):
    script = """
import time, ray
from seetell.jobs import bulk
bulk.run(["a.pdf"], "out")
def states():
    ours = ray._private.state.actors(job_id=ray.get_runtime_context().job_id).values()
    return [actor["State"] for actor in ours if actor["ActorClassName"] == "Tally"]
while states() != ["DEAD"]:
    time.sleep(0.2)
"""
    (tmp_path / "a.pdf").write_bytes(invoice(1))
    command = [sys.executable, "-c", script]
    job = subprocess.run(command, cwd=tmp_path, env=cluster.env, capture_output=True, text=True, timeout=180)
    assert job.returncode == 0, job.stderr


def test_without_a_cluster_the_ocr_job_starts_its_own_ray_and_shows_a_bar(tmp_path):
    names = ["a.pdf", os.fsdecode(b"caf\xe9.pdf")] if sys.platform == "linux" else ["a.pdf"]
    for name in names:
        (tmp_path / name).write_bytes(invoice(7, pages=2))
    screen, terminal = os.openpty()
    command = [sys.executable, ROOT / "jobs/ocr.py", ".", "a.pdf", "--out", "text", "--json"]
    env = os.environ | {"TERM": "xterm", "TTY_INTERACTIVE": "1"}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=terminal) as job:
        os.set_blocking(screen, False)
        with open(screen, "rb", buffering=0) as shown:
            seen = bytearray()
            until(lambda: seen.extend(shown.read() or b"") or job.poll() is not None)
        os.close(terminal)
        assert job.returncode == 0, seen.decode()
        assert json.loads(job.stdout.read())["done"] == len(names)
    assert f"/{len(names)}".encode() in seen and "━".encode() in seen
    found = {result.source: result for result in bulk.results(str(tmp_path / "text"))}
    assert found["./a.pdf"] == Extractor().read(tmp_path / "a.pdf", "./a.pdf")
    assert len(found) == len(names)
