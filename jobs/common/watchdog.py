"""A time limit on each page."""

import faulthandler
import threading
from collections.abc import Callable


class Watchdog:
    """Calls `on_timeout` with the page's number when one page takes too long."""

    def __init__(self, seconds: float, on_timeout: Callable[[int], None]) -> None:
        self.seconds, self.on_timeout = seconds, on_timeout
        self.timer: threading.Timer | None = None

    def restart(self, page: int) -> None:
        self.__exit__()
        seconds = self.seconds * (1 + page / 100)  # the last page's time includes the model's work on all of them
        self.timer = threading.Timer(seconds, self.on_timeout, [page])
        self.timer.daemon = True
        self.timer.start()
        # This one needs no interpreter lock, so it also ends code that hangs while holding it.
        faulthandler.dump_traceback_later(2 * seconds, exit=True, file=2)

    def __enter__(self) -> "Watchdog":
        self.restart(1)
        return self

    def __exit__(self, *_: object) -> None:
        faulthandler.cancel_dump_traceback_later()
        if self.timer:
            self.timer.cancel()
