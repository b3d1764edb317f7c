"""Labels for real documents: known values found among the words, and whatever else arithmetic confirms.

All that this makes is model-labelled, apart from the known values themselves.
"""

from collections.abc import Iterator
from itertools import accumulate, groupby

import numpy as np
from rapidfuzz import fuzz

from seetell.core.interpret.arithmetic import verdicts
from seetell.core.schema import AMOUNT_FIELDS
from seetell.core.text import Span
from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.datasets.label_table import Known
from seetell.datasets.labels import UNSURE, Label, LabelledDocument
from seetell.models.pointer.choice import Choice, choose, letters, meaning
from seetell.models.pointer.classes import INDEX, VALUES
from seetell.models.pointer.grouping import MONEY, PROSE, Candidate, Sight

ALIKE = 82  # of 100: how like a known text its printing must be
SURE = 0.85  # a token that the network is less sure of teaches nothing, unless arithmetic vouches for it
CONFIRMED = frozenset({*AMOUNT_FIELDS, *(name for name in VALUES if "." in name)})


def label(sight: Sight, values: Known) -> LabelledDocument:
    labels: list[Label] = []
    taken: set[int] = set()
    names, lost = {name for name, _, _ in values}, set[str]()

    def add(name: str, candidate: Candidate, row: int | None = None) -> None:
        if taken.isdisjoint(candidate.tokens):
            labels.append(Label(name, candidate.spans, row))
            taken.update(candidate.tokens)

    repeats, anchors = list[Candidate](), dict[int | None, int]()
    for name, row, text in sorted(values, key=lambda value: (value[1] is not None, value[0] != "item.amount")):
        free = [found for found in printings(sight, name, text) if taken.isdisjoint(found.tokens)]
        if row in anchors:
            free.sort(key=lambda found: abs(found.tokens[0] - anchors[row]))
        if not free:
            lost.add(name)
            continue
        add(name, free[0], row)
        if row is None:
            repeats += free[1:]
        else:
            anchors.setdefault(row, free[0].tokens[0])
    known, choice = names - lost, choose(sight)
    if not any("." in name for name in names) and _confirmed(choice, values):
        known |= CONFIRMED - lost
        for name, found in choice.fields.items():
            if name not in names and (name in CONFIRMED or found.chance > 0.95):
                add(name, found)
        for table, rows in ("item", choice.items), ("tax", choice.taxes):
            for row, cells in enumerate(rows):
                for column, cell in cells.items():
                    add(f"{table}.{column}" if column == "amount" or cell.chance > SURE else UNSURE, cell, row)
        doubt = sight.chances[:, [INDEX[name] for name in CONFIRMED - names - {"item.amount"}]].sum(1)
        for index in set(np.flatnonzero(doubt > 1 - SURE).tolist()) - taken:
            labels.append(Label(UNSURE, [Span(*sight.layout.tokens[index][1:])]))
    for found in repeats:  # an equal amount may be the same value or another
        if found.name not in MONEY or found.chance > 0.1:
            add(UNSURE, found)
    return LabelledDocument(list(sight.pages), sight.type, labels, frozenset(known))


def _confirmed(choice: Choice, values: Known) -> bool:
    """The items add up, no identity fails, and the total is the known one or a sure one."""
    results, total = verdicts(choice.sums), choice.fields.get("total")
    wanted = next((meaning(name, text) for name, _, text in values if name == "total"), None)
    # With no known total, cash and change add up as well as a subtotal and its tax do, so the network must be sure.
    agrees = total is not None and (total.chance > SURE if wanted is None else wanted == meaning("total", total.text))
    return agrees and results["items_add_up"] is True and False not in results.values()


def printings(sight: Sight, name: str, value: str) -> list[Candidate]:
    """Where the value is printed; first the place that the network finds likeliest."""
    found: list[Candidate] = []
    tokens: set[int] = set()
    matches = _texts(sight, name, value) if name in PROSE else _short_values(sight, name, value)
    for candidate in matches:
        if candidate and tokens.isdisjoint(candidate.tokens):
            found.append(candidate)
            tokens.update(candidate.tokens)
    return sorted(found, key=lambda candidate: -candidate.chance)


def _short_values(sight: Sight, name: str, value: str) -> Iterator[Candidate | None]:
    """Runs of a line's tokens that mean the value, the shortest first."""
    lines, texts = sight.layout.lines, [token.text for token in sight.layout.tokens]
    is_number = name in MONEY or name.endswith(("quantity", "rate"))
    day, wanted = read_date(value) if name.endswith("date") else None, letters(value)
    sizes = {abs(amount) for mark in ".," if (amount := parse_amount(value, mark)) is not None}
    for length in range(1, 4 if is_number else 10):
        for start in range(len(texts) - length + 1):
            if lines[start] != lines[start + length - 1]:
                continue
            text = " ".join(texts[start : start + length])
            if is_number:
                amount = parse_amount(text) if sum(map(str.isalpha, text)) < 4 else None
                is_it = amount is not None and abs(amount) in sizes
            else:
                printed = read_date(text) if day and length < 6 else None
                is_it = letters(text) == wanted or bool(
                    day and printed and {*day.readings.values()} & {*printed.readings.values()}
                )
            if is_it:
                yield sight.candidate(name, list(range(start, start + length)))


def _texts(sight: Sight, name: str, value: str) -> Iterator[Candidate | None]:
    """The closest stretches of the text in reading order; then, as columns break that order, the network's own."""
    wanted, parts = letters(value), [letters(token.text) for token in sight.layout.tokens]
    starts, text = np.array([0, *accumulate(map(len, parts))]), "".join(parts)
    middles = (starts[1:] + starts[:-1]) / 2
    for _ in range(3):
        match = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=ALIKE) if 2 < len(wanted) <= len(text) else None
        if not match:
            break
        tokens = np.flatnonzero((middles >= match.dest_start) & (middles <= match.dest_end)).tolist()
        by_line = [list(run) for _, run in groupby(tokens, sight.layout.lines.__getitem__)]
        # The match has the wanted length, so it may run over into a line of which it takes a scrap.
        spelled = [(run, "".join(parts[token] for token in run)) for run in by_line]
        kept = [run for run, part in spelled if part and (part[:3] in wanted or len(run) > 1)]
        yield sight.candidate(name, [token for run in kept for token in run]) if kept else None
        text = text[: match.dest_start] + " " * (match.dest_end - match.dest_start) + text[match.dest_end :]
    if name in INDEX and "." not in name:
        yield from (found for found in sight.candidates(name) if fuzz.ratio(letters(found.text), wanted) >= ALIKE)
