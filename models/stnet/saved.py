"""An STNet on disk: a versioned config, safetensors, and the tokenizer if it has one."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from seetell.core.errors import UsageError
from seetell.models.manifest import Manifest, find_manifest, read_manifest
from seetell.models.stnet.config import BYTES, FORMAT, SPOT_CLASSES, Config
from seetell.models.stnet.donut import donut_config, donut_weights
from seetell.models.stnet.tasks import TOKENIZER, Vocabulary, load_tokenizer
from seetell.models.training.growth import grow_head

if TYPE_CHECKING:
    from seetell.models.stnet.network import Network

FILE, WEIGHTS = "stnet.json", "stnet.safetensors"
ADDED = {"marks", "locations", "physical.weight", "physical.bias"}  # what Donut lacks
WORD_TABLES = {"decoder.embed_tokens.weight", "head.weight"}


def read_config(folder: Path) -> Config:
    """Of an STNet or of a Donut, with room for the byte tokens and for today's classes in an auxiliary head."""
    config = _stored_config(folder) if find_manifest(folder) else donut_config(folder)
    tokenizer = load_tokenizer(folder)
    words = max(config.words, tokenizer.get_vocab_size() + BYTES) if tokenizer else config.words
    return config.model_copy(update={"words": words, "spotted": config.spotted and BYTES + len(SPOT_CLASSES)})


def _stored_config(folder: Path) -> Config:
    read_manifest(folder, "stnet")
    try:
        facts = json.loads((folder / FILE).read_bytes())
        if facts["format"] <= FORMAT:
            return Config(**facts)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder / FILE} is damaged: {error}") from error
    raise UsageError(f"{folder} was written by a later seetell. Upgrade to use it.")


def read_network(folder: Path, config: Config) -> "Network":
    """The stored weights, grown to the sizes that `read_config` gave."""
    from seetell.models.stnet.network import Network  # timm and transformers take seconds to import

    network = Network(config)
    fresh = network.state_dict()
    try:
        if manifest := find_manifest(folder):
            weights, characters = load_file(folder / WEIGHTS), tuple(map(str, range(BYTES)))
            if config.spotted:
                grow_head(weights, "spot_head", characters + manifest.classes, characters + SPOT_CLASSES)
        else:
            weights = donut_weights(folder) | {name: fresh[name] for name in ADDED}
        for name in fresh.keys() & WORD_TABLES:  # a token at the mean is never the likeliest before it is trained
            table = weights[name]
            weights[name] = torch.cat([table, table.mean(0).expand(config.words - len(table), -1)])
        network.load_state_dict({name: weights[name] for name in fresh})
    except (OSError, KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise UsageError(f"The weights in {folder} are missing, damaged or not of its config: {error}") from error
    return network


def write(network: "Network", vocabulary: Vocabulary, folder: Path) -> None:
    Manifest(kind="stnet", inputs=("pixels", "prompt"), classes=SPOT_CLASSES).write(folder)
    kind = torch.float16 if network.config.stem == "reader" else torch.float32  # the small ones ship in a package
    weights = {n: v.detach().to("cpu", kind).contiguous() for n, v in network.state_dict().items()}
    save_file(weights, draft := folder / f"{WEIGHTS}.part")
    draft.replace(folder / WEIGHTS)
    if vocabulary.tokenizer:
        vocabulary.tokenizer.save(str(folder / TOKENIZER))
    (folder / FILE).write_text(network.config.model_dump_json(indent=2))
