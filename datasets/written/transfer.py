"""Carries labels from a document's true words over to those that a reader found in a picture of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

import numpy as np
from rapidfuzz import fuzz

from seetell.core.geometry import Transform, bounds
from seetell.core.text import PageText, Span
from seetell.datasets.labels import UNSURE, Label, LabelledDocument

LEGIBLE = 55  # of 100: a value that was read less like its true text teaches nothing


class _ReadPage:
    def __init__(self, page: PageText, to_picture: Transform) -> None:
        self.page = page
        self.words = [
            Span(page.number, index, end - len(word.text) - 1, end - 1)
            for index, line in enumerate(page.lines)
            for word, end in zip(line.words, accumulate(len(word.text) + 1 for word in line.words), strict=True)
        ]
        polygons = np.reshape([word.polygon for line in page.lines for word in line.words], (-1, 4, 2))
        corners = to_picture.inverse()(polygons)  # in the true page's frame
        self.left, self.right, self.middle = corners[..., 0].min(1), corners[..., 0].max(1), corners[..., 1].mean(1)

    def find(self, true: PageText, span: Span) -> Iterator[Span]:
        """The read text that lies on a span of the true page."""
        line = true.lines[span.line]
        left, top, right, bottom = bounds(line.part(span.start, span.end)[0])
        shared = np.minimum(self.right, right) - np.maximum(self.left, left)
        overlaps = shared > 0.4 * np.minimum(self.right - self.left, right - left)
        covered = (self.words[i] for i in np.flatnonzero(overlaps & (top < self.middle) & (self.middle < bottom)))
        wanted = line.text[span.start : span.end].lower()
        for index, group in groupby(covered, key=lambda word: word.line):
            words = list(group)
            start, end = words[0].start, words[-1].end
            read = self.page.lines[index].text[start:end].lower()
            # A caption or a sign may have been read as one word with the value.
            if len(read) > len(wanted) and (part := fuzz.partial_ratio_alignment(wanted, read)):
                is_joined = len(read) > len(wanted) + 2 + read.count(" ") or wanted in read
                start, end = (start + part.dest_start, start + part.dest_end) if is_joined else (start, end)
            text = self.page.lines[index].text[start:end]
            if text.strip():
                yield Span(span.page, index, end - len(text.lstrip()), start + len(text.rstrip()))


def transfer_labels(document: LabelledDocument, readings: Sequence[tuple[PageText, Transform]]) -> LabelledDocument:
    """`readings` has, for each page, what was read and the map from the true page into the picture."""
    pages = [_ReadPage(*reading) for reading in readings]
    result = replace(document, pages=[page.page for page in pages], labels=[])
    for label in document.labels:
        spans = [
            found for span in label.spans for found in pages[span.page - 1].find(document.pages[span.page - 1], span)
        ]
        moved = Label(label.name, spans, label.row)
        if fuzz.ratio(result.text(moved).lower(), document.text(label).lower()) < LEGIBLE:
            moved = Label(UNSURE, spans)
        result.labels += [moved] if spans else []
    return result
