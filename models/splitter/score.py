"""Scores a splitter on batches and sheets that are put together from documents that it was not fitted on."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from seetell.core.parts import Part
from seetell.core.text import PageText
from seetell.models.splitter import compose
from seetell.models.splitter.fit import as_pieces
from seetell.models.splitter.pieces import Find
from seetell.models.splitter.splitter import Splitter


def score_splitter(
    splitter: Splitter, documents: Sequence[Sequence[PageText]], find: Find, count: int, seed: int
) -> dict[str, Counter[str]]:
    """For each kind of file, how many documents came out right or wrong, flagged or not.

    `count` files of each kind are made.
    """
    rng, pool, verdicts = random.Random(seed), as_pieces(documents, find), defaultdict[str, Counter[str]](Counter)

    def split(pages: Sequence[PageText]) -> list[Part]:
        return list(splitter.split((replace(page, number=n) for n, page in enumerate(pages, 1)), find))

    def judge(kind: str, right: bool, parts: Sequence[Part]) -> None:
        flagged = any(not check.passed for part in parts for check in part.checks)
        verdicts[kind][f"{'right' if right else 'wrong'}{' and flagged' * flagged}"] += 1

    def judge_batch(kind: str, batch: Sequence[Sequence[PageText]]) -> None:
        parts, first = split([page for pages in batch for page in pages]), 1
        for pages in batch:
            wanted, first = list(range(first, first + len(pages))), first + len(pages)
            touched = [part for part in parts if any(text.number in wanted for text in part.texts)]
            judge(kind, [[text.number for text in part.texts] for part in touched] == [wanted], touched)

    for pages in documents:
        judge_batch("alone, of several pages" if len(pages) > 1 else "alone, of one page", [pages])
    for _ in range(count):
        chosen = rng.sample(pool, 4)
        judge_batch("in a batch", [[piece.page for piece in document] for document in chosen])
        if following := compose.next_from_vendor(rng, chosen[0]):
            judge_batch("from one vendor", [[piece.page for piece in chosen[0]], following])
        for direction in "beside", "under":
            page, owned = compose.sheet(rng, [document[0] for document in chosen[:2]], direction)
            parts = split([page])
            for own in owned:
                judge(f"{direction} another", any(len(own ^ set(part.texts[0].lines)) <= 2 for part in parts), parts)
    return verdicts
