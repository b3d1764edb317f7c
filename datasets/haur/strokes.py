"""The five marks, as software draws them and as a hand does."""

import colorsys
import math
import random
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

from seetell.core.geometry import Box
from seetell.core.marks import KINDS, Kind
from seetell.datasets.augmentation import degrade

Colour = tuple[int, int, int]
HIGHLIGHTER_HUES = (0.16, 0.16, 0.16, 0.15, 0.18, 0.13, 0.08, 0.27, 0.35, 0.52, 0.56, 0.78, 0.9, 0.95)
FINE = 3  # strokes are drawn this much larger, and then reduced


def colour(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return red, green, blue


@dataclass(frozen=True)
class Pen:
    """What one mark is drawn with. Lengths are in line heights."""

    kind: Kind
    by_hand: bool
    ink: Colour
    width: float
    drop: float  # of an underline below the line's box
    period: float  # of a squiggle
    band: float | None = None  # the height of a highlight; None for one that just covers the line
    sloppiness: float = 0.0  # from 0 to 1: how far an underline slopes and hooks, and a ring strays from its words

    @classmethod
    def choose(cls, rng: random.Random, kind: Kind, by_hand: bool) -> "Pen":
        if kind == "highlight":
            hue = rng.choice(HIGHLIGHTER_HUES) + rng.gauss(0, 0.01)
            ink = colour(
                hue, rng.uniform(0.3, 0.9) if by_hand else min(1, rng.uniform(0.28, 1.2)), rng.uniform(0.95, 1)
            )
        elif by_hand:
            blue, red = colour(rng.uniform(0.58, 0.72), rng.uniform(0.5, 0.9), rng.uniform(0.4, 0.8)), (205, 35, 45)
            black, pencil = (colour(0.6, 0.05, rng.uniform(*shade)) for shade in ((0.08, 0.25), (0.35, 0.55)))
            ink = rng.choice([blue, blue, red, red, black, pencil, colour(rng.random(), 0.8, 0.6)])
        else:
            hue = rng.choice([0, 0, 0, 0.33, 0.64, 0.83, rng.uniform(0.25, 1.08)]) + rng.gauss(0, 0.01)
            is_black = kind in ("squiggly", "paragraph") and rng.random() < 0.2  # a straight black line would be print
            ink = (0, 0, 0) if is_black else colour(hue, rng.uniform(0.75, 1), rng.uniform(0.6, 1))
        if by_hand:
            return cls(kind, True, ink, rng.uniform(0.05, 0.13), rng.uniform(0, 0.2), rng.uniform(0.45, 1.1))
        return cls(kind, False, ink, rng.uniform(0.04, 0.12), rng.uniform(-0.08, 0.18), rng.uniform(0.25, 0.7))

    @classmethod
    def choose_widely(cls, rng: random.Random, kind: Kind, by_hand: bool, pitch: float) -> "Pen":
        """As real pages have them, beyond HAUR-5's: pale, dark, thin and broad bands, selections and careless lines.

        `pitch` is the distance between the page's lines. A band of that height touches its neighbours.
        """
        pen = cls.choose(rng, kind, by_hand)
        if kind != "highlight":
            dark = colour(0.6, rng.uniform(0, 0.3), rng.uniform(0.08, 0.4))
            ink = dark if by_hand and rng.random() < 0.3 else pen.ink
            return replace(pen, ink=ink, sloppiness=by_hand * rng.uniform(0.3, 1))
        hue = rng.choice(HIGHLIGHTER_HUES) + rng.gauss(0, 0.015)
        pale = colour(hue, rng.uniform(0.17, 0.35), rng.uniform(0.96, 1))
        deep = colour(hue, rng.uniform(0.6, 1), rng.uniform(0.7, 1))
        selection = colour(rng.uniform(0.52, 0.62), rng.uniform(0.2, 0.45), rng.uniform(0.9, 1))
        if by_hand:
            return replace(pen, ink=rng.choice([pen.ink, pale, deep]), band=rng.uniform(0.5, min(1.7, pitch + 0.25)))
        band = rng.choice([pitch, pitch, rng.uniform(min(1, pitch), pitch)])
        return replace(pen, ink=rng.choice([pen.ink, pen.ink, pale, selection]), band=band)

    def draw(self, rng: random.Random, page: Image.Image, box: Box) -> None:
        """Mark the part of a line that `box` holds. A star fills the box."""
        height = box[3] - box[1]
        if self.kind == "highlight":
            _lay(page, *self._band(rng, box), self.ink, covers=not self.by_hand and self.width > 0.105)
            return
        solid = self.kind == "paragraph" and not self.by_hand and rng.random() < 0.6
        shape = {"box": self._frame, "paragraph": self._star}.get(self.kind, self._line)
        paths, width = shape(rng, box), max(1.0, self.width * height)
        points = np.concatenate(paths)
        corner = np.floor(points.min(0) - width - 1)
        across, down = (np.ceil(points.max(0) + width + 1) - corner).astype(int).tolist()
        mask = Image.new("L", (across * FINE, down * FINE))
        for path in paths:
            trace = ((path - corner) * FINE).ravel().tolist()
            if solid:
                ImageDraw.Draw(mask).polygon(trace, 255)
            ImageDraw.Draw(mask).line(trace, 255, round(width * FINE))
        cover = np.asarray(mask.reduce(FINE), np.float32) / 255
        if self.by_hand:  # pressure, and the paper's grain
            cover *= (
                0.95 + 0.12 * degrade.clouds(rng, cover.shape, height) + 0.1 * degrade.noise(rng, down, across)
            ).clip(0, 1)
        _lay(page, (int(corner[0]), int(corner[1])), cover, self.ink, covers=not self.by_hand)

    def _wobble(self, rng: random.Random, count: int, reach: float, size: float) -> np.ndarray:
        """A drift of about `size` over `count` points, which turns every `reach` points."""
        return degrade.clouds(rng, (1, count), reach)[0] * size * self.by_hand

    def _band(self, rng: random.Random, box: Box) -> tuple[tuple[int, int], np.ndarray]:
        left, top, right, bottom = box
        height, across = bottom - top, max(2, round(right - left))
        ys = np.arange(round(2 * height), dtype=np.float32)[:, None] - height
        middle = height * (self.drop / 3 + self._wobble(rng, across, 6 * height, 0.09))
        half = height * (rng.uniform(0.33, 0.62) if self.by_hand else 0.48 + self.period * 0.25)
        half = height * self.band / 2 + 0.5 if self.band else half
        cover = (half + self._wobble(rng, across, height, 0.03 * height) - np.abs(ys - middle)).clip(0, 1)
        if self.by_hand:
            xs = np.arange(across) + ys * rng.uniform(-0.3, 0.3)  # the chisel tip's slant
            streaks = degrade.clouds(rng, cover.shape, 5 * height, height / 5)
            cover = cover * np.minimum(xs + 2, across + 2 - xs).clip(0, 1) * (0.85 + 0.13 * streaks).clip(0.4, 1)
        return (round(left), round(top - height / 2)), cover

    def _line(self, rng: random.Random, box: Box) -> list[np.ndarray]:
        left, top, right, bottom = box
        height = bottom - top
        xs = np.linspace(left, right, max(3, round((right - left) / 1.5)))
        ys = bottom + height * (self.drop + self._wobble(rng, len(xs), 3.5 * height, rng.uniform(0.03, 0.08)))
        if self.sloppiness:
            ys += height * self.sloppiness * np.linspace(-1, 1, len(xs)) * rng.uniform(-0.2, 0.2)
            for end in left, right:  # the pen curls up as it lands and lifts
                ys -= height * self.sloppiness * max(0, rng.uniform(-0.5, 0.5)) * np.exp(-3 * np.abs(xs - end) / height)
        if self.kind == "squiggly":
            turns = (xs - left) / (self.period * height) + self._wobble(rng, len(xs), height, 0.25)
            wave = np.sin(2 * math.pi * turns) if self.by_hand or self.width > 0.08 else 4 * np.abs(turns % 1 - 0.5) - 1
            ys += wave * height * (0.04 + 0.1 * self.period) * (1 + self._wobble(rng, len(xs), height, 0.2))
        return [np.stack([xs, ys], 1)]

    def _frame(self, rng: random.Random, box: Box) -> list[np.ndarray]:
        left, top, right, bottom = box
        height = bottom - top
        beside, above, below = (height * rng.uniform(0.05, 0.3 if self.by_hand else 0.22) for _ in range(3))
        if self.sloppiness:
            above, below = (side + height * self.sloppiness * rng.uniform(0, 0.35) for side in (above, below))
        left, top, right, bottom = left - beside, top - above + 0.05 * height, right + beside, bottom + below
        if not self.by_hand:
            return [np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])]
        angles = rng.uniform(0, 6.3) + np.linspace(0, rng.uniform(6.2, 6.9), 160)
        unit, squareness = np.stack([np.cos(angles), np.sin(angles)], 1), rng.choice([2.5, 4, 10, 40, 40])
        unit /= (np.abs(unit) ** squareness).sum(1, keepdims=True) ** (1 / squareness)
        drift = np.stack([self._wobble(rng, 160, 18, 0.06 * height) for _ in range(2)], 1)
        reach = (right - left) / 2, (bottom - top) / 2 + 0.5 * height / squareness  # a ring must clear the corners
        return [((left + right) / 2, (top + bottom) / 2) + unit * reach + drift]

    def _star(self, rng: random.Random, box: Box) -> list[np.ndarray]:
        left, top, right, bottom = box
        form = rng.choice(["one stroke", "one stroke", "outline", "asterisk"]) if self.by_hand else "outline"
        steps = np.arange({"one stroke": 6, "outline": 11, "asterisk": rng.choice([6, 8])}[form])
        turn = {"one stroke": 0.4, "outline": 0.1, "asterisk": 1 / len(steps)}[form]
        angles = 2 * math.pi * (turn * steps + self.by_hand * rng.gauss(0, 0.03))
        radii = (right - left) / 2 * (1 - 0.58 * (steps % 2) * (form == "outline"))
        radii = radii * (1 + self._wobble(rng, len(steps), 1, 0.1))
        points = np.stack([np.sin(angles), -np.cos(angles)], 1) * radii[:, None] + (
            (left + right) / 2,
            (top + bottom) / 2,
        )
        return list(np.stack(np.split(points, 2), 1)) if form == "asterisk" else [points]


def scribble(rng: random.Random, page: Image.Image, boxes: list[Box], star: bool) -> Image.Image:
    """A grey page with marks on those parts of its lines, which a reader must see past. A star goes before its part."""
    page = page.convert("RGB")
    pen = Pen.choose(rng, rng.choices(KINDS, [1, 1, 2, 2, star])[0], by_hand=rng.random() < 0.5)
    for left, top, right, bottom in boxes:
        if pen.kind == "paragraph":
            right = left - (bottom - top) * rng.uniform(0.15, 0.5)
            left = right - (bottom - top) * rng.uniform(0.85, 1.3)
        pen.draw(rng, page, (left, top, right, bottom))
    return page.convert("L")


def _lay(page: Image.Image, corner: tuple[int, int], cover: np.ndarray, ink: Colour, covers: bool) -> None:
    """Ink filters the light from the print beneath it; some software paints over the print instead."""
    box = (*corner, corner[0] + cover.shape[1], corner[1] + cover.shape[0])
    under, share, tint = np.asarray(page.crop(box), np.float32), cover[..., None], np.array(ink, np.float32)
    inked = under * tint / 255
    if covers:
        inked += (tint - inked) * 0.35
    page.paste(degrade.as_image(under + (inked - under) * share), corner)
