"""Scores a splitter on batches and sheets that are put together from documents that it was not fitted on."""

import random
from collections import defaultdict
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
) -> dict[str, list[bool]]:
    """For each kind of file, whether each of its documents came out right. `count` files of each kind are made."""
    rng, pool, verdicts = random.Random(seed), as_pieces(documents, find), defaultdict[str, list[bool]](list)

    def split(pages: Sequence[PageText]) -> list[Part]:
        return list(splitter.split((replace(page, number=n) for n, page in enumerate(pages, 1)), find))

    def judge_batch(kind: str, batch: Sequence[Sequence[PageText]]) -> None:
        parts, first = split([page for pages in batch for page in pages]), 1
        for pages in batch:
            wanted, first = list(range(first, first + len(pages))), first + len(pages)
            verdicts[kind].append(any([text.number for text in part.texts] == wanted for part in parts))

    for pages in documents:
        whole, *others = split(pages)
        kind = "several pages, kept whole" if len(pages) > 1 else "one page, kept whole"
        verdicts[kind].append(not others and all(check.passed for check in whole.checks))
    for _ in range(count):
        chosen = rng.sample(pool, 4)
        judge_batch("in a batch", [[piece.page for piece in document] for document in chosen])
        if following := compose.next_from_vendor(rng, chosen[0]):
            judge_batch("from one vendor", [[piece.page for piece in chosen[0]], following])
        for direction in "beside", "under":
            page, owned = compose.sheet(rng, [document[0] for document in chosen[:2]], direction)
            found = [set(part.texts[0].lines) for part in split([page])]
            verdicts[f"{direction} another"] += [any(len(own ^ each) <= 2 for each in found) for own in owned]
    return verdicts
