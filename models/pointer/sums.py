"""The sums of a trial choice of candidates, by the same normalising and reconciling as a result's."""

from collections.abc import Mapping, Sequence

from seetell.core.interpret import Normaliser, Values, reconcile
from seetell.core.interpret.arithmetic import Sums
from seetell.core.result import Findings, Row, Value
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, TAX_COLUMNS
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.tables import Cells

RECKONED_COLUMNS = ("quantity", "unit_price", "amount", "discount")


class Reckoner:
    """The first choice settles the document's conventions. Each candidate and item is then normalised only once."""

    def __init__(self, predictions: TokenPredictions, fields: Cells, items: list[Cells], taxes: list[Cells]) -> None:
        self._predictions = predictions
        self._printed: dict[int, tuple[Candidate, Value]] = {}  # by id; holding the candidate keeps the id its own
        self._normalised: dict[int, Value] = {}
        self._items: dict[int, tuple[Cells, Row]] = {}
        self._findings = Findings(
            type="other",
            fields=self.printed_row(fields),
            items=list(map(self.printed_row, items)),
            taxes=list(map(self.printed_row, taxes)),
        )
        self._normaliser = Normaliser(self._findings, predictions.pages, None)

    def __call__(self, fields: Cells, items: Sequence[Cells], taxes: Sequence[Cells]) -> Sums:
        values = Values(
            self._findings,
            dict.fromkeys(FIELDS) | self._row(fields, AMOUNT_FIELDS) | {"currency": self._normaliser.currency},
            list(map(self._item, items)),
            [self._row(tax, TAX_COLUMNS) for tax in taxes],
        )
        return reconcile(values).sums

    def printed(self, found: Candidate) -> Value:
        if id(found) not in self._printed:
            value = Value(text=found.text, confidence=found.legibility, regions=found.regions(self._predictions))
            self._printed[id(found)] = found, value
        return self._printed[id(found)][1]

    def printed_row(self, cells: Mapping[str, Candidate]) -> dict[str, Value]:
        return {name: self.printed(found) for name, found in cells.items()}

    def _row(self, cells: Cells, names: Sequence[str]) -> Row:
        for found in (cells[name] for name in names if name in cells):
            if id(found) not in self._normalised:
                self._normalised[id(found)] = self._normaliser.value(found.name, self.printed(found))
        return {name: self._normalised[id(cells[name])] if name in cells else None for name in names}

    def _item(self, cells: Cells) -> Row:
        if id(cells) not in self._items:
            reckoned = {name: cells[name] for name in RECKONED_COLUMNS if name in cells}
            self._items[id(cells)] = cells, self._normaliser.item(self.printed_row(reckoned))
        return self._items[id(cells)][1]
