"""An STNet on disk: a versioned config, safetensors, and the tokenizer if it has one."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from seetell.core.errors import UsageError
from seetell.models.stnet import FILE
from seetell.models.stnet.config import FORMAT, Config
from seetell.models.stnet.donut import donut_config, donut_weights
from seetell.models.stnet.tasks import TOKENIZER, Vocabulary

if TYPE_CHECKING:
    from seetell.models.stnet.network import Network

WEIGHTS = "stnet.safetensors"
ADDED = {"marks", "locations", "physical.weight", "physical.bias"}  # what Donut lacks


def read_config(folder: Path) -> Config:
    """Of an STNet or of a Donut."""
    if not (folder / FILE).exists():
        return donut_config(folder)
    try:
        facts = json.loads((folder / FILE).read_bytes())
        if facts["format"] <= FORMAT:
            return Config(**facts)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder / FILE} is damaged: {error}") from error
    raise UsageError(f"{folder} was written by a later seetell. Upgrade to use it.")


def read_network(folder: Path, config: Config) -> "Network":
    from seetell.models.stnet.network import Network  # timm and transformers take seconds to import

    network = Network(config)
    try:
        if (folder / FILE).exists():
            network.load_state_dict(load_file(folder / WEIGHTS))
        else:
            weights = donut_weights(folder)
            network.load_state_dict({n: v if n in ADDED else weights[n] for n, v in network.state_dict().items()})
    except (OSError, KeyError, RuntimeError, SafetensorError) as error:
        raise UsageError(f"The weights in {folder} are missing, damaged or not of its config: {error}") from error
    return network


def write(network: "Network", vocabulary: Vocabulary, folder: Path) -> None:
    kind = torch.float16 if network.config.stem == "reader" else torch.float32  # the small ones ship in a package
    weights = {n: v.detach().to("cpu", kind).contiguous() for n, v in network.state_dict().items()}
    save_file(weights, draft := folder / f"{WEIGHTS}.part")
    draft.replace(folder / WEIGHTS)
    if vocabulary.tokenizer:
        vocabulary.tokenizer.save(str(folder / TOKENIZER))
    (folder / FILE).write_text(network.config.model_dump_json(indent=2))
