"""What the benchmarks share."""

import multiprocessing
import os
import platform
import re
import resource
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from seetell.serve.options import KEY_VARIABLE

SEETELL = [sys.executable, "-P", "-m", "seetell"]
SPAWN = multiprocessing.get_context("spawn")


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that nothing is loaded or allocated beforehand."""
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def server(replicas: int, *options: str) -> Iterator[tuple[psutil.Process, str]]:
    """`seetell serve`, starting, and its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*SEETELL, "serve", f"--port={port}", f"--max-replicas={replicas}", *options]
    with subprocess.Popen(command, env=os.environ | {KEY_VARIABLE: ""}) as process:
        try:
            yield psutil.Process(process.pid), f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def cpu_name() -> str:
    """With the widest vector instructions that it has, which decide the speed of a network."""
    facts = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = found[1] if (found := re.search(r"model name\s*: (.*)", facts)) else platform.machine()
    flags = [flag for flag in ("avx2", "avx512f", "avx512_bf16", "amx_tile") if f" {flag} " in facts]
    return ", ".join([name, *flags])


def peak_megabytes(usage: resource.struct_rusage) -> int:
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
