"""The pointer at work: it sees (says what each token is), chooses among the candidates, and tells (copies them)."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from seetell.core.hints import Hint
from seetell.core.result import Findings, Value
from seetell.core.schema import FIELDS, SCHEMA
from seetell.core.text import PageText
from seetell.models.manifest import digest, read_manifest
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.choice import Choice, choose
from seetell.models.pointer.classes import CUSTOM, NAMES
from seetell.models.pointer.clues import CLUES
from seetell.models.pointer.confidence import Calibration, Evidence, Measures, measures_of
from seetell.models.pointer.features import WINDOW, token_features, window_inputs
from seetell.models.pointer.first_release import missing_outputs
from seetell.models.pointer.predictions import Logits, TokenPredictions
from seetell.models.pointer.ranking import Ranker
from seetell.models.pointer.spans import possible_spans
from seetell.models.pointer.tokens import TokenLayout, lay_out
from seetell.models.runtime import Network

FILE = "pointer.onnx"
OVERLAP = 96  # tokens that a window shares with each of its neighbours
REPEATED = ("document_number", "total")  # the fields whose further printings are given too
# From what is weighed (a field, "type" or "missed"), its evidence and the value if there is one, to a probability.
Weigh = Callable[[str, Measures, Value | str | None], float]


class Pointer:
    def __init__(self, folder: Path) -> None:
        self._manifest = read_manifest(folder, "pointer")
        self._network = Network(folder / FILE)
        self._clues = [CLUES.index(name) for name in self._manifest.names.get("clues", ())]
        self.calibration, self.ranker = Calibration.read(folder), Ranker.read(folder)
        self.name = f"pointer {digest(folder)}"

    def find(self, pages: Sequence[PageText], hints: Sequence[Hint] = ()) -> Findings:
        predictions = self.see(pages, hints)
        if not predictions:
            return Findings(type="other")
        choice = choose(predictions, self.ranker)
        findings = tell(predictions, choice, lambda name, measures, _: self.calibration.probability(name, measures))
        return findings.model_copy(update={"calibration": self.calibration.weights["document"]})

    def see(self, pages: Sequence[PageText], hints: Sequence[Hint] = ()) -> TokenPredictions | None:
        """None for a document without words."""
        layout = lay_out(pages)
        if not layout.tokens:
            return None
        return TokenPredictions.of(pages, layout, _all_spans(layout), self._logits(layout), hints)

    def _logits(self, layout: TokenLayout) -> Logits:
        manifest, features, count = self._manifest, token_features(layout), len(layout.tokens)
        features["clues"] = features["clues"][:, self._clues]
        per_token, links, types, done = [], [], [], 0
        while done < count:
            start = max(0, min(done - OVERLAP, count - WINDOW))
            stop = count if start + WINDOW >= count else start + WINDOW - OVERLAP
            inputs = window_inputs(layout, features, slice(start, start + WINDOW))
            classes, linked, kind, *heads = self._network(**{name: inputs[name] for name in manifest.inputs})
            per_token.append([output[done - start : stop - start] for output in (classes, *heads)])
            links += [(start, row) for row in linked[done - start : stop - start].astype(np.float16)]
            types.append(kind)
            done = stop
        classes, *heads = (np.concatenate(windows).T for windows in zip(*per_token, strict=True))
        by_class = dict(zip(manifest.classes, classes, strict=True))
        if heads:
            picks = dict(zip(manifest.names["picks"], heads[0], strict=True))
            parts = dict(zip(manifest.names["spans"], heads[1], strict=True))
        else:
            picks, parts = missing_outputs(by_class)
        spans = {name: np.array([parts[f"{name}.{part}"] for part in ("first", "inside", "last")]).T for name in NAMES}
        return Logits(by_class, picks, spans, dict(zip(manifest.types, types[0].tolist(), strict=True)), links)


def _all_spans(layout: TokenLayout) -> np.ndarray:
    """In pieces that end with a line, since the work on each grows with the square of its lines."""
    starts = np.flatnonzero(np.diff(layout.lines, prepend=-1))
    cuts = [*starts[::WINDOW].tolist(), len(layout.tokens)]
    pieces = ((start, possible_spans(layout, slice(start, stop))) for start, stop in pairwise(cuts))
    return np.concatenate([np.where(spans < 0, -1, spans + start) for start, spans in pieces])


def tell(predictions: TokenPredictions, choice: Choice, weigh: Weigh) -> Findings:
    evidence = Evidence(predictions, choice)

    def told(found: Candidate) -> Value:
        printed = choice.reckoner.printed(found)
        return printed.model_copy(update={"confidence": weigh(found.name, evidence(found), printed)})

    def again(name: str) -> list[Value]:
        others = ((p, choice.reckoner.printed(found)) for p, found in choice.options[name] if found)
        return [printed.model_copy(update={"confidence": probability}) for probability, printed in others]

    def missed(name: str) -> float:
        return weigh("missed", measures_of(sum(p for p, found in choice.options[name] if found)), name)

    fields = {name: told(found) for name, found in choice.fields.items()}
    return Findings.model_validate(
        {
            "type": predictions.type,
            "subtype": predictions.subtype,
            "type_confidence": weigh("type", measures_of(predictions.type_probabilities[predictions.type]), None),
            "fields": {name: value for name, value in fields.items() if name in SCHEMA},
            "custom": {name.removeprefix(CUSTOM): value for name, value in fields.items() if name not in SCHEMA},
            "items": [{column: told(cell) for column, cell in row.items()} for row in choice.items],
            "taxes": [{column: told(cell) for column, cell in row.items()} for row in choice.taxes],
            "missed": {name: missed(name) for name in FIELDS if SCHEMA[name].moves_money and name not in fields},
            "repeats": {name: again(name) for name in REPEATED},
        }
    )
