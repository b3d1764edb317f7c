"""Answers that stand after a caption: on its line, to its right or under it."""

import re
from collections.abc import Iterator, Sequence

from seetell.core.lookup.layout import Candidate, Layout, Span
from seetell.core.lookup.terms import Question, Term, content, terms_of, words_of

COLON = re.compile(r"(?<!\d):(?!//)|:(?!\d)(?!//)")  # not that of a time or a web address
DIVIDER = re.compile(r" [|·•](?: |$)|; | [-/–—] (?=[^\d:]+:)")  # between pairs on one line
LEAD = re.compile(r"(?:[\s:#=°º)]|\.(?!\d)|[-–_]+(?=[\s_-]))*")  # between a caption and its value
DIGIT = re.compile(r"\d")
MAX_CAPTION = 8  # terms


def pair_answers(question: Question, layout: Layout) -> Iterator[Candidate]:
    for index, line in enumerate(layout.lines):
        for score, end in _captions(question, line.text):
            start = end + len(_lead(line.text[end:]))
            has_colon = ":" in line.text[end:start]
            if start < len(line.text):
                found = _on_the_line(Span(line, start, len(line.text)), has_colon, layout, index)
            else:
                found = _nearby(layout, index, has_colon)
            for fit, span in found:
                yield score * fit * _suits(question, span.text), span


def _lead(text: str) -> str:
    return found[0] if (found := LEAD.match(text)) else ""


def _captions(question: Question, text: str) -> Iterator[tuple[float, int]]:
    """How well each run of words matches the question, and where it ends."""
    terms = terms_of(text)
    if not any(question.has(term) or question.glued.startswith(term.word) for term in terms):
        return
    for first in range(len(terms)):
        clean = _starts_cleanly(text, terms, first)
        for last in range(first, min(first + MAX_CAPTION, len(terms)) if clean else 0):
            term = terms[last]
            if ":" in text[terms[first].start : term.end] or (term.word.isdigit() and not question.has(term)):
                break
            if _ends_cleanly(text, terms, last) and (score := question.match(terms[first : last + 1])) > 0:
                yield score * clean, term.end


def _ends_cleanly(text: str, terms: Sequence[Term], last: int) -> bool:
    """A caption ends neither inside a word, nor before its `No.`, nor with the `A` of `Room A-12`."""
    term, rest = terms[last], text[terms[last].end :]
    if _is_initial(term, text) or re.match(r"[-/'][^\W\d]", rest):
        return False
    if term.word in words_of("ignored") and rest.strip(". ")[:1] not in ("", ":"):
        return False
    if last + 1 == len(terms) or term.word == "number":
        return True
    following = terms[last + 1]
    return following.word != "number" or ":" in text[term.end : following.start] or _is_initial(following, text)


def _is_initial(term: Term, text: str) -> bool:
    """The `N` of `N1K5` starts a code, and does not stand for "number"."""
    return bool(re.match(r"[A-Z]\d", text[term.start : term.start + 2]))


def _starts_cleanly(text: str, terms: Sequence[Term], first: int) -> float:
    """A caption starts a line, or follows a divider or another pair's value; otherwise it is part of something."""
    if first == 0:
        return 1.0
    before = text[: terms[first].start]
    if terms[first].start == terms[first - 1].start or before[-1].isalnum():
        return 0.0
    if re.search(r"(\d\S* | [-|·•/–—] |[,;(] ?)$", before):
        return 0.97
    return 0.85 if re.search(r": ?[^:\s][^:]* $", before) and terms[first].word != "number" else 0.0


def _is_caption(text: str) -> bool:
    """Whether a text announces a value, where one was hoped for."""
    terms = content(terms_of(text))
    if COLON.search(text.lstrip(": ")):
        return True
    return bool(terms) and not DIGIT.search(text) and terms[-1].word in words_of("caption_words")


def _trimmed(span: Span) -> Span:
    """A value without the pairs that follow it on its line."""
    text = DIVIDER.split(span.text)[0]
    if colon := COLON.search(text):
        words = text[: colon.start()].split()
        numbered = [i for i, word in enumerate(words) if DIGIT.search(word)]
        size = 2 if len(words) > 2 and _is_caption(words[-1]) else 1  # of the next caption
        text = " ".join(words[: min(numbered[-1] + 1, len(words) - 1) if numbered else -size])
    return span._replace(end=span.start + len(text.rstrip(" ,;")))


def _on_the_line(rest: Span, has_colon: bool, layout: Layout, index: int) -> Iterator[Candidate]:
    value = _trimmed(rest)
    words = value.text.split()
    if not words:
        return
    if has_colon:
        yield 0.98, value
    elif DIGIT.search(words[0]) and not re.match(r"\(?[\d.,]+ ?%\)?:?$", value.text):
        yield 0.9 if len(words) <= 4 else 0.5, value
    elif DIGIT.search(words[0]) or re.fullmatch(r"\(.*\):?", rest.text):  # `Tax 8%` and `Weight (kg)` are captions
        yield from _nearby(layout, index, rest.text.endswith(":"))
    elif len(words) <= 4 and not words[0].islower() and not _is_caption(words[0]) and not _is_caption(rest.text):
        # `Cashier Anna`, unless it is `Room Service` with a price, or a longer caption with its own value.
        right = layout.right_of(index)
        is_paired = right is not None and not any(map(str.isalpha, layout.lines[right].text[3:]))
        yield 0.75 if DIGIT.search(value.text) else 0.5 if is_paired else 0.66, value


def _nearby(layout: Layout, index: int, has_colon: bool) -> Iterator[Candidate]:
    right, below = layout.right_of(index), layout.below(index)
    if right is not None and not layout.lines[right].text.strip(":. "):  # colons set in a column of their own
        right, has_colon = layout.right_of(right), True
    if not has_colon and _is_header([layout.lines[i].text for i in layout.row(index)]):
        right = None  # the next header is no answer, even where this column is empty
    if below is not None and len(row := layout.row(below)) > len(layout.row(index)) + 1:
        below = None if _is_header([layout.lines[i].text for i in row]) else below  # a table starts there
    texts = {i: layout.lines[i].text for i in (right, below) if i is not None}
    fits = {i: 0.9 + 0.05 * bool(DIGIT.search(text)) for i, text in texts.items() if not _is_caption(text)}
    if right in fits and below in fits and right is not None and below is not None:
        fits[right if _reads_down(layout, index, right, below, has_colon) else below] = 0.0
    for i, fit in fits.items():
        start = len(_lead(texts[i])) if texts[i][0] in ":=" else 0
        if (value := _trimmed(Span(layout.lines[i], start, len(texts[i])))).text:
            yield fit * (0.95 if i == below else 1.0), value


def _reads_down(layout: Layout, index: int, right: int, below: int, has_colon: bool) -> bool:
    """Captions may stand in a column with their values beside them, or in a row with their values under them."""
    beside, under = layout.lines[right].text, layout.lines[below].text
    if beside.startswith(":"):
        return False
    gap = (layout.lefts[right] - layout.rights[index]) / layout.heights[index]
    if DIGIT.search(beside):
        is_level = abs(layout.middles[right] - layout.middles[index]) < 0.15 * layout.heights[index]
        return bool(DIGIT.search(under)) and gap > 8 and not is_level
    if DIGIT.search(under) or has_colon:  # in a column of captions, the next would have a colon too
        return True
    return layout.right_of(below) is None


def _is_header(row: Sequence[str]) -> bool:
    return len(row) > 2 and not any(map(DIGIT.search, row)) and (len(row) > 4 or sum(map(_is_caption, row)) > 0)


def _suits(question: Question, answer: str) -> float:
    if not any(map(str.isalnum, answer)):
        return 0.0
    if DIGIT.search(answer):
        return 1.0
    return 0.0 if question.is_numeric else 0.7 if "number" in question.words else 1.0
