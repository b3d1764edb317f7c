"""How OCR-Mix learns."""

import math
import random
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import pydantic
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from seetell.core.errors import UsageError
from seetell.core.marks import Mark
from seetell.core.marks.flow import Flow
from seetell.core.marks.scores import scores
from seetell.core.text import Line
from seetell.datasets.haur.editions import plain_page, short_page
from seetell.datasets.haur.novels import Split
from seetell.datasets.haur.pages import MarkedPage
from seetell.models.manifest import find_manifest
from seetell.models.ocr_mix import ocr_mix
from seetell.models.ocr_mix.config import CONFIGS, Config
from seetell.models.ocr_mix.examples import GeneratedPages, StoredPages
from seetell.models.ocr_mix.inputs import Inputs, collate, learn_tokenizer
from seetell.models.ocr_mix.network import OcrMix
from seetell.models.ocr_mix.windows import marks_within
from seetell.models.runtime import locate
from seetell.models.training.recipe import Recipe, Request, Schedule

WINDOWS = 3  # with a mark that are taken from one long page, at most


class Cosine(Schedule):
    def rate_at(self, step: int) -> float:
        return self.rate * (1 + math.cos(math.pi * step / self.steps)) / 2


class Preset(NamedTuple):
    batch: int  # windows
    held_out: int  # windows to validate on
    schedule: Schedule


class OcrMixRecipe(Recipe):
    """Data: `haur5` (from jobs/synthesize.py) with `ocr` (from jobs/ocr.py on it), or else `novels`.

    `init` is a Pix2Struct or an OCR-Mix. The option `text_init` is a pretrained BERT or T5; the others are `Config`'s.
    """

    presets: ClassVar = {
        # 50 epochs of 30,162 pages. The paper names no batch size.
        "paper": Preset(
            1, 500, Cosine(188_500, 1e-5, optimiser="adamw", weight_decay=0.01, accumulate=8, save_every=3770)
        ),
        "compact": Preset(12, 96, Schedule(steps=4500, rate=5e-3, warmup=30, decay=0.5, save_every=750)),
        "debug": Preset(2, 2, Schedule(steps=4, rate=3e-3, warmup=1, save_every=2)),
    }
    formats = ("haur5", "ocr", "novels")
    option_names = ("text_encoder", "text_init", "layers", "query", "residual", "layout", "verbatim")
    best_by = "anls"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.batch_size, self.held_out, self.schedule = self.presets[request.preset]
        self.options, data = dict(request.options), request.data
        self.text_init = self.options.pop("text_init", None)
        kind = self._configured(CONFIGS[request.preset]).text_encoder
        if self.text_init and kind not in ("bert", "t5"):
            raise UsageError("text_init needs text_encoder=bert or text_encoder=t5.")
        if "haur5" not in data and "novels" not in data:
            raise UsageError("OCR-Mix learns from --data haur5=FOLDER or --data novels=FOLDER.")
        edition = short_page if request.preset == "debug" else plain_page
        self.source = (
            StoredPages(data["haur5"], data.get("ocr")) if "haur5" in data else GeneratedPages(data["novels"], edition)
        )

    def _configured(self, config: Config, **changes: Any) -> Config:
        try:
            return Config.model_validate(config.model_dump() | self.options | changes)
        except pydantic.ValidationError as error:
            raise UsageError(f"The option {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from error

    @cached_property
    def start(self) -> Path | None:
        return locate(self.request.init) if self.request.init else None

    @cached_property
    def inputs(self) -> Inputs:
        from transformers import AutoConfig, Pix2StructTextConfig

        if self.start and find_manifest(self.start):
            inputs = ocr_mix.load_inputs(self.start)
            if self.text_init or self._configured(inputs.config) != inputs.config:
                raise UsageError(f"{self.request.init} is an OCR-Mix already, and options cannot change its shape.")
            return inputs
        config = self._configured(CONFIGS[self.request.preset])
        if self.start:
            tokenizer, base = _tokenizer(self.start, "pix2struct"), AutoConfig.from_pretrained(self.start)
            side = math.isqrt(base.vision_config.patch_embed_hidden_size // 3)
            halves = {"vision": base.vision_config.to_diff_dict(), "decoder": base.text_config.to_diff_dict()}
            config = self._configured(config, patch=(side, side), one_table=False, **halves)
        else:
            tokenizer = learn_tokenizer(self.source.texts(), Pix2StructTextConfig(**config.decoder).vocab_size)
        if not self.text_init:
            return Inputs(config, tokenizer, tokenizer)
        text_tokenizer = _tokenizer(locate(self.text_init), config.text_encoder)
        language = AutoConfig.from_pretrained(locate(self.text_init)).to_diff_dict()
        most = min(config.tokens, language.get("max_position_embeddings", config.tokens))
        return Inputs(self._configured(config, text_config=language, tokens=most), tokenizer, text_tokenizer)

    def network(self) -> nn.Module:
        network = OcrMix(self.inputs.config)
        if self.start and find_manifest(self.start):
            ocr_mix.load_weights(network, self.start)
        elif self.start:
            _fill(network.pix2struct, self.start)
        if self.text_init:
            _fill(network.language, locate(self.text_init))
        return network

    def _examples(self, rng: random.Random, split: Split, count: int) -> dict[str, Any]:
        examples: list[dict[str, Any]] = []
        while len(examples) < count:
            style, page = self.source.page(rng, split)
            for lines, marks in self._windows(rng, page):
                truth = {"style": style, "truth": " ".join(mark.text for mark in marks)}
                examples.append(self.inputs.example(page.image, lines, marks) | truth)
        return collate(examples[:count])

    def _windows(self, rng: random.Random, page: MarkedPage) -> list[tuple[list[Line], list[Mark]]]:
        """The page if it fits. Otherwise some of its windows with a mark, and as many without."""
        parts = self.inputs.windows(Flow(page.lines))
        if len(parts) <= 1:
            return [(page.lines, page.marks)]
        pairs = [(part.lines, marks_within(part, page.marks)) for part in rng.sample(parts, len(parts))]
        marked, plain = [pair for pair in pairs if pair[1]], [pair for pair in pairs if not pair[1]]
        chosen = marked[:WINDOWS] + plain[:WINDOWS]
        return rng.sample(chosen, len(chosen))

    def batch(self, rng: random.Random) -> dict[str, Any]:
        return self._examples(rng, "train", self.batch_size)

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        logits, fused = network(batch)
        parts = {"text": functional.cross_entropy(logits.flatten(0, 1).float(), batch["answer"].flatten())}
        if fused.marked is not None:
            marked, wanted = fused.marked[fused.mask].float(), batch["marked"][fused.mask]
            parts["marked"] = 4 * functional.binary_cross_entropy_with_logits(marked, wanted)
        return {"loss": sum(parts.values()), **parts}

    def validate(self, network: nn.Module) -> dict[str, float]:
        """ACC and ANLS for each style, and the ANLS of answering with all the text."""
        rng = random.Random(0)
        answered: list[tuple[str, str, str]] = []
        copied: list[tuple[str, str, str]] = []
        while len(answered) < self.held_out:
            batch = self._examples(rng, "validation", self.batch_size)
            texts = [answer.text for answer in ocr_mix.answers(network, self.inputs, batch)]
            answered += zip(batch["style"], texts, batch["truth"], strict=True)
            copied += zip(batch["style"], batch["text"], batch["truth"], strict=True)
        return scores(answered) | {"copying_anls": scores(copied)["anls"]}

    def export(self, network: nn.Module, folder: Path) -> None:
        ocr_mix.save(network, self.inputs, folder)


def _tokenizer(folder: Path, kind: str) -> Tokenizer:
    from transformers import AutoConfig

    if not (folder / "config.json").exists() or AutoConfig.from_pretrained(folder).model_type != kind:
        raise UsageError(f"{folder} holds no {kind} model.")
    if not (folder / ocr_mix.TOKENIZER).exists():
        raise UsageError(f"{folder} has no {ocr_mix.TOKENIZER}.")
    tokenizer = Tokenizer.from_file(str(folder / ocr_mix.TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _fill(part: nn.Module, folder: Path) -> None:
    """From safetensors alone, since a pickle could run code."""
    if not any(folder.glob("*.safetensors")):
        raise UsageError(f"{folder} has no .safetensors weights. Save the model with transformers' save_pretrained.")
    pretrained = type(part).from_pretrained(folder, use_safetensors=True).state_dict()
    part.load_state_dict({name: pretrained[name] for name in part.state_dict()})
