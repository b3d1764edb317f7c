"""Training views for the detector: a piece of a page as a camera or scanner might show it, and the true maps."""

import math
import random
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from torch.nn import functional

from seetell.core.geometry import Box, Transform, bounds
from seetell.datasets.augmentation import degrade
from seetell.datasets.haur.strokes import scribble
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.models.reader.detection import standardise
from seetell.models.reader.tracks import CORE, INSET, USUAL_HEIGHT

SIZE = 256


@dataclass
class Page:
    image: Image.Image  # grey
    boxes: list[Box]  # its lines

    @cached_property
    def line(self) -> float:
        return float(np.median([bottom - top for _, top, _, bottom in self.boxes]))

    @cached_property
    def light(self) -> np.ndarray:
        """Whether each line is light on dark: its ink, which is the rarer shade, raises the mean over the median."""
        around = [(left - 3, top - 1, right + 3, bottom + 1) for left, top, right, bottom in self.boxes]
        shades = [np.asarray(self.image.crop(box)) for box in around]
        return np.array([shade.mean() > np.median(shade) + 4 for shade in shades])

    @cached_property
    def owners(self) -> np.ndarray:
        """For each 2x2 px, the index of the line that lies there, or -1. Where boxes overlap, middles win."""
        owners = np.full((self.image.height // 2 + 1, self.image.width // 2 + 1), -1, np.int16)
        for reach in 0.6, 0.35:
            for index, (left, top, right, bottom) in enumerate(self.boxes):
                height, middle = bottom - top, (top + bottom) / 2
                edges = middle - reach * height, middle + reach * height, left - height / 5, right + height / 5
                y0, y1, x0, x1 = (max(0, round(edge / 2)) for edge in edges)
                owners[y0:y1, x0:x1] = index
        return owners


def drawn(rng: random.Random, document: Generated) -> Page:
    """Its first page; a receipt's often with the lines set as tightly as tills can, and some printed in reverse."""
    sheet = document.sheets[0]
    if document.type == "receipt" and rng.random() < 0.5:
        rows = sorted({(run.y, run.style.size) for run in sheet.runs})
        pitch = float(np.median([(b[0] - a[0]) / a[1] for a, b in pairwise(rows)] or [1]))
        squeeze = float(np.clip(rng.uniform(0.8, 1.0) / max(pitch, 0.1), 0.6, 1))
        sheet = Sheet(sheet.width, sheet.height * squeeze + 30, [run._replace(y=run.y * squeeze) for run in sheet.runs])
    lines = Generated([sheet], document.type).labelled().pages[0].lines
    image, boxes = sheet.draw(), [bounds(line.polygon) for line in lines]
    for left, top, right, bottom in rng.sample(boxes, min(len(boxes), rng.choice([0, 0, 2, 4]))):
        band = (
            round(left - rng.choice([4, 12, 70])),
            round(top - 1),
            round(right + rng.choice([4, 12])),
            round(bottom + 1),
        )
        band = max(0, band[0]), max(0, band[1]), min(image.width, band[2]), min(image.height, band[3])
        if band[0] < band[2] and band[1] < band[3]:
            image.paste(ImageOps.invert(image.crop(band)), band)
    for _ in range(rng.choice([0, 0, 2]) if document.facts else 6):  # prose has no facts, and is marked most
        start = rng.randrange(len(lines))
        first, last = sorted(rng.choices(range(len(words := lines[start].words)), k=2))
        part = bounds(corner for word in words[first : last + 1] for corner in word.polygon)
        image = scribble(rng, image, rng.choice([[part], [part, *boxes[start + 1 : start + 3]]]), star=first == 0)
    return Page(image, boxes)


def bridged(boxes: list[Box]) -> list[Box]:
    """Labelled boxes, each stretched to a close neighbour, since the detector ends lines only at wide gaps."""
    result = []
    for left, top, right, bottom in boxes:
        height = bottom - top
        near = [
            b[0]
            for b in boxes
            if abs(b[1] + b[3] - top - bottom) < 0.5 * height and -0.3 < (b[0] - right) / height < 0.9 and b[0] > left
        ]
        result.append((left, top, min(near) + 0.5 * height if near else right, bottom))
    return result


def view(rng: random.Random, page: Page) -> tuple[np.ndarray, np.ndarray]:
    """The input [1, SIZE, SIZE], and the truth [7, SIZE / 2, SIZE / 2] that `DetectorRecipe.loss` names."""
    low, high = rng.choices([(8, 24), (2.5, 8), (24, 64)], [10, 1.3, 1])[0]
    height = math.exp(rng.uniform(math.log(low), math.log(high)))
    angle = rng.choices(
        [rng.gauss(0, 0.03), rng.gauss(0, 0.15), rng.uniform(0, 6.29), math.pi / 2, math.pi], [12, 4, 2, 1, 1]
    )[0]
    grid = _grid(rng, page, height / page.line, angle)
    dark = rng.random() < 0.05
    image = _picture(rng, page, grid, height, dark)
    return standardise(image)[None], _targets(page, grid, dark)


def _grid(rng: random.Random, page: Page, scale: float, angle: float) -> np.ndarray:
    """Where on the page each pixel of the view lies: [SIZE, SIZE, 2]."""
    left, top, right, bottom = rng.choice(page.boxes)
    centre = rng.uniform(left, right), (top + bottom) / 2
    if rng.random() < 0.07:
        centre = rng.uniform(0, page.image.width), rng.uniform(0, page.image.height)
    ys, xs = np.mgrid[:SIZE, :SIZE].astype(np.float32) + 0.5 - SIZE / 2
    if rng.random() < 0.4:  # curl and crumple
        ys = ys + rng.uniform(0.5, 4) * degrade.clouds(rng, ys.shape, rng.uniform(70, 200), rng.uniform(120, 300))
    tilt = np.eye(3)
    tilt[2, :2] = rng.gauss(0, 3e-4), rng.gauss(0, 3e-4)
    to_page = (
        Transform(tilt)
        .then(Transform.shift(rng.uniform(-90, 90), rng.uniform(-90, 90)))
        .then(Transform.turn(-angle))
        .then(Transform.scale(rng.uniform(0.85, 1.35) / scale, 1 / scale))
        .then(Transform.shift(*centre))
    )
    return to_page(np.stack([xs, ys], -1)).astype(np.float32)


def _picture(rng: random.Random, page: Page, grid: np.ndarray, height: float, dark: bool) -> Image.Image:
    outline = grid[::15, ::15].reshape(-1, 2)
    low, high = np.maximum(outline.min(0) - 4, 0), np.minimum(outline.max(0) + 4, page.image.size)
    box = int(low[0]), int(low[1]), int(max(high[0], low[0] + 8)), int(max(high[1], low[1] + 8))
    stored = min(
        1.0,
        height / page.line * rng.choice([8 / height, 0.7, 1.0, 1.4, 1.4]) if height > 12 else height / page.line * 1.3,
    )
    part = page.image.crop(box)
    part = part.resize((max(2, round(part.width * stored)), max(2, round(part.height * stored))), degrade.BILINEAR)
    if height > 9 and rng.random() < 0.4:
        part = degrade.printed(rng, part, page.line * stored)
    where = (grid - box[:2]) / (box[2] - box[0], box[3] - box[1]) * 2 - 1
    source = torch.from_numpy(np.asarray(part, np.float32))[None, None]
    pixels = functional.grid_sample(
        source, torch.from_numpy(where).float()[None], padding_mode="border", align_corners=False
    )
    off_paper = (
        (grid[..., 0] < 0) | (grid[..., 1] < 0) | (grid[..., 0] > page.image.width) | (grid[..., 1] > page.image.height)
    )
    image = degrade.as_image(
        np.where(off_paper, _desk(rng), pixels[0, 0].numpy()) if off_paper.any() else pixels[0, 0].numpy()
    )
    pen = ImageDraw.Draw(image)
    for _ in range(rng.choice([0, 0, 0, 1, 3])):  # folds, scratches and pen strokes
        pen.line([(rng.uniform(0, SIZE), rng.uniform(0, SIZE)) for _ in range(rng.randint(2, 3))], rng.randint(40, 220))
    if rng.random() < 0.85:
        image = degrade.captured(rng, image, max(height, 8))
    return image.point(lambda grey: 255 - grey) if dark else image


def _desk(rng: random.Random) -> np.ndarray:
    """What lies around the paper: plain, grained, woven or blotchy."""
    desk = np.full((SIZE, SIZE), rng.choice([255, rng.uniform(-60, 240), rng.uniform(-60, 240)]), np.float32)
    for _ in range(rng.choice([0, 1, 2, 3])):
        texture = degrade.clouds(rng, desk.shape, 2 ** rng.uniform(0.5, 7), 2 ** rng.uniform(0.5, 7))
        desk += rng.uniform(5, 60) * rng.choice([texture, np.tanh(5 * texture), np.sin(6 * texture)])
    return desk


def _targets(page: Page, grid: np.ndarray, dark: bool) -> np.ndarray:
    points = (grid[::2, ::2] + grid[1::2, 1::2]) / 2  # [SIZE / 2, SIZE / 2, 2]
    x, y = points[..., 0], points[..., 1]
    down, across = np.gradient(y)  # page px for each cell of the view
    scale = 2 / np.hypot(down, across)
    angle = np.arctan2(-across, down)
    rows, columns = page.owners.shape
    owner = page.owners[(y / 2).clip(0, rows - 1).astype(int), (x / 2).clip(0, columns - 1).astype(int)]
    left, top, right, bottom = np.moveaxis(np.asarray(page.boxes, np.float32)[owner], -1, 0)
    line = bottom - top
    off_middle, off_centre = np.abs(y - (top + bottom) / 2), np.abs(x - (left + right) / 2)
    reach = np.maximum((right - left) / 2 - INSET * line, 0.2 * line)
    # Each cell's share that the core covers.
    core = ((CORE / 2 * line - off_middle) * scale / 2 + 0.5).clip(0, 1) * (
        (reach - off_centre) * scale / 2 + 0.5
    ).clip(0, 1)
    core *= owner >= 0
    height = line * scale
    readable = (np.abs(np.sin(angle)) < 0.5) & (np.where(owner >= 0, height, page.line * scale) > 6.5)
    text = (owner >= 0) & (off_middle < 0.7 * line) & (off_centre < reach + 0.4 * line)
    size = np.log(np.maximum(height, 1) / USUAL_HEIGHT)
    light = page.light[owner] ^ dark
    return np.stack([core, readable, text, size, light, np.cos(2 * angle), np.sin(2 * angle)]).astype(np.float32)
