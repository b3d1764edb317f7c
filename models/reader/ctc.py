"""The recognisers' batches and their loss. Lines lie end to end in rows, and one CTC runs along each row."""

import random
import string
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from seetell.models.reader.alphabet import ALPHABET, BLANK, CLASSES
from seetell.models.reader.strips import GAP, GAP_LEVEL, HEIGHT, STRIDE, pack

BETWEEN = -1  # a class after the alphabet's, which the gaps between lines have for certain, and no other column can
NEVER = -1e4
UPPER, LOWER = CLASSES[string.ascii_uppercase[0]], CLASSES[string.ascii_lowercase[0]]  # the first of 26 each


class Sample(NamedTuple):
    crop: np.ndarray
    classes: list[int]
    cased: bool


def fill_rows(
    rng: random.Random, sample: Callable[[random.Random], Sample], count: int, width: int
) -> list[list[Sample]]:
    rows: list[list[Sample]] = [[] for _ in range(count)]
    free, misses = [width - GAP] * count, 0
    while misses < 4 + count // 8:
        drawn = sample(rng)
        need = -(-drawn.crop.shape[1] // STRIDE) * STRIDE + GAP
        row = next((row for row in range(count) if free[row] >= need), None)
        if row is None:
            misses += all(rows)
        else:
            rows[row].append(drawn)
            free[row] -= need
    return rows


def collate(rows: list[list[Sample]], width: int) -> dict[str, Tensor]:
    gaps, uncased = np.ones((len(rows), width // STRIDE), bool), np.zeros((len(rows), width // STRIDE), bool)
    strips, classes = [], []
    for number, row in enumerate(rows):
        strip, places = pack([sample.crop for sample in row], width)
        for sample, place in zip(row, places, strict=True):
            gaps[number, place], uncased[number, place] = False, not sample.cased
        strips.append(strip)
        classes.append(torch.tensor([BETWEEN, *(index for sample in row for index in (*sample.classes, BETWEEN))]))
    return {
        "strips": torch.from_numpy(np.concatenate(strips)).half(),
        "gaps": torch.from_numpy(gaps),
        "uncased": torch.from_numpy(uncased),
        "classes": pad_sequence(classes, batch_first=True),
        "lengths": torch.tensor([len(row) for row in classes]),
    }


def bent(strips: Tensor) -> Tensor:
    """Each letter a little out of shape, so that a hundred typefaces stand for the many in the world."""
    rows, gaps = len(strips), strips == GAP_LEVEL
    coarse = torch.randn(rows, 2, HEIGHT // 8 + 1, strips.shape[3] // 8 + 1, device=strips.device)
    reach = (torch.rand(rows, 1, 1, 1, device=strips.device) * 1.4 - 0.5).clamp(min=0)  # px
    moves = functional.interpolate(coarse * reach, strips.shape[2:], mode="bilinear", align_corners=True)
    down, across = (torch.linspace(-1, 1, side, device=strips.device) for side in strips.shape[2:])
    grid = torch.stack([across + moves[:, 0] * 2 / len(across), down[:, None] + moves[:, 1] * 2 / len(down)], -1)
    moved = functional.grid_sample(strips.masked_fill(gaps, -0.4), grid, padding_mode="border", align_corners=True)
    return moved.masked_fill(gaps, GAP_LEVEL)


def scored(logits: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Log probabilities [rows, columns, alphabet + 1]. An uncased line's small letters count as their capitals."""
    gaps, uncased = batch["gaps"][..., None], batch["uncased"][..., None]
    before, lower, upper, after = logits.tensor_split([LOWER, UPPER, UPPER + 26], 2)
    merged = [before, lower.masked_fill(uncased, NEVER), upper.logaddexp(lower).where(uncased, upper), after]
    return torch.cat([torch.cat(merged, 2).masked_fill(gaps, NEVER), NEVER * ~gaps], 2).log_softmax(2)


def loss(logs: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """For each character."""
    columns, classes = torch.full((len(logs),), logs.shape[1]), batch["classes"] % logs.shape[2]
    total = functional.ctc_loss(logs.transpose(0, 1), classes, columns, batch["lengths"], reduction="sum")
    return total / batch["lengths"].sum()


def compared(logs: Tensor, batch: dict[str, Tensor], alphabet: str = ALPHABET) -> list[tuple[str, str]]:
    """Each line as it was read, and as it is."""

    def lines(classes: list[int]) -> list[str]:
        spelled = "".join([(alphabet + "\n")[index] for index in classes if index != BLANK])
        return [line.strip() for line in spelled.split("\n")[1:-1]]

    return [
        pair
        for path, classes in zip(logs.argmax(2).tolist(), batch["classes"].tolist(), strict=True)
        for pair in zip(lines([index for index, _ in groupby(path)]), lines(classes), strict=True)
    ]
