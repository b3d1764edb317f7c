"""Pages typed as text, for the tests of what comes after reading."""

import re

from seetell.core.geometry import Transform, rectangle
from seetell.core.result import Region, Value
from seetell.core.text import Line, PageText, Word


def typed(text, number=1, turn=0.0):
    """A monospaced page, 10 px a character and 20 a row. Two spaces end a line."""
    frame, lines = Transform.turn(turn), []
    for y, row in enumerate(text.split("\n")):
        for line in re.finditer(r"\S+(?: \S+)*", row):
            spans = [(w[0], line.start() + w.start(), line.start() + w.end()) for w in re.finditer(r"\S+", line[0])]
            words = [Word(w, 1.0, frame.polygon(rectangle(10 * a, 20 * y, 10 * b, 20 * y + 16))) for w, a, b in spans]
            lines.append(Line.of(words, number))
    return PageText(number, 800, 1000, "px", tuple(lines))


def cite(pages, text, confidence=0.99):
    """The last printing of a text, as a model would return it."""
    line = [line for page in pages for line in page.lines if text in line.text][-1]
    polygon, _ = line.part(line.text.index(text), line.text.index(text) + len(text))
    return Value(text=text, confidence=confidence, regions=[Region(page=line.page, polygon=polygon)])
