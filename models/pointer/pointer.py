"""The pointer at work: it sees (gives each token a class and links tokens up), then tells (copies them)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import special

from seetell.core.result import Findings, Region, Value
from seetell.core.schema import DOCUMENT_TYPES
from seetell.core.text import PageText
from seetell.models.pointer.choice import choose
from seetell.models.pointer.confidence import Calibration, Evidence
from seetell.models.pointer.features import token_features, window_inputs
from seetell.models.pointer.grouping import Candidate, Sight
from seetell.models.pointer.tokens import lay_out
from seetell.models.runtime import Network

FILE = "pointer.onnx"
WINDOW, OVERLAP = 640, 96  # tokens seen at once, so that time grows with a document's length and no faster


class Pointer:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder / FILE)
        self._calibration = Calibration(folder)
        self.name = f"pointer {self._network.digest}"

    def find(self, pages: Sequence[PageText]) -> Findings:
        sight = self.see(pages)
        if not sight:
            return Findings(type="other")
        choice = choose(sight)
        evidence = Evidence(sight, choice)

        def told(name: str, found: Candidate) -> Value:
            return self.tell(name, found.text, sight.regions(found), evidence(name, found))

        def again(found: Candidate) -> Value:
            return Value(text=found.text, confidence=found.chance, regions=sight.regions(found))

        return Findings(
            type=sight.type,
            fields={name: told(name, found) for name, found in choice.fields.items()},
            items=[{column: told(cell.name, cell) for column, cell in row.items()} for row in choice.items],
            taxes=[{column: told(cell.name, cell) for column, cell in row.items()} for row in choice.taxes],
            repeats={name: list(map(again, choice.candidates[name])) for name in ("document_number", "total")},
        )

    def tell(self, name: str, text: str, regions: list[Region], evidence: list[float]) -> Value:
        return Value(text=text, confidence=self._calibration.chance(name, evidence), regions=regions)

    def see(self, pages: Sequence[PageText]) -> Sight | None:
        """None for a document without words."""
        layout = lay_out(pages)
        count = len(layout.tokens)
        if not count:
            return None
        features, chances, links, kinds = token_features(layout), [], [], []
        done = 0
        while done < count:
            start = max(0, min(done - OVERLAP, count - WINDOW))
            stop = count if start + WINDOW >= count else start + WINDOW - OVERLAP
            classes, linked, kind = self._network(**window_inputs(layout, features, slice(start, start + WINDOW)))
            chances.append(special.softmax(classes[done - start : stop - start], 1))
            links += [(start, row) for row in linked[done - start : stop - start].astype(np.float16)]
            kinds.append(kind)
            done = stop
        return Sight(pages, layout, np.concatenate(chances), links, DOCUMENT_TYPES[int(kinds[0].argmax())])
