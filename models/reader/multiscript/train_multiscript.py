"""How the multiscript recogniser learns: from the reader's close recogniser, with a head grown by name."""

import random
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from seetell.datasets.generators import text_lines
from seetell.models.manifest import Manifest, read_manifest
from seetell.models.reader import ctc, language, lines
from seetell.models.reader.int8 import in_8_bits
from seetell.models.reader.multiscript.alphabet import ALPHABET, SIGNS, encode
from seetell.models.reader.multiscript.multiscript import FILE
from seetell.models.reader.network import Recogniser
from seetell.models.reader.reader import RECOGNISERS
from seetell.models.reader.strips import HEIGHT
from seetell.models.reader.train_recogniser import JOINERS, ROW, Preset, RecogniserRecipe
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.growth import grow_head
from seetell.models.training.recipe import Request, Schedule

# Shares of the lines. The last three keep what the reader knew: real print, Latin words, and what it cannot read.
SHARES = {"el": 0.29, "ru": 0.17, "uk": 0.09, "bg": 0.06, "vi": 0.17, "sroie": 0.1, "rendered": 0.09, "foreign": 0.03}
LANGUAGES = [name for name in SHARES if len(name) == 2]
LANGUAGE_SLOTS = 1 << 17  # about 0.3 MB
DROPPED_BLOCK = 6  # of the close recogniser's eight, which keeps the file under 6 MB


class MultiscriptRecipe(RecogniserRecipe):
    """Data, which may be left out: `sroie` (a split's folder). Without `init` it starts from the shipped reader."""

    presets: ClassVar = {
        "compact": Preset(12, 750, Schedule(2100, 8e-4, warmup=30, decay=0.7, save_every=300, cpu_bfloat16=True)),
        "debug": Preset(1, 20, Schedule(steps=4, rate=8e-4, warmup=1, save_every=2)),
    }
    formats = ("sroie",)
    foreign_scripts = text_lines.OTHER_SCRIPTS

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.encode = encode

    def network(self) -> nn.Module:
        start = locate(self.request.init or "reader")
        manifest = read_manifest(start, ["reader", "multiscript"])
        weights = onnx_file.weights(start / (RECOGNISERS["close"] if manifest.kind == "reader" else FILE))
        grow_head(weights, "head", manifest.alphabet, ALPHABET)
        network = Recogniser(close=True, classes=len(ALPHABET))
        network.blocks[DROPPED_BLOCK] = nn.Identity()
        return onnx_file.filled(network, weights).to(memory_format=torch.channels_last)

    def _text_in(self, rng: random.Random, code: str, unseen: bool) -> str:
        words = rng.choice(text_lines.language_lines(code, self.documents // 5, unseen)).split()
        start = rng.randrange(max(1, len(words) - 2))
        text = " ".join(words[start : start + rng.randint(1, 5)])[:28].strip()
        if not unseen:
            if rng.random() < 0.15:
                text = text.replace(" ", rng.choice(JOINERS), 1)
            if rng.random() < 0.4:
                text = text_lines.scrambled(rng, text, text_lines.LETTERS[code])
            if rng.random() < 0.15:
                text += rng.choice([" ", " ", ": ", ":", f" {rng.choice(SIGNS)}"]) + text_lines.figures(rng)
        return text_lines.capitals(text) if rng.random() < (0.55 if code == "el" else 0.35) else text

    def _sample(
        self, rng: random.Random, source: str | None = None, degraded: bool | None = None, unseen: bool = False
    ) -> ctc.Sample:
        source = source or rng.choices(list(SHARES), list(SHARES.values()))[0]
        if source not in LANGUAGES:
            return super()._sample(rng, source, degraded)
        patch, stretch = lines.rendered_patch(rng, self._text_in(rng, source, unseen), from_printer=rng.random() < 0.5)
        crop = lines.crop(rng, patch, stretch, rng.random() < 0.7 if degraded is None else degraded)
        return ctc.Sample(crop, encode(patch.text), cased=True)

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        strips = ctc.bent(batch["strips"].float()).contiguous(memory_format=torch.channels_last)
        return {"loss": ctc.loss(ctc.scored(network(strips).float(), batch), batch)}

    @cached_property
    def _held_out(self) -> dict[str, dict[str, Any]]:
        sets = {name: partial(self._sample, source=name, degraded=False, unseen=True) for name in ("el", "ru", "vi")}
        if self.real["held_out"]:
            sets["real"] = partial(self._sample, source="held_out", degraded=False)
        rng = random.Random(0)
        return {name: ctc.collate(ctc.fill_rows(rng, sample, 2 * self.rows, ROW), ROW) for name, sample in sets.items()}

    def validate(self, network: nn.Module) -> dict[str, float]:
        """The share of lines that are read exactly, but for their spaces."""
        figures, device = {}, next(network.parameters()).device
        for name, held_out in self._held_out.items():
            batch = {key: value.to(device) for key, value in held_out.items()}
            pairs = ctc.compared(ctc.scored(network(batch["strips"].float()), batch), batch, ALPHABET)
            figures[name] = fmean(read.replace(" ", "") == true.replace(" ", "") for read, true in pairs)
        return figures

    def export(self, network: nn.Module, folder: Path) -> None:
        Manifest(kind="multiscript", inputs=("strip",), alphabet=ALPHABET).write(folder)
        strips = ctc.collate(ctc.fill_rows(random.Random(0), self._sample, self.rows, ROW), ROW)["strips"].float()
        onnx_file.write(in_8_bits(network, strips), {"strip": torch.zeros(1, 1, HEIGHT, 64)}, ["logits"], folder / FILE)
        if not (folder / language.FILE).exists():
            language.write_language_model(map(encode, self.corpus()), ALPHABET, folder, LANGUAGE_SLOTS)

    def corpus(self) -> list[str]:
        """In both cases, since a capital and its small letter may share their classes with different letters."""
        rng = random.Random(0)
        own = [line for code in LANGUAGES for line in text_lines.language_lines(code, self.documents // 5, False)]
        latin = text_lines.document_lines(self.documents)[::10]
        figures = [text_lines.figures(rng) for _ in range(3 * self.documents)]
        return [*own, *map(text_lines.capitals, own[::2]), *latin, *figures]
