"""STNet's network: the encoder, Donut's text decoder, and the physical decoder."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import MBartConfig
from transformers.models.mbart.modeling_mbart import MBartDecoder

from seetell.models.stnet.config import LOCATIONS, Config
from seetell.models.stnet.encoder import Encoder, sinusoids
from seetell.models.stnet.tasks import Mark
from seetell.models.training import layers


@dataclass
class Memory:
    """What the decoder keeps of a batch of pages, and of the tokens so far."""

    z: Tensor  # [pages, rows, columns, D]
    page: list[tuple[Tensor, Tensor]]  # each layer's keys and values of Z, [pages, heads, cells, size]
    centres: Tensor  # [cells, 2], in locations
    past: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)  # each layer's, of the tokens
    places: Tensor | None = None  # [pages, tokens, 2]
    queries: dict[int, Tensor] = field(default_factory=dict)  # each layer's last, to the page


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.encoder = Encoder(config)
        sizes = MBartConfig(
            vocab_size=config.words, d_model=width, decoder_layers=config.layers, decoder_attention_heads=config.heads,
            decoder_ffn_dim=config.ffn, max_position_embeddings=config.max_tokens, init_std=0.6 * width**-0.5,
            scale_embedding=config.scale_embedding,
        )  # fmt: skip
        self.decoder = MBartDecoder(sizes)
        self.head = None if config.tied else nn.Linear(width, config.words, bias=False)
        self.marks = nn.Parameter(torch.randn(len(Mark), width) * sizes.init_std)
        # Loc starts smooth, so that what is learned of a place serves its neighbours. A small model keeps it so.
        locations = sinusoids(torch.arange(LOCATIONS), width // 2).repeat(1, 2) * width**-0.5
        self.locations = nn.Parameter(locations, requires_grad=config.stem != "reader")
        self.physical = nn.Linear(width, 8 * width)
        self.spot_head = nn.Linear(width, config.spotted) if config.spotted else None
        with torch.no_grad():
            self.decoder.embed_positions.weight.copy_(0.6 * sinusoids(torch.arange(config.max_tokens + 2), width, 4))

    def look(self, pixels: Tensor) -> Memory:
        """Encode pages, once for all of their prompts."""
        z, centres = self.encoder(pixels)
        page = [self._keys_and_values(layer.encoder_attn, z.flatten(1, 2)) for layer in self.decoder.layers]
        return Memory(z, page, centres)

    def forward(self, tokens: Tensor, places: Tensor, memory: Memory) -> Tensor:
        """Further tokens [pages, count] -> their hidden states H [pages, count, D].

        All of a page's prompts share its row. `places` [pages, count, 2] has each token's prompt and its position
        in that, and a token sees only the earlier ones of its own prompt. This walks mBART's layers itself, because
        their own `forward` would need a copy of the page's keys and values for each prompt.
        """
        decoder = self.decoder
        memory.places = known = places if memory.places is None else torch.cat([memory.places, places], 1)
        seen = (places[:, :, None, 0] == known[:, None, :, 0]) & (places[:, :, None, 1] >= known[:, None, :, 1])
        x = self._embedded(tokens) + functional.embedding(
            places[..., 1] + decoder.embed_positions.offset, decoder.embed_positions.weight
        )
        x = self._dropped(decoder.layernorm_embedding(x))
        for number, layer in enumerate(decoder.layers):
            normed = layer.self_attn_layer_norm(x)
            keys, values = self._keys_and_values(layer.self_attn, normed)
            if past := memory.past.get(number):
                keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
            memory.past[number] = keys, values
            queries = self._split(layer.self_attn.q_proj(normed))
            x = x + self._attended(layer.self_attn, queries, keys, values, seen[:, None])
            memory.queries[number] = self._split(layer.encoder_attn.q_proj(layer.encoder_attn_layer_norm(x)))
            x = x + self._attended(layer.encoder_attn, memory.queries[number], *memory.page[number])
            x = x + self._dropped(layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(x)))))
        return decoder.layer_norm(x)

    def tell(self, hidden: Tensor) -> Tensor:
        """[..., D] -> logits of the next word or mark."""
        words = (self.head or self.decoder.embed_tokens).weight
        return torch.cat([functional.linear(hidden, words), functional.linear(hidden, self.marks)], -1).float()

    def see(self, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """States of <see> [..., D] -> coordinates [..., 8], and log b [..., 8, LOCATIONS]."""
        with torch.autocast(hidden.device.type, enabled=False):  # bfloat16 cannot count to 999
            queries = self.physical(hidden.float()).unflatten(-1, (8, self.config.width))  # equation 2
            logs = (queries @ self.locations.T).log_softmax(-1)  # equation 3
            return logs.exp() @ torch.arange(float(LOCATIONS), device=hidden.device), logs  # equation 4

    def _embedded(self, tokens: Tensor) -> Tensor:
        table, words = self.decoder.embed_tokens, self.config.words
        added = functional.embedding((tokens - words).clamp(min=0), torch.cat([self.marks, self.locations]))
        return table(tokens.clamp(max=words - 1)).where(tokens[..., None] < words, added * table.embed_scale)

    def _split(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.config.heads, -1)).transpose(1, 2)

    def _keys_and_values(self, attention: nn.Module, x: Tensor) -> tuple[Tensor, Tensor]:
        return self._split(attention.k_proj(x)).contiguous(), self._split(attention.v_proj(x)).contiguous()

    def _attended(self, attention: nn.Module, *arguments: Tensor) -> Tensor:
        mixed = layers.attention(*arguments)
        return self._dropped(attention.out_proj(mixed.transpose(1, 2).flatten(2)))

    def _dropped(self, x: Tensor) -> Tensor:
        return functional.dropout(x, self.config.dropout, self.training)
