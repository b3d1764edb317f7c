"""A small transformer over a document's tokens, whose attention knows how any two of them lie on the page."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.models.manifest import Manifest
from seetell.models.pointer.features import BUCKETS, NUMBERS, OFFSETS, RELATIONS, SIDES, SPACINGS
from seetell.models.word_vectors import DIMENSIONS

HEAD_WIDTH, SPELLING, LINK = 32, 64, 32
BIAS_GAIN = 4.0  # the relations' biases must reach several units within a short training
DROPOUT = 0.1  # of whole tokens' updates in a block


class Outputs(NamedTuple):
    """Logits. `together` gives each a first axis of documents."""

    classes: Tensor  # [tokens, classes]
    links: Tensor  # [tokens, tokens]: whether two tokens are of one value or row
    type: Tensor  # [types]
    picks: Tensor  # [tokens, fields]: against all other tokens, and against 0 for "not printed"
    spans: Tensor  # [tokens, span parts]: see `spans.span_logits`


class _Block(nn.Module):
    """It starts as the identity, so a trained network can be given more of them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.along = nn.Conv2d(width, width, (1, 5), padding=(0, 2), groups=width)
        self.before, self.between = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 3 * width), nn.Linear(3 * width, width)
        for layer in self.out, self.down:
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, x: Tensor, bias: Tensor, present: Tensor | None) -> Tensor:
        """[documents, tokens, width], [documents, heads, tokens, tokens], [documents, tokens, 1]"""
        q, k, v = self.qkv(self.before(x)).reshape(x.shape[0], -1, 3, self.heads, HEAD_WIDTH).permute(2, 0, 3, 1, 4)
        attention = (bias + (q * HEAD_WIDTH**-0.5) @ k.transpose(2, 3)).softmax(3)
        x = x + self._dropped(self.out((attention @ v).transpose(1, 2).flatten(2)))
        near = self.along((x if present is None else x * present)[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return x + self._dropped(self.down(functional.relu(self.up(self.between(x + near[:, 0])))))

    def _dropped(self, update: Tensor) -> Tensor:
        return update * functional.dropout(torch.ones_like(update[..., :1]), DROPOUT) if self.training else update


def _first_biases(heads: int) -> Tensor:
    """Heads start out looking along the row, along the column, nearby, and at equal values: [heads, RELATIONS]."""
    offset, _, side, same = torch.unravel_index(torch.arange(RELATIONS), (OFFSETS, SPACINGS, SIDES, 2))
    apart, in_column = (offset - OFFSETS // 2).abs(), (side > 1) & (side < 5)
    kinds = torch.stack([-4.0 * (apart > 0), 3.0 * in_column - 0.3 * apart, -0.9 * apart, 3.0 * same]) / BIAS_GAIN
    return kinds[torch.arange(heads) % len(kinds)]


class PointerNetwork(nn.Module):
    def __init__(self, manifest: Manifest) -> None:
        super().__init__()
        width, names = manifest.sizes["width"], manifest.names
        self.spelling = nn.Embedding(BUCKETS, SPELLING, padding_idx=0)
        self.embed, self.embed_clues = nn.Linear(SPELLING + NUMBERS, width), nn.Linear(len(names["clues"]), width)
        self.embed_meaning = nn.Linear(DIMENSIONS, width)
        self.digest, self.context = nn.Linear(width, 64), nn.Linear(5 * 64, width)
        self.biases = nn.Parameter(_first_biases(width // HEAD_WIDTH))
        self.blocks = nn.ModuleList(_Block(width) for _ in range(manifest.sizes["depth"]))
        self.norm = nn.LayerNorm(width)
        self.class_head, self.link_head = nn.Linear(width, len(manifest.classes)), nn.Linear(width, 2 * LINK + OFFSETS)
        self.type_pool_head, self.type_head = nn.Linear(width, 1), nn.Linear(width, len(manifest.types))
        self.pick_head, self.span_head = nn.Linear(width, len(names["picks"])), nn.Linear(width, len(names["spans"]))
        with torch.no_grad():
            self.spelling.weight *= 0.03
            # These have no effect at first, so weights that lack them start out as they were.
            for layer in self.embed_clues, self.embed_meaning, self.type_pool_head, self.span_head:
                layer.weight.zero_()
                layer.bias.zero_()
            self.pick_head.bias -= 5

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """One document's `features.window_inputs` -> its `Outputs`."""
        return tuple(output[0] for output in self.together(*(each[None] for each in inputs)))

    def together(
        self, pieces: Tensor, numbers: Tensor, relations: Tensor, members: Tensor, around: Tensor, clues: Tensor,
        meanings: Tensor, present: Tensor | None = None,
    ) -> Outputs:  # fmt: skip
        """Several documents. `present` [documents, tokens, 1] is false where they are padded."""
        count, tokens, heads = relations.shape[0], relations.shape[1], len(self.biases)
        x = self.embed(torch.cat([2 * self.spelling(pieces).sum(2), numbers], 2))
        x = x + self.embed_clues(2 * clues) + self.embed_meaning(4 * meanings)
        lines = members @ functional.relu(self.digest(x))
        around = around + lines.shape[1] * torch.arange(count, device=x.device)[:, None, None]
        x = x + self.context(functional.embedding(around, lines.flatten(0, 1)).flatten(2))
        table = (BIAS_GAIN * self.biases).expand(count, -1, -1)
        bias = table.gather(2, relations.reshape(count, 1, -1).expand(-1, heads, -1)).reshape(count, heads, tokens, -1)
        if present is not None:
            bias = bias.to(x.dtype).masked_fill(~present[:, None, None, :, 0], -1e4)
        for block in self.blocks:
            x = block(x.float(), bias, present)
        x = self.norm(x)
        query, key, by_offset = self.link_head(x).split([LINK, LINK, OFFSETS], 2)
        links = query @ key.transpose(1, 2) / LINK + by_offset.gather(2, relations // (RELATIONS // OFFSETS))
        # A title is one token among hundreds, so the type goes by a weighted mean.
        attention = self.type_pool_head(x).float()
        whole = (x * (attention if present is None else attention.masked_fill(~present, -1e4)).softmax(1)).sum(1)
        return Outputs(
            self.class_head(x), links + links.transpose(1, 2), self.type_head(whole), self.pick_head(x),
            self.span_head(x),
        )  # fmt: skip
