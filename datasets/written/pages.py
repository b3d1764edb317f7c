"""From a layout's runs to pages of words and lines, as seetell would read them from a PDF."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seetell.core.documents.pdf.text import ABOVE, BELOW, LINE_GAP, SAME_BASELINE, WORD_GAP
from seetell.core.geometry import Box, Transform, as_polygon, rectangle
from seetell.core.order import in_reading_order
from seetell.core.text import Line, PageText, Span, Word
from seetell.datasets.written.browser import MARGIN, PAGE_HEIGHT, Measurements, Run

SLIP_WIDTH, SLIP_MARGIN = 480, 14  # CSS px: narrower text stands on a till roll, which is cropped


class Pages(NamedTuple):
    texts: list[PageText]  # in CSS px
    boxes: list[Box]  # each page's place in the browser's window
    spans: list[Span]  # each run's place in `texts`


def paginate(layout: Measurements) -> Pages:
    runs = layout.runs
    corners = np.array(
        [rectangle(r.left, r.baseline - ABOVE * r.size, r.right, r.baseline + BELOW * r.size) for r in runs]
    )
    for number, (a, b, c, d, e, f) in enumerate(layout.frames):
        inside = [run.frame == number for run in runs]
        corners[inside] = Transform(np.array([[a, c, e], [b, d, f], [0, 0, 1]]))(corners[inside])
    (left, top), (right, bottom) = corners.min((0, 1)).tolist(), corners.max((0, 1)).tolist()
    is_slip = right - left < SLIP_WIDTH
    tops = [min(0, top), *(y for y in layout.page_breaks if top < y < bottom)]
    on_page: dict[int, list[list[list[int]]]] = defaultdict(list)
    for line in _lines(runs):
        on_page[max(0, bisect(tops, corners[line[0][0], :, 1].mean()) - 1)].append(line)

    pages = Pages([], [], [Span(0, 0, 0, 0)] * len(runs))
    for number, (section, lines) in enumerate(sorted(on_page.items()), 1):
        end = float(corners[[line[0][0] for line in lines], :, 1].max())
        if is_slip:
            box = left - SLIP_MARGIN, tops[section] - MARGIN, right + SLIP_MARGIN, end + 2 * SLIP_MARGIN
        else:
            end = max(end, tops[section] + PAGE_HEIGHT)
            box = min(0, left) - MARGIN, tops[section] - MARGIN, max(right, 0.68 * PAGE_HEIGHT) + MARGIN, end + MARGIN
        _add_page(pages, number, box, lines, runs, (corners - box[:2]).round(1))
    return pages


def _add_page(
    pages: Pages, number: int, box: Box, lines: list[list[list[int]]], runs: list[Run], corners: np.ndarray
) -> None:
    def word(indices: list[int]) -> Word:
        first, last = corners[indices[0]], corners[indices[-1]]
        return Word("".join(runs[i].text for i in indices), 1.0, as_polygon([first[0], last[1], last[2], first[3]]))

    built = [Line.of([word(indices) for indices in line], number) for line in lines]
    ordered = in_reading_order(built)
    place = {id(line): index for index, line in enumerate(ordered)}
    for line, words in zip(built, lines, strict=True):
        offset = 0
        for indices in words:
            for index in indices:
                pages.spans[index] = Span(number, place[id(line)], offset, offset := offset + len(runs[index].text))
            offset += 1
    pages.texts.append(PageText(number, round(box[2] - box[0]), round(box[3] - box[1]), "px", ordered))
    pages.boxes.append(box)


def _lines(runs: list[Run]) -> list[list[list[int]]]:
    """Lines of words of indices into `runs`."""
    rows: list[list[int]] = []
    for index in sorted(range(len(runs)), key=lambda i: (runs[i].frame, runs[i].baseline)):
        run, first = runs[index], runs[rows[-1][0] if rows else index]
        if (
            not rows
            or run.frame != first.frame
            or run.baseline - first.baseline > SAME_BASELINE * min(run.size, first.size)
        ):
            rows.append([])
        rows[-1].append(index)
    lines: list[list[list[int]]] = []
    for row in rows:
        row.sort(key=lambda i: runs[i].left)
        lines.append([[row[0]]])
        for before, index in pairwise(row):
            smaller, larger = sorted((runs[before].size, runs[index].size))
            gap = (runs[index].left - runs[before].right) / smaller
            if abs(gap) < WORD_GAP / 2:
                lines[-1][-1].append(index)
            elif -0.5 < gap <= LINE_GAP and larger <= 2 * smaller:
                lines[-1].append([index])
            else:
                lines.append([[index]])
    return lines
