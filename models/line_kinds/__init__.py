"""What a short line is, by its words alone: a company's name, a slogan, a place and so on."""

import re
import zlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from seetell.core.values.vocabulary import is_legal_form
from seetell.core.values.words import fold
from seetell.models.probabilities import softmax
from seetell.models.word_vectors import DIMENSIONS, word_vector

FILE = Path(__file__).parent / "weights" / "line_kinds.npz"
KINDS = "company", "person", "place", "slogan", "department", "notice", "form"  # a form's titles, captions and goods
BUCKETS = 1 << 15
MEANINGS = 3 * DIMENSIONS
LONGEST = 14  # words


def line_kinds(text: str) -> np.ndarray:
    """[KINDS]: probabilities, from a logistic regression."""
    (buckets, meanings), (of_buckets, of_meanings, _) = line_features(text), _stored()
    return softmax(of_buckets[buckets].sum(0) + meanings @ of_meanings)


def is_brand(letters: str) -> bool:
    """Whether these letters and digits, as `fold` gives them, are a well-known business's name."""
    return letters in _stored()[2]


def line_features(text: str) -> tuple[list[int], np.ndarray]:
    """The hashed spellings, and the vectors of the first word, the last and all of them."""
    words = text.split()[:LONGEST] or ["."]
    vectors = [word_vector(word) for word in words]
    buckets = [bucket for word in words for bucket in _word_buckets(word)[2:]]
    buckets += [_word_buckets(words[0])[0], _word_buckets(words[-1])[1], _bucket(f"count {min(len(words), 8)}")]
    return buckets, np.concatenate([vectors[0], vectors[-1], sum(vectors) / len(words) ** 0.5])


@lru_cache(50_000)
def _word_buckets(word: str) -> tuple[int, ...]:
    """As a line's first word, as its last, and anywhere."""
    bare = "legal form" if is_legal_form(word) else re.sub(r"\d+", "0", fold(word)).strip(".,") or word
    return tuple(
        map(_bucket, (f"first {bare}", f"last {bare}", bare, f"{bare[:4]}-", f"-{bare[-4:]}", f"-{bare[-2:]}"))
    )


def _bucket(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % BUCKETS


@cache
def _stored() -> tuple[np.ndarray, np.ndarray, frozenset[str]]:
    with np.load(FILE) as stored:
        weights = stored["weights"].astype(np.float32)
        return weights[:BUCKETS], weights[BUCKETS:], frozenset(stored["brands"].tobytes().decode().split())
