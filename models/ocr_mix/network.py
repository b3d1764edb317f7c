"""Pix2Struct, with the OCR text fused in between its encoder and its decoder."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Pix2StructConfig, Pix2StructForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput

from seetell.models.ocr_mix.config import Config

# Where each head first looks, in line heights from its token: on it, under it, over it, and before it.
GAZES = [(0.0, 0.0), (0.0, 0.6), (0.0, -0.6), (-1.4, 0.0)]


class Fused(NamedTuple):
    features: Tensor  # [batch, length, width]
    mask: Tensor  # [batch, length]
    marked: Tensor | None = None  # logits [batch, tokens], with `layout`

    def for_decoder(self) -> dict[str, Any]:
        return {"encoder_outputs": BaseModelOutput(self.features), "attention_mask": self.mask}


class CrossAttention(nn.Module):
    """Equations 3 and 5."""

    def __init__(self, width: int, heads: int, config: Config) -> None:
        super().__init__()
        self.heads, self.residual = heads, config.residual
        self.norm = nn.LayerNorm(width) if config.residual else nn.Identity()
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        if config.is_aligned:
            self.gaze = nn.Parameter(torch.tensor((GAZES * heads)[:heads]))
            self.focus = nn.Parameter(torch.tensor([[0.0, 1.7]] * heads))  # log precision, across and down

    def forward(self, x: Tensor, source: Tensor, mask: Tensor, offsets: Tensor | None) -> Tensor:
        """`offsets` [batch, tokens, patches, 4] are dx, dy and their squares from each token to each patch."""
        query, key, value = (
            layer(inputs).unflatten(2, (self.heads, -1)).transpose(1, 2)
            for layer, inputs in ((self.query, self.norm(x)), (self.key, source), (self.value, source))
        )
        bias = torch.where(mask, 0.0, -1e4)[:, None, None]
        if offsets is not None:  # a Gaussian about each head's gaze, less its constant
            precision = self.focus.exp()
            with torch.autocast(x.device.type, enabled=False):
                bias = bias + (offsets @ torch.cat([2 * precision * self.gaze, -precision], 1).T).permute(0, 3, 1, 2)
        mixed = functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))
        return self.out(mixed.transpose(1, 2).flatten(2)) + (x if self.residual else 0)


class TokenContext(nn.Module):
    """Part of `layout`: carries a mark along the text, as from a star to the end of its paragraph."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.steps, self.before = nn.Linear(5, width), nn.Linear(width, width)
        self.norm, self.along = nn.LayerNorm(width), nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.out, self.head = nn.Linear(width, width), nn.Linear(width, 1)

    def forward(self, fused: Tensor, text: Tensor, places: Tensor, mask: Tensor) -> Fused:
        x, y, across, down = places.unbind(2)
        left = (x - x.masked_fill(~mask, 1e4).amin(1, keepdim=True)) / across
        dx, dy = x.diff(prepend=x[:, :1]) / across, y.diff(prepend=y[:, :1]) / down
        steps = torch.stack(
            [left.clamp(max=4) / 2, dx.clamp(-3, 3), dy.clamp(0, 1), (dy - 1.5).clamp(-0.5, 2), left / 15], 2
        )
        context = self.along(self.norm(fused + self.steps(steps)) * mask[..., None])[0]
        previous = self.before(functional.pad(text, (0, 0, 1, -1)))  # by which the decoder finds its place
        return Fused(text + previous + 3 * self.out(context), mask, 3 * self.head(context).squeeze(2))


class OcrMix(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        # Copies, because transformers writes into them.
        whole = Pix2StructConfig(text_config=dict(config.decoder), vision_config=dict(config.vision))
        self.pix2struct = Pix2StructForConditionalGeneration(whole)
        decoder, seen = whole.text_config, whole.vision_config.hidden_size
        width = decoder.hidden_size
        self.from_image = nn.Identity() if seen == width else nn.Linear(seen, width)
        if config.text_encoder == "none":
            return
        if config.text_encoder == "embedding":
            self.words = nn.Embedding(decoder.vocab_size, width)
            # Attention takes no notice of order, so something must tell it.
            self.positions = None if config.is_aligned else nn.Embedding(config.tokens, width)
            if config.one_table:
                self.words = self.pix2struct.decoder.embed_tokens
                self.pix2struct.decoder.lm_head.weight = self.words.weight
        else:
            self.language = _language_model(config, decoder)
            self.from_text = nn.Linear(self.language.config.hidden_size, width)
        self.fusion = nn.ModuleList(CrossAttention(width, decoder.num_heads, config) for _ in range(config.layers))
        if not config.layers:
            self.concatenated = nn.Linear(width, width)
        if config.is_aligned:
            self.sequel = TokenContext(width)

    def _text(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Equation 1."""
        if self.config.text_encoder != "embedding":
            return self.from_text(self.language(input_ids=tokens, attention_mask=mask).last_hidden_state)
        text = self.words(tokens) * (self.words.embedding_dim**0.5 if self.config.one_table else 1)
        return text if self.positions is None else text + self.positions.weight[: tokens.shape[1]]

    def fuse(self, batch: dict[str, Any]) -> Fused:
        patches, config = batch["patches"], self.config
        seen, read = patches[..., 0] > 0, batch["read"]  # which patches and tokens are no padding
        image = self.from_image(self.pix2struct.encoder(patches, seen).last_hidden_state)  # equation 2
        if config.text_encoder == "none":
            return Fused(image, seen)
        text = self._text(batch["tokens"], read)
        if not config.layers:
            return Fused(self.concatenated(torch.cat([text, image], 1)), torch.cat([read, seen], 1))
        (x, mask), source = ((text, read), (image, seen)) if config.query == "text" else ((image, seen), (text, read))
        offsets = None
        if config.is_aligned:
            places = batch["places"][:, :, None]
            offsets = ((patches[:, None, :, [1, 0]] - 0.5 - places[..., :2]) / places[..., 2:]).clamp(-6, 6)
            offsets = torch.cat([offsets, offsets.square()], 3)
        for layer in self.fusion:
            x = layer(x, *source, offsets)
        return self.sequel(x, text, batch["places"], read) if config.is_aligned else Fused(x, mask)

    def forward(self, batch: dict[str, Any]) -> tuple[Tensor, Fused]:
        """Equation 6: logits [batch, length, vocabulary] for `batch["answer"]`, which is padded with -100."""
        fused = self.fuse(batch)
        written = functional.pad(batch["answer"].clamp(min=0), (1, -1))
        return self.pix2struct(decoder_input_ids=written, use_cache=False, **fused.for_decoder()).logits, fused


def _language_model(config: Config, decoder: Any) -> nn.Module:
    """A pretrained model's shape where the config holds one, and otherwise the decoder's."""
    from transformers import BertConfig, BertModel, T5Config, T5EncoderModel

    sizes = {
        "vocab_size": decoder.vocab_size, "hidden_size": decoder.hidden_size,
        "num_hidden_layers": decoder.num_layers, "num_attention_heads": decoder.num_heads,
    }  # fmt: skip
    if config.text_encoder == "bert":
        own = sizes | {"intermediate_size": decoder.d_ff, "max_position_embeddings": config.tokens}
        return BertModel(BertConfig(**config.text_config or own), add_pooling_layer=False)
    return T5EncoderModel(T5Config(**config.text_config or sizes | {"d_ff": decoder.d_ff, "d_kv": decoder.d_kv}))
