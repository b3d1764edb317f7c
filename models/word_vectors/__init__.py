"""Multilingual word vectors, which the pointer and the answerer share. README.md says where they come from."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from seetell.core.values.words import fold

FILE = Path(__file__).parent / "weights" / "vectors.npz"
DIMENSIONS = 64
WORD_START = "▁"  # marks a piece that begins a word
LONGEST_PIECE, LONGEST_TEXT = 17, 60  # characters


def comparable(text: str) -> str:
    """Without case and accents, but with Korean syllables whole."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", fold(text))


@cache
def _table() -> tuple[dict[str, int], np.ndarray, np.ndarray]:
    """Each piece's row, the rows, and each row's weight in a mean."""
    with np.load(FILE) as stored:
        pieces = stored["pieces"].tobytes().decode().split("\n")
        return dict(zip(pieces, range(len(pieces)), strict=True)), stored["vectors"], stored["weights"]


@lru_cache(100_000)
def word_pieces(text: str) -> tuple[int, ...]:
    """The rows of the longest known pieces, from left to right. Digits and signs have none."""
    rows, found = _table()[0], []
    for word in re.findall(r"[^\W\d_]+", comparable(text[:LONGEST_TEXT])):
        rest = WORD_START + word
        while rest:
            piece = next((rest[:n] for n in range(min(len(rest), LONGEST_PIECE), 0, -1) if rest[:n] in rows), None)
            found += [rows[piece]] if piece else []
            rest = rest[len(piece or rest[0]) :]
    return tuple(found)


@lru_cache(100_000)
def word_vector(text: str) -> np.ndarray:
    """[DIMENSIONS], of length 1, or zero for a text with no known piece. The array is shared, so do not change it."""
    rows = list(word_pieces(text))
    if not rows:
        return np.zeros(DIMENSIONS, np.float32)
    _, vectors, weights = _table()
    total = weights[rows].astype(np.float32) @ vectors[rows].astype(np.float32)
    return total / (np.linalg.norm(total) + 1e-6)
