"""Where on a page some words stand, when a model gave only the words."""

import re
from collections.abc import Sequence
from itertools import accumulate

from rapidfuzz import fuzz

from seetell.core.marks import Mark
from seetell.core.marks.flow import Flow
from seetell.core.marks.passages import mark_of, tokens_of
from seetell.core.marks.scores import typed
from seetell.core.text import Line


class QuoteFinder:
    """A page's text, to search."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._tokens = tokens_of(Flow(lines))
        keys = [_key(token.text) for token in self._tokens]
        self._text, self._edges = "".join(keys), [0, *accumulate(map(len, keys))]

    def find(self, words: str, likeness: float = 1.0) -> Mark | None:
        """The first printing of the words; or else the nearest passage that is so alike, with that as confidence."""
        key, edges = _key(words), set(self._edges)
        if not key or len(key) * likeness > len(self._text):
            return None
        exact = (found.start() for found in re.finditer(f"(?={re.escape(key)})", self._text))
        start = next((at for at in exact if at in edges and at + len(key) in edges), None)
        if start is not None:
            end, score = start + len(key), 1.0
        elif likeness < 1 and (near := fuzz.partial_ratio_alignment(key, self._text, score_cutoff=100 * likeness)):
            start, end, score = near.dest_start, near.dest_end, near.score / 100
        else:
            return None
        spans = zip(self._tokens, self._edges, self._edges[1:], strict=False)
        run = [token._replace(confidence=score) for token, a, b in spans if a < end and start < b]
        return mark_of(None, run, "")


def _key(text: str) -> str:
    """Without what readers and writers differ on: case, spaces, and punctuation that is not part of a number."""
    return re.sub(r"""\s|["'()!?;]|[.,:-](?!\d)""", "", typed(text).casefold())
