"""How the cells of a page stand to one another: in rows, in columns, and under headings."""

import numpy as np

GRID_FEATURES = 20


def _nearest(distances: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """For each row of the [cells, cells] arrays, the allowed column at the least distance, or -1."""
    return np.where(allowed.any(1), np.where(allowed, distances, np.float32(np.inf)).argmin(1), -1)


class Grid:
    """Each relation is an array that gives, for each cell, the index of another or -1."""

    def __init__(
        self, left: np.ndarray, right: np.ndarray, middle: np.ndarray, height: np.ndarray,
        letters: np.ndarray, numbers: np.ndarray,
    ) -> None:  # fmt: skip
        """`letters` and `numbers` count each cell's letters, and its tokens that have a digit."""
        unit = np.median(height)
        left, right, middle, height = ((each / unit).astype(np.float32) for each in (left, right, middle, height))
        self._edges = left, right, middle, height
        rise = middle[:, None] - middle  # how far the other cell is above
        overlap = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
        level = abs(rise) < 0.6 * np.maximum(height[:, None], height)
        is_above, is_below = ~level & (rise > 0), ~level & (rise < 0)
        is_wordy, in_column = (letters > 1) & (numbers * 8 <= letters), overlap > -0.3

        gap = left[:, None] - right + 3 * abs(rise)
        on_left = level & (left < left[:, None])
        self.left, self.right = _nearest(gap, on_left), _nearest(gap.T, on_left.T)
        self.caption = _nearest(gap, on_left & (letters > 1) & ~((letters < 4) & (numbers > 0)))
        offset = np.minimum(abs(left[:, None] - left), abs(right[:, None] - right)).clip(max=20) / 50
        self.above = _nearest(rise + offset, is_above & in_column & (rise < 5))
        self.below = _nearest(offset - rise, is_below & in_column & (rise > -5))
        self.wrap = _nearest(left / 50 - rise, is_below & (overlap > 0) & (-rise < 1.9 * height[:, None]))
        self.column = _nearest(rise + offset, is_above & in_column & is_wordy)

        self._in_row, self._rank = level.sum(1), on_left.sum(1)
        self._is_header = (self._in_row > 2) & (level @ is_wordy.astype(np.float32) > 0.74 * self._in_row)
        self.header = _nearest(rise - 2 * overlap.clip(max=0) + offset, is_above & self._is_header & (overlap > -3))

        # A block's heading is found by going up from line to line while they are close and flush left.
        index = np.arange(len(left))
        is_stacked = (self.above >= 0) & (rise[index, self.above] < 2) & (abs(left - left[self.above]) < 1)
        top = np.where(is_stacked, self.above, index)
        for _ in range(3):
            top = top[top]
        self.heading = np.where(top == index, -1, top)

        # A row is known by its cell with the most letters, which in a table of items is the description.
        self.row = _nearest(np.broadcast_to(-letters, level.shape), level)
        self.row_above = np.append(self.row, -1)[_nearest(rise, is_above & (rise < 2.2))]
        self.row_below = np.append(self.row, -1)[_nearest(-rise, is_below & (rise > -2.2))]

    def features(self) -> np.ndarray:
        """[cells, GRID_FEATURES]. Lengths are in median line heights."""
        left, right, middle, height = self._edges

        def nearness(other: np.ndarray, distance: np.ndarray) -> np.ndarray:
            return (other >= 0) / (1 + abs(distance) / 2)

        width = max(float(right.max() - left.min()), 1)
        vertical = (self.above, self.below, self.column, self.header, self.heading)
        return np.column_stack([
            (left - left.min()) / width, (right - left.min()) / width, (middle - middle.min()) / max(np.ptp(middle), 1),
            np.log(height), np.log(self._in_row) / 2, np.log1p(self._rank) / 2, np.log(self._in_row - self._rank) / 2,
            self._is_header, self.row == np.arange(len(left)), self.caption == self.left,
            nearness(self.left, (left - right[self.left]) / 3), nearness(self.right, (left[self.right] - right) / 3),
            *(nearness(other, middle - middle[other]) for other in vertical),
            nearness(self.above, 4 * (left - left[self.above])), nearness(self.above, 4 * (right - right[self.above])),
            nearness(self.left, 10 * (middle - middle[self.left])),
        ])  # fmt: skip
