"""Overlapping slow reads with the work that uses them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def ahead(
    function: Callable[[T], R],
    items: Iterable[T],
    depth: int,
    abort: Callable[[], None] = lambda: None,
    threads: int | None = None,
) -> Iterator[R]:
    """`map`, with up to `depth` further calls under way in threads. `abort` is called before they are waited for.

    With fewer `threads` than that, the calls wait their turn in order.
    """
    with ThreadPoolExecutor(threads or depth) as pool, ExitStack() as leaving:
        leaving.callback(abort)
        leaving.callback(pool.shutdown, wait=False, cancel_futures=True)
        started: deque[Future[R]] = deque()
        for item in items:
            started.append(pool.submit(function, item))
            if len(started) > depth:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
