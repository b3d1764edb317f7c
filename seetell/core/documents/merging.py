"""Joins a born-digital page's own text with what a reader found in its pixels."""

import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Indel, Levenshtein

from seetell.core.geometry import Polygon, bounds, box_iou
from seetell.core.text import UNKNOWN, Line, Word

AGREEMENT = 0.7  # the share of a font's characters that the pixels must confirm


def verified(lines: Sequence[Line], unverified: Sequence[Line], read: Sequence[Line]) -> list[Line]:
    """The page's own lines, with the unverified ones confirmed, completed or replaced by what was `read` there."""
    doubted, words = set(unverified), [word for line in read for word in line.words]
    result = [line for line in lines if line not in doubted]
    for line in unverified:
        seen = [word for word in words if _holds(line.polygon, word.polygon)]
        if kept := [word for word in _settled(line, seen) if word.text.strip(UNKNOWN) or len(word.text) > 2]:
            result.append(Line.of(kept, line.page))  # one or two unknown glyphs alone are icons or bullets
    return result


def without_repeats(read: Sequence[Line], own: Sequence[Line]) -> list[Line]:
    """The read lines but those that the page's own text prints again on top of its picture."""
    boxes = [bounds(line.polygon) for line in own]
    return [
        line
        for line, box in ((line, bounds(line.polygon)) for line in read)
        if not any(
            box_iou(box, other_box) > 0.4 and Indel.normalized_similarity(line.text, other.text) > AGREEMENT
            for other, other_box in zip(own, boxes, strict=True)
        )
    ]


def _holds(outer: Polygon, inner: Polygon) -> bool:
    left, top, right, bottom = bounds(outer)
    x, y = (sum(values) / 4 for values in zip(*inner, strict=True))
    return left <= x <= right and top <= y <= bottom


def _settled(line: Line, seen: list[Word]) -> list[Word]:
    """The font's text is exact where it is true at all, so it stays unless the pixels plainly say something else."""
    claimed, shown = ("".join(word.text for word in words) for words in (line.words, seen))
    if not shown or shown.count(UNKNOWN) > 0.3 * len(shown):
        return list(line.words)
    known = claimed.replace(UNKNOWN, "")
    if 2 * len(known) < len(claimed) > 2:
        return seen
    confidence = min(word.confidence for word in seen)
    if Indel.similarity(known.lower(), shown.lower()) < 2 * AGREEMENT * len(known):  # it counts both strings' matches
        return seen if confidence > line.confidence or known.isascii() else list(line.words)
    characters = iter(_filled(claimed, shown))
    words = []
    for word in line.words:
        text = "".join(next(characters) for _ in word.text)
        if word.text == UNKNOWN and not (text.isdigit() or unicodedata.category(text[0]) in ("Sc", "Pd")):
            text = UNKNOWN  # an icon reads as some letter, but a lone digit, currency or minus matters
        if text in shown and UNKNOWN not in text:
            words.append(Word(text, confidence if UNKNOWN in word.text else 1.0, word.polygon))
        else:
            words.append(Word(text, word.confidence, word.polygon))
    return words


def _filled(claimed: str, shown: str) -> list[str]:
    """Each claimed character, with an unknown one replaced by what is shown in its place, which may be a ligature."""
    found = [""] * len(claimed)
    for edit in Levenshtein.editops(claimed, shown):
        operation, here, there = edit.tag, edit.src_pos, edit.dest_pos
        if operation == "insert" and claimed[here : here + 1] != UNKNOWN:
            here -= 1
        if operation != "delete" and here >= 0 and claimed[here] == UNKNOWN:
            found[here] += shown[there]
    return [new or old for new, old in zip(found, claimed, strict=True)]
