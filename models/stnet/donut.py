"""A Donut checkpoint, as transformers saves one, in STNet's terms."""

import json
import re
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from seetell.core.errors import UsageError
from seetell.models.stnet.config import Config

WEIGHTS = "model.safetensors"
RENAMED = {
    r"^decoder\.model\.": "",
    r"^decoder\.lm_head": "head",
    r"embeddings\.patch_embeddings\.projection": "patches",
    r"embeddings\.norm": "norm",
    r"^encoder\.encoder\.layers": "encoder.stages",
    r"attention\.self\.": "attn.",
    r"attention\.output\.dense": "attn.proj",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
    r"layernorm_before": "norm1",
    r"layernorm_after": "norm2",
}


def donut_config(folder: Path) -> Config:
    try:
        saved = json.loads((folder / "config.json").read_bytes())
        swin, bart = saved["encoder"], saved["decoder"]
        kinds = swin["model_type"], bart["model_type"]
    except (OSError, ValueError, KeyError) as error:
        raise UsageError(f"{folder} holds neither an STNet nor a Donut.") from error
    if kinds != ("donut-swin", "mbart") or swin["embed_dim"] << (len(swin["depths"]) - 1) != bart["d_model"]:
        raise UsageError(f"{folder} is no Donut: that has a Swin encoder and an mBART decoder of the same width.")
    if not (folder / WEIGHTS).exists():
        raise UsageError(
            f"{folder} has no {WEIGHTS}, and seetell loads no pickle. If you trust the checkpoint, load it with "
            "transformers, save the model and its tokenizer with save_pretrained, and name that folder."
        )
    with safe_open(folder / WEIGHTS, "pt") as file:
        head, words = "decoder.lm_head.weight", "decoder.model.decoder.embed_tokens.weight"
        tied = head not in file.keys() or file.get_tensor(head).equal(file.get_tensor(words))  # noqa: SIM118
    side = swin["image_size"]
    return Config(
        frame=(side, side) if isinstance(side, int) else side, patch=swin["patch_size"], embed=swin["embed_dim"],
        depths=swin["depths"], swin_heads=swin["num_heads"], window=(swin["window_size"],) * 2,
        layers=bart["decoder_layers"], heads=bart["decoder_attention_heads"], ffn=bart["decoder_ffn_dim"],
        words=bart["vocab_size"], tied=tied, scale_embedding=bart["scale_embedding"],
        max_tokens=bart["max_position_embeddings"],
    )  # fmt: skip


def donut_weights(folder: Path) -> dict[str, Tensor]:
    weights = {}
    for name, value in load_file(folder / WEIGHTS).items():
        for old, new in RENAMED.items():
            name = re.sub(old, new, name)
        # Donut merges patches at the end of a stage, and timm at the start of the next.
        weights[re.sub(r"(\d+)(?=\.downsample)", lambda stage: str(int(stage[1]) + 1), name)] = value
    for name in [name for name in weights if ".query." in name]:
        parts = [weights.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        weights[name.replace("query", "qkv")] = torch.cat(parts)
    return weights
