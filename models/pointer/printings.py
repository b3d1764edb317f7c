"""Finding a known value among a document's words."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np
from rapidfuzz import fuzz

from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.core.values.words import letters
from seetell.models.pointer.candidates import Candidate, candidate, candidates
from seetell.models.pointer.classes import DATES, MONEY, NAMES, PROSE
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.spans import span_tokens

ALIKE = 82  # of 100: how like a known text its printing must be
MISREAD = 8  # of 100: a name that is this much less like than another printing of it is a misread one


def printings(predictions: TokenPredictions, name: str, spellings: Sequence[str]) -> list[Candidate]:
    """Where any of the spellings is printed; first the place that the network finds likeliest."""
    if name in NAMES:
        matches = _names(predictions, name, spellings)
    else:
        search = _texts if name in PROSE else _short_values
        matches = [match for spelling in spellings for match in search(predictions, name, spelling)]
    found, taken = list[Candidate](), set[int]()
    for match in matches:
        if match and taken.isdisjoint(match.tokens):
            found.append(match)
            taken.update(match.tokens)
    return sorted(found, key=lambda each: -each.probability - each.pick)


def _names(predictions: TokenPredictions, name: str, spellings: Sequence[str]) -> list[Candidate | None]:
    """The spans that spell one of them, the longest spelling first and then the closest span."""
    parts, matches = [letters(token.text) for token in predictions.layout.tokens], []
    spans = [tokens for tokens in map(span_tokens, predictions.spans) if parts[tokens[0]] and parts[tokens[-1]]]
    for tokens in spans:
        text = "".join(parts[token] for token in tokens)
        for wanted in map(letters, spellings):
            if likeness := fuzz.ratio(text, wanted, score_cutoff=ALIKE):
                matches.append((likeness, len(wanted), tokens))
    best = max((likeness for likeness, _, _ in matches), default=0)
    ranked = sorted((match for match in matches if match[0] >= best - MISREAD), key=lambda m: (-m[1], -m[0]))
    return [candidate(predictions, name, tokens) for _, _, tokens in ranked]


def _short_values(predictions: TokenPredictions, name: str, value: str) -> Iterator[Candidate | None]:
    """Runs of a line's tokens that mean the value, the shortest first."""
    layout = predictions.layout
    is_number = name in MONEY or name.endswith(("quantity", "rate"))
    day, wanted = read_date(value) if name in DATES else None, letters(value)
    sizes = {abs(amount) for mark in ".," if (amount := parse_amount(value, mark)) is not None}
    for length in range(1, 4 if is_number else 10):
        for start in range(len(layout.tokens) - length + 1):
            if layout.lines[start] != layout.lines[start + length - 1]:
                continue
            text = layout.text(range(start, start + length))
            if is_number:
                amount = parse_amount(text) if sum(map(str.isalpha, text)) < 4 else None
                is_it = amount is not None and abs(amount) in sizes
            else:
                printed = read_date(text) if day and length < 6 else None
                is_it = letters(text) == wanted or bool(
                    day and printed and {*day.readings.values()} & {*printed.readings.values()}
                )
            if is_it:
                yield candidate(predictions, name, list(range(start, start + length)))


def _texts(predictions: TokenPredictions, name: str, value: str) -> Iterator[Candidate | None]:
    """The closest stretches of the text in reading order; then, as columns break that order, the network's own."""
    wanted, parts = letters(value), [letters(token.text) for token in predictions.layout.tokens]
    starts, text = np.array([0, *accumulate(map(len, parts))]), "".join(parts)
    middles = (starts[1:] + starts[:-1]) / 2
    for _ in range(3):
        match = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=ALIKE) if 2 < len(wanted) <= len(text) else None
        if not match:
            break
        tokens = np.flatnonzero((middles >= match.dest_start) & (middles <= match.dest_end)).tolist()
        by_line = [list(run) for _, run in groupby(tokens, predictions.layout.lines.__getitem__)]
        # The match has the wanted length, so it may run over into a line of which it takes a scrap.
        spelled = [(run, "".join(parts[token] for token in run)) for run in by_line]
        kept = [run for run, part in spelled if part and (part[:3] in wanted or len(run) > 1)]
        yield candidate(predictions, name, [token for run in kept for token in run]) if kept else None
        text = text[: match.dest_start] + " " * (match.dest_end - match.dest_start) + text[match.dest_end :]
    yield from (found for found in candidates(predictions, name) if fuzz.ratio(letters(found.text), wanted) >= ALIKE)
