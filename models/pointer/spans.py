"""A name is chosen as a whole. This lists the runs of tokens that could be one, and scores them."""

from typing import TypeVar

import numpy as np

from seetell.models.pointer.tokens import TokenLayout

LONGEST = 12  # tokens in one line of a name
LINES = 3
Array = TypeVar("Array")  # a NumPy array in extraction, and a tensor in training


def possible_spans(layout: TokenLayout, window: slice) -> np.ndarray:
    """[spans, LINES, 2]: the first and last token of each line's part, counted in the window. -1 pads.

    A name that wraps runs to the end of its line, and goes on at the start of the next.
    """
    lines = layout.lines[window] - layout.lines[window][0]
    starts = np.flatnonzero(np.diff(lines, prepend=-1))
    ends, steps = np.append(starts[1:], len(lines)) - 1, np.arange(LONGEST)
    first, length = np.nonzero(np.arange(len(lines))[:, None] + steps <= ends[lines, None])
    spans = np.full((len(first), LINES, 2), -1)
    spans[:, 0, 0], spans[:, 0, 1] = first, first + length
    found, sequels = [spans], _next_lines(layout.boxes[window], layout.rows[window], starts, ends)
    for part in range(1, LINES):
        last = spans[:, part - 1, 1]
        is_open = (last == ends[lines[last]]) & (last - spans[:, part - 1, 0] < 8)
        spans, following = np.repeat(spans[is_open], 2, 0), sequels[lines[last[is_open]]].ravel()
        which, length = np.nonzero((following >= 0)[:, None] & (steps[:6] <= (ends - starts)[following, None]))
        spans = spans[which]
        spans[:, part, 0], spans[:, part, 1] = starts[following[which]], starts[following[which]] + length
        # A third line follows only two whole ones, which keeps the list short.
        found.append(spans := spans if part == 1 else spans[np.isin(spans[:, 0, 0], starts)])
    return np.concatenate(found)


def _next_lines(boxes: np.ndarray, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """[lines, 2]: the line close under each line, and the one close after it in its row. -1 is none."""
    left, top, right, bottom = boxes[starts, 0], boxes[starts, 1], boxes[ends, 2], boxes[starts, 3]
    height, rows = bottom - top, rows[starts]
    gap, overlap = top - bottom[:, None], np.minimum(right, right[:, None]) - np.maximum(left, left[:, None])
    is_under = (rows > rows[:, None]) & (overlap > 0) & (gap < 1.2 * np.maximum(height, height[:, None]))
    under = np.where(is_under.any(1), np.where(is_under, gap, np.inf).argmin(1), -1)
    is_close = np.append((rows[1:] == rows[:-1]) & (left[1:] - right[:-1] < 3 * height[:-1]), False)
    return np.stack([under, np.where(is_close, np.arange(1, len(rows) + 1), -1)], 1)


def last_tokens(spans: np.ndarray) -> np.ndarray:
    return spans[:, :, 1].max(1)


def span_logits(parts: Array, spans: np.ndarray) -> Array:
    """[spans], from [tokens, 3]: each token's logit as a name's first token, as one inside it, and as its last."""
    first, inside, last = parts.T  # type: ignore[attr-defined]
    through = inside.cumsum(0)
    logits = first[spans[:, 0, 0]] + last[last_tokens(spans)]
    for start, end in spans.transpose(1, 2, 0):
        used = np.flatnonzero(start >= 0)
        logits[used] = logits[used] + through[end[used]] - (through - inside)[start[used]]
    return logits


def span_tokens(span: np.ndarray) -> list[int]:
    return [token for start, end in span.tolist() if start >= 0 for token in range(start, end + 1)]
