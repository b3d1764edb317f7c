"""Connected regions of a mask, found from its runs.

SciPy can do this too, but importing it takes longer than extracting two receipts.
"""

from typing import NamedTuple

import numpy as np


class Runs(NamedTuple):
    """Unbroken stretches of a mask's rows, from the top left."""

    rows: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, the column and the run of each cell."""
        lengths = self.stops - self.starts
        run = np.repeat(np.arange(len(lengths)), lengths)
        return self.rows[run], np.arange(len(run)) + (self.stops - np.cumsum(lengths))[run], run


def runs_of(mask: np.ndarray) -> Runs:
    padded = np.zeros((len(mask), mask.shape[1] + 2), bool)
    padded[:, 1:-1] = mask
    flat = padded.ravel()
    rows, columns = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), padded.shape[1])
    return Runs(rows[::2], columns[::2], columns[1::2])


def touching(runs: Runs) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of runs that share a column in neighbouring rows: the upper one, and the lower one."""
    row = runs.stops.max(initial=0) + 1
    starts, stops = runs.rows * row + runs.starts, runs.rows * row + runs.stops
    first, beyond = np.searchsorted(stops, starts + row, "right"), np.searchsorted(starts, stops + row)
    upper, lower, _ = Runs(np.arange(len(starts)), first, beyond).cells()
    return upper, lower


def regions_of(runs: Runs) -> np.ndarray:
    """The region of each run. They are numbered from 0, in the order of their first runs."""
    root, (upper, lower) = np.arange(len(runs.rows)), touching(runs)
    while (apart := root[upper] != root[lower]).any():
        upper, lower = upper[apart], lower[apart]
        np.minimum.at(root, np.maximum(root[upper], root[lower]), np.minimum(root[upper], root[lower]))
        while (root != (further := root[root])).any():
            root = further
    return (np.cumsum(root == np.arange(len(root))) - 1)[root]


def labelled(mask: np.ndarray) -> np.ndarray:
    """Each cell's region, counted from 1, and 0 outside the mask."""
    runs, labels = runs_of(mask), np.zeros(mask.shape, np.int32)
    labels[mask] = np.repeat(regions_of(runs) + 1, runs.stops - runs.starts)
    return labels
