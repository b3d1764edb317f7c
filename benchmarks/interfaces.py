"""Time and peak memory of each verb through Python, the command line, the bulk job and HTTP, beside other OCR engines.

python benchmarks/interfaces.py --sroie sroie/test --file mine.pdf
python benchmarks/interfaces.py --input items:20 --input items:200 --verb extract --through python
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from measuring import apart, cpu_name
from through import INTERFACES, VERBS, Call, Cost

from seetell.command import run
from seetell.core.errors import UsageError


class Case(NamedTuple):
    input: str
    verb: str
    interface: str


def cases(inputs: Iterable[str], verbs: Iterable[str], interfaces: Iterable[str]) -> list[Case]:
    return [Case(*case) for case in product(inputs, verbs, interfaces)]


# Small inputs first, since a worker's peak is that of its life so far. The long ones would take half an hour in full.
PLAN = [
    *cases(["digital:1", "receipt"], VERBS, INTERFACES),
    *cases(["items:20", "items:200", "digital:20"], ["extract"], ["python", "bulk"]),
    *cases(["photo_12mp", "sheet_600dpi"], VERBS, INTERFACES),
    *cases(["scan:20"], ["extract"], ["bulk"]),
    *cases(["scan:50", "digital:200"], ["extract"], INTERFACES),
    *cases(["scan:200"], ["extract"], ["bulk"]),
    *cases(["photo_108mp", "digital:500"], ["extract"], ["python"]),
]
TITLES = {
    "receipt": "A scanned receipt",
    "photo_12mp": "A 12-megapixel photo",
    "photo_108mp": "A 108-megapixel photo",
    "sheet_600dpi": "A 600 dpi sheet",
    "digital": "A born-digital PDF of {} page{}",
    "scan": "A scan of {} page{}",
    "items": "A receipt of {} item{}",
    "batch": "A born-digital batch of {} invoice{}",
    "glass": "A scan of {} receipt{} side by side",
    "mail": "A mail with {} born-digital invoice{}",
    "einvoice": "An XML invoice of {} item{}",
    "python": "Python",
    "command": "Command",
    "bulk": "Bulk job",
    "http": "HTTP",
    "seetell_extract": "seetell: reading, fields, items and checks",
    "seetell_read": "seetell: reading alone",
    "rapidocr_openvino": "RapidOCR",
    "tesseract": "Tesseract",
}
Costs = dict[Case, Cost]


def write_inputs(names: list[str], folder: Path) -> dict[str, Path]:
    import inputs

    files = {}
    for number, name in enumerate(dict.fromkeys(names)):
        kind, _, size = name.partition(":")
        if name in inputs.SINGLE:
            data = inputs.SINGLE[name]()
        elif kind in inputs.SIZED and size.isdecimal() and int(size):
            data = inputs.SIZED[kind](int(size))
        else:
            known = ", ".join([*inputs.SINGLE, *(f"{kind}:N" for kind in inputs.SIZED)])
            raise UsageError(f"There is no input {name!r}. Choose from: {known}.")
        files[name] = folder / str(number)
        files[name].write_bytes(data)
    return files


def measure(plan: list[Case], own: dict[str, Path]) -> Costs:
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        # Apart, because a child's peak memory starts at its parent's.
        files = own | apart(write_inputs, ["items:1", *(c.input for c in plan if c.input not in own)], Path(folder))
        for name, interface in INTERFACES.items():
            if some := [case for case in plan if case.interface == name]:
                found = interface([Call(case.verb, files[case.input]) for case in some], files["items:1"])
                for case, cost in zip(some, found, strict=True):
                    print(*case, cell(cost), file=sys.stderr)
                    costs[case] = cost
    return {case: costs[case] for case in plan}


def title(name: str) -> str:
    kind, _, size = name.partition(":")
    return TITLES[kind].format(size, "s" * (size != "1")) if kind in TITLES else name


def cell(cost: Cost | None) -> str:
    return f"{cost.seconds:.{3 if cost.seconds < 0.1 else 2}f} s, {cost.megabytes:,} MB" if cost else ""


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    if lines := [f"| {' | '.join(row)} |" for row in rows]:
        print(f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines, "", sep="\n", flush=True)


def by_interface(costs: Costs) -> Iterator[list[str]]:
    for verb in VERBS:
        for name in dict.fromkeys(case.input for case in costs if case.verb == verb):
            yield [f"`{verb}`", title(name), *(cell(costs.get(Case(name, verb, way))) for way in INTERFACES)]


def series(costs: Costs, kind: str, interface: str) -> dict[int, Cost]:
    """Extraction's costs, by pages or items."""
    mine = [case for case in costs if case.input.startswith(f"{kind}:") and case[1:] == ("extract", interface)]
    return {int(case.input.partition(":")[2]): costs[case] for case in mine}


def growth(costs: Costs) -> Iterator[list[str]]:
    for kind, interface in product(["digital", "scan", "items"], ["python", "bulk"]):
        sizes = series(costs, kind, interface)
        for small in (size for size in sizes if 10 * size in sizes):
            few, many = sizes[small], sizes[10 * small]
            times, memory = f"{many.seconds / few.seconds:.1f}", f"{few.megabytes:,} to {many.megabytes:,} MB"
            yield [f"{title(f'{kind}:{small}')}, and of {10 * small}", title(interface), times, memory]


def page_costs(costs: Costs) -> Iterator[list[str]]:
    """From the longest file of each kind."""
    for interface in INTERFACES:
        both = [series(costs, kind, interface) for kind in ("digital", "scan")]
        if all(both):
            digital, scanned = (1000 * sizes[max(sizes)].seconds / max(sizes) for sizes in both)
            yield [title(interface), f"{digital:.0f}", f"{scanned:.0f}", f"{digital / scanned:.2f}"]


def peers(split: Path, count: int) -> None:
    words = [sys.executable, Path(__file__).with_name("speed.py"), split, "--sroie", f"--count={count}"]
    found = json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)
    columns = {
        "ms": "ms a receipt",
        "ratio": "Ratio",
        "first_s": "Seconds to the first result",
        "peak_mb": "Peak MB",
        "lines_read": "Lines read, %",
    }
    rows = [
        [title(name), *(f"{figures[key]:,}" if key in figures else "" for key in columns)]
        for name, figures in found["engines"].items()
    ]
    table([f"{found['images']} of SROIE's receipts, on one core", *columns.values()], rows)
    if found["not_installed"]:
        print(f"Not installed: {', '.join(map(title, found['not_installed']))}.")


def interfaces(
    names: Annotated[list[str] | None, typer.Option("--input", help="Only this, such as receipt or scan:50.")] = None,
    verbs: Annotated[list[str] | None, typer.Option("--verb", help=f"Only this: {', '.join(VERBS)}.")] = None,
    ways: Annotated[list[str] | None, typer.Option("--through", help=f"Only this: {', '.join(INTERFACES)}.")] = None,
    files: Annotated[
        list[Path] | None, typer.Option("--file", exists=True, dir_okay=False, help="Also a document of your own.")
    ] = None,
    sroie: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A SROIE split, on which to compare the engines.")
    ] = None,
    count: Annotated[int, typer.Option(min=2, help="Of SROIE's receipts.")] = 15,
) -> None:
    """Print Markdown tables. --input, --verb, --through and --file may repeat."""
    from seetell.models.runtime import cores

    for given, known in (verbs, VERBS), (ways, INTERFACES):
        if unknown := set(given or ()) - set(known):
            raise UsageError(f"{unknown.pop()!r} is none of {', '.join(known)}.")
    own = {f"`{file.name}`": file.resolve() for file in files or ()}
    plan = cases(own, VERBS, INTERFACES)
    plan = [*cases(names, VERBS, INTERFACES), *plan] if names else [*PLAN, *plan]
    costs = measure([c for c in plan if c.verb in (verbs or VERBS) and c.interface in (ways or INTERFACES)], own)
    print(f"CPU: {cpu_name()}. Cores: {cores()}.\n")
    table(["Verb", "Input", *map(title, INTERFACES)], by_interface(costs))
    table(["Ten times the size", "Through", "Times as long", "Peak memory"], growth(costs))
    table(["Through", "ms a born-digital page", "ms a scanned page", "Ratio"], page_costs(costs))
    if sroie:
        peers(sroie, count)


if __name__ == "__main__":
    run(interfaces)
