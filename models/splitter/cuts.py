"""The straight, empty lanes across a page at which it might be cut into two documents."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from seetell.models.splitter.pieces import Cues, Piece

Direction = Literal["beside", "under"]  # where the second piece lies
TILTS = np.radians([0, -3, 3, -6, 6, -10, 10, -15, 15])  # of a lane, against the text
MIN_LINES = 5  # of a document
MIN_GAP = 0.8  # in line heights
MOST = 6  # the widest lanes in each direction that are tried
# How many kinds of cue a piece needs besides an amount. Most pages have empty rows, and few have an empty column.
MIN_CUES: dict[Direction, int] = {"beside": 1, "under": 2}
AMOUNT = Cues._fields.index("amount")


@dataclass(frozen=True)
class Cut:
    direction: Direction
    first: Piece
    second: Piece
    gap: float  # the lane's width in line heights
    widest: float  # the same, of the widest other lane in this direction


def find_cuts(piece: Piece) -> list[Cut]:
    """The lanes that leave the makings of a document on each side."""
    if len(piece.legible) < 2 * MIN_LINES or piece.cues[:, AMOUNT].sum() < 2:
        return []
    # Receipts are laid out along the scanner's edges, however each of them is tilted.
    to_edge = (piece.tilt + np.pi / 4) % (np.pi / 2) - np.pi / 4
    across = np.exp(1j * (piece.tilt + np.append(TILTS, -to_edge)))
    return [*_cuts(piece, "beside", across), *_cuts(piece, "under", across * 1j)]


def _cuts(piece: Piece, direction: Direction, normals: np.ndarray) -> list[Cut]:
    axes = np.stack([normals.real, normals.imag])  # [2, tilts]
    along = piece.polygons @ axes  # [lines, 4, tilts]
    order = along.min(1).argsort(0)  # [lines, tilts]
    starts = np.take_along_axis(along.min(1), order, 0)
    ends = np.maximum.accumulate(np.take_along_axis(along.max(1), order, 0))
    gaps = (starts[1:] - ends[:-1]) / piece.line_height  # [lines - 1, tilts]: after each line
    gaps[: MIN_LINES - 1] = gaps[len(gaps) - MIN_LINES + 1 :] = 0
    before = piece.cues[order].cumsum(0)  # [lines, tilts, cues]
    usable = gaps >= MIN_GAP
    for side in before[:-1] > 0, before[:-1] < before[-1]:
        usable &= side[..., AMOUNT] & (side.sum(-1) > MIN_CUES[direction])
    lanes: dict[int, int] = {}  # the count of lines before a lane -> the tilt at which it is widest
    for line, tilt in sorted(np.argwhere(usable).tolist(), key=lambda place: -gaps[tuple(place)]):
        if len(lanes) < MOST:
            lanes.setdefault(line, tilt)
    cuts = []
    for line, tilt in lanes.items():
        middles = np.array([entry.line.polygon for entry in piece.entries]).mean(1) @ axes[:, tilt]
        in_first = (middles < (ends[line, tilt] + starts[line + 1, tilt]) / 2).tolist()
        first, second = (
            replace(piece, entries=[entry for entry, side in zip(piece.entries, in_first, strict=True) if side == kept])
            for kept in (True, False)
        )
        cuts.append(Cut(direction, first, second, gaps[line, tilt], np.delete(gaps, line, 0).max()))
    return cuts
