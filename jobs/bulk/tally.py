"""An actor beside the driver, to which workers report each file before they touch it and once it is saved.

Ray runs a dead worker's shard again for ever. With this record, a file that keeps killing its worker is given up, and
the rest of its shard is still done.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from seetell.core.documents import Skipped
from seetell.core.errors import UsageError
from seetell.core.result import Failure
from seetell.jobs.common.crashes import CRASHED, STRIKES

FALSE_STARTS = 10  # deaths in a row of a shard's workers, before any document


@dataclass
class Shard:
    attempts: int = 0
    false_starts: int = 0
    in_hand: int | None = None
    strikes: Counter[int] = field(default_factory=Counter)
    given_up: dict[int, Failure] = field(default_factory=dict)
    saved: set[int] = field(default_factory=set)
    saved_counts: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)  # saved or not


class Start(NamedTuple):
    """Where an attempt at a shard begins. Files go by their place in the shard."""

    attempt: int
    given_up: dict[int, Failure]
    saved: set[int]
    counts: Counter[str]


class Tally:
    def __init__(self) -> None:
        self.shards = defaultdict[int, Shard](Shard)
        self.skipped: dict[str, list[Skipped]] = {}

    def begin(self, number: int) -> Start:
        shard = self.shards[number]
        if shard.in_hand is not None:
            shard.strikes[shard.in_hand] += 1
            if shard.strikes[shard.in_hand] >= STRIKES:
                shard.given_up.setdefault(shard.in_hand, CRASHED)
        if shard.false_starts >= FALSE_STARTS:
            raise UsageError("Workers keep dying before they reach a document. Ray's logs on the nodes say why.")
        shard.attempts, shard.false_starts, shard.in_hand = shard.attempts + 1, shard.false_starts + 1, None
        shard.counts = shard.saved_counts.copy()
        return Start(shard.attempts, shard.given_up, shard.saved, shard.counts)

    def report(self, number: int, attempt: int, in_hand: int | None, counts: Counter[str]) -> bool:
        """False if the shard has gone to another worker."""
        shard = self.shards[number]
        if attempt == shard.attempts:
            shard.in_hand, shard.counts, shard.false_starts = in_hand, counts, 0
        return attempt == shard.attempts

    def note_saved(
        self, number: int, attempt: int, files: dict[int, Counter[str]], skipped: dict[str, list[Skipped]]
    ) -> None:
        shard = self.shards[number]
        if attempt == shard.attempts:
            shard.saved.update(files)
            shard.saved_counts = sum(files.values(), shard.saved_counts)
            self.skipped |= skipped

    def give_up(self, number: int, index: int, failure: Failure) -> None:
        self.shards[number].given_up[index] = failure

    def totals(self) -> Counter[str]:
        counts = Counter[str]()
        for shard in self.shards.values():
            counts.update(shard.counts)
        return counts

    def skipped_files(self) -> dict[str, list[Skipped]]:
        return self.skipped
