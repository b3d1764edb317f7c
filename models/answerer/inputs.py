"""A layout and some questions as the network's arrays."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Postfix, Prefix

from seetell.models.answerer.layout import CaptionLayout
from seetell.models.answerer.tokens import words_of
from seetell.models.word_vectors import comparable, word_vector

BUCKETS, GRAMS = 8192, 8  # A word is spelled by hashes of itself and of its first groups of letters.
QUESTION_WORDS = 18


class Words:
    """Numbers the distinct words of a page and its questions. Number 0 is padding."""

    def __init__(self) -> None:
        self.numbers = {"": 0}

    def add(self, text: str) -> int:
        return self.numbers.setdefault(comparable(text[:40]), len(self.numbers))

    def phrases(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, QUESTION_WORDS]"""
        rows = np.zeros((len(texts), QUESTION_WORDS), np.int64)
        for row, text in zip(rows, texts, strict=True):
            words = words_of(text[:500])[:QUESTION_WORDS]
            row[: len(words)] = [self.add(word) for word in words]
        return rows

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "vectors": np.stack([word_vector(word) for word in self.numbers]).astype(np.float32),
            "grams": np.array([_grams(word) for word in self.numbers], np.int64),
        }


def network_inputs(layout: CaptionLayout, questions: Sequence[str]) -> dict[str, np.ndarray]:
    """The questions' words are numbered first, so that `spelling` needs a column only for each of those."""
    words = Words()
    asked = words.phrases(questions)
    count = len(words.numbers)
    tokens = np.array([*(words.add(token.text) for token in layout.tokens), 0])
    return words.arrays() | {
        "questions": asked,
        "spelling": _spelling(list(words.numbers), count),
        "tokens": tokens[:-1],
        "features": layout.features,
        "neighbours": layout.neighbours + 1,
        "follow": layout.follow + 1,
        "short_sets": tokens[layout.short_sets],
        "long_sets": tokens[layout.long_sets],
        "short_contexts": layout.short_contexts,
        "long_contexts": layout.long_contexts,
    }


@lru_cache(50_000)
def _grams(word: str) -> tuple[int, ...]:
    text = "<" + re.sub(r"\d", "0", word) + ">"
    size = 2 if word >= "\u3040" else 4
    grams = [text, text[-4:], *(text[start : start + size] for start in range(max(1, len(text) - size)))][:GRAMS]
    hashes = [1 + zlib.crc32(gram.encode(errors="replace")) % (BUCKETS - 1) for gram in grams] if word else []
    return *hashes, *[0] * (GRAMS - len(hashes))


@lru_cache(50_000)
def _forms(word: str) -> tuple[str, ...]:
    """The word without its punctuation, and its parts: `hsn/sac` is also `hsn` and `sac`."""
    parts = re.findall(r"[^\W_]+", word)
    return "".join(parts), *(part for part in parts if len(parts) > 1 and not part.isdigit())


def _spelling(words: list[str], count: int) -> np.ndarray:
    """[words, count]: 1 for the same word, and less for a misreading, a plural, an abbreviation or a compound."""
    forms = [form for word in words for form in _forms(word)]
    asked = [_forms(word)[0] for word in words[:count]]
    sizes = np.array([len(form) for form in forms], np.float32)[:, None]
    shorter = np.minimum(sizes, np.array([len(form) for form in asked], np.float32)).clip(1)
    alike = process.cdist(forms, asked, scorer=Indel.normalized_similarity, score_cutoff=0.74)
    start, end = (
        process.cdist(forms, asked, scorer=scorer.similarity, dtype=np.float32) for scorer in (Prefix, Postfix)
    )
    shared = np.maximum(start * (start > 2), end * (end > 4)) / shorter
    near = np.maximum(alike, 0.75 * shared * (shared > 0.7))
    near = np.where(np.array([form.isdigit() for form in forms])[:, None], alike == 1, near) * (sizes > 0)
    return np.maximum.reduceat(near, np.cumsum([0, *(len(_forms(word)) for word in words[:-1])])).astype(np.float32)
