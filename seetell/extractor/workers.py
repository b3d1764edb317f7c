"""Processes that each hold an Extractor.

They are plain subprocesses. `multiprocessing` would either run the user's script again or fork a process with threads,
and neither is safe in a notebook or in a script that lacks a `__main__` guard.
"""

import operator
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, Literal, TypeVar

from PIL import Image

from seetell.core.errors import DocumentError, UsageError
from seetell.core.garbage import collect_seldom
from seetell.core.text import Word
from seetell.models.runtime import cores
from seetell.settings import Settings

T = TypeVar("T")
CRASHED = "The process that read this file ended, perhaps for lack of memory."


class Workers:
    """Up to `count` processes, each started when it is first needed. Calls may come from several threads."""

    def __init__(self, settings: Settings, count: int) -> None:
        self._settings, self._started, self._closed = settings, list[Popen[bytes]](), False
        self._lock = threading.Lock()
        # A process that has loaded its models is preferred to one that has yet to start.
        self._idle = queue.LifoQueue[Popen[bytes] | None]()
        for _ in range(count):
            self._idle.put(None)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(extractor, *arguments)` in a free process. Raises `DocumentError` if that ends meanwhile."""
        process = self._idle.get()
        try:
            process = process if process and process.poll() is None else self._start()
            assert process.stdin and process.stdout
            try:
                pickle.dump((self._settings, function, arguments), process.stdin)
                process.stdin.flush()
                result, error = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                process.kill()
                process.wait()
                raise DocumentError("crashed", CRASHED) from None
        finally:
            self._idle.put(process)
        if error:
            raise error
        return result

    def close(self) -> None:
        """Calls that are under way fail at once."""
        with self._lock:
            self._closed = True
        for process in self._started:
            process.kill()
        for process in self._started:
            with suppress(OSError), process:  # Leaving it closes its pipes and waits for it.
                pass

    def _start(self) -> Popen[bytes]:
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": path}
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        with self._lock:
            if self._closed:
                raise DocumentError("crashed", CRASHED)
            self._started.append(Popen(command, stdin=PIPE, stdout=PIPE, env=environment))
            return self._started[-1]


class WorkersReader:
    """A reader that hands each image to a worker, so that threads can have several pages read at once."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    @cached_property
    def name(self) -> str:
        return self._workers.call(operator.attrgetter("reader.name"))

    @cached_property
    def mode(self) -> Literal["L", "RGB"]:
        return self._workers.call(operator.attrgetter("reader.mode"))

    def read(self, image: Image.Image) -> list[list[Word]]:
        return self._workers.call(_read, image)


def usable_cores() -> int:
    """Those of the machine, unless the process's affinity, its container or OMP_NUM_THREADS allows fewer."""
    if os.environ.get("OMP_NUM_THREADS"):
        return cores()
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # The quota is "max" where there is none.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, max(1, round(quota / period)))
    return count


def serve() -> None:
    """A worker's life, which ends when its parent closes the pipe or dies."""
    collect_seldom()
    from seetell.extractor.extractor import Extractor

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    replies, extractor = os.fdopen(os.dup(1), "wb"), None
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    with suppress(EOFError, BrokenPipeError):
        while True:
            settings, function, arguments = pickle.load(sys.stdin.buffer)
            extractor = extractor or Extractor(settings)
            try:
                reply: tuple[Any, Exception | None] = function(extractor, *arguments), None
            except (DocumentError, UsageError, ModuleNotFoundError) as error:
                reply = None, error
            except Exception as error:  # Its message may quote the document.
                reply = None, DocumentError("internal", f"seetell failed on this document ({type(error).__name__}).")
            pickle.dump(reply, replies)
            replies.flush()


def _read(extractor: Any, image: Image.Image) -> list[list[Word]]:
    return extractor.reader.read(image)
