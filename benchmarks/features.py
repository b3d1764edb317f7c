"""What splitting, mail, e-invoices, questions and vendors cost through each interface, and what further cores gain.

python benchmarks/features.py
python benchmarks/features.py --through python --receipts 0
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import inputs
import typer
from interfaces import cell, table, title, write_inputs
from measuring import SEETELL, apart, cpu_name
from through import INTERFACES, Call, Cost

from seetell.command import run
from seetell.core.errors import UsageError

# Each feature comes at a usual size and at ten times that.
FILES = ["digital:1", "batch:5", "batch:50", "glass:3", "mail:2", "mail:20", "einvoice:10", "einvoice:100"]
QUESTIONS, LISTED, LEARNED = (3, 30), (1_000, 10_000), (100, 1_000)
SUBJECTS = "customer number", "order date", "contact person", "delivery address", "project", "cost centre"
WORDINGS = "What is the {}?", "Which {} is given?", "{}", "Find the {}.", "Is there a {}?"
LONG_SCAN = 24  # pages


def prepare(folder: Path) -> dict[str, Call]:
    files = write_inputs(FILES, folder)
    calls, invoice = {title(name): Call("extract", files[name]) for name in FILES}, files["digital:1"]
    questions = tuple(wording.format(subject) for wording in WORDINGS for subject in SUBJECTS)
    for count in QUESTIONS:
        calls[f"One page, with {count} questions"] = Call("extract", invoice, fields=questions[:count])
    for count in LISTED:
        rows = (f"V-{number},{_name(number)} Ltd,GB{100_000_000 + number}," for number in range(count))
        (listed := folder / f"vendors-{count}.csv").write_text("\n".join(["id,name,tax_id,iban", *rows]))
        calls[f"One page, with a list of {count:,} vendors"] = Call("extract", invoice, vendors=str(listed))
    for count in LEARNED:
        _write_lessons(destination := str(folder / f"approved-{count}"), invoice, count)
        calls[f"One page, with {count:,} learned vendors"] = Call("extract", invoice, learn_from=destination)
    return calls


def _name(number: int) -> str:
    syllables = "ba", "ke", "li", "mo", "nu", "ra", "se", "ti", "vo", "zu"
    return "".join(syllables[int(digit)] for digit in f"{number:05}").title()


def _write_lessons(destination: str, invoice: Path, count: int) -> None:
    """One approved invoice teaches its own vendor, and stands for the others under other names."""
    from seetell import Extractor
    from seetell.core.result import Review
    from seetell.core.vendors import lesson_of, save_lesson
    from seetell.destination import Destination

    extractor = Extractor()
    result, pages = extractor.extract(invoice), extractor.read(invoice).page_texts()
    approved = result.model_copy(update={"review": Review(state="approved", at="2026-01-05T09:00:00Z")})
    if not (lesson := lesson_of(result, approved, pages)):
        raise SystemExit("No vendor was found on the generated invoice.")
    Destination(destination).adopt("extract", extractor.settings.model_dump(mode="json"))
    for number in range(count):
        other = {"name": _name(number), "name_as_extracted": None, "tax_id": None, "iban": None}
        save_lesson(destination, f"{number:016x}", lesson.model_copy(update=other) if number else lesson)


def by_interface(calls: dict[str, Call], ways: list[str], warm_up: Path) -> Iterator[list[str]]:
    costs: dict[str, dict[str, Cost]] = {}
    for way in ways:
        # The server takes what it knows of vendors when it starts, and then works as Python does.
        some = {name: c for name, c in calls.items() if way != "http" or not (c.vendors or c.learn_from)}
        costs[way] = dict(zip(some, INTERFACES[way](list(some.values()), warm_up), strict=True))
    return ([name, *(cell(costs[way].get(name)) for way in ways)] for name in calls)


def write_long_inputs(folder: Path, receipts: int) -> dict[str, Path]:
    (inbox := folder / "inbox").mkdir()
    for number, data in enumerate(islice(cycle(map(inputs.receipt, range(inputs.DISTINCT))), receipts)):
        (inbox / f"{number}.jpg").write_bytes(data)
    (scan := folder / "scan.pdf").write_bytes(inputs.scan(LONG_SCAN))
    return {f"A folder of {receipts} scanned receipts": inbox, title(f"scan:{LONG_SCAN}"): scan}


def by_cores(sources: dict[str, Path]) -> Iterator[list[str]]:
    """The whole command, from its start to its end."""

    def seconds(source: Path, cores: int) -> float:
        words, start = [*SEETELL, "extract", "--json", source], time.perf_counter()
        subprocess.run(words, stdout=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": str(cores)}, check=True)
        return time.perf_counter() - start

    for name, source in sources.items():
        one, every = seconds(source, 1), seconds(source, os.cpu_count() or 1)
        yield [name, f"{one:.1f} s", f"{every:.1f} s", f"{one / every:.2f}"]


def features(
    ways: Annotated[list[str] | None, typer.Option("--through", help=f"Only this: {', '.join(INTERFACES)}.")] = None,
    receipts: Annotated[int, typer.Option(min=0, help="In the folder that is timed on all cores; 0 for none.")] = 240,
) -> None:
    """Print Markdown tables. --through may repeat."""
    from seetell.extractor.workers import usable_cores

    if unknown := set(ways or ()) - set(INTERFACES):
        raise UsageError(f"{unknown.pop()!r} is none of {', '.join(INTERFACES)}.")
    ways = ways or list(INTERFACES)
    print(f"CPU: {cpu_name()}. Cores: {usable_cores()}.\n")
    with tempfile.TemporaryDirectory() as scratch:
        calls = apart(prepare, Path(scratch))  # Apart, because a child's peak memory starts at its parent's.
        warm_up = next(iter(calls.values())).file
        table(["Input", *map(title, ways)], by_interface(calls, ways, warm_up))
        if receipts:
            sources = apart(write_long_inputs, Path(scratch), receipts)
            table(["`seetell extract`", "One core", "All cores", "Times as fast"], by_cores(sources))


if __name__ == "__main__":
    run(features)
