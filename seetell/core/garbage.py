"""The garbage collector's settings, for processes that are seetell's own. The library leaves a caller's alone."""

import atexit
import functools
import gc

COLLECT_AFTER = 20_000  # new objects; Python 3.11 collects after 700


@functools.cache
def collect_seldom() -> None:
    """Most objects are the libraries' and live to the end, so they need not be gone through often, or at exit."""
    gc.set_threshold(COLLECT_AFTER)
    atexit.register(gc.freeze)
