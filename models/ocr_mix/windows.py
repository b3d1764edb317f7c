"""A page of any length as overlapping windows of rows, and their answers as one passage."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from seetell.core.marks import Annotation, Mark
from seetell.core.marks.claim import touched
from seetell.core.marks.flow import Flow
from seetell.core.marks.passages import passages, strokes_under
from seetell.core.marks.quotes import QuoteFinder
from seetell.core.text import Line, Word

LIKENESS = 0.6  # that an answer must have to a passage of its window


class Window(NamedTuple):
    lines: list[Line]
    last_row: int  # in the page's Flow


class Answer(NamedTuple):
    text: str
    probability: float  # the decoder's
    evidence: float  # that the window has a mark, to compare with the page's other windows


def windows(flow: Flow, count_tokens: Callable[[str], int], limit: int) -> list[Window]:
    """Each has up to `limit` tokens of one column, and shares about half of its rows with the next."""
    found = []
    for _, column in groupby(enumerate(flow.rows), lambda pair: pair[1].column):
        rows = [(index, lines) for index, row in column for lines in _within(row.lines, count_tokens, limit)]
        sizes = [sum(count_tokens(line.text) for line in lines) for _, lines in rows]
        start = end = 0
        while end < len(rows):
            end = start + 1
            while end < len(rows) and sum(sizes[start : end + 1]) <= limit:
                end += 1
            found.append(Window([line for _, lines in rows[start:end] for line in lines], rows[end - 1][0]))
            start += max(1, (end - start) // 2)
    return found


def _within(row: list[Line], count_tokens: Callable[[str], int], limit: int) -> Iterator[list[Line]]:
    """The row, or where it alone passes the limit, parts of its lines that do not."""
    if sum(count_tokens(line.text) for line in row) <= limit:
        yield row
        return
    for line in row:
        words, size = list[Word](), 0
        for word in line.words:
            if words and size + count_tokens(word.text) > limit:
                yield [Line.of(words, line.page)]
                words, size = [], 0
            words.append(word)
            size += count_tokens(word.text)
        yield [Line.of(words, line.page)]


def merged(lines: Sequence[Line], flow: Flow, parts: Sequence[Window], answers: Sequence[Answer]) -> Mark | None:
    """The answer with the most evidence, carried on through the windows before and after it that it reaches into."""
    found = [QuoteFinder(part.lines).find(answer.text, LIKENESS) for part, answer in zip(parts, answers, strict=True)]
    answered = {number: mark for number, mark in enumerate(found) if mark}
    if not answered:
        return None
    first = last = best = max(answered, key=lambda number: answers[number].evidence)

    def agree(earlier: int, later: int) -> bool:
        return {earlier, later} <= answered.keys() and any(touched(answered[earlier].regions, [answered[later]]))

    while agree(first - 1, first):
        first -= 1
    while agree(last, last + 1):
        last += 1
    polygons = [region.polygon for number in range(first, last + 1) for region in answered[number].regions]
    # A star marks its whole paragraph, but only the windows that hold the star can tell.
    if last + 1 < len(parts) and answered[last].text.endswith(parts[last].lines[-1].words[-1].text):
        rest = flow.paragraph(parts[last].last_row) if len(answered[last].regions) > 1 else []
        polygons += [line.polygon for row in rest for line in flow.rows[row].lines]
    mark = next(iter(passages(lines, [], [Annotation("highlight", polygons)])), answered[best])
    return mark.model_copy(update={"kind": None, "confidence": round(answers[best].probability, 3)})


def marks_within(window: Window, marks: Sequence[Mark]) -> list[Mark]:
    """What a window can tell of its page's marks, for training. Without its star, a paragraph is not marked."""
    within = []
    for mark in marks:
        annotation = Annotation("highlight", [region.polygon for region in mark.regions])
        has_start = strokes_under(annotation._replace(polygons=annotation.polygons[:1]), window.lines)
        if has_start or mark.kind != "paragraph":
            within += passages(window.lines, [], [annotation])
    return within
