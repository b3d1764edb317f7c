"""An actor beside the driver, to which workers report each document before they touch it.

Ray runs a dead worker's shard again for ever. With this record, a document that keeps killing its worker is given
up, and the rest of its shard is still done.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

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
    verdicts: Counter[str] = field(default_factory=Counter)
    pages: int = 0


class Tally:
    def __init__(self) -> None:
        self.shards = defaultdict[int, Shard](Shard)

    def begin(self, number: int) -> tuple[int, dict[int, Failure]]:
        """Which attempt at the shard this is, and the documents in it not to touch again."""
        shard = self.shards[number]
        if shard.in_hand is not None:
            shard.strikes[shard.in_hand] += 1
            if shard.strikes[shard.in_hand] >= STRIKES:
                shard.given_up.setdefault(shard.in_hand, CRASHED)
        if shard.false_starts >= FALSE_STARTS:
            raise UsageError("Workers keep dying before they reach a document. Ray's logs on the nodes say why.")
        shard.attempts, shard.false_starts, shard.in_hand = shard.attempts + 1, shard.false_starts + 1, None
        return shard.attempts, shard.given_up

    def report(self, number: int, attempt: int, in_hand: int | None, verdicts: Counter[str], pages: int) -> bool:
        """False if the shard has gone to another worker."""
        shard = self.shards[number]
        if attempt == shard.attempts:
            shard.in_hand, shard.verdicts, shard.pages, shard.false_starts = in_hand, verdicts, pages, 0
        return attempt == shard.attempts

    def give_up(self, number: int, document: int, failure: Failure) -> None:
        self.shards[number].given_up[document] = failure

    def totals(self) -> tuple[Counter[str], int]:
        verdicts = Counter[str]()
        for shard in self.shards.values():
            verdicts.update(shard.verdicts)
        return verdicts, sum(shard.pages for shard in self.shards.values())
