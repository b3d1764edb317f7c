"""Time and peak memory of each verb through Python and the command line, on generated files.

python benchmarks/interfaces.py
python benchmarks/interfaces.py --input items:20 --input items:200 --verb extract

Python is timed with its models loaded; the command's time includes its start. Each measurement has its own process.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer
from measuring import apart, cpu_name, peak_megabytes

from seetell.command import run
from seetell.core.errors import UsageError

INPUTS = [
    "receipt", "photo_12mp", "sheet_600dpi", "digital:1", "digital:20", "digital:200", "scan:20", "scan:50", "scan:200",
    "items:20", "items:200",
]  # fmt: skip
VERBS = {"extract": [], "read": [], "ask": ["What is the customer number?"]}


def write_inputs(names: list[str], folder: Path) -> dict[str, Path]:
    import inputs

    files = {}
    for number, name in enumerate(dict.fromkeys(names)):
        kind, _, size = name.partition(":")
        if name in inputs.SINGLE:
            data = inputs.SINGLE[name]()
        elif kind in inputs.SIZED and size.isdecimal() and int(size):
            data = inputs.SIZED[kind](int(size))
        else:
            raise UsageError(f"There is no input {name!r}. They are like: {', '.join(INPUTS)}.")
        files[name] = folder / str(number)
        files[name].write_bytes(data)
    return files


def through_python(verb: str, file: Path, warm_up: Path) -> tuple[float, int]:
    from seetell import Extractor

    call = getattr(Extractor(), verb)
    call(warm_up, *VERBS[verb])
    start = time.perf_counter()
    result = call(file, *VERBS[verb])
    seconds = time.perf_counter() - start
    if result.error:
        raise RuntimeError(f"{verb} failed: {result.error.message}")
    return seconds, peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))


def through_command(verb: str, file: Path) -> tuple[float, int]:
    command, start = [sys.executable, "-m", "seetell", verb, str(file), *VERBS[verb], "--json"], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=file.parent) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.perf_counter() - start, peak_megabytes(usage)


def growth(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """From each kind's size nearest a tenth of its largest, to the largest. `time_each` is 1 where time is linear."""
    series: dict[tuple[str, str], dict[int, dict[str, Any]]] = defaultdict(dict)
    for row in rows:
        kind, _, size = row["input"].partition(":")
        if size and row["through"] == "python":
            series[kind, row["verb"]][int(size)] = row
    found = []
    for (kind, verb), by_size in series.items():
        *smaller, large = sorted(by_size)
        if smaller:
            small = min(smaller, key=lambda size: abs(10 * size - large))
            each = by_size[large]["seconds"] / large / (by_size[small]["seconds"] / small)
            memory = by_size[large]["peak_mb"] / by_size[small]["peak_mb"]
            ratios = {"time_each": round(each, 2), "memory": round(memory, 2)}
            found.append({"input": kind, "verb": verb, "from": small, "to": large, **ratios})
    return found


def interfaces(
    names: Annotated[list[str] | None, typer.Option("--input", help=f"By default: {', '.join(INPUTS)}.")] = None,
    verbs: Annotated[list[str] | None, typer.Option("--verb", help=f"By default: {', '.join(VERBS)}.")] = None,
) -> None:
    """Print each measurement on standard error as it comes, and all as one JSON object at the end."""
    if unknown := set(verbs or ()) - set(VERBS):
        raise UsageError(f"There is no verb {unknown.pop()!r}. Choose from: {', '.join(VERBS)}.")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        # Apart, because a child's peak memory starts at its parent's.
        files = apart(write_inputs, ["items:1", *(names or INPUTS)], Path(folder))
        for name, verb in product(names or INPUTS, verbs or VERBS):
            for through, (seconds, peak) in (
                ("python", apart(through_python, verb, files[name], files["items:1"])),
                ("command", through_command(verb, files[name])),
            ):
                print(f"{name:13} {verb:8} {through:8} {seconds:8.2f} s {peak:6} MB", file=sys.stderr)
                rows.append(
                    {"input": name, "verb": verb, "through": through, "seconds": round(seconds, 4), "peak_mb": peak}
                )
    from seetell.models.runtime import cores

    print(json.dumps({"cpu": cpu_name(), "threads": cores(), "measured": rows, "growth": growth(rows)}))


if __name__ == "__main__":
    run(interfaces)
