"""A small transformer over a document's tokens, whose attention knows how any two of them lie on the page."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seetell.core.result import DOCUMENT_TYPES
from seetell.models.pointer.classes import CLASSES
from seetell.models.pointer.features import BUCKETS, NUMBERS, OFFSETS, RELATIONS, SIDES, SPACINGS

WIDTH, HEADS, DEPTH, SPELLING, LINK = 128, 4, 4, 64, 32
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

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        """[tokens, WIDTH], [HEADS, tokens, tokens]"""
        q, k, v = self.qkv(self.before(x)).reshape(-1, 3, HEADS, WIDTH // HEADS).permute(1, 2, 0, 3).unbind()
        attention = (bias + (q * (WIDTH // HEADS) ** -0.5) @ k.transpose(1, 2)).softmax(2)
        x = x + self.out((attention @ v).transpose(0, 1).flatten(1))
        near = self.along(x[None, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).reshape(-1, WIDTH)
        return x + self.down(functional.relu(self.up(self.between(x + near))))


def _first_biases() -> Tensor:
    """Heads start out looking along the row, along the column, nearby, and at equal values: [HEADS, RELATIONS]."""
    offset, _, side, same = torch.unravel_index(torch.arange(RELATIONS), (OFFSETS, SPACINGS, SIDES, 2))
    apart, in_column = (offset - OFFSETS // 2).abs(), (side > 1) & (side < 5)
    return torch.stack([-4.0 * (apart > 0), 3.0 * in_column - 0.3 * apart, -0.9 * apart, 3.0 * same]) / BIAS_GAIN


class PointerNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spelling = nn.Embedding(BUCKETS, SPELLING, padding_idx=0)
        with torch.no_grad():
            self.spelling.weight *= 0.03
        self.embed = nn.Linear(SPELLING + NUMBERS, WIDTH)
        self.digest, self.context = nn.Linear(WIDTH, 64), nn.Linear(5 * 64, WIDTH)
        self.biases = nn.Parameter(_first_biases())
        self.blocks = nn.ModuleList(_Block() for _ in range(DEPTH))
        self.norm = nn.LayerNorm(WIDTH)
        self.class_head, self.type_head = nn.Linear(WIDTH, len(CLASSES)), nn.Linear(WIDTH, len(DOCUMENT_TYPES))
        self.link_head = nn.Linear(WIDTH, 2 * LINK + OFFSETS)

    def forward(self, *inputs: Tensor) -> Outputs:
        """`features.window_inputs` -> logits of each token's class, of two being one value or row, and of the type."""
        return self._rest(self.spelling(inputs[0]).sum(1), *inputs[1:])

    def together(self, documents: list[list[Tensor]]) -> list[Outputs]:
        """`forward` for each, with one look-up of spellings, whose gradient is as large as the whole table."""
        pieces = [inputs[0] for inputs in documents]
        spelled = self.spelling(torch.cat(pieces)).sum(1).split([len(some) for some in pieces])
        return [self._rest(spelling, *inputs[1:]) for spelling, inputs in zip(spelled, documents, strict=True)]

    def _rest(self, spelling: Tensor, numbers: Tensor, relations: Tensor, members: Tensor, around: Tensor) -> Outputs:
        x = self.embed(torch.cat([2 * spelling, numbers], 1))
        lines = members @ functional.relu(self.digest(x))
        x = x + self.context(functional.embedding(around, lines).flatten(1))
        bias = (BIAS_GAIN * self.biases).gather(1, relations.reshape(1, -1).expand(HEADS, -1))
        bias = bias.reshape(HEADS, relations.shape[0], -1)
        for block in self.blocks:
            x = block(x, bias)
        x = self.norm(x)
        query, key, by_offset = self.link_head(x).split([LINK, LINK, OFFSETS], 1)
        links = query @ key.T / LINK + by_offset.gather(1, relations // (RELATIONS // OFFSETS))
        return self.class_head(x), links + links.T, self.type_head(x.mean(0))
