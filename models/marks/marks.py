"""The built-in marks model: which kinds of ink lie along each line, and from those the passages that were meant."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage, special

from seetell.core.documents import Page
from seetell.core.marks import KINDS, Mark
from seetell.core.marks.passages import Stroke, passages
from seetell.core.text import Line, PageText
from seetell.models.manifest import digest, read_manifest
from seetell.models.marks.strips import BEFORE, LINE, STRIDE, Strip, pack
from seetell.models.runtime import Network

FILE = "marks.onnx"
ROW = 2048  # px in one call of the network, whose maps then stay in the processor's cache
LONGEST = 400  # line heights; a longer line is microprint, or a rule made of characters
THRESHOLD = 0.94  # a mark of lower confidence is not reported
PROSE_STAR_THRESHOLD = 0.8
PROSE = 30  # characters


class MarkFinder:
    def __init__(self, folder: Path) -> None:
        self._rows = list(map(read_manifest(folder, "marks").classes.index, KINDS))
        self._network = Network(folder / FILE)
        self.name = f"marks {digest(folder)}"

    def find(self, page: Page, text: PageText) -> list[Mark]:
        if not text.lines:
            return []
        image = page.image("RGB")
        strokes = list(self.strokes(image, text.lines, image.width / page.width))
        return [mark for mark in passages(text.lines, strokes, page.annotations) if _is_reported(mark)]

    def strokes(self, image: Image.Image, lines: Sequence[Line], scale: float) -> Iterator[Stroke]:
        """`scale` is the image's pixels in one of the lines' units."""
        levels = {1: image}
        strips = [(line, strip) for line in lines if (strip := Strip.of(line)).length < LONGEST]
        ends = list(accumulate((strip.length + 5) * LINE for _, strip in strips))
        for _, group in groupby(zip(strips, ends, strict=True), lambda pair: pair[1] // ROW):
            some = [pair for pair, _ in group]
            row, places = pack([strip.crop(levels, scale) for _, strip in some])
            probabilities = special.expit(self._network(strips=row[None])[0][0][self._rows])
            for (line, strip), place in zip(some, places, strict=True):
                yield from _strokes(line, strip, probabilities[:, place])


def _is_reported(mark: Mark) -> bool:
    """Logos and stamps pass for stars, but seldom before several lines of prose, so such a star needs less evidence."""
    is_prose = mark.kind == "paragraph" and len(mark.regions) > 1 and len(mark.text) > PROSE
    return mark.confidence >= (PROSE_STAR_THRESHOLD if is_prose else THRESHOLD)


def _strokes(line: Line, strip: Strip, probabilities: np.ndarray) -> Iterator[Stroke]:
    """From [kinds, columns]. The three kinds of pen line are summed, so that doubt between them loses no mark."""
    if probabilities.sum(0).max() < 0.5:
        return
    height = float(np.hypot(*strip.along))
    for rivals in [0], [1, 2, 3], [4]:
        together = probabilities[rivals].sum(0).clip(0, 1)
        for (run,) in ndimage.find_objects(ndimage.label(together > 0.5)[0]):
            kind = KINDS[rivals[int(probabilities[rivals, run].sum(1).argmax())]]
            start, end = ((column * STRIDE / LINE - BEFORE) * height for column in (run.start, run.stop))
            yield Stroke(kind, line, start, end, float(np.median(together[run])))
