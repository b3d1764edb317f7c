"""Pages with their prompts and right answers, as tensors, and the loss on those."""

import math
import random
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from seetell.models.stnet.network import Memory, Network

UNSCORED = -100
GUIDED = 192  # tokens of a page at most, since each is scored against every cell
GUIDED_LAYERS = 2  # the last ones
Drill = tuple[Prompt, list[Piece]]


@dataclass
class Scene:
    """Polygons are in the image's pixels."""

    image: Image.Image
    drills: list[Drill]


@dataclass
class _Row:
    """One page's prompts and answers, end to end."""

    tokens: list[int] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    wanted: list[int] = field(default_factory=list)  # the token after each
    sights: list[list[float]] = field(default_factory=list)  # a <see>'s column, and its eight coordinates
    glances: list[list[float]] = field(default_factory=list)  # a column, where its next token is, and how nearly

    def add(self, drill: Drill, to_locations: Transform, vocabulary: Vocabulary, limit: int) -> None:
        """An answer that passes the limit is cut there, and so has no <end>."""
        prompt, pieces = drill
        tokens = vocabulary.prompt(prompt._replace(polygon=prompt.polygon and to_locations.polygon(prompt.polygon)))
        asked, start = len(tokens), len(self.tokens)
        for piece in pieces:
            tokens += vocabulary.opening(piece, first=len(tokens) == asked)
            text, column = vocabulary.encode(piece.text), start + len(tokens) - 1
            if (polygon := piece.polygon or prompt.polygon) and len(tokens) + len(text) < limit:
                if piece.mark == Mark.SEE and vocabulary.see:
                    self.sights.append([column, *to_locations(polygon).ravel().clip(0, LOCATIONS - 1)])
                self.glances += [[column + n, *at] for n, at in enumerate(_along(polygon, len(text), to_locations))]
            tokens += text
        tokens = [*tokens, vocabulary.token(Mark.END)][:limit]
        if len(tokens) > asked:
            self.tokens += tokens[:-1]
            self.places += [(start, at) for at in range(len(tokens) - 1)]
            self.wanted += [UNSCORED] * (asked - 1) + tokens[asked:]


def _along(polygon: Polygon, count: int, to_locations: Transform) -> list[list[float]]:
    """About where each of a line's tokens is printed: x, y, and the doubt of each. Nothing for text that wraps."""
    a, b, c, d = np.array(polygon)
    length, height = math.dist(a, b), math.dist(a, d)
    if not count or length < 0.2 * height * count or not height:
        return []
    shares = (np.arange(count)[:, None] + 0.5) / count
    centres = to_locations((a + d) / 2 + shares * (b + c - a - d) / 2)
    doubt = np.array([0.25 * height + 0.02 * length, 0.35 * height]) * to_locations.matrix.diagonal()[:2]
    return np.hstack([centres, np.broadcast_to(doubt.clip(min=5), centres.shape)]).tolist()


def collate(rng: random.Random, scenes: list[Scene], config: Config, vocabulary: Vocabulary) -> dict[str, Any]:
    """Each page is encoded once for its drills, of which it takes the first, up to about `max_tokens`."""
    rows, pages = [], []
    for scene in scenes:
        (pixels, to_locations), row = place(scene.image, config, rng), _Row()
        for drill in scene.drills:
            if len(row.tokens) < config.max_tokens:
                row.add(drill, to_locations, vocabulary, config.max_tokens)
        row.glances = rng.sample(row.glances, min(GUIDED, len(row.glances)))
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
        "sights": padded("sights", torch.float, -1, 9),
        "glances": padded("glances", torch.float, -1, 5),
    }


def losses(network: "Network", batch: dict[str, Any], see_weight: float, guide_weight: float) -> dict[str, Tensor]:
    memory = network.look(batch["pixels"])
    hidden, scored = network(batch["tokens"], batch["places"], memory), batch["wanted"] != UNSCORED
    lm = _mean(functional.cross_entropy(network.tell(hidden[scored]), batch["wanted"][scored], reduction="none"))  # (1)
    pages, slots = (batch["sights"][..., 0] >= 0).nonzero(as_tuple=True)
    columns, truth = batch["sights"][pages, slots].split([1, 8], 1)
    coordinates, logs = network.see(hidden[pages, columns[:, 0].long()])
    see = _mean((coordinates - truth).square())  # equation 5
    parts = {"loss": lm + see_weight * see, "lm": lm, "see": see}  # equation 6
    if guide_weight:
        # Equation 5 is content with any b that has the right mean, and is nearly flat within a line's height.
        near = (-0.125 * (torch.arange(LOCATIONS, device=logs.device) - truth[..., None]).square()).softmax(-1)
        parts["guide"] = _mean(-(near * logs).sum(-1)) + _glance_loss(memory, batch["glances"])
        parts["loss"] = parts["loss"] + guide_weight * parts["guide"]
    return parts


def _glance_loss(memory: "Memory", glances: Tensor) -> Tensor:
    """How far the first head of the last layers is from attending to the token that comes next.

    Finding this alignment unaided is what takes a small decoder longest.
    """
    columns, centres, doubts = glances.split([1, 2, 2], 2)
    near = -0.5 * ((memory.centres - centres[:, :, None]) / doubts[:, :, None]).square().sum(-1)
    misses = []
    for layer in list(memory.queries)[-GUIDED_LAYERS:]:
        queries, keys = memory.queries[layer][:, 0], memory.page[layer][0][:, 0]
        scores = (queries.take_along_dim(columns.long().clamp(min=0), 1) @ keys.mT).float() * keys.shape[-1] ** -0.5
        misses.append((scores.logsumexp(-1) - (scores + near).logsumexp(-1))[columns[..., 0] >= 0])
    return _mean(torch.cat(misses))


def _mean(values: Tensor) -> Tensor:
    """Zero for a batch that has none."""
    return values.sum() / max(1, values.numel())
