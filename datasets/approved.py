"""Labels from a person's decision: each approved value at the place where it was extracted or picked."""

from collections.abc import Iterator, Sequence

from seetell.core.corrections import Correction
from seetell.core.result import Extraction, Value
from seetell.core.schema import SCHEMA, of_kind
from seetell.core.text import PageText
from seetell.core.vendors.layout import FormLayout
from seetell.core.vendors.printings import printings_of
from seetell.datasets.labels import UNSURE, Label, LabelledDocument


def label_approved(result: Extraction, correction: Correction, pages: Sequence[PageText]) -> LabelledDocument:
    """A field that was approved as empty is known to be absent. One whose value has no certain place is unknown."""
    layout, labels = FormLayout(pages, every_page=True), list[Label]()
    # A currency's sign is mostly a part of an amount, and is found without the model.
    known = {*SCHEMA, *(f"custom.{name}" for name in correction.custom)} - {"currency"}
    lost = set()

    def add(name: str, printings: list[list[range]], row: int | None = None) -> None:
        labels.extend(Label(name, list(map(layout.span, runs)), row) for runs in printings)

    for name, row, value in _values(result):
        printings = printings_of(layout, name, value)
        if len(printings) == 1:
            add(name, printings, row)
            known.add(name)
        else:
            lost.add(name)
        if row is None and name not in of_kind("amount"):  # its other printings are not wrong either
            typed = Value(text=value.text, value=value.value, confidence=1, regions=[])
            add(UNSURE, [runs for runs in printings_of(layout, name, typed) if [runs] != printings])
    return LabelledDocument(
        list(pages), result.type or "other", labels, frozenset(known - lost), subtype=result.subtype
    )


def _values(result: Extraction) -> Iterator[tuple[str, int | None, Value]]:
    yield from ((name, None, value) for name, value in result.fields.items() if value and name != "currency")
    yield from ((f"custom.{name}", None, value) for name, value in result.custom.items() if value)
    for table, rows in ("item", result.items), ("tax", result.taxes):
        for row, cells in enumerate(rows):
            yield from ((f"{table}.{column}", row, value) for column, value in cells.items() if value)
