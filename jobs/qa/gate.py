"""The rate limit and the spending cap. One Gate serves all workers, as a Ray actor, so none of its methods waits."""

import math
import time
from collections.abc import Callable

from seetell.core.llm import TIMEOUT

POLL = 0.2  # seconds between looks at money that requests under way hold
FAILURES = 5  # tables in a row without a reply, after which the fault is not the tables'


class Gate:
    """A request holds the most that it can cost before it is sent, so those under way cannot pass the cap together."""

    def __init__(
        self, cap: float, per_minute: float, costs: dict[str, float], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.cap, self.interval, self.clock = cap, 60 / per_minute, clock
        self.costs, self.spent = dict(costs), sum(costs.values())  # dollars by table, holds included
        self.deadlines: dict[str, float] = {}  # of requests under way; past it, their worker is taken for dead
        self.next_turn, self.failures, self.answered = -math.inf, 0, 0
        self.reason: str | None = None

    def admit(self, name: str, most: float) -> float | None:
        """0 to send now, with `most` dollars held for that table. Or seconds until it may ask again, or None for no."""
        now = self.clock()
        if self.reason:
            return None
        if self.spent - self.costs.get(name, 0) + most > self.cap:
            if any(deadline > now for other, deadline in self.deadlines.items() if other != name):
                return POLL
            self.stop(f"The next request could pass the cap of ${self.cap:g}. Raise --max-cost to go on.")
            return None
        if now < self.next_turn:
            return self.next_turn - now
        self.next_turn = now + self.interval
        self.settle(name, most)
        self.deadlines[name] = now + 2 * TIMEOUT
        return 0

    def settle(self, name: str, cost: float) -> None:
        """All that the table has cost, in place of its hold."""
        self.spent += cost - self.costs.get(name, 0)
        self.costs[name] = cost
        self.deadlines.pop(name, None)

    def pause(self, seconds: float) -> None:
        self.next_turn = max(self.next_turn, self.clock() + seconds)

    def note(self, failure: str | None) -> None:
        """How a table's request ended."""
        self.failures = self.failures + 1 if failure else 0
        self.answered += not failure
        if self.failures >= FAILURES:
            self.stop(f"{FAILURES} tables in a row got no reply. {failure}")

    def replies(self) -> int:
        return self.answered

    def stop(self, reason: str) -> None:
        self.reason = self.reason or reason

    def stopped(self) -> str | None:
        return self.reason
