"""A page under composition. Its words and labels cost no pixels; `draw` makes those when they are wanted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple

from PIL import Image, ImageDraw

from seetell.core.geometry import Box, rectangle
from seetell.core.schema import DocumentType, Subtype
from seetell.core.text import Line, PageText, Span, Word
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.rendering.render import Style, draw_text

LINE_GAP = 1.1  # a gap of more line heights than this ends a line
LEADER = re.compile(r"[-=*_.~#+·]{4,}")  # a rule made of characters is drawn, but is no text
TOTAL_DUE = "total+amount_due"  # the name of a lone final sum that is captioned as due
RAISED = "\u200a"  # The two digits after this hair space are set small and high, as some bills set their cents.


@dataclass(frozen=True, eq=False)
class Tag:
    """Marks one printing of a value. A value that wraps carries the same Tag object on each of its lines."""

    name: str  # or two names joined by "+", where one printing is both fields
    row: int | None = None
    value: str | None = None


Piece = str | tuple[str, Tag | None]


class Run(NamedTuple):
    x: float
    y: float
    text: str
    tags: list[Tag | None]  # one for each character
    style: Style


class _Placed(NamedTuple):
    box: Box
    text: str
    tags: list[Tag | None]


@dataclass
class Sheet:
    width: float
    height: float
    runs: list[Run] = field(default_factory=list)
    fills: list[tuple[Box, int]] = field(default_factory=list)
    pictures: list[tuple[Box, Image.Image]] = field(default_factory=list)

    def write(
        self, x: float, y: float, pieces: str | Sequence[Piece], style: Style,
        align: Literal["left", "centre", "right"] = "left",
    ) -> Box:  # fmt: skip
        """Set the pieces end to end, with the top of their box at `y`. Returns that box."""
        parts = [(p, None) if isinstance(p, str) else p for p in ([pieces] if isinstance(pieces, str) else pieces)]
        text, tags = "".join(part for part, _ in parts), [tag for part, tag in parts for _ in part]
        width = style.width(text)
        x -= width * {"left": 0, "centre": 0.5, "right": 1}[align]
        start = 0
        for index, part in enumerate(re.split(f"({RAISED}..)", text)):
            own = replace(style, size=style.size * 0.7) if index % 2 else style
            left = x + style.width(text[:start])
            self.runs.append(Run(left, y, re.sub(r"\s", " ", part), tags[start : start + len(part)], own))
            start += len(part)
        return x, y, x + width, y + style.size

    def fill(self, box: Box, grey: int = 0) -> None:
        """A solid rectangle under the text: a band, or a rule when it is thin."""
        self.fills.append((box, grey))

    def frame(self, box: Box, grey: int = 0, thickness: float = 1.5) -> None:
        left, top, right, bottom = box
        for y in top, bottom:
            self.fill((left, y, right + thickness, y + thickness), grey)
        for x in left, right:
            self.fill((x, top, x + thickness, bottom), grey)

    def draw(self) -> Image.Image:
        """The clean page, in grey."""
        page = Image.new("L", (round(self.width), round(self.height)), 255)
        pen = ImageDraw.Draw(page)
        for (left, top, right, bottom), grey in self.fills:
            pen.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), grey)
        for (left, top, right, bottom), picture in self.pictures:
            size = max(1, round(right - left)), max(1, round(bottom - top))
            page.paste(picture.resize(size, Image.Resampling.NEAREST), (round(left), round(top)))
        for run in self.runs:
            draw_text(page, run.x, run.y, run.text, run.style)
        return page

    def lines(self) -> list[list[_Placed]]:
        """The words, grouped into lines as a reader would find them, top to bottom and left to right."""
        words = []
        for x, y, text, tags, style in self.runs:
            edges = style.edges(text)
            for found in re.finditer(r"\S+", LEADER.sub(lambda rule: " " * len(rule[0]), text)):
                start, end = found.span()
                words.append(_Placed((x + edges[start], y, x + edges[end], y + style.size), found[0], tags[start:end]))
        rows: list[list[_Placed]] = []
        for word in sorted(words, key=lambda word: word.box[1] + word.box[3]):
            if not rows or word.box[1] + word.box[3] - rows[-1][0].box[1] - rows[-1][0].box[3] > 0.5 * _height(word):
                rows.append([])
            rows[-1].append(word)
        lines: list[list[_Placed]] = []
        for row in rows:
            last = None
            for word in sorted(row):
                if last is None or word.box[0] - last.box[2] > LINE_GAP * min(_height(word), _height(last)):
                    lines.append([])
                lines[-1].append(word)
                last = word
        return lines


def _height(word: _Placed) -> float:
    return word.box[3] - word.box[1]


@dataclass
class Generated:
    """A generated document."""

    sheets: list[Sheet]
    type: DocumentType
    facts: dict[str, str] = field(default_factory=dict)  # "locale", "currency"
    subtype: Subtype | None = None

    def labelled(self) -> LabelledDocument:
        """The words as a perfect reader would give them, with their labels."""
        pages = []
        spans: dict[Tag, list[Span]] = {}
        for number, sheet in enumerate(self.sheets, 1):
            lines = []
            for index, placed in enumerate(sheet.lines()):
                lines.append(Line.of([Word(word.text, 1.0, rectangle(*word.box)) for word in placed], number))
                tags = [tag for word in placed for tag in (*word.tags, " ")]
                printed = [(offset, tag) for offset, tag in enumerate(tags) if not isinstance(tag, str)]
                for tag, group in groupby(printed, key=lambda pair: pair[1]):
                    offsets = [offset for offset, _ in group]
                    if tag:
                        spans.setdefault(tag, []).append(Span(number, index, offsets[0], offsets[-1] + 1))
            pages.append(PageText(number, sheet.width, sheet.height, "px", tuple(lines)))
        labels = [Label(name, at, tag.row, tag.value) for tag, at in spans.items() for name in tag.name.split("+")]
        return LabelledDocument(pages, self.type, labels, facts=self.facts, subtype=self.subtype)
