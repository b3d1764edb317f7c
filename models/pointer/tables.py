"""From tokens to the rows of the items and of the taxes."""

import re
from itertools import groupby
from typing import Literal

import numpy as np

from seetell.models.pointer.candidates import Candidate, candidate
from seetell.models.pointer.classes import MONEY, PROSE
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.tokens import TokenLayout

Cells = dict[str, Candidate]  # by field or column
UNLINKED = -3.0  # a cell whose link to every row near it is weaker than this starts a row of its own


def table_rows(
    predictions: TokenPredictions, table: Literal["item", "tax"], classes: np.ndarray | None = None
) -> list[Cells]:
    """Each amount starts a row, and the other cells join the one that they link to. `classes` overrules the network."""
    cells = _cells(predictions, table, predictions.likeliest if classes is None else classes)
    anchors = [cell for cell in cells if cell.name == f"{table}.amount"]
    rows, loose = [{"amount": anchor} for anchor in anchors], list[Cells]()
    firsts, in_amounts = [anchor.tokens[0] for anchor in anchors], {t for anchor in anchors for t in anchor.tokens}
    for cell in (cell for cell in cells if not in_amounts.issuperset(cell.tokens)):
        at = int(np.searchsorted(firsts, cell.tokens[0]))
        scored = [(_affinity(predictions, cell, row), row) for row in rows[max(0, at - 3) : at + 3] + loose[-1:]]
        score, row = max(scored, key=lambda pair: pair[0], default=(-20.0, {}))
        if score < UNLINKED:
            loose.append(row := {})
        column = cell.name.partition(".")[2]
        if column in row and cell.name in PROSE:
            cell = candidate(predictions, cell.name, row[column].tokens + cell.tokens) or cell
        elif column in row and row[column].probability >= cell.probability:
            continue
        row[column] = cell
    whole = (row for row in rows + loose if "amount" in row or "rate" in row or ("description" in row and len(row) > 1))
    return sorted(whole, key=lambda row: min(cell.tokens[0] for cell in row.values()))


def _cells(predictions: TokenPredictions, table: str, classes: np.ndarray) -> list[Candidate]:
    layout, cells = predictions.layout, list[Candidate]()
    marked = np.flatnonzero(np.char.startswith(classes, f"{table}.")).tolist()
    for (name, _), run in groupby(marked, lambda token: (str(classes[token]), layout.lines[token])):
        tokens = list(run)
        parts = [tokens] if name in PROSE else _numbers_apart(layout, tokens, name in MONEY)
        cells += filter(None, (candidate(predictions, name, part) for part in parts))
    # Both halves of an amount that a space has parted grow into the whole of it.
    return list({(cell.name, *cell.tokens): cell for cell in cells}.values())


def _affinity(predictions: TokenPredictions, cell: Candidate, row: Cells) -> float:
    anchor = next(iter(row.values()))
    return sum(predictions.link(token, anchor.tokens) for token in cell.tokens) / len(cell.tokens)


def _numbers_apart(layout: TokenLayout, tokens: list[int], is_money: bool) -> list[list[int]]:
    """Tokens that do not touch are separate values, and so is what follows a whole amount."""
    parts = [[tokens[0]]]
    for token in tokens[1:]:
        last = parts[-1][-1]
        follows_amount = is_money and re.search(r"[.,]\d\d \D*\d", layout.text([last, token]))
        if token > last + 1 or follows_amount:
            parts.append([])
        parts[-1].append(token)
    return parts
