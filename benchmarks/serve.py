"""What `seetell serve` costs beyond the work itself, and how it behaves when it is overloaded or a replica dies.

python benchmarks/serve.py RECEIPTS --seconds 15
"""

import asyncio
import io
import itertools
import os
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from typing import Annotated

import aiohttp
import psutil
import typer
from measuring import server
from PIL import Image

from seetell import Extractor
from seetell.command import run
from seetell.core import storage
from seetell.serve.options import QUEUE_PER_REPLICA

Times = dict[int, list[float]]  # seconds, by status


def main(
    receipts: Annotated[str, typer.Argument(help="A folder of pictures, of which the first are used.")],
    documents: int = 30,
    seconds: Annotated[float, typer.Option(help="Of each phase under load.")] = 30,
    replicas: int = os.cpu_count() or 1,
    scan_pages: Annotated[int, typer.Option(help="Of the long scan, which repeats the first picture.")] = 150,
) -> None:
    """Latency alone and beside a long scan, throughput against the bulk job, overload, and a killed replica."""
    files = [document.read() for document in itertools.islice(storage.documents([receipts]), documents)]
    with server(replicas) as (process, url):
        rate = asyncio.run(measure(process, url, files, seconds, replicas, scan_pages))
    steady, whole = bulk_rates(files, max(1, round(rate * seconds / len(files))))
    print(f"bulk job: {steady:.2f} documents a second once under way, {whole:.2f} with its start-up")
    print(f"server / bulk job: {rate / steady:.0%} and {rate / whole:.0%}")


class Client:
    def __init__(self, session: aiohttp.ClientSession, process: psutil.Process, files: list[bytes]) -> None:
        self.session, self.process, self.files = session, process, itertools.cycle(files)

    async def send(self, data: bytes) -> tuple[int, float]:
        form, start = aiohttp.FormData(), time.perf_counter()
        form.add_field("file", data, filename="document")
        async with self.session.post("/v1/extract", data=form) as response:
            await response.read()
        return response.status, time.perf_counter() - start

    async def until(self, replicas: int) -> None:
        while self.process.status() != psutil.STATUS_ZOMBIE:
            with suppress(aiohttp.ClientError):
                async with self.session.get("/health") as response:
                    if response.ok and (await response.json())["replicas"] >= replicas:
                        return
            await asyncio.sleep(0.25)
        raise SystemExit("The server has ended.")

    async def closed_loop(self, clients: int, end: asyncio.Future[None]) -> Times:
        """Each client sends its next document when it has an answer."""
        times: Times = defaultdict(list)

        async def client() -> None:
            while not end.done():
                status, took = await self.send(next(self.files))
                times[status].append(took)

        await asyncio.gather(*(client() for _ in range(clients)))
        await end
        return times

    async def open_loop(self, rate: float, seconds: float) -> Times:
        """Documents arrive on time, whether or not earlier ones are answered."""
        start, sent = time.perf_counter(), []
        for number in range(round(rate * seconds)):
            await asyncio.sleep(start + number / rate - time.perf_counter())
            sent.append(asyncio.create_task(self.send(next(self.files))))
        times: Times = defaultdict(list)
        for status, took in await asyncio.gather(*sent):
            times[status].append(took)
        return times

    def megabytes(self) -> int:
        """Proportional set size, which counts shared memory once. It needs Linux."""
        total = 0
        for process in self.process, *self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total // 10**6


async def measure(
    process: psutil.Process, url: str, files: list[bytes], seconds: float, replicas: int, pages: int
) -> float:
    """Prints each figure, and returns the documents a second."""
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
        client, clients = Client(session, process, files), QUEUE_PER_REPLICA * replicas // 2
        await client.until(1)
        await latency(client, files)
        await beside_a_long_scan(client, files[0], pages)

        start = time.perf_counter()
        await client.closed_loop(clients, asyncio.create_task(client.until(replicas)))
        print(f"autoscaling: {replicas} replicas {time.perf_counter() - start:.1f} s after the load began")

        start = time.perf_counter()
        times = await client.closed_loop(clients, asyncio.create_task(asyncio.sleep(seconds)))
        rate = len(times[200]) / (time.perf_counter() - start)
        print(f"throughput, {clients} clients: {rate:.2f} documents a second; {described(times)}")

        flood, memory = asyncio.create_task(client.open_loop(10 * rate, seconds)), []
        while not flood.done():
            memory.append(await asyncio.to_thread(client.megabytes))
            await asyncio.wait([flood], timeout=seconds / 6)
        print(f"overload, {10 * rate:.0f} requests a second: {described(flood.result())}")
        print(f"  memory in MB, every {seconds / 6:.1f} s: {memory}")

        times = await client.closed_loop(clients, asyncio.create_task(kill_a_replica(client, replicas)))
        print(f"  meanwhile {described(times)}", flush=True)
    return rate


async def latency(client: Client, files: list[bytes]) -> None:
    """In turns, so that both meet the same machine."""
    extractor, direct, served = Extractor(), [], []
    for data in files[0], *files:
        start = time.perf_counter()
        extractor.extract(data)
        direct.append(1000 * (time.perf_counter() - start))
        served.append(1000 * (await client.send(data))[1])
    added = statistics.median(over - call for call, over in zip(direct[1:], served[1:], strict=True))
    medians = f"Python {statistics.median(direct[1:]):.0f} ms, HTTP {statistics.median(served[1:]):.0f} ms"
    print(f"median latency of {len(files)} documents: {medians}; median difference {added:.0f} ms", flush=True)


async def beside_a_long_scan(client: Client, picture: bytes, pages: int) -> None:
    page, scan = Image.open(io.BytesIO(picture)), io.BytesIO()
    page.save(scan, "PDF", save_all=True, append_images=[page] * (pages - 1), resolution=200)

    async def send_the_scan() -> None:
        status, took = await client.send(scan.getvalue())
        print(f"a scan of {pages} pages: {status} after {took:.1f} s")

    times = await client.closed_loop(1, asyncio.create_task(send_the_scan()))
    print(f"  single pages meanwhile: {described(times)}", flush=True)


async def kill_a_replica(client: Client, replicas: int) -> None:
    def running() -> set[psutil.Process]:
        found = set()
        for process in client.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found |= {process} if "ServeReplica:seetell:Worker" in " ".join(process.cmdline()) else set()
        return found

    await asyncio.sleep(0.5)
    before, start = running(), time.perf_counter()
    next(iter(before)).kill()
    while not running() - before:
        await asyncio.sleep(0.25)
    await client.until(replicas)
    print(f"killed replica: back after {time.perf_counter() - start:.1f} s")


def described(times: Times) -> str:
    return "; ".join(
        f"{len(taken)} x {status} (median {1000 * statistics.median(taken):.0f} ms, most {1000 * max(taken):.0f} ms)"
        for status, taken in sorted(times.items())
        if taken
    )


def bulk_rates(files: list[bytes], copies: int) -> tuple[float, float]:
    """Documents a second from the job's first result to its last, and over the whole run."""
    from seetell.jobs import bulk

    count, seen = copies * len(files), {0: 0.0}  # when each count was first reached
    with tempfile.TemporaryDirectory() as folder:
        for number, data in enumerate(files * copies):
            storage.write(f"{folder}/in/{number}.jpg", data)  # the format is known by content
        summary = bulk.run(
            [f"{folder}/in"], f"{folder}/out", on_progress=lambda now: seen.setdefault(now.settled, now.seconds)
        )
    seen.setdefault(count, summary.seconds)
    first = min((settled for settled in seen if 0 < settled < count), default=0)
    return (count - first) / (seen[count] - seen[first]), count / summary.seconds


if __name__ == "__main__":
    run(main)
