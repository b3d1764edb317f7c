"""Answers in the table cell whose column and row the question both names."""

from collections.abc import Iterator

from seetell.core.lookup.layout import Candidate, Layout, Span
from seetell.core.lookup.terms import Question, content, is_same, terms_of


def cell_answers(question: Question, layout: Layout) -> Iterator[Candidate]:
    named = []  # each line that has words of the question: its index, those words, and their share of the line
    for index, line in enumerate(layout.lines):
        terms = content(terms_of(line.text))
        if words := {word for word in question.words for term in terms if is_same(word, term)}:
            named.append((index, words, sum(map(question.has, terms)) / len(terms)))
    asked = set(question.words)
    whole = {index: words for index, words, share in named if share == 1}
    for header, column_words, header_share in named:
        if (under := layout.below(header)) in whole and len(layout.row(under)) < len(layout.row(header)):
            column_words = column_words | whole[under]  # a header on two lines
        if "price" in column_words:  # a column of prices is one of unit prices
            column_words = column_words | {"unit"}
        if header_share < 0.5 or len(header_row := layout.row(header)) < 2 or not asked - column_words:
            continue
        if any(character.isdigit() for character in layout.lines[header].text) and header_share < 1:
            continue
        for index, row_words, row_share in named:
            if row_words >= asked - column_words and layout.middles[index] > layout.middles[header]:
                cell = _cell(layout, header, header_row, index)
                if cell and (not question.is_numeric or any(map(str.isdigit, cell.text))):
                    yield 0.52 + 0.2 * header_share + 0.2 * row_share, cell


def _cell(layout: Layout, header: int, header_row: list[int], named: int) -> Span | None:
    """The words in a line's row that are nearer to one header than to any other."""

    def nearest(left: float, right: float) -> int:
        return max(header_row, key=lambda i: min(right, layout.rights[i]) - max(left, layout.lefts[i]))

    if named in header_row or nearest(layout.lefts[named], layout.rights[named]) == header:
        return None
    # A row's figures may be centred on a description of two lines.
    row = layout.row(named)
    for index in row if len(row) > 1 else layout.row(named, reach=1.1):
        line = layout.lines[index]
        left, right = layout.lefts[index], layout.rights[index]
        spanned = [i for i in header_row if min(right, layout.rights[i]) > max(left, layout.lefts[i])]
        if len(spanned) < 2:
            if index != named and nearest(left, right) == header:
                return Span(line, 0, len(line.text))
        elif header in spanned:  # narrow columns run together into one line
            words, start = [], 0
            for word in line.words:
                span = Span(line, start, start + len(word.text))
                if nearest(*layout.box(span)[::2]) == header:
                    words.append(span)
                start = span.end + 1
            return Span(line, words[0].start, words[-1].end) if words else None
    return None
