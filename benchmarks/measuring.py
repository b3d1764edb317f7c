"""What the benchmarks share."""

import multiprocessing
import platform
import re
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, so that nothing is loaded or allocated beforehand."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def cpu_name() -> str:
    """With the widest vector instructions that it has, which decide the speed of a network."""
    facts = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = found[1] if (found := re.search(r"model name\s*: (.*)", facts)) else platform.machine()
    flags = [flag for flag in ("avx2", "avx512f", "avx512_bf16", "amx_tile") if f" {flag} " in facts]
    return ", ".join([name, *flags])


def peak_megabytes(usage: resource.struct_rusage) -> int:
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
