"""What printers, paper, scanners and phones do to text. Lines and whole pages share these."""

import io
import random
from functools import cache

import numpy as np
from PIL import Image, ImageFilter

BILINEAR, BICUBIC = Image.Resampling.BILINEAR, Image.Resampling.BICUBIC


@cache
def _noise_bank() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(1 << 22, np.float32)


def noise(rng: random.Random, height: int, width: int) -> np.ndarray:
    bank, size = _noise_bank(), height * width
    if size >= len(bank):
        return np.random.default_rng(rng.getrandbits(32)).standard_normal((height, width), np.float32)
    start = rng.randrange(len(bank) - size)
    return bank[start : start + size].reshape(height, width)


def clouds(rng: random.Random, shape: tuple[int, ...], across: float, down: float | None = None) -> np.ndarray:
    """Smooth noise of about unit size, with features `across` px wide and `down` px high."""
    coarse = noise(rng, int(shape[0] / (down or across)) + 2, int(shape[1] / across) + 2)
    return np.asarray(Image.fromarray(coarse).resize((shape[1], shape[0]), BILINEAR))


def as_image(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def printed(rng: random.Random, clean: Image.Image, line: float) -> Image.Image:
    """Ink that spreads, starves, streaks and fades. `line` is the text's height in px."""
    if rng.random() < 0.45:
        blurred = np.asarray(clean.filter(ImageFilter.GaussianBlur(line * rng.uniform(0.018, 0.035))), np.float32)
        ink = 1 - blurred / 255
        level = rng.uniform(0.2, 0.55) * ink.max()
        grain = rng.choice([0.0, 0.05, 0.1]) * clouds(rng, ink.shape, max(1.0, line / 20))
        ink = ((ink + grain * np.minimum(1, 4 * ink) - level) * rng.uniform(2.5, 6) + 0.5).clip(0, 1)
    else:
        ink = 1 - np.asarray(clean, np.float32) / 255
    if rng.random() < 0.18:  # a thermal head's weak and dead dots
        ink *= (1 - (clouds(rng, (1, ink.shape[1]), max(1.0, line / 16)) - rng.uniform(0.3, 1.4)) * 1.2).clip(0.05, 1)
    if rng.random() < 0.08:  # a worn ribbon or a failing pin
        ink *= (1 - (clouds(rng, (len(ink), 1), 1, max(1.0, line / 12)) - 0.5) * 0.7).clip(0.2, 1)
    if rng.random() < 0.3:
        ink *= (0.8 + rng.uniform(0.1, 0.3) * clouds(rng, ink.shape, line * rng.choice([0.12, 0.3, 1, 4]))).clip(0.2, 1)
    return as_image(255 - 255 * ink)


def captured(rng: random.Random, page: Image.Image, line: float) -> Image.Image:
    """Light, focus, sensor noise and compression, at the resolution at which the picture is stored."""
    photo = rng.random() < 0.7
    if line > 11 and rng.random() < 0.45:
        reach = min(line * 0.06, (line - 9) * 0.12)
        shaken = rng.random() < 0.3
        page = page.filter(ImageFilter.GaussianBlur((rng.uniform(0, reach * 1.2), rng.uniform(0, reach * 1.2)) if shaken
                                                    else rng.uniform(0.2, reach)))  # fmt: skip
    pixels = np.asarray(page, np.float32)
    paper = rng.uniform(110, 245) if photo else rng.uniform(235, 275)
    contrast = paper * rng.uniform(0.3, 1.0)
    pixels = pixels * (contrast / 255) + (paper - contrast)
    if photo:
        pixels *= 1 + rng.uniform(0, 0.25) * contrast / paper * clouds(rng, pixels.shape, line * rng.uniform(2, 10))
        if rng.random() < 0.25:  # creases and a shadow's edge
            pixels += contrast * rng.uniform(0.03, 0.15) * np.tanh(4 * clouds(rng, pixels.shape, line * 2.5))
    pixels += contrast * rng.uniform(0, 0.05 if photo else 0.025) * noise(rng, *pixels.shape)
    if not photo and line > 17 and rng.random() < 0.2:  # a fax, or a scanner set to black and white
        pixels = np.where(pixels < (pixels.min() + paper) / 2 + contrast * rng.uniform(0, 0.15), 0, 255)
    if rng.random() < 0.06:
        pixels = pixels - contrast * (clouds(rng, pixels.shape, max(1.0, line / 12)) > rng.uniform(1.9, 2.5))
    page = as_image(pixels)
    if photo and rng.random() < 0.3:
        page = page.filter(ImageFilter.UnsharpMask(rng.uniform(0.7, 2), rng.randint(40, 180), 0))
    if rng.random() < 0.7:
        stored = io.BytesIO()
        page.save(stored, "JPEG", quality=rng.randint(55 if line < 13 else 25, 92))
        page = Image.open(stored, formats=["JPEG"]).copy()
    return page
