"""From a page's pixels to the tracks along which its lines run.

The detector gives three sets of maps. `cores` marks the middle band of each line. `shapes` holds a line's log
height, and whether it is light on dark. Both hold only for text that is about level and of a fair size. `survey`
holds for any text: where it is, its log height, and the cosine and sine of twice its angle. It tells how to
turn, crop and scale the page for a second look.
"""

import math
from itertools import compress
from typing import NamedTuple

import numpy as np
from PIL import Image

from seetell.core.geometry import Transform, rectangle
from seetell.models.reader.tracks import USUAL_HEIGHT, Track, fit_tracks
from seetell.models.runtime import Network

LOOKS = 3  # at most, to find the right turn and scale
LARGE = 3  # a look from this much farther off finds the large print
SMALL_PRINT = 17.5  # px: the height to which a page's smaller lines are shrunk
LEAST_ZOOM = 0.65
LONG = 4  # line heights
MOST_PIXELS = 16_000_000  # in one look
TILE, OVERLAP = 1536, 96  # px: a larger view goes through the network in pieces


def standardise(image: Image.Image) -> np.ndarray:
    """Each pixel against its surroundings, so that shade and exposure matter little."""
    around = image.reduce(32).resize(image.size, Image.Resampling.BILINEAR)
    level = np.asarray(around).astype(np.float32)
    contrast = level - np.asarray(image)
    level += 60
    contrast *= 4
    contrast /= level
    return contrast


def detect(network: Network, page: Image.Image) -> list[Track]:
    """The lines of a grey page, whatever their size and angle. They may all be upside down."""
    guess = min(math.sqrt(page.width * page.height) / 46, min(page.size) / 24)
    scale, angle, area = min(2.0, USUAL_HEIGHT / guess), 0.0, np.array(rectangle(0, 0, *page.size))
    far = _look(network, page, area, scale / LARGE, angle)
    # The far look tells roughly how large the print is. Where it is large enough, a smaller view will do.
    if far.text is not None:
        scale = min(scale, max(LEAST_ZOOM * min(1.0, scale), SMALL_PRINT * far.scale / far.text.small))
    elif scale > 1:  # A small picture in which even that look finds nothing is not worth enlarging.
        scale = 1.0
    for number in range(LOOKS):
        look = _look(network, page, area, scale, angle)
        if (text := look.text) is None:
            if number or scale > 0.5:
                break
            scale *= 2.5
            continue
        zoom = min(max(USUAL_HEIGHT / text.usual, 11.5 / text.small), 3 / scale)
        if number == LOOKS - 1 or (abs(text.tilt) < 0.12 and (text.small > 9.5 or zoom < 1.15) and text.usual < 28):
            break
        margin = 3 * text.usual + 12
        area = look.to_page(np.concatenate([text.places + at for at in rectangle(-margin, -margin, margin, margin)]))
        scale, angle = scale * zoom, angle + (text.tilt if abs(text.tilt) > 0.04 else 0)
    if number:
        far = _look(network, page, area, scale / LARGE, angle)
    large = [track for track in far.tracks() if track.height * far.scale > 0.8 * USUAL_HEIGHT]
    return _with_large(look.tracks(), large)


class Survey(NamedTuple):
    """The text in a view. Lengths are in the view's px."""

    places: np.ndarray  # [cells, 2]
    small: float  # the height of its smaller lines
    usual: float
    tilt: float


class Look(NamedTuple):
    cores: np.ndarray
    shapes: np.ndarray
    text: Survey | None
    scale: float
    to_page: Transform

    def tracks(self) -> list[Track]:
        return fit_tracks(self.cores, self.shapes, self.to_page)


def _look(network: Network, page: Image.Image, area: np.ndarray, scale: float, angle: float) -> Look:
    view, to_page = _view(page, area, scale, angle)
    cores, shapes, survey = _maps(network, view)
    rows, columns = np.nonzero(survey[0] > 0)
    if len(rows) < 6:
        return Look(cores[0], shapes, None, scale, to_page)
    _, sizes, cos, sin = survey[:, rows, columns]
    small, usual = USUAL_HEIGHT * np.exp(np.sort(sizes)[[len(sizes) * 3 // 20, len(sizes) // 2]])
    text = Survey(np.stack([columns, rows], 1) * 8 + 4, small, usual, math.atan2(sin.mean(), cos.mean()) / 2)
    return Look(cores[0], shapes, text, scale, to_page)


def _with_large(tracks: list[Track], large: list[Track]) -> list[Track]:
    """Add logos and titles too large for the usual look, in place of any scraps of them that it found."""
    for track in large:
        to_unit = Transform.between(track.corners, rectangle(-1, -1, 1, 1))
        within = _within(tracks, to_unit)
        covered = sum(other.height * other.length for other in compress(tracks, within))
        if covered < 0.3 * track.height * track.length:
            # A long track is no scrap. From far off, a black box around a line looks like one large line.
            tracks = [
                other
                for other, is_within in zip(tracks, within, strict=True)
                if not is_within or other.length > LONG * other.height
            ]
            tracks.append(track)
    return tracks


def _within(tracks: list[Track], to_unit: Transform) -> list[bool]:
    """Whether any point of each track's middle comes to lie between -1 and 1."""
    if not tracks:
        return []
    points = np.array([point for track in tracks for point in track.top])
    points += [point for track in tracks for point in track.bottom]
    starts = np.cumsum([0, *(len(track.top) for track in tracks[:-1])])
    return (np.minimum.reduceat(np.abs(to_unit(points / 2)).max(1), starts) < 1).tolist()


def _view(page: Image.Image, area: np.ndarray, scale: float, angle: float) -> tuple[Image.Image, Transform]:
    """The part of the page around the points of `area`, turned and scaled, with sides that 16 divides."""
    area = area.clip(0, page.size)
    level = Transform.turn(-angle)(area)
    low, extent = level.min(0), np.maximum(np.ptp(level, axis=0), 1)
    scale = min(scale, math.sqrt(MOST_PIXELS / extent.prod()))
    width, height = (max(1, round(side / 16)) * 16 for side in extent * scale)
    to_view = Transform.turn(-angle).then(Transform.shift(*-low)).then(Transform.scale(*(width, height) / extent))
    if angle == 0:
        box = (*low, *np.minimum(low + extent, page.size))
        return page.resize((width, height), Image.Resampling.BILINEAR, box, reducing_gap=1.0), to_view.inverse()
    factor = max(1, round(1 / scale))
    small = page.reduce(factor)
    paper = int(np.median(np.asarray(small)[::8, ::8]))
    return Transform.scale(factor).then(to_view).warp(small, (width, height), paper), to_view.inverse()


def _maps(network: Network, view: Image.Image) -> list[np.ndarray]:
    pixels = standardise(view)
    if max(view.size) <= TILE:
        return [part[0] for part in network(page=pixels[None, None])]
    strides = {2: 1, 4: 2, 8: 4}  # of each output -> its channels
    maps = [np.empty((depth, view.height // step, view.width // step), np.float32) for step, depth in strides.items()]
    for y in range(0, view.height, TILE):
        for x in range(0, view.width, TILE):
            top, left = min(y, OVERLAP), min(x, OVERLAP)
            tile = pixels[None, None, y - top : y + TILE + OVERLAP, x - left : x + TILE + OVERLAP]
            for whole, part, step in zip(maps, network(page=np.ascontiguousarray(tile)), strides, strict=True):
                inner = part[0, :, top // step :, left // step :][:, : TILE // step, : TILE // step]
                whole[:, y // step : (y + TILE) // step, x // step : (x + TILE) // step] = inner
    return maps
