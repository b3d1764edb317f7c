"""CORD-r's receipts printed again from their text and boxes, with the parse that CORD would give each."""

import math
import random
import statistics
from typing import Any

from seetell.core.geometry import Box, bounds, rectangle
from seetell.datasets.public.cord import CordWord, Entity
from seetell.datasets.public.cord_r import LAST_NUMBER, Transcript
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Sheet
from seetell.datasets.rendering.typefaces import choose_printer_face

MARGIN = 2  # line heights of paper around the text


def render(rng: random.Random, transcript: Transcript) -> tuple[Sheet, dict[str, Any], list[Entity]]:
    """The sheet, its `gt_parse`, and the values' places on the sheet. The OCR engine's slips are printed as read."""
    lines, face = transcript.lines, choose_printer_face(rng)
    size = statistics.median(math.dist(line.polygon[0], line.polygon[3]) for line in lines) * rng.uniform(0.8, 1)
    left, top, right, bottom = bounds(corner for line in lines for corner in line.polygon)
    left, top = left - MARGIN * size, top - MARGIN * size
    sheet = Sheet(right - left + MARGIN * size, bottom - top + MARGIN * size)
    printed: list[tuple[Box, list[float]]] = []  # each line's box, and its characters' edges within that
    for line in lines:
        start, upper, end, lower = bounds(line.polygon)
        stretch = (end - start) / max(1.0, Style(face, size).width(line.text))
        style = Style(face, size, min(2.0, max(0.5, stretch)))
        box = sheet.write(start - left, (upper + lower - size) / 2 - top, line.text, style)
        printed.append((box, style.edges(line.text)))

    def word(line: int, start: int, end: int) -> CordWord:
        (x, upper, _, lower), edges = printed[line]
        return CordWord(lines[line].text[start:end], rectangle(x + edges[start], upper, x + edges[end], lower), False)

    entities = []
    for category, spans in transcript.entities:
        if "menu." in category:
            entities.append(Entity(category, 0, tuple(word(span.line, span.start, span.end) for span in spans)))
        elif number := LAST_NUMBER.search(lines[spans[-1].line].text[: spans[-1].end], spans[-1].start):
            # CORD-r's entity holds the caption too, and CORD's value does not.
            entities.append(Entity(category, 0, (word(spans[-1].line, *number.span()),)))
    return sheet, _parse(entities), entities


def _parse(entities: list[Entity]) -> dict[str, Any]:
    """Entities come item by item, so a key that recurs in an item or in one of its sub-items starts the next."""
    parse: dict[str, Any] = {}
    for entity in entities:
        *sections, key = entity.category.split(".")
        record = parse
        for section in sections:
            rows = record.setdefault(section, [{}])
            if section == sections[-1] and section in ("menu", "sub", "void_menu") and key in rows[-1]:
                rows.append({})
            record = rows[-1]
        record.setdefault(key, []).append(entity.text)
    return parse
