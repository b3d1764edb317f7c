"""A character language model, which settles doubts between look-alikes such as `1O.OO` and `10.00`.

It knows no case, and all digits are one symbol to it, so it never prefers one number to another.
"""

import math
import zlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from seetell.core.errors import UsageError
from seetell.models.reader.alphabet import BLANK

FILE, FORMAT = "language.npz", 1
ORDER, SLOTS = 6, 1 << 19
STEP = 0.08  # nats in one unit of a stored cost
START = " " * (ORDER - 1)

WEIGHT = 0.3  # of the language against the picture
USUAL_COST = 1.5  # nats given back for each character, so that short readings have no advantage
CASE_COST = 2.5  # of a change of case inside a word, other than after its first letter
BEAM, FAINT = 5, 0.01


def _symbol(char: str) -> str:
    return "0" if char.isdigit() and char.isascii() else char.lower()[0]


def _slot(gram: str, slots: int) -> tuple[int, int]:
    """A gram's place in the table, and the bits that tell it from others of that place."""
    code = zlib.crc32(gram.encode())
    return code % slots, code // slots + 1


def write_language_model(lines: Iterable[list[int]], alphabet: str, folder: Path, slots: int = SLOTS) -> None:
    """Count lines of classes into a hash table, with Kneser-Ney smoothing.

    Each kept gram has its last character's cost, and the cost of backing off from it.
    """
    counts: list[Counter[str]] = [Counter() for _ in range(ORDER + 1)]
    symbols = list(map(_symbol, alphabet))
    for line in lines:
        text = START + "".join(symbols[index] for index in line) + " "
        counts[ORDER].update(text[start : start + ORDER] for start in range(len(text) - ORDER + 1))
    seen = counts[ORDER].copy()  # how often each gram occurs; a shorter one's count is of the grams that end in it
    for order in range(ORDER, 1, -1):
        for gram in counts[order]:
            counts[order - 1][gram[1:]] += 1
            seen[gram[1:]] += seen[gram]
    probabilities, spare = {"": 1 / len(alphabet)}, dict[str, float]()
    table = np.zeros(slots, [("check", "<u2"), ("cost", "u1"), ("backoff", "u1")])
    for order in range(1, ORDER + 1):
        totals, kept = Counter[str](), Counter[str]()
        for gram, count in counts[order].items():
            totals[gram[:-1]] += count
            kept[gram[:-1]] += count - 0.8 if count > (order > 3) else 0  # type: ignore[assignment]
        spare |= {context: 1 - kept[context] / total for context, total in totals.items()}
        for gram, count in counts[order].items():
            own = (count - 0.8) / totals[gram[:-1]] if count > (order > 3) else 0
            probabilities[gram] = own + spare[gram[:-1]] * probabilities[gram[1:]]
    for gram, _ in reversed(seen.most_common()):  # in a crowded slot, the commonest gram stays
        if counts[len(gram)][gram] > (len(gram) > 3) or spare.get(gram, 1) < 0.9:
            slot, check = _slot(gram, slots)
            table[slot] = (
                check,
                *(min(255, round(-math.log(p) / STEP)) for p in (probabilities[gram], spare.get(gram, 1))),
            )
    np.savez_compressed(
        folder / FILE, format=FORMAT, check=table["check"], cost=table["cost"], backoff=table["backoff"]
    )


class LanguageModel:
    def __init__(self, folder: Path, alphabet: str) -> None:
        self._alphabet, self._as_symbols = alphabet, str.maketrans({char: _symbol(char) for char in alphabet})
        with np.load(folder / FILE, allow_pickle=False) as stored:
            if stored["format"] > FORMAT:
                raise UsageError(f"{folder / FILE} was written by a later seetell. Upgrade to use it.")
            self._check, self._cost, self._backoff = (stored[name].data for name in ("check", "cost", "backoff"))
        self._factor = lru_cache(100_000)(self._factor_of)

    def _nats(self, gram: str) -> float:
        """The cost of the last character, after the others."""
        units, slots = 0, len(self._check)
        for start in range(ORDER):
            slot, check = _slot(gram[start:], slots)
            if self._check[slot] == check:
                return (units + self._cost[slot]) * STEP
            slot, check = _slot(gram[start:-1], slots)
            units += self._backoff[slot] if self._check[slot] == check else 0
        return units * STEP + 8

    def _factor_of(self, text: str) -> float:
        """What the last of ORDER characters multiplies a reading's weight by."""
        before, last, new = text[-3], text[-2], text[-1]
        odd_case = (last.islower() and new.isupper()) or (before.isupper() and last.isupper() and new.islower())
        gram = text.translate(self._as_symbols)
        return math.exp(WEIGHT * (USUAL_COST - min(9.0, self._nats(gram)) - CASE_COST * odd_case))

    def best_path(self, probabilities: np.ndarray) -> np.ndarray:
        """[columns, alphabet] -> the class of each column, by a beam search over picture and language together."""
        columns, classes = np.divmod(np.flatnonzero(probabilities > FAINT), probabilities.shape[1])
        offered: list[list[tuple[int, float]]] = [[] for _ in probabilities]
        for column, index, probability in zip(
            columns.tolist(), classes.tolist(), probabilities[columns, classes].tolist(), strict=True
        ):
            offered[column].append((index, probability))
        # (the last characters, the last column's class) -> the weight of all such paths, and the best of them
        beam: dict[tuple[str, int], tuple[float, tuple[int, ...]]] = {(START, BLANK): (1.0, ())}
        for choices in offered:
            grown: dict[tuple[str, int], tuple[float, tuple[int, ...]]] = {}
            for (context, last), (weight, path) in beam.items():
                for index, probability in choices or [(BLANK, 1.0)]:
                    text, new = context, weight * probability
                    if index not in (BLANK, last):
                        text += self._alphabet[index]
                        text, new = text[1:], new * self._factor(text)
                    other, other_path = grown.get((text, index), (0.0, path))
                    grown[text, index] = new + other, (*path, index) if new >= other else other_path
            if len(grown) == 1:
                beam = {state: (1.0, path) for state, (_, path) in grown.items()}
                continue
            ranked = sorted(grown.items(), key=lambda entry: -entry[1][0])[:BEAM]
            top = ranked[0][1][0]
            beam = {state: (weight / top, path) for state, (weight, path) in ranked if weight > top * 0.004}
        return np.array(max(beam.items(), key=lambda entry: entry[1][0] * self._factor(entry[0][0] + " "))[1][1])
