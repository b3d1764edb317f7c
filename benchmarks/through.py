"""One call through each interface. Each function takes the calls and a small file to warm up on."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
from measuring import SEETELL, apart, peak_megabytes, server

from seetell.settings import Settings

QUESTION = "What is the customer number?"
VERBS = {"extract": [], "read": [], "ask": [QUESTION], "marks": []}
REPEATS, ENOUGH = 5, 1.0  # a short call is repeated so often, or until it has taken so many seconds


class Call(NamedTuple):
    verb: str
    file: Path
    fields: tuple[str, ...] = ()  # questions, each under its own name
    vendors: str | None = None
    learn_from: str | None = None

    def settings(self) -> Settings:
        fields = {f"field{number}": question for number, question in enumerate(self.fields)}
        return Settings(fields=fields, vendors=self.vendors, learn_from=self.learn_from)

    def field_options(self) -> list[str]:
        return [f"{name}={question}" for name, question in self.settings().fields.items()]


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def python(calls: list[Call], warm_up: Path) -> Iterator[Cost]:
    return (apart(_in_process, call, warm_up) for call in calls)


def _in_process(call: Call, warm_up: Path) -> Cost:
    from seetell import Extractor

    method = getattr(Extractor(call.settings()), call.verb)

    def once(file: Path) -> None:
        if error := method(file, *VERBS[call.verb]).error:
            raise SystemExit(f"{call.verb} failed on {file}: {error.message}")

    once(warm_up)
    return Cost(_median(partial(once, call.file)), peak_megabytes(resource.getrusage(resource.RUSAGE_SELF)))


def command(calls: list[Call], _: Path) -> Iterator[Cost]:
    def once(call: Call, peaks: list[int]) -> None:
        words = [*SEETELL, call.verb, str(call.file), *VERBS[call.verb], "--json"]
        words += [f"--field={field}" for field in call.field_options()]
        words += [f"--vendors={call.vendors}"] * bool(call.vendors)
        words += [f"--learn-from={call.learn_from}"] * bool(call.learn_from)
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{call.verb} failed on {call.file}.")
        peaks.append(peak_megabytes(usage))

    for call in calls:
        peaks: list[int] = []
        yield Cost(_median(partial(once, call, peaks)), max(peaks))


def bulk(calls: list[Call], warm_up: Path) -> Iterable[Cost]:
    return apart(_as_jobs, calls, warm_up)


def _as_jobs(calls: list[Call], warm_up: Path) -> list[Cost]:
    from seetell.jobs import cluster

    cluster.connect(num_cpus=1)  # so that one warm worker gets every call
    import ray

    from seetell.jobs.bulk import run

    def once(call: Call) -> None:
        call = call._replace(verb="extract", fields=(QUESTION,)) if call.verb == "ask" else call
        with tempfile.TemporaryDirectory() as destination:
            if not run([str(call.file)], destination, call.settings(), call.verb).done:
                raise SystemExit(f"{call.verb} failed on {call.file}.")

    try:
        return list(_warm(once, calls, warm_up, psutil.Process(), "ray::"))
    finally:
        ray.shutdown()


def http(calls: list[Call], warm_up: Path) -> Iterator[Cost]:
    import requests

    with server(1, "--max-megabytes=1000") as (process, url), requests.Session() as session:
        session.trust_env = False  # no proxy

        def once(call: Call) -> None:
            form = {"ask": {"question": QUESTION}, "extract": {"split": "true", "field": call.field_options()}}
            files = {"file": call.file.read_bytes()}
            session.post(f"{url}/v1/{call.verb}", form.get(call.verb), files=files).raise_for_status()

        while process.status() != psutil.STATUS_ZOMBIE:
            with suppress(requests.ConnectionError):
                if session.get(f"{url}/health").ok:
                    break
            time.sleep(0.25)
        yield from _warm(once, calls, warm_up, process, "ServeReplica:seetell:Worker")


def _warm(
    once: Callable[[Call], None], calls: list[Call], warm_up: Path, parent: psutil.Process, title: str
) -> Iterator[Cost]:
    """The memory is the highest that any of Ray's processes of this title has held since it started."""
    for verb in dict.fromkeys(call.verb for call in calls):
        once(Call(verb, warm_up))
    for call in calls:
        seconds, peaks = _median(partial(once, call)), []
        for process in parent.children(recursive=True):
            with suppress(psutil.NoSuchProcess, FileNotFoundError):
                if title in " ".join(process.cmdline()[:1]):
                    peaks.append(_high_water(process))
        yield Cost(seconds, round(max(peaks) / 1e6))


def _high_water(process: psutil.Process) -> int:
    """In bytes. Only Linux tells another process's peak; elsewhere this is what it holds now."""
    if sys.platform != "linux":
        return process.memory_info().rss
    return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def _median(once: Callable[[], None]) -> float:
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < ENOUGH:
        start = time.perf_counter()
        once()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


INTERFACES = {interface.__name__: interface for interface in (python, command, bulk, http)}
