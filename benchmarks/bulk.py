"""What the bulk job costs beyond the work itself.

python benchmarks/bulk.py throughput RECEIPTS   against bare processes, with and without a slow S3
python benchmarks/bulk.py listing               the driver's time and memory on simulated keys
python benchmarks/bulk.py review                a reviewer's steps and an export, on 100,000 rows
"""

import hashlib
import itertools
import logging
import os
import resource
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import typer
from measuring import SPAWN, apart, peak_megabytes

import seetell
from seetell.command import run
from seetell.core import storage
from seetell.jobs import bulk, cluster

app = typer.Typer(help=__doc__, add_completion=False)
EXAMPLES = Path(__file__).parent.parent / "examples/files"


def timed(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


@app.command()
def throughput(
    receipts: Annotated[str, typer.Argument(help="A folder of documents, which are repeated to make up the count.")],
    count: int = 3000,
    workers: int = os.cpu_count() or 1,
    delay: Annotated[list[int] | None, typer.Option(help="Milliseconds added to each S3 request: 0 and 50.")] = None,
) -> None:
    """Wall time, start-up included, of bare processes on local files and of the job from S3 to S3."""
    paths = list(itertools.islice(itertools.cycle(item.location for item in storage.documents([receipts])), count))
    os.environ["OMP_NUM_THREADS"] = "1"
    server = SlowS3()
    for number, path in enumerate(paths):
        storage.write(f"s3://bulk/in/{number:07}{Path(path).suffix}", storage.read(path))
    bare = timed(bare_processes, paths, workers)
    print(f"{workers} bare processes: {bare:.1f} s, {count / bare:.2f} documents a second", flush=True)
    for milliseconds in delay or [0, 50]:
        server.delay = milliseconds / 1000
        seconds = timed(apart, job, f"s3://bulk/out-{milliseconds}", workers, count)
        print(f"job, S3 +{milliseconds} ms: {seconds:.1f} s, {bare / seconds:.1%} of bare throughput", flush=True)


class SlowS3:
    """moto's server on loopback. It shares the machine's cores, which counts against the job."""

    def __init__(self) -> None:
        import boto3
        from moto.server import create_backend_app
        from werkzeug.serving import make_server

        self.delay, self.moto = 0.0, create_backend_app("s3")
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = make_server("127.0.0.1", 0, self, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in [name for name in os.environ if name.startswith("AWS_") or name == "RAY_ADDRESS"]:
            del os.environ[name]
        os.environ.update(
            AWS_ENDPOINT_URL=f"http://127.0.0.1:{server.port}",
            AWS_ACCESS_KEY_ID="benchmark",
            AWS_SECRET_ACCESS_KEY="benchmark",
            AWS_DEFAULT_REGION="us-east-1",
            AWS_EC2_METADATA_DISABLED="true",
        )
        boto3.client("s3").create_bucket(Bucket="bulk")

    def __call__(self, environ: Any, respond: Any) -> Any:
        time.sleep(self.delay)
        return self.moto(environ, respond)


@cache
def extractor() -> "seetell.Extractor":
    return seetell.Extractor()


def extract(path: str) -> str:
    return extractor().extract(path).model_dump_json()


def bare_processes(paths: list[str], workers: int) -> None:
    with ProcessPoolExecutor(workers, SPAWN) as pool:
        list(pool.map(extract, paths))


def job(destination: str, workers: int, count: int) -> None:
    cluster.connect(num_cpus=workers)
    import ray

    summary = bulk.run(["s3://bulk/in/"], destination)
    ray.shutdown()
    assert summary.done + summary.failed == count, summary


@app.command()
def listing(keys: Annotated[list[int] | None, typer.Option(help="100000 and 1000000.")] = None) -> None:
    """The driver alone. S3's pages are made up in the process, the destination is on disk, and no worker runs."""
    for count in keys or [100_000, 1_000_000]:
        with tempfile.TemporaryDirectory() as destination:
            for case in "first run", "resume":
                if case == "resume":
                    apart(fill, destination, count * 9 // 10)
                seconds, megabytes, left = apart(drive, destination, count)
                print(
                    f"{count:>9,} keys, {case}: {left:,} left to do, {seconds:.1f} s of CPU, "
                    f"{1e6 * seconds / count:.0f} µs a key, {megabytes:.0f} MB at the peak",
                    flush=True,
                )


def objects(start: int, end: int) -> Iterator[dict[str, Any]]:
    for number in range(start, end):
        yield {"Key": f"2026/accounts-payable/scan-{number:09}.jpg", "Size": 400_000, "ETag": f"{number:032x}"}


def fill(root: str, count: int) -> None:
    """A destination with one real result, repeated under the simulated keys."""
    import pyarrow as pa

    from seetell.destination import Destination
    from seetell.destination.parts import serialised
    from seetell.destination.rows import Origin, short_digest
    from seetell.destination.tasks import EXTRACT
    from seetell.jobs.bulk.plan import LARGEST_SHARD

    Destination(root).adopt("extract", {})
    result = next(extractor().extract_all(EXAMPLES))
    blank = pa.Table.from_pylist([EXTRACT.row(result, Origin(""))] * LARGEST_SHARD, EXTRACT.schema)
    for start in range(0, count, LARGEST_SHARD):
        items = list(objects(start, min(count, start + LARGEST_SHARD)))
        names = [f"s3://invoices/{item['Key']}" for item in items]
        digests = [hashlib.sha256(name.encode()).hexdigest() for name in names]
        cells = dict.fromkeys(("source", "file", "location"), names) | dict.fromkeys(
            ("content", "file_sha256"), digests
        )
        cells |= {"version": [item["ETag"] for item in items], "id": [short_digest(name, "") for name in names]}
        keys = {"duplicate_keys": [[hash((name, key)) for key in range(3)] for name in names]}
        table = blank.slice(0, len(items))
        for name, values in (cells | keys).items():
            table = table.set_column(table.schema.get_field_index(name), name, pa.array(values))
        storage.write(f"{root}/part-{start:09}.parquet", serialised(table))


@app.command()
def review(rows: int = 100_000) -> None:
    """The CPU time of a reviewer's steps, and of an export, on a destination on disk."""
    from seetell.destination import ReviewStore
    from seetell.destination.export import export

    def step(name: str, action: Callable[[], Any]) -> Any:
        start = time.process_time()
        outcome = action()
        print(f"{name}: {time.process_time() - start:.2f} s of CPU", flush=True)
        return outcome

    with tempfile.TemporaryDirectory() as root:
        apart(fill, root, rows)
        store = ReviewStore(root)
        step("The first list", store.search)
        (row,) = step("A search", lambda: store.search(text="scan-00000", sort="vendor_name", limit=1)).rows
        document = step("Opening a document", lambda: store.get(row["id"]))
        step("A decision", lambda: store.decide(document.id, document.revision, "rejected"))
        step("The list after it", store.search)
        step("An export to Excel", lambda: export(root, f"{root}/all.xlsx"))


def drive(destination: str, count: int) -> tuple[float, float, int]:
    import ray.data  # noqa: F401  (it is part of a driver's memory)

    from seetell.core.storage import s3
    from seetell.jobs.bulk.job import Job
    from seetell.jobs.bulk.plan import shards
    from seetell.jobs.bulk.worker import pack

    def page(operation: str, location: str, **request: Any) -> dict[str, Any]:
        start = int(request.get("ContinuationToken", 0))
        end = min(count, start + request["MaxKeys"])
        return {"Contents": list(objects(start, end)), "IsTruncated": end < count, "NextContinuationToken": str(end)}

    def do_wave(_: Job, wave: list[Any]) -> None:
        packed = [pack(shard) for shard in shards(wave, 100)]
        assert packed

    with patch.object(s3, "request", page), patch.multiple(Job, _join_ray=lambda *_: None, _do_wave=do_wave):
        start = time.process_time()
        summary = bulk.run(["s3://invoices/"], destination)
        seconds = time.process_time() - start
    assert summary.listed == count
    return seconds, peak_megabytes(resource.getrusage(resource.RUSAGE_SELF)), count - summary.unchanged


if __name__ == "__main__":
    run(app)
