"""One table's way from its source to the TVG folder. Nothing here needs Ray."""

import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from xml.etree.ElementTree import ParseError

from seetell.core.errors import DocumentError, UsageError
from seetell.core.llm import Llm, LlmError, Reply
from seetell.datasets.tables import Stored, Table
from seetell.datasets.tables.table import Read
from seetell.datasets.tvg import Example, template_pairs
from seetell.datasets.tvg.prompt import SCHEMA, checked_pairs, prompt_for
from seetell.datasets.tvg.store import write_example
from seetell.jobs.qa.gate import Gate
from seetell.jobs.qa.ledger import Account, Ledger, Tariff

log = logging.getLogger(__name__)
WAITS = (1, 2, 4, 8, 16, 32)  # seconds after each refusal by a busy server that names no time
LONGEST_WAIT = 120


class Undone(Exception):
    """The table is left for another run. The argument is the cause."""


@dataclass(frozen=True)
class Orders:
    folder: str
    seed: int
    language: str | None
    reader: str
    llm: Llm | None
    tariff: Tariff
    retry_lost: bool = False
    check: Callable[[], None] = lambda: None  # raises unless this job still has the folder


@cache
def _reader(name: str) -> Read:
    from seetell.extractor import Extractor

    reader = Extractor(reader=name).reader
    return lambda image: reader.read(image.convert(reader.mode))


def load(stored: Stored, reader: str) -> Table:
    """With its image decoded, so that no question is paid for on a table that cannot be shown."""
    arguments = [_reader(reader)] if stored.needs_reader else []
    try:
        table = stored.load(*arguments)
        image = table.image()
    except UsageError:
        raise
    except (DocumentError, OSError, ValueError, LookupError, TypeError, ParseError) as error:
        log.warning("%s cannot be read: %s: %s", stored.name, type(error).__name__, error)
        raise Undone("unreadable") from error
    return replace(table, draw=image.copy)


def do_table(stored: Stored, orders: Orders, gate: Gate) -> str:
    """Returns "written", or why it was not."""
    name, llm = stored.name, orders.llm
    try:
        account = Ledger(orders.folder).read(name) if llm else Account()
        if account.sent:
            gate.settle(name, account.cost)  # frees what a killed worker held
        if account.sent and not account.reply and not orders.retry_lost:
            raise Undone("lost")
        if not account.reply and gate.stopped():
            raise Undone("not_asked")
        table = load(stored, orders.reader)
        if not table.lines():
            example = Example(name, table, [])
        elif llm:
            reply = account.reply or _ask(llm, name, table, account, orders, gate)
            example = Example(name, table, *checked_pairs(table, reply))
        else:
            rng = random.Random(f"tvg/pairs/{orders.seed}/{name}")
            example = Example(name, table, template_pairs(rng, table, orders.language))
    except Undone as undone:
        return str(undone)
    except UsageError as error:
        gate.stop(str(error))
        return "not_asked"
    write_example(orders.folder, example)
    return "written"


def _ask(llm: Llm, name: str, table: Table, before: Account, orders: Orders, gate: Gate) -> Reply:
    """The ledger has the request before the server does, so however a worker dies, no table is paid for twice."""
    prompt = prompt_for(table, orders.language)
    ledger, most, waits = Ledger(orders.folder), before.cost + orders.tariff.most(prompt), list(WAITS)
    replies = gate.replies()

    def book(account: Account) -> None:
        ledger.write(name, account)
        gate.settle(name, account.cost)

    while True:
        while wait := gate.admit(name, most):
            time.sleep(wait)
        if wait is None:
            raise Undone("not_asked")
        orders.check()
        try:
            ledger.write(name, Account(most, sent=True))
            reply = llm.complete(*prompt, SCHEMA, orders.tariff.max_tokens)
        except UsageError:
            book(before)
            raise
        except LlmError as error:
            if error.code == "busy" and waits:
                backoff = waits.pop(0)
                gate.pause(min(LONGEST_WAIT, backoff if error.wait is None else error.wait))
                book(before)
                continue
            book(Account(most, sent=True) if error.code == "lost" else before)
            log.warning("%s: %s", name, error)
            if error.code == "busy" and gate.replies() == replies:  # it served no other worker either
                gate.stop(str(error))
            gate.note(str(error))
            raise Undone(error.code) from error
        cost = before.cost + orders.tariff.paid(prompt, reply)
        if cost > most:
            gate.stop("The server charged for more tokens than a request allows, so the cap cannot be kept.")
        if reply.end == "cut_off" and not checked_pairs(table, reply)[0]:
            book(Account(cost))  # paid for, but the table is still to do
            gate.note("The last ran out of tokens before its first pair, as reasoning models do. Raise --max-tokens.")
            raise Undone("cut_off")
        book(Account(cost, True, reply))
        gate.note(None)
        return reply
