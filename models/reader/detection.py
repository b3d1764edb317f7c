"""From a page's pixels to the tracks along which its lines run.

The detector gives three sets of maps. `cores` marks the middle band of each line. `shapes` holds a line's log
height, and whether it is light on dark. Both hold only for text that is about level and of a fair size. `survey`
holds for any text: where it is, its log height, and the cosine and sine of twice its angle. It tells how to
turn, crop and scale the page for a second look.
"""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np
from PIL import Image
from scipy import ndimage, special

from seetell.core.geometry import Transform, rectangle
from seetell.models.runtime import Network

CORE = 0.44  # a core's height over its line's
INSET = 0.12  # line heights by which a core stops short of each end
USUAL_HEIGHT = 15.0  # px: the line height at which the detector looks
LOOKS = 3  # at most, to find the right turn and scale
LARGE = 3  # a further look, from this much farther off, finds the large print
MOST_PIXELS = 16_000_000  # in one look
TILE, OVERLAP = 1536, 96  # px: a larger view goes through the network in pieces


@dataclass(frozen=True)
class Track:
    """A line's upper and lower edges in the page's pixels, each [points, 2], evenly spaced from its start."""

    top: np.ndarray
    bottom: np.ndarray
    light: bool  # light on dark

    @property
    def height(self) -> float:
        return math.dist(self.top[0], self.bottom[0])

    @property
    def length(self) -> float:
        return math.dist(self.top[0], self.top[-1])

    def turned(self) -> "Track":
        """The same line, read from the other end."""
        return Track(self.bottom[::-1], self.top[::-1], self.light)


def standardise(image: Image.Image) -> np.ndarray:
    """Each pixel against its surroundings, so that shade and exposure matter little."""
    around = image.reduce(32).resize(image.size, Image.Resampling.BILINEAR)
    level = np.asarray(around, np.float32)
    return (level - np.asarray(image)) * 4 / (level + 60)


def detect(network: Network, page: Image.Image) -> list[Track]:
    """The lines of a grey page, whatever their size and angle. They may all be upside down."""
    guess = min(math.sqrt(page.width * page.height) / 46, min(page.size) / 24)
    scale, angle = min(2.0, USUAL_HEIGHT / guess), 0.0
    area = np.array(rectangle(0, 0, *page.size))
    for look in range(LOOKS):
        view, to_page = _view(page, area, scale, angle)
        cores, shapes, survey = _maps(network, view)
        rows, columns = np.nonzero(survey[0] > 0)
        if len(rows) < 6:
            if look or scale > 0.5:
                break
            scale *= 2.5
            continue
        _, sizes, cos, sin = survey[:, rows, columns]
        small, usual = USUAL_HEIGHT * np.exp(np.percentile(sizes, [15, 50]))
        tilt = math.atan2(sin.mean(), cos.mean()) / 2
        zoom = min(max(USUAL_HEIGHT / usual, 11.5 / small), 3 / scale)
        if look == LOOKS - 1 or (abs(tilt) < 0.12 and (small > 9.5 or zoom < 1.15) and usual < 28):
            break
        centres, margin = np.stack([columns, rows], 1) * 8 + 4, 3 * usual + 12
        area = to_page(np.concatenate([centres + corner for corner in rectangle(-margin, -margin, margin, margin)]))
        scale, angle = scale * zoom, angle + (tilt if abs(tilt) > 0.04 else 0)
    tracks = _tracks(cores[0], shapes, to_page)
    far, to_view = _view(view, np.array(rectangle(0, 0, *view.size)), 1 / LARGE, 0)
    cores, shapes, _ = _maps(network, far)
    least = LARGE * 0.8 * USUAL_HEIGHT / scale
    return _with_large(tracks, [t for t in _tracks(cores[0], shapes, to_view.then(to_page)) if t.height > least])


def _with_large(tracks: list[Track], large: list[Track]) -> list[Track]:
    """Add logos and titles too large for the usual look, in place of any scraps of them that it found."""
    for track in large:
        to_unit = Transform.between([*track.top[[0, -1]], *track.bottom[[-1, 0]]], rectangle(-1, -1, 1, 1))
        within = [np.abs(to_unit((other.top + other.bottom) / 2)).max(1).min() < 1 for other in tracks]
        covered = sum(other.height * other.length for other in compress(tracks, within))
        if covered < 0.3 * track.height * track.length:
            tracks = [other for other, is_within in zip(tracks, within, strict=True) if not is_within] + [track]
    return tracks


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


def _tracks(cores: np.ndarray, shapes: np.ndarray, to_page: Transform) -> list[Track]:
    """A curve through each core, fitted to its cells by least squares."""
    # Tightly set lines can run together, but a valley still parts their cores.
    padded = np.pad(cores, ((2, 2), (0, 0)), constant_values=-9)
    ridges = np.minimum(np.maximum(padded[:-4], padded[1:-3]), np.maximum(padded[3:-1], padded[4:]))
    mask = (cores > -0.2) & (cores > np.minimum(ridges - 0.3, 2))
    bridged = mask.copy()  # cores that all but touch are one line
    for step in 1, 2, 3, 4:
        bridged[:, step:] |= mask[:, :-step]
    labels, count = ndimage.label(bridged)
    labels *= mask
    rows, columns = np.nonzero(labels)
    owner, weight = labels[rows, columns] - 1, special.expit(cores[rows, columns]).astype(float)
    if not count:
        return []

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, weight * values, count) / mass

    mass = np.bincount(owner, weight, count)
    sure = mass / np.bincount(owner)
    size, light = (mean(channel[rows // 2, columns // 2]) for channel in shapes)
    height = USUAL_HEIGHT * np.exp(size)
    spans = np.array([(part[1].start, part[1].stop) for part in ndimage.find_objects(labels)]) * 2.0
    centre, half = spans.mean(1), (spans[:, 1] - spans[:, 0]) / 2
    x, y = (columns * 2 + 1 - centre[owner]) / half[owner], rows * 2 + 1.0  # x runs from -1 to 1 along each core
    powers = [mean(x**power) for power in range(7)]
    gram = np.stack([np.stack(powers[row : row + 4], 1) for row in range(4)], 1)
    moments = np.stack([mean(y * x**power) for power in range(4)], 1)
    # A short line cannot show a bend, nor a very short one its slope: it takes the page's.
    long = half / height
    slopes = (moments[:, 1] - moments[:, 0] * powers[1]) / (powers[2] - powers[1] ** 2 + 1e-6) / half
    usual_slope = float(np.median(slopes[long > 2])) if (long > 2).any() else 0.0
    stiffness = np.stack([0 * long, 0.3 / long**3, 3 / long**3, 10 / long**3], 1)
    moments[:, 1] += stiffness[:, 1] * usual_slope * half
    curves = np.linalg.solve(gram + stiffness[:, None] * np.eye(4), moments[..., None])[..., 0]
    tracks = []
    found = np.flatnonzero((sure > 0.6) & (mass * 4 > 0.05 * height**2))
    for index in found:
        # A scrap that lies on a larger core's line would be read twice.
        x = (centre[index] - centre[found]) / half[found]
        off = np.abs(np.polyval(curves[found, ::-1].T, x) - curves[index, 0]) / height[found]
        if ((np.abs(x) < 1) & (off < 0.45) & (mass[found] > mass[index])).any():
            continue
        reach = 1 + INSET / long[index]
        along = np.linspace(-reach, reach, 2 + int(long[index] / 2))
        middle = np.stack([centre[index] + along * half[index], np.polyval(curves[index, ::-1], along)], 1)
        across, down = middle[-1] - middle[0]
        up = np.array([down, -across]) * (height[index] / 2 / math.hypot(across, down))
        tracks.append(Track(to_page(middle + up), to_page(middle - up), light[index] > 0))
    return tracks
