"""Results for people to read in a terminal. A document's text is never taken as markup or control codes."""

from functools import singledispatch

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from seetell.command import visible
from seetell.core.geometry import bounds
from seetell.core.marks import Explanation, MarkedExtraction, Marks
from seetell.core.order import in_rows
from seetell.core.parts import part_of
from seetell.core.result import Answer, Extraction, Outcome, Reading, Row, Value

console = Console()


def plain(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def show(outcome: Outcome) -> None:
    console.print(plain(outcome.source, "bold"))
    if outcome.error:
        console.print(plain(f"  failed: {outcome.error.message}", "red"))
    else:
        body(outcome)
    console.print()


@singledispatch
def body(outcome: Outcome) -> None:
    raise NotImplementedError(type(outcome))


@body.register
def _(result: Extraction) -> None:
    verdict = ("needs review", "yellow") if result.needs_review else ("no review needed", "green")
    kind = (result.subtype or result.type or "").replace("_", " ")
    confidence = f", confidence {result.confidence:.2f}" if result.posting and result.confidence is not None else ""
    console.print(Text.assemble(f"  {kind}{_pages(result)}{confidence}, ", verdict))
    for reason in result.review_reasons:
        console.print(plain(f"  - {reason.message}", "yellow"))
    if result.vendor:
        console.print(plain(f"  vendor: {result.vendor.name}" + (f" ({result.vendor.id})" if result.vendor.id else "")))
    if result.posting and (posted := [f"{name.replace('_', ' ')} {value}" for name, value in result.posting if value]):
        console.print(plain(f"  posting: {', '.join(posted)}"))
    values([*result.fields.items(), *result.custom.items()])
    _rows(result.items, "item")
    _rows(result.taxes, "tax")


@body.register
def _(result: Reading) -> None:
    for page in range(1, len(result.pages) + 1):
        for row in in_rows(line for line in result.lines if line.page == page):
            console.print(plain("    ".join(line.text for line in row)), soft_wrap=True)
    values([(pair.caption.text, pair.value) for pair in getattr(result, "pairs", ())], heading="caption")


@body.register
def _(result: Answer) -> None:
    if result.answer:
        values([("answer", result.answer)])
    else:
        console.print("  The answer is not printed on this document.")


@body.register
def _(result: Marks) -> None:
    table = Table("kind", "text", "confidence", "page", box=box.SIMPLE_HEAD)
    for mark in result.marks:
        page = "".join(str(region.page) for region in mark.regions[:1])
        table.add_row(mark.kind, plain(mark.text), f"{mark.confidence:.2f}", page)
    console.print(table if table.rows else "  Nothing is marked.")


@body.register
def _(result: MarkedExtraction) -> None:
    body.dispatch(Extraction)(result)
    body(Marks(source=result.source, marks=result.marks))
    if (marked := result.marked) and (names := [*(f"item {row + 1}" for row in marked.items), *marked.fields]):
        console.print(plain(f"  marked: {', '.join(names)}" + (f"; sum {marked.sum}" if marked.sum else ""), "bold"))


@body.register
def _(result: Explanation) -> None:
    for line in result.answer.text.splitlines() if result.answer else ():
        console.print(plain(line), soft_wrap=True)
    values([("quote", quote.model_copy(update={"value": quote.text})) for quote in result.quotes])


def _pages(result: Extraction) -> str:
    """Where a document lies in a file that holds several."""
    if not part_of(result):
        return ""
    first, last = result.pages[0].number, result.pages[-1].number
    return f", page {first}" if first == last else f", pages {first} to {last}"


def values(named: list[tuple[str, Value | None]], heading: str = "field") -> None:
    table = Table(heading, "value", "confidence", "page: x, y", box=box.SIMPLE_HEAD)
    for name, value in named:
        if value:
            places = [(region.page, *bounds(region.polygon)) for region in value.regions[:1]]
            where = "".join(f"{page}: {left:.0f}, {top:.0f}" for page, left, top, _, _ in places)
            table.add_row(plain(name), _cell(value), f"{value.confidence:.2f}", where)
    if table.rows:
        console.print(table)


def _rows(rows: list[Row], kind: str) -> None:
    if rows:
        columns = [name for name in rows[0] if any(row[name] for row in rows)]
        table = Table(kind, *columns, box=box.SIMPLE_HEAD)
        for number, row in enumerate(rows, 1):
            table.add_row(str(number), *(_cell(row[name]) for name in columns))
        console.print(table)


def _cell(value: Value | None) -> Text:
    if value is None:
        return Text()
    return plain(value.value) if value.value is not None else plain(f"{value.text} (unclear)", "yellow")
