"""Answers with no training: a question is looked up among a page's captions and table cells."""

from collections.abc import Sequence

from seetell.core.lookup.layout import Layout
from seetell.core.lookup.pairs import pair_answers
from seetell.core.lookup.tables import cell_answers
from seetell.core.lookup.terms import Question, field_asked
from seetell.core.result import Region, Value
from seetell.core.text import PageText
from seetell.core.values.words import tidy

__all__ = ["field_asked", "look_up"]

MIN_SCORE = 0.6


def look_up(question: str, pages: Sequence[PageText]) -> Value | None:
    """The best answer, the earliest of equals, or None where none is printed."""
    asked = Question(question)
    if not asked.needed:
        return None
    layouts = [Layout(page.lines) for page in pages if page.lines]
    answers = [answer for layout in layouts for find in (pair_answers, cell_answers) for answer in find(asked, layout)]
    score, span = max(answers, key=lambda answer: answer[0], default=(0.0, None))
    if span is None or score < MIN_SCORE:
        return None
    polygon, read = span.line.part(span.start, span.end)
    region = Region(page=span.line.page, polygon=polygon)
    return Value(text=span.text, value=tidy(span.text), confidence=score * read, regions=[region])
