"""A field's candidates as distinct values, each with the probability that it is the field's."""

from typing import NamedTuple

from rapidfuzz import fuzz

from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.core.values.words import letters
from seetell.models.pointer.candidates import Candidate
from seetell.models.pointer.classes import DATES, MONEY, NAMES
from seetell.models.pointer.features import DECIMALS

MOST_CANDIDATES = 30
PICK_SHARE = 0.8  # how much the pick head counts beside the tokens' classes
SAME_NAME = 90  # of 100: two printings that are this alike are one name
EXPECTED = ("vendor_name", "date", "total")  # nearly every document prints these, so faint evidence is enough


class Option(NamedTuple):
    probability: float
    found: Candidate | None  # its clearest printing, or None for "not printed"


def meaning(name: str, text: str) -> object:
    """Equal for two printings of one value."""
    if name in MONEY:
        return abs(parse_amount(text) or 0)
    if name in DATES and (printed := read_date(text)):
        return min(printed.readings.values())
    return letters(text)


def options(name: str, candidates: list[Candidate]) -> list[Option]:
    """The likeliest first."""
    if not candidates:
        return [Option(1.0, None)]
    candidates = candidates[:MOST_CANDIDATES]
    values = _alike_names(candidates) if name in NAMES else _equal_values(name, candidates)
    picks = [sum(each.pick for each in same) for same in values] + [max(1e-4, 1 - sum(c.pick for c in candidates))]
    classes = [same[0].probability + 0.2 * sum(each.probability for each in same[1:3]) for same in values]
    classes.append(max(1e-3, 1 - max(each.probability for each in candidates)))
    share, clearest = 1.0 if name in NAMES else PICK_SHARE, [*map(_clearest, values), None]
    has_cents = name in MONEY and any(DECIMALS.search(each.text) for each in candidates)
    scores = [
        (share * pick + (1 - share) * by_class / sum(classes)) * _soundness(name, found, has_cents)
        for pick, by_class, found in zip(picks, classes, clearest, strict=True)
    ]
    ranked = (Option(score / sum(scores), found) for score, found in zip(scores, clearest, strict=True))
    return sorted(ranked, key=lambda option: -option.probability)


def _equal_values(name: str, candidates: list[Candidate]) -> list[list[Candidate]]:
    printings: dict[object, list[Candidate]] = {}
    for found in candidates:
        printings.setdefault(meaning(name, found.text), []).append(found)
    return list(printings.values())


def _alike_names(candidates: list[Candidate]) -> list[list[Candidate]]:
    names: list[list[Candidate]] = []
    for found in sorted(candidates, key=lambda found: -found.pick):
        alike = (same for same in names if fuzz.ratio(letters(same[0].text), letters(found.text)) >= SAME_NAME)
        if same := next(alike, None):
            same.append(found)
        else:
            names.append([found])
    return names


def _clearest(printings: list[Candidate]) -> Candidate:
    if printings[0].name in NAMES:
        return max(printings, key=lambda found: found.pick * (0.1 + found.legibility))
    return max(printings, key=lambda found: max(found.probability, found.pick) * (0.9 + 0.1 * found.legibility))


def _soundness(name: str, found: Candidate | None, has_cents: bool) -> float:
    """Less for a text that is badly read or is no value of its kind, as bare digits are among amounts with cents."""
    if found is None:
        return 0.25 if name in EXPECTED else 1.0
    if name in MONEY and (parse_amount(found.text) is None or (has_cents and found.text.isdigit())):
        return 0.1
    return (0.4 if name in DATES and not read_date(found.text) else 1.0) * (0.8 + 0.2 * found.legibility)
