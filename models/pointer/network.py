"""A small transformer over a document's tokens, whose attention knows how any two of them lie on the page."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.core.schema import DOCUMENT_TYPES
from seetell.models.pointer.classes import CLASSES
from seetell.models.pointer.features import BUCKETS, NUMBERS, OFFSETS, RELATIONS, SIDES, SPACINGS

WIDTH, HEADS, SPELLING, LINK = 128, 4, 64, 32
BIAS_GAIN = 4.0  # the relations' biases must reach several units within a short training
Outputs = tuple[Tensor, Tensor, Tensor]


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.along = nn.Conv2d(WIDTH, WIDTH, (1, 5), padding=(0, 2), groups=WIDTH)
        self.before, self.between = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.out = nn.Linear(WIDTH, 3 * WIDTH, bias=False), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(3 * WIDTH, WIDTH)
        for layer in self.out, self.down:
            nn.init.zeros_(layer.weight)

    def forward(self, x: Tensor, bias: Tensor, present: Tensor | None) -> Tensor:
        """[documents, tokens, WIDTH], [documents, HEADS, tokens, tokens], [documents, tokens, 1]"""
        q, k, v = (
            self.qkv(self.before(x)).reshape(x.shape[0], -1, 3, HEADS, WIDTH // HEADS).permute(2, 0, 3, 1, 4).unbind()
        )
        attention = (bias + (q * (WIDTH // HEADS) ** -0.5) @ k.transpose(2, 3)).softmax(3)
        x = x + self.out((attention @ v).transpose(1, 2).flatten(2))
        near = self.along((x if present is None else x * present)[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return x + self.down(functional.relu(self.up(self.between(x + near[:, 0]))))


def _first_biases() -> Tensor:
    """Heads start out looking along the row, along the column, nearby, and at equal values: [HEADS, RELATIONS]."""
    offset, _, side, same = torch.unravel_index(torch.arange(RELATIONS), (OFFSETS, SPACINGS, SIDES, 2))
    apart, in_column = (offset - OFFSETS // 2).abs(), (side > 1) & (side < 5)
    return torch.stack([-4.0 * (apart > 0), 3.0 * in_column - 0.3 * apart, -0.9 * apart, 3.0 * same]) / BIAS_GAIN


class PointerNetwork(nn.Module):
    def __init__(self, depth: int) -> None:
        super().__init__()
        self.spelling = nn.Embedding(BUCKETS, SPELLING, padding_idx=0)
        with torch.no_grad():
            self.spelling.weight *= 0.03
        self.embed = nn.Linear(SPELLING + NUMBERS, WIDTH)
        self.digest, self.context = nn.Linear(WIDTH, 64), nn.Linear(5 * 64, WIDTH)
        self.biases = nn.Parameter(_first_biases())
        self.blocks = nn.ModuleList(_Block() for _ in range(depth))
        self.norm = nn.LayerNorm(WIDTH)
        self.class_head, self.type_head = nn.Linear(WIDTH, len(CLASSES)), nn.Linear(WIDTH, len(DOCUMENT_TYPES))
        self.link_head = nn.Linear(WIDTH, 2 * LINK + OFFSETS)

    def forward(self, *inputs: Tensor) -> Outputs:
        """`features.window_inputs` -> logits of each token's class, of two being one value or row, and of the type."""
        classes, links, kind = self.together(*(each[None] for each in inputs))
        return classes[0], links[0], kind[0]

    def together(
        self, pieces: Tensor, numbers: Tensor, relations: Tensor, members: Tensor, around: Tensor,
        present: Tensor | None = None,
    ) -> Outputs:  # fmt: skip
        """`forward` for several documents. `present` [documents, tokens, 1] is false where they are padded."""
        count, tokens = relations.shape[0], relations.shape[1]
        x = self.embed(torch.cat([2 * self.spelling(pieces).sum(2), numbers], 2))
        lines = members @ functional.relu(self.digest(x))
        around = around + lines.shape[1] * torch.arange(count, device=x.device)[:, None, None]
        x = x + self.context(functional.embedding(around, lines.flatten(0, 1)).flatten(2))
        table = (BIAS_GAIN * self.biases).expand(count, -1, -1)
        bias = table.gather(2, relations.reshape(count, 1, -1).expand(-1, HEADS, -1)).reshape(count, HEADS, tokens, -1)
        if present is not None:
            bias = bias.to(x.dtype).masked_fill(~present[:, None, None, :, 0], -1e4)
        for block in self.blocks:
            x = block(x.float(), bias, present)
        x = self.norm(x)
        query, key, by_offset = self.link_head(x).split([LINK, LINK, OFFSETS], 2)
        links = query @ key.transpose(1, 2) / LINK + by_offset.gather(2, relations // (RELATIONS // OFFSETS))
        whole = x.mean(1) if present is None else (x * present).sum(1) / present.sum(1)
        return self.class_head(x), links + links.transpose(1, 2), self.type_head(whole)
