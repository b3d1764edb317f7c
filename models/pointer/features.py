"""The network's inputs. Stored models depend on each of them as it is, so a new measure goes into `clues`."""

import re
import unicodedata
import zlib
from collections import Counter
from functools import lru_cache
from itertools import pairwise

import numpy as np

from seetell.core.values.amounts import parse_amount
from seetell.models.pointer.clues import token_clues
from seetell.models.pointer.tokens import TokenLayout
from seetell.models.word_vectors import word_vector

INPUTS = "pieces", "numbers", "relations", "members", "around", "clues", "meanings"
WINDOW = 640  # tokens seen at once, so that time grows with a document's length and no faster
BUCKETS, PIECES = 1 << 15, 14  # hashed pieces of spelling: in all, and for one token
NUMBERS = 52  # measures of one token
ROW_STEPS = np.array([1, 2, 3, 4, 7, 15])  # distances in rows are told apart up to these
OFFSETS = 2 * len(ROW_STEPS) + 1
SIDES, SPACINGS = 6, 3
RELATIONS = OFFSETS * SIDES * SPACINGS * 2
_OFFSET = (np.sign(np.arange(-15, 16)) * np.digitize(np.abs(np.arange(-15, 16)), ROW_STEPS) + OFFSETS // 2).astype(
    np.int16
)

NUMERIC = re.compile(
    r"[-(]{0,2}(?:[^\w\s]|RM|R[Pp]\.?|Rs\.?|[A-Z]{1,2}\$|[A-Z]{3})?-?(\d[\d.,']*|[.,]\d\d)[-)]?(?:[€$£]|CR|zł|kr|Kč)?"
)
DECIMALS = re.compile(r"[.,]\d{2,3}(?!\d)")


@lru_cache(200_000)
def _spelling(text: str) -> tuple[int, ...]:
    """The word, its shape and its trigrams, hashed. Digits are all alike, and 0 pads."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text[:40].casefold()) if not unicodedata.combining(c))
    bare = re.sub(r"\d", "0", bare)
    shape = "".join("0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text[:40])
    word = bare.strip(".,:;!*()") or bare
    marked = f"<{word}>"
    grams = list(dict.fromkeys(marked[i : i + 3] for i in range(len(word))))
    shape = re.sub(r"([^0])\1+", r"\1", shape)[:14]
    pieces = [f"w {word}", f"s {shape}", f"p {marked[:5]}", f"e {bare[-1:]}"]
    if text.isdigit() and len(text) < 3:
        pieces.append(f"n {text}")
    pieces += grams if len(grams) <= 10 else grams[:6] + grams[-4:]
    hashed = [1 + zlib.crc32(piece.encode(errors="replace")) % (BUCKETS - 1) for piece in pieces]
    return tuple((hashed + [0] * PIECES)[:PIECES])


@lru_cache(200_000)
def _cents(text: str) -> int:
    """A number's size in hundredths, or -1 for what is none."""
    amount = parse_amount(text) if len(text) < 18 and NUMERIC.fullmatch(text) else None
    return -1 if amount is None or abs(amount) >= 10**10 else int(abs(amount) * 100)


def token_features(layout: TokenLayout) -> dict[str, np.ndarray]:
    """What holds for each token of the whole document, whichever window it falls in."""
    texts, lines, rows = [token.text for token in layout.tokens], layout.lines, layout.rows
    cents = _amounts(layout)
    left, right, down, row = layout.places.T
    page = np.array([token.page for token in layout.tokens])
    height, width = layout.boxes[:, 3] - layout.boxes[:, 1], layout.boxes[:, 2] - layout.boxes[:, 0]
    starts = np.flatnonzero(np.diff(lines, prepend=-1))
    line_left, line_right = left[starts][lines], np.maximum.reduceat(right, starts)[lines]
    row_top = layout.boxes[np.flatnonzero(np.diff(rows, prepend=-1)), 1]
    gaps = np.log(np.diff(row_top, prepend=-3, append=row_top[-1] + 3).clip(0.3, 20))
    sizes = np.array([len(text) for text in texts])
    copies = Counter(texts)
    measures = [
        2 * left - 1, 2 * right - 1, 2 * down - 1, 2 * line_left - 1, 2 * line_right - 1,
        np.exp(-12 * np.abs(line_left + line_right - 1)), np.exp(-20 * (1 - right)), np.exp(-20 * left),
        *(wave(np.pi * n * axis) for axis in ((left + right) / 2, down) for n in (2, 4) for wave in (np.sin, np.cos)),
        np.exp(-row / 2), np.exp(-row / 8), np.exp((rows - rows[-1]) / 4), page > 1, page < page[-1],
        2 * np.log(height.clip(0.3, 5)), np.log((2 * width / sizes).clip(0.3, 5)), np.log(sizes) / 2,
        np.diff(lines, prepend=-1) > 0, np.diff(lines, append=-1) != 0,
        np.diff(rows, prepend=-1) > 0, np.diff(rows, append=-1) != 0,
        gaps[:-1][rows], gaps[1:][rows],
        np.log(np.bincount(rows)[rows]) / 2, np.log(np.bincount(rows[starts])[rows]),
        [False, *(a.end == b.start and a.line == b.line for a, b in pairwise(layout.tokens))],
        [copies[text] > 1 for text in texts], [text.isupper() for text in texts], [text.istitle() for text in texts],
        np.full(len(texts), np.log(max(1.0, layout.boxes[:, 2].max()) / 30)),
        *_arithmetic(layout, cents),
    ]  # fmt: skip
    numbers = np.ascontiguousarray(np.array(measures, np.float32).T)
    # Equal numbers are related, and so are equal words that are not short.
    names: dict[int | str, int] = {}
    keys = [
        amount if amount > 0 else text.casefold() if len(text) > 3 else -1 - index
        for index, (text, amount) in enumerate(zip(texts, cents.tolist(), strict=True))
    ]
    same = np.array([names.setdefault(key, len(names)) for key in keys])
    return {
        "pieces": np.array([_spelling(text) for text in texts]),
        "numbers": numbers,
        "clues": token_clues(layout, cents),
        "meanings": np.array([word_vector(text) for text in texts]),
        "same": same,
    }


def _amounts(layout: TokenLayout) -> np.ndarray:
    """Each token's number in hundredths. The parts of one grouped by spaces, as in `1 190,00`, all get the whole."""
    tokens = layout.tokens
    cents = [_cents(token.text) for token in tokens]
    for index in range(len(tokens) - 1, 0, -1):
        head, tail = tokens[index - 1], tokens[index]
        is_near = (
            layout.boxes[index, 0] - layout.boxes[index - 1, 2] < 0.75
            and layout.lines[index] == layout.lines[index - 1]
        )
        if is_near and re.fullmatch(r"-?\d{1,3} \d{3},\d\d\D*", f"{head.text} {tail.text}"):
            cents[index - 1] = cents[index] = cents[index] + 1000 * cents[index - 1]
    return np.array(cents, np.int64)


def _arithmetic(layout: TokenLayout, cents: np.ndarray) -> list[np.ndarray]:
    """How each number stands to the others: equal, largest, a sum, a term, a product."""
    money = np.array([bool(DECIMALS.search(token.text)) for token in layout.tokens]) & (cents >= 0)
    if money.sum() < 2:  # whole crowns or rupiah
        money = cents >= 0
    where = np.flatnonzero(money & (cents > 0))
    values, rows = cents[where], layout.rows[where]
    flags = np.zeros((11, len(cents)), np.float32)
    if len(where):
        distinct, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
        rank, order = len(distinct) - 1 - kinds, np.argsort(kinds, kind="stable")
        seen_before = np.zeros(len(where), bool)
        seen_before[order[1:]] = np.diff(kinds[order]) == 0
        flags[:5, where] = rank == 0, 1 / (1 + rank), np.log(counts[kinds]), seen_before, values / distinct[-1]
        flags[5:9, where] = _sums(values, rows)
        flags[9:, where] = _products(cents, layout.rows, where)
    return [cents >= 0, money, cents == 0, np.log10(np.maximum(cents, 1)) / 5, *flags]


def _sums(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[4, values]: is the sum of two near ones; is a term of such a sum; ends a column's sum; is a term of one."""
    flags = np.zeros((4, len(values)), bool)
    near = (np.arange(len(values))[:, None] + np.array([-6, -5, -4, -3, -2, -1, 1, 2, 3])).clip(-1, len(values))
    padded = np.append(values, [-(10**13)] * 2)[near]
    hits = np.triu(padded[:, :, None] + padded[:, None, :] == values[:, None, None], 1)
    whole, first, second = np.nonzero(hits)
    flags[0, whole] = flags[1, near[whole, first]] = flags[1, near[whole, second]] = True
    last = np.flatnonzero(np.diff(rows, append=-1))  # each row's rightmost
    running, starts = 0, {0: 0}
    for position, value in enumerate(values[last].tolist()):
        start = starts.get(running - value)
        if start is not None and position - start > 1:
            flags[2, last[position]] = flags[3, last[start:position]] = True
        running += value
        starts[running] = position + 1
    return flags


def _products(cents: np.ndarray, rows: np.ndarray, where: np.ndarray) -> np.ndarray:
    """[2, where]: is another amount times a number beside it; is that other amount."""
    numbers = np.flatnonzero(cents > 0)
    near = numbers[
        (np.searchsorted(numbers, where)[:, None] + np.array([-4, -3, -2, -1, 1, 2])).clip(0, len(numbers) - 1)
    ]
    factors = np.where((np.abs(rows[near] - rows[where, None]) <= 1) & (cents[near] != 100), cents[near], 0).astype(
        float
    )
    hits = np.triu(np.abs(factors[:, :, None] * factors[:, None, :] / 100 - cents[where, None, None]) < 1, 1)
    whole, first, second = np.nonzero(hits)
    flags = np.zeros((2, len(cents)), bool)
    flags[0, where[whole]] = flags[1, near[whole, first]] = flags[1, near[whole, second]] = True
    return flags[:, where]


def window_inputs(layout: TokenLayout, features: dict[str, np.ndarray], window: slice) -> dict[str, np.ndarray]:
    """The network's inputs for a run of tokens."""
    left, top, right, bottom = layout.boxes[window].astype(np.float32).T
    lines, rows, same = layout.lines[window] - layout.lines[window.start], layout.rows[window], features["same"][window]
    starts = np.flatnonzero(np.diff(lines, prepend=-1))
    line_rows, middles = rows[starts], (top + bottom)[starts] / 2
    line_left, line_right = left[starts], np.maximum.reduceat(right, starts)
    # Rows apart and how closely they are set belong to lines; sides belong to tokens.
    apart, down = line_rows - line_rows[:, None], np.abs(middles - middles[:, None])
    spacing = np.digitize(down / np.maximum(1, np.abs(apart)), [0.75, 1.8]).astype(np.int16)
    of_lines = (_OFFSET[apart.clip(-15, 15) + 15] * SPACINGS + spacing) * (SIDES * 2)
    side = np.full((len(lines), len(lines)), 2, np.int16)  # over or under it
    side[np.abs(left - left[:, None]) < 0.5] = 3
    side[np.abs(right - right[:, None]) < 0.5] = 4
    side[right <= left[:, None] + 0.01] = 0
    side[left >= right[:, None] - 0.01] = 1
    in_line = lines == lines[:, None]
    side[in_line] = np.where(side[in_line] == 0, 5, 2)
    relations = of_lines[lines][:, lines] + side * 2 + (same == same[:, None])
    # Each token also sees whole lines: its own, those to either side, and the nearest above and below it.
    overlap = np.minimum(right[:, None], line_right) - np.maximum(left[:, None], line_left)
    distance = np.where(overlap > -0.5, down[lines] - 0.01 * overlap, np.inf)
    nowhere, around = len(starts), [lines]
    beside = np.append(line_rows, -1)
    for step in -1, 1:
        around.append(np.where(beside[lines + step] == rows, (lines + step) % (nowhere + 1), nowhere))
        that_way = np.where(apart[lines] * step > 0, distance, np.inf)
        around.append(np.where(that_way.min(1) < 6, that_way.argmin(1), nowhere))
    members = (lines == np.arange(nowhere + 1)[:, None]).astype(np.float32)
    return {
        **{name: features[name][window] for name in ("pieces", "numbers", "clues", "meanings")},
        "relations": relations.astype(np.int64),
        "members": members / np.sqrt(np.maximum(1, members.sum(1, keepdims=True))),
        "around": np.stack(around, 1),
    }
