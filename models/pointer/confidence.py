"""The chance that a value is right: a logistic regression on the evidence for it, fitted by `jobs/calibrate.py`."""

import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import special

from seetell.core.errors import UsageError
from seetell.core.interpret.arithmetic import verdicts
from seetell.models.pointer.choice import Choice, meaning
from seetell.models.pointer.grouping import MONEY, PROSE, Candidate, Sight

FILE, FORMAT = "calibration.json", 1
# Before any fitting, a value is about as sure as the network and the reader both are.
PRIOR = {"constant": -1.0, "picked": 0.5, "read": 0.5, "rival": -2.0, "repeated": 0.5, "holds": 1.0, "fails": -1.0}
KINDS = "total", "date", "amount", "prose", "code"
BEARS_ON = {
    "items_add_up": {"item.amount", "subtotal", "total"},
    "totals_add_up": {"subtotal", "discount", "shipping", "service_charge", "tax", "tip", "rounding", "total"},
    "tax_matches_rate": {"tax", "tax.amount", "tax.rate", "tax.base"},
    "change_matches": {"total", "amount_paid", "change"},
}


def kind_of(name: str) -> str:
    if name in ("total", "date", "due_date"):
        return name.removeprefix("due_")
    return "amount" if name in MONEY else "prose" if name in PROSE else "code"


class Evidence:
    """Called with a chosen value, gives its measures in the order of PRIOR."""

    def __init__(self, sight: Sight, choice: Choice) -> None:
        self._sight, self._choice, self._verdicts = sight, choice, verdicts(choice.sums)
        self._printed = Counter(_bare(token.text) for token in sight.layout.tokens)

    def __call__(self, name: str, value: Candidate) -> list[float]:
        others = self._choice.candidates.get(name, [])[:10]
        rival = next((c.chance for c in others if meaning(name, c.text) != meaning(name, value.text)), 0.0)
        results = [result for identity, result in self._verdicts.items() if name in BEARS_ON[identity]]
        repeated = self._printed[_bare(value.text)] > 1
        return [
            1,
            _odds(value.chance),
            _odds(self._sight.read(value)),
            rival,
            repeated,
            results.count(True),
            results.count(False),
        ]


def _bare(text: str) -> str:
    return "".join(filter(str.isdigit, text)) or text


def _odds(chance: float) -> float:
    return math.log((chance + 0.003) / (1.003 - chance))


class Calibration:
    def __init__(self, folder: Path) -> None:
        """A model folder without a calibration of its own uses the shipped one."""
        path = folder / FILE if (folder / FILE).exists() else Path(__file__).parent / "weights" / FILE
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UsageError(f"{path} was written by a later seetell. Upgrade to use it.")
        self._weights = {kind: [weights[name] for name in PRIOR] for kind, weights in stored["weights"].items()}

    def chance(self, name: str, evidence: list[float]) -> float:
        odds = sum(weight * measure for weight, measure in zip(self._weights[kind_of(name)], evidence, strict=True))
        return round(min(0.999, 1 / (1 + math.exp(-odds))), 3)


def calibrate(cases: list[tuple[str, list[float], bool]], folder: Path) -> None:
    """Fit to (name, evidence, right) by Newton's method, held towards PRIOR, and write the result."""
    prior, fitted = np.array(list(PRIOR.values())), {}
    # Doubtful picks are few, and slips in the labels would otherwise persuade the fit that the pick does not matter.
    stiffness = np.diag([0.3, 100, 4, 0.5, 1, 2, 2])
    for kind in KINDS:
        chosen = [(evidence, right) for name, evidence, right in cases if kind_of(name) == kind]
        x, y = np.array([e for e, _ in chosen], float).reshape(-1, len(prior)), np.array([right for _, right in chosen])
        weights = prior.copy()
        for _ in range(50):
            chances = special.expit(x @ weights)
            curvature = (x.T * chances * (1 - chances)) @ x + stiffness
            weights -= 0.5 * np.linalg.solve(curvature, x.T @ (chances - y) + stiffness @ (weights - prior))
        fitted[kind] = dict(zip(PRIOR, weights.round(3).tolist(), strict=True))
    (folder / FILE).write_text(json.dumps({"format": FORMAT, "weights": fitted}, indent=1) + "\n")
