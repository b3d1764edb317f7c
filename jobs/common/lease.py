"""One job at a time on a destination.

A job writes its lease and then lists the leases, and holds the destination only if it is alone: of two that start
together, at least one sees the other. That needs no conditional write, which some stores lack, and no shared clock.
The holder's heartbeat is its summary. Every writer looks for its lease first, so deleting one ends its job.
"""

import json
import logging
import os
import random
import socket
import time
from contextlib import suppress

from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.storage import read_if_there
from seetell.destination.destination import Destination, new_run
from seetell.jobs.cluster import LASTING_PLACES
from seetell.jobs.common.summary import SILENCE, read_summary

log = logging.getLogger(__name__)


class Lease:
    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self.run = new_run()
        self.folder = destination.state_prefix + "leases/"
        self.location = self.folder + self.run

    def __enter__(self) -> "Lease":
        before, first_seen = self._heartbeat(), dict[str, float]()
        while rivals := self._rivals() or self._claim():
            if self._heartbeat() not in (before, None):
                raise UsageError(
                    f"Another job is writing to {self.destination.root}. Wait for it, stop it, or name another --out."
                )
            living = [rival for rival in rivals if not _is_dead(rival)]
            if living and not first_seen:
                log.info("Waiting up to %d s to see whether the job that has the destination is alive.", SILENCE)
            first_seen = {rival: first_seen.get(rival, time.monotonic()) for rival in living}
            for rival in rivals:
                if rival not in living or time.monotonic() - first_seen[rival] > SILENCE:
                    storage.delete(rival)
            time.sleep(random.uniform(0.1, 0.6))
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # the next job takes over a lease that is left
            storage.delete(self.location)

    def check(self) -> None:
        if read_if_there(self.location) is None:
            root = self.destination.root
            unshared = "" if storage.is_s3(root) else f" Or {socket.gethostname()} does not share it. {LASTING_PLACES}"
            raise UsageError(f"This job no longer has {root}: another took it over, or it was deleted.{unshared}")

    def _rivals(self) -> list[str]:
        return [entry.location for entry in storage.starting(self.folder) if entry.location != self.location]

    def _claim(self) -> list[str]:
        """The rivals that came at the same moment. With none, the destination is ours."""
        storage.write(self.location, json.dumps({"machine": _machine(), "pid": os.getpid()}).encode())
        if rivals := self._rivals():
            storage.delete(self.location)
        return rivals

    def _heartbeat(self) -> float | None:
        summary = read_summary(self.destination)
        return summary.updated if summary and summary.state == "running" else None


def _machine() -> str:
    """Equal for processes that see the same process ids. Containers may share a host's name but not its ids."""
    namespace = "/proc/self/ns/pid"
    return f"{socket.gethostname()} {os.readlink(namespace) if os.path.exists(namespace) else ''}"


def _is_dead(lease: str) -> bool:
    """Whether its job is known to have ended, so that there is no need to wait."""
    holder = json.loads(read_if_there(lease) or "{}")
    if os.name == "posix" and holder.get("machine") == _machine():
        try:
            os.kill(holder["pid"], 0)  # only asks
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
