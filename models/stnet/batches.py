"""Pages with their prompts and right answers, as tensors."""

import math
import random
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from seetell.core.geometry import Polygon, Transform
from seetell.models.stnet.canvas import place
from seetell.models.stnet.config import LOCATIONS, Config
from seetell.models.stnet.tasks import Mark, Piece, Prompt, Vocabulary

UNSCORED = -100
UNKNOWN_CLASS = -1  # of a spot on a page whose fields are not all labelled
GUIDED = 256  # tokens of a page at most, since each is scored against every cell
Sample = tuple[Prompt, list[Piece]]


@dataclass
class Scene:
    """Polygons are in the image's pixels."""

    image: Image.Image
    samples: list[Sample]
    # Printed characters, where they are known: x, y, the character's last byte, and its index in SPOT_CLASSES.
    spots: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))


@dataclass
class _Sequence:
    """One page's prompts and answers, end to end."""

    tokens: list[int] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    wanted: list[int] = field(default_factory=list)  # the token after each
    see_targets: list[list[float]] = field(default_factory=list)  # a <see>'s column, and its eight coordinates
    attention_targets: list[list[float]] = field(
        default_factory=list
    )  # a column, where its next token is, and how nearly
    beside: list[list[float]] = field(default_factory=list)  # likewise, for a question's clues
    above: list[list[float]] = field(default_factory=list)
    spots: list[list[float]] = field(default_factory=list)

    def add(self, sample: Sample, to_locations: Transform, vocabulary: Vocabulary, limit: int) -> None:
        """An answer that passes the limit is cut there, and so has no <end>."""
        prompt, pieces = sample
        tokens = vocabulary.prompt(prompt._replace(polygon=prompt.polygon and to_locations.polygon(prompt.polygon)))
        asked, start = len(tokens), len(self.tokens)
        for piece in pieces:
            tokens += vocabulary.opening(piece, first=len(tokens) == asked)
            text, column = vocabulary.encode(piece.text), start + len(tokens) - 1
            if (polygon := piece.polygon or prompt.polygon) and len(tokens) + len(text) < limit:
                if piece.mark == Mark.SEE and vocabulary.see:
                    self.see_targets.append([column, *to_locations(polygon).ravel().clip(0, LOCATIONS - 1)])
                attention_targets = [[column + n, *at] for n, at in enumerate(_along(polygon, len(text), to_locations))]
                self.attention_targets += (
                    attention_targets + 3 * attention_targets[:1]
                )  # finding a value is harder than following it
            tokens += text
        tokens = [*tokens, vocabulary.token(Mark.END)][:limit]
        if len(tokens) > asked:
            for found, clue in zip((self.beside, self.above), prompt.clues, strict=True):
                found += [[start + asked - 1, *at] for at in (_along(clue, 1, to_locations) if clue else [])]
            self.tokens += tokens[:-1]
            self.places += [(start, at) for at in range(len(tokens) - 1)]
            self.wanted += [UNSCORED] * (asked - 1) + tokens[asked:]


def _along(polygon: Polygon, count: int, to_locations: Transform) -> list[list[float]]:
    """About where each of a line's tokens is printed: x, y, and the spread of each. Nothing for text that wraps."""
    a, b, c, d = np.array(polygon)
    length, height = math.dist(a, b), math.dist(a, d)
    if not count or length < 0.2 * height * count or not height:
        return []
    shares = (np.arange(count)[:, None] + 0.5) / count
    centres = to_locations((a + d) / 2 + shares * (b + c - a - d) / 2)
    spread = np.array([0.25 * height + max(0.02, 0.2 / count) * length, 0.35 * height])
    spread *= to_locations.matrix.diagonal()[:2]
    return np.hstack([centres, np.broadcast_to(spread.clip(min=5), centres.shape)]).tolist()


def collate(rng: random.Random, scenes: list[Scene], config: Config, vocabulary: Vocabulary) -> dict[str, Any]:
    """Each page is encoded once for its samples, of which it takes the first, up to `max_tokens`."""
    rows, pages = [], []
    for scene in scenes:
        (pixels, to_locations), row = place(scene.image, config, rng), _Sequence()
        for sample in scene.samples:
            row.add(sample, to_locations, vocabulary, config.max_tokens - len(row.tokens))
        row.attention_targets = rng.sample(row.attention_targets, min(GUIDED, len(row.attention_targets)))
        row.spots = np.hstack([to_locations(scene.spots[:, :2]), scene.spots[:, 2:]]).tolist()
        rows.append(row)
        pages.append(pixels)
    height, width = (max(page.shape[axis] for page in pages) for axis in (1, 2))
    pages = [functional.pad(p, (0, width - p.shape[2], 0, height - p.shape[1]), value=255) for p in pages]

    def padded(name: str, kind: torch.dtype, fill: int, *shape: int) -> Tensor:
        return pad_sequence(
            [torch.tensor(getattr(row, name), dtype=kind).reshape(-1, *shape) for row in rows], True, fill
        )

    return {
        "pixels": torch.stack(pages),
        "tokens": padded("tokens", torch.long, 0),
        "places": padded("places", torch.long, -1, 2),
        "wanted": padded("wanted", torch.long, UNSCORED),
        "spots": padded("spots", torch.float, -1, 4),
        "see_targets": padded("see_targets", torch.float, -1, 9),
    } | {name: padded(name, torch.float, -1, 5) for name in ("attention_targets", "beside", "above")}
