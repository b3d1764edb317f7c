"""The probability that a value is right: a logistic regression on the evidence, fitted by `jobs/calibrate.py`."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.core.interpret.arithmetic import verdicts
from seetell.core.values.words import letters
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.choice import Choice
from seetell.models.pointer.classes import DATES, MONEY, NAMES, PROSE
from seetell.models.pointer.options import meaning
from seetell.models.pointer.predictions import TokenPredictions

FILE, FORMAT = "calibration.json", 2
Measures = dict[str, float]
BEARS_ON = {
    "items_add_up": {"item.amount", "subtotal", "total"},
    "totals_add_up": {"subtotal", "discount", "shipping", "service_charge", "tax", "tip", "rounding", "total"},
    "tax_matches_rate": {"tax", "tax.amount", "tax.rate", "tax.base"},
    "change_matches": {"total", "amount_paid", "change"},
}


def kind_of(name: str) -> str:
    """Values of one kind share their weights. The type and a missed field are kinds too."""
    if name in ("total", "currency", "vendor_name", "type", "missed", "document"):
        return name
    kinds = {"date": DATES, "amount": MONEY, "name": NAMES, "prose": PROSE}
    return next((kind for kind, names in kinds.items() if name in names), "code")


class Evidence:
    """Called with a chosen value, gives the measures of how sure it is."""

    def __init__(self, predictions: TokenPredictions, choice: Choice) -> None:
        self._options, self._verdicts = choice.options, verdicts(choice.sums)
        self._printed = Counter(_bare(token.text) for token in predictions.layout.tokens)
        self._text = letters("".join(token.text for token in predictions.layout.tokens))

    def __call__(self, value: Candidate) -> Measures:
        name, share, rival = value.name, value.probability, 0.0
        for probability, found in self._options.get(name, ()):
            if found and meaning(name, found.text) == meaning(name, value.text):
                share = probability
            elif found and not (name in NAMES and _is_variant(found.text, value.text)):
                rival += probability
        results = [result for identity, result in self._verdicts.items() if name in BEARS_ON[identity]]
        printings = self._text.count(letters(value.text)) if name in NAMES else self._printed[_bare(value.text)]
        return {
            "constant": 1,
            "picked": log_odds(value.probability),
            "share": log_odds(share),
            "read": log_odds(value.legibility),
            "weakest": log_odds(min(share, value.legibility)),  # Clear print does not make up for a doubtful choice.
            "rival": rival,
            "repeated": printings > 1,
            "holds": results.count(True),
            "fails": results.count(False),
        }


def _is_variant(name: str, other: str) -> bool:
    """Whether one is a short form of the other, as a brand is of a legal name."""
    return letters(name) in letters(other) or letters(other) in letters(name)


def _bare(text: str) -> str:
    return "".join(filter(str.isdigit, text)) or text


def log_odds(probability: float) -> float:
    probability = min(1.0, probability)
    return math.log((probability + 0.0005) / (1.0005 - probability))


def measures_of(probability: float) -> Measures:
    """For the type and for a missed field, the network's own probability is all the evidence."""
    return {"constant": 1, "share": log_odds(probability)}


class Calibration:
    def __init__(self, weights: Mapping[str, Measures]) -> None:
        self.weights = weights  # by kind, and then by measure

    @classmethod
    def read(cls, folder: Path) -> "Calibration":
        """The kinds that a folder has no weights for, or all of them if it has no file, take the shipped ones."""
        weights: dict[str, Measures] = {}
        for path in filter(Path.exists, [Path(__file__).parent / "weights" / FILE, folder / FILE]):
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise UsageError(f"{path} was written by a later seetell. Upgrade to use it.")
            weights |= stored["weights"]
        return cls(weights)

    def write(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps({"format": FORMAT, "weights": self.weights}, indent=1) + "\n")

    def probability(self, name: str, measures: Measures) -> float:
        odds = sum(weight * measures[measure] for measure, weight in self.weights[kind_of(name)].items())
        return round(min(0.999, 1 / (1 + math.exp(-odds))), 3)
