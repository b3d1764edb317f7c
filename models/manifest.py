"""A model folder's `model.json`, which says what its weights mean, and the digest that identifies the model."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel

from seetell.core.errors import UsageError

FILE, FORMAT = "model.json", 1
MODEL_SUFFIXES = {".json", ".npz", ".onnx", ".safetensors"}
RUN_FILES = {"run.json", "training.safetensors"}  # training keeps these beside the model, and inference reads neither


class Manifest(BaseModel, frozen=True, extra="forbid"):
    """Inference decodes by these names, never by their order in the source code, which may have grown since."""

    format: int = FORMAT
    kind: str  # a key of `catalogue.KINDS`
    inputs: tuple[str, ...] = ()  # the network's input tensors
    classes: tuple[str, ...] = ()  # the rows of its main head
    alphabet: str = ""  # the same for a recogniser, with one character for each row
    types: tuple[str, ...] = ()  # the rows of its head for the document type
    names: dict[str, tuple[str, ...]] = {}  # any further named axis, such as the columns of one input
    sizes: dict[str, int] = {}  # what is needed to rebuild the network for training, such as its depth

    def write(self, folder: Path) -> None:
        unused = {name for name, value in self if not value}
        (folder / FILE).write_text(self.model_dump_json(indent=1, exclude=unused) + "\n", encoding="utf-8")


def find_manifest(folder: Path) -> Manifest | None:
    """None for a folder that seetell did not write, such as a Donut checkpoint."""
    path = folder / FILE
    if not path.is_file():
        from seetell.models.migration import manifest_of_first_release

        return manifest_of_first_release(folder)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return Manifest.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is damaged: {error}") from error
    raise UsageError(f"{folder} was written by a later seetell. Upgrade to use it.")


def read_manifest(folder: Path, kinds: str | Collection[str]) -> Manifest:
    """The manifest of a folder that must hold this kind of model, or one of these kinds."""
    wanted = [kinds] if isinstance(kinds, str) else list(kinds)
    manifest = find_manifest(folder)
    if manifest is None:
        raise UsageError(f"{folder} has no {FILE}, so it is not a model. Name the folder that training wrote.")
    if manifest.kind not in wanted:
        raise UsageError(f"{folder} holds a model of the kind {manifest.kind}, and {' or '.join(wanted)} is needed.")
    return manifest


def digest(folder: Path) -> str:
    """Six hex digits that change with any of the model's files: its weights, manifest, calibration or tokenizer."""
    summary = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in MODEL_SUFFIXES and path.name not in RUN_FILES and not path.name.startswith("."):
            with path.open("rb") as file:
                summary.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return summary.hexdigest()[:6]
