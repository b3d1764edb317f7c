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
GUIDED = 256  # tokens of a page at most, since each is scored against every cell
Drill = tuple[Prompt, list[Piece]]


@dataclass
class Scene:
    """Polygons are in the image's pixels."""

    image: Image.Image
    drills: list[Drill]
    # Printed characters, where they are known: x, y, the character's last byte, and what the pointer would call it.
    spots: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))


@dataclass
class _Row:
    """One page's prompts and answers, end to end."""

    tokens: list[int] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    wanted: list[int] = field(default_factory=list)  # the token after each
    sights: list[list[float]] = field(default_factory=list)  # a <see>'s column, and its eight coordinates
    glances: list[list[float]] = field(default_factory=list)  # a column, where its next token is, and how nearly
    beside: list[list[float]] = field(default_factory=list)  # likewise, for a question's clues
    above: list[list[float]] = field(default_factory=list)
    spots: list[list[float]] = field(default_factory=list)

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
                glances = [[column + n, *at] for n, at in enumerate(_along(polygon, len(text), to_locations))]
                self.glances += glances + 3 * glances[:1]  # finding a value is harder than following it
            tokens += text
        tokens = [*tokens, vocabulary.token(Mark.END)][:limit]
        if len(tokens) > asked:
            for found, clue in zip((self.beside, self.above), prompt.clues, strict=True):
                found += [[start + asked - 1, *at] for at in (_along(clue, 1, to_locations) if clue else [])]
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
    doubt = (
        np.array([0.25 * height + max(0.02, 0.2 / count) * length, 0.35 * height]) * to_locations.matrix.diagonal()[:2]
    )
    return np.hstack([centres, np.broadcast_to(doubt.clip(min=5), centres.shape)]).tolist()


def collate(rng: random.Random, scenes: list[Scene], config: Config, vocabulary: Vocabulary) -> dict[str, Any]:
    """Each page is encoded once for its drills, of which it takes the first, up to `max_tokens`."""
    rows, pages = [], []
    for scene in scenes:
        (pixels, to_locations), row = place(scene.image, config, rng), _Row()
        for drill in scene.drills:
            row.add(drill, to_locations, vocabulary, config.max_tokens - len(row.tokens))
        row.glances = rng.sample(row.glances, min(GUIDED, len(row.glances)))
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
        "sights": padded("sights", torch.float, -1, 9),
    } | {name: padded(name, torch.float, -1, 5) for name in ("glances", "beside", "above")}


def losses(network: "Network", batch: dict[str, Any], see_weight: float, guide_weight: float) -> dict[str, Tensor]:
    memory = network.look(batch["pixels"])
    hidden, wanted = network(batch["tokens"], batch["places"], memory), batch["wanted"].flatten()
    lm = functional.cross_entropy(network.tell(hidden).flatten(0, 1), wanted, ignore_index=UNSCORED, reduction="none")
    columns, truth = batch["sights"].split([1, 8], 2)
    coordinates, logs = network.see(hidden.take_along_dim(columns.long().clamp(min=0), 1))
    parts = {"lm": _mean(lm, wanted != UNSCORED)}  # equation 1
    parts["see"] = _mean((coordinates - truth).square(), columns >= 0)  # equation 5
    parts["loss"] = parts["lm"] + see_weight * parts["see"]  # equation 6
    if guide_weight:
        # Equation 5 is content with any b that has the right mean, and is nearly flat within a line's height.
        near = (-0.125 * (torch.arange(LOCATIONS, device=logs.device) - truth[..., None]).square()).softmax(-1)
        layers = list(memory.queries)
        parts["guide"] = _mean(-(near * logs).sum(-1), columns >= 0) + _glance_loss(
            memory, batch["glances"], layers[-2:], 0
        )
        middle = [layers[(len(layers) - 1) // 2]]
        parts["clues"] = sum(_glance_loss(memory, batch[name], middle, n) for n, name in enumerate(("beside", "above")))
        parts["spots"] = _spot_loss(network, memory, batch["spots"])
        parts["loss"] = parts["loss"] + guide_weight * (parts["guide"] + 0.5 * parts["clues"] + parts["spots"])
    return parts


def _spot_loss(network: "Network", memory: "Memory", spots: Tensor) -> Tensor:
    """How far Z is from telling, at each printed character, which it is and of what field or caption."""
    if network.spot_head is None or not spots.numel():
        return spots.new_zeros(())
    grid = spots[:, None, :, :2] / (memory.centres[0] + memory.centres[-1]) * 2 - 1
    z = functional.grid_sample(memory.z.permute(0, 3, 1, 2), grid, align_corners=False)[:, :, 0].mT
    scores, wanted = network.spot_head(z).float().tensor_split([256], 2), spots[..., 2:].long().clamp(min=0)
    letter, name = (-part.log_softmax(2).gather(2, wanted[..., n : n + 1]) for n, part in enumerate(scores))
    return _mean(letter + 3 * name, spots[..., 2:3] >= 0)


def _glance_loss(memory: "Memory", glances: Tensor, layers: list[int], head: int) -> Tensor:
    """How far that head of those layers is from attending where it should.

    Finding this alignment unaided is what takes a small decoder longest.
    """
    columns, centres, doubts = glances.split([1, 2, 2], 2)
    near = -0.5 * ((memory.centres - centres[:, :, None]) / doubts[:, :, None]).square().sum(-1)
    misses = []
    for layer in layers:
        queries, keys = memory.queries[layer][:, head], memory.page[layer][0][:, head]
        scores = (queries.take_along_dim(columns.long().clamp(min=0), 1) @ keys.mT).float() * keys.shape[-1] ** -0.5
        misses.append(scores.logsumexp(-1) - (scores + near).logsumexp(-1))
    return _mean(torch.stack(misses, 2), columns >= 0)


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    """Zero for a batch that has none."""
    return values.where(counted, 0).sum() / counted.expand_as(values).sum().clamp(min=1)
