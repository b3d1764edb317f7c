"""Holds a page's text against a quick rendering: which glyphs show, and where there is ink that no text explains.

A glyph shows if drawing it changes pixels. That one test covers text that is white, covered, clipped or on a layer that
is off, and lets through text under a watermark or in white on a dark ground.
"""

import math

import numpy as np
import pypdfium2 as pdfium

from seetell.core.documents.pdf import calls
from seetell.core.documents.pdf.content import Content
from seetell.core.documents.pdf.glyphs import Glyphs
from seetell.core.geometry import Box

TEXT_PIXELS = 8  # the usual font size in the rendering
MAX_RENDERED = 3_000_000  # pixels
FAINTEST = 6  # grey levels by which a glyph must change some pixel
MAX_LAYERS = 6
EDGE = 24  # grey levels between neighbouring pixels at the edge of a letter
CELL = 8  # pixels
MAX_BANDS = 3


class Rendering:
    """The page in grey at a low resolution. Its text objects are left switched off."""

    def __init__(self, page: pdfium.PdfPage, content: Content, glyphs: Glyphs) -> None:
        width, height = content.size
        usual_size = float(np.sort(glyphs.size)[len(glyphs.size) // 2]) * width / page.get_width()
        scale = max(TEXT_PIXELS / usual_size, 600 / max(width, height))
        scale = min(scale, math.sqrt(MAX_RENDERED / (width * height)))
        self._page, self._content, self._glyphs = page, content, glyphs
        self._size = max(1, round(width * scale)), max(1, round(height * scale))
        self._scale = np.divide(self._size, content.size)
        calls.show(content.texts, False)
        self._ground = calls.render(page, self._size) if content.has_graphics else None

    def shown_glyphs(self) -> np.ndarray:
        """For each glyph, whether a viewer shows it."""
        glyphs = self._glyphs
        corners = self._content.frame(glyphs.ink[:, [0, 2, 1, 3]].reshape(-1, 2, 2)) * self._scale
        low, high = np.minimum(corners[:, 0], corners[:, 1]), np.maximum(corners[:, 0], corners[:, 1])
        middles, reach = (low + high) / 2, (high - low) * (0.4, 0.3)  # a sliver beside a covering box does not count
        # Texts that overlap are drawn in turn, since otherwise a hidden one would get credit for the other's ink.
        layers, shown = _layers(middles - reach, middles + reach, glyphs.source), np.zeros(len(middles), bool)
        # pdfium moves each glyph left to a whole pixel, which may take a thin stem out of its box.
        boxes = np.hstack([middles - np.maximum(reach + np.array([0.9, 0]), 1), middles + np.maximum(reach, 1)])
        for layer in range(layers.max() + 1):
            calls.show(self._content.texts, True)
            calls.show(set(glyphs.source[layers != layer].tolist()), False)
            shown[layers == layer] = self._changes(calls.render(self._page, self._size), boxes[layers == layer])
        calls.show(self._content.texts, False)
        return shown if shown.all() else shown | _too_faint_to_test(glyphs, shown) | _lacks_font(glyphs, shown)

    def _changes(self, drawn: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """Whether `drawn` differs from the ground in each box. A few samples settle most, and the rest are searched."""
        ground = np.broadcast_to(np.uint8(255), drawn.shape) if self._ground is None else self._ground
        change = np.maximum(drawn, ground) - np.minimum(drawn, ground)
        low, high = np.floor(boxes[:, :2]).clip(0, self._size), np.ceil(boxes[:, 2:]).clip(0, self._size)
        on_page = (low < high).all(1)
        samples = low[on_page] + (high - low)[on_page] * np.array([[[0.5, 0.5]], [[0.2, 0.8]], [[0.7, 0.1]]])
        columns, rows = samples.astype(int).T
        changed = np.zeros(len(boxes), bool)
        changed[on_page] = (change[rows, columns] >= FAINTEST).any(1)
        for index in np.flatnonzero(on_page & ~changed):
            (left, top), (right, bottom) = low[index].astype(int), high[index].astype(int)
            changed[index] = change[top:bottom, left:right].max() >= FAINTEST
        return changed

    def unexplained_ink(self) -> list[Box]:
        """Bands of the page in which its artwork has the fine edges, both ways, that words have."""
        if self._ground is None or not self._content.artwork:
            return []
        rows, columns = (side // CELL for side in self._ground.shape)
        in_artwork = np.zeros((rows, columns), bool)
        cells = (np.reshape(self._content.artwork, (-1, 2, 2)) * self._scale / CELL).clip(0, (columns, rows))
        for (left, top), (right, bottom) in np.nan_to_num(cells).astype(int).tolist():
            in_artwork[top : bottom + 1, left : right + 1] = True
        used = np.flatnonzero(in_artwork.any(1))
        strips = self._ground[: rows * CELL, : columns * CELL].reshape(rows, CELL, -1)[used].astype(np.int16)
        is_busy = np.zeros((rows, columns), bool)
        is_busy[used] = _has_corners(strips.reshape(len(used), CELL, columns, CELL))
        is_busy &= in_artwork
        # A word fills neighbouring cells, and a frame's corner or a bullet does not.
        is_busy &= np.roll(is_busy, 1, 1) & np.roll(is_busy, -1, 1) | np.roll(is_busy, 1, 0) & np.roll(is_busy, -1, 0)
        scale_x, scale_y = (CELL / self._scale).tolist()
        return [(a * scale_x, b * scale_y, c * scale_x, d * scale_y) for a, b, c, d in _bands(is_busy)]


def _layers(low: np.ndarray, high: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """For each glyph a layer, such that no two text objects of one layer overlap."""
    starts = np.flatnonzero(np.concatenate([[True], sources[1:] != sources[:-1]]))
    low, high = np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
    order = np.argsort(low[:, 1], kind="stable")
    (left, top), (right, bottom), objects = low[order].T, high[order].T, sources[starts][order]
    rivals: dict[int, list[int]] = {}
    for step in range(1, min(len(order), 2000)):  # each object against the one that many places further down
        level = top[step:] < bottom[:-step]
        if not level.any() or len(rivals) > 5000:
            break
        first = np.flatnonzero(level & (left[step:] + 0.5 < right[:-step]) & (left[:-step] + 0.5 < right[step:]))
        for pair in zip(objects[first].tolist(), objects[first + step].tolist(), strict=True):
            rivals.setdefault(max(pair), []).append(min(pair))
    layer_of: dict[int, int] = {}
    for source in sorted(rivals):
        taken = {layer_of.get(rival, 0) for rival in rivals[source] if rival != source}
        layer_of[source] = next((layer for layer in range(MAX_LAYERS) if layer not in taken), MAX_LAYERS - 1)
    return np.repeat([layer_of.get(source, 0) for source in sources[starts].tolist()], np.diff([*starts, len(sources)]))


def _too_faint_to_test(glyphs: Glyphs, shown: np.ndarray) -> np.ndarray:
    """A dot or a dash in pale, small print hardly changes a pixel. It shows if a neighbour in its object does."""
    follows = glyphs.source[1:] == glyphs.source[:-1]
    has_neighbour = np.append(False, follows & shown[:-1]) | np.append(follows & shown[1:], False)
    left, right, bottom, top = glyphs.ink.T
    return has_neighbour & ((right - left) * (top - bottom) < 0.1 * glyphs.size**2)


def _lacks_font(glyphs: Glyphs, shown: np.ndarray) -> np.ndarray:
    """A viewer has fonts for scripts that a server may lack. Text that cannot be drawn here is taken to show."""
    lacking = np.zeros(len(shown), bool)
    is_other_script = (glyphs.code >= 0x370) & ((glyphs.code < 0x2000) | (glyphs.code >= 0x2E80))  # not signs
    for font in set(glyphs.font[~shown].tolist()):
        beyond_latin = (glyphs.font == font) & is_other_script
        if font and not calls.is_embedded(font) and not shown[beyond_latin].any():
            lacking |= np.isin(glyphs.source, glyphs.source[beyond_latin])
    return lacking


def _has_corners(cells: np.ndarray) -> np.ndarray:
    """[rows, CELL, columns, CELL] -> [rows, columns]. Mixed differences vanish along level and upright rules."""
    across = cells[..., 1:] - cells[..., :-1]
    mixed = np.abs(across[:, 1:] - across[:, :-1]) > EDGE
    return mixed.sum(1, dtype=np.uint8).sum(2) >= 3


def _bands(is_busy: np.ndarray) -> list[tuple[int, int, int, int]]:
    """Boxes around the busy cells, parted at the widest empty stretches, with a margin for what the cells missed."""
    rows = np.flatnonzero(is_busy.any(1))
    gaps = np.diff(rows)
    cuts = sorted(cut + 1 for cut in np.argsort(-gaps)[: MAX_BANDS - 1] if gaps[cut] > 8)
    boxes = []
    for band in np.split(rows, cuts) if len(rows) else ():
        columns = np.flatnonzero(is_busy[band].any(0))
        boxes.append((int(columns[0]) - 5, int(band[0]) - 3, int(columns[-1]) + 6, int(band[-1]) + 4))
    return boxes
