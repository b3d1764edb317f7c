"""What was paid for: replies/NAME.json, written before a request leaves and again when its reply is in."""

import json
import math
from dataclasses import asdict, dataclass

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.llm import Reply
from seetell.core.storage import read_if_there
from seetell.datasets.tvg.prompt import SCHEMA, Prompt
from seetell.datasets.tvg.store import FORMAT, stored_names

FRAME_TOKENS = 200  # allowed for what a server puts round the messages and the schema
BYTES_A_TOKEN, REPLY_TOKENS = 3, 900  # guesses for the dry run; the second is 15 pairs of 60


@dataclass(frozen=True)
class Tariff:
    input_price: float  # dollars for a million tokens
    output_price: float
    max_tokens: int

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6

    def most(self, prompt: Prompt) -> float:
        """A token is never less than a byte, so this holds for any tokeniser."""
        return self.cost(_bytes(prompt) + FRAME_TOKENS, self.max_tokens)

    def likely(self, prompt: Prompt) -> float:
        return self.cost(math.ceil(_bytes(prompt) / BYTES_A_TOKEN), min(REPLY_TOKENS, self.max_tokens))

    def paid(self, prompt: Prompt, reply: Reply) -> float:
        if reply.input_tokens is None or reply.output_tokens is None:
            return self.most(prompt)
        return self.cost(reply.input_tokens, reply.output_tokens)


def _bytes(prompt: Prompt) -> int:
    return len((prompt.instructions + prompt.data + json.dumps(SCHEMA)).encode())


@dataclass(frozen=True)
class Account:
    """One table's. With a request sent and no reply, `cost` is the most that it can have been."""

    cost: float = 0.0
    sent: bool = False
    reply: Reply | None = None


@dataclass(frozen=True)
class Ledger:
    folder: str

    def read(self, name: str) -> Account:
        record = json.loads(read_if_there(f"{self.folder}/replies/{name}.json") or "null")
        return (
            Account(record["cost"], record["sent"], record["reply"] and Reply(**record["reply"]))
            if record
            else Account()
        )

    def write(self, name: str, account: Account) -> None:
        storage.write(f"{self.folder}/replies/{name}.json", json.dumps({"format": FORMAT} | asdict(account)).encode())

    def costs(self) -> dict[str, float]:
        names = stored_names(self.folder, "replies")
        return dict(zip(names, ahead(lambda name: self.read(name).cost, names, 16), strict=True))
