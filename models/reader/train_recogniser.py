"""How the recognisers learn: side by side, with the better one teaching the other."""

import random
import string
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn

from seetell.datasets.augmentation import degrade
from seetell.datasets.generators import text_lines
from seetell.datasets.public.sroie import load_sroie
from seetell.models.manifest import Manifest, read_manifest
from seetell.models.reader import ctc, language, lines
from seetell.models.reader.alphabet import ACCENTED, ALPHABET, SIGNS, encode
from seetell.models.reader.int8 import in_8_bits
from seetell.models.reader.network import Recogniser
from seetell.models.reader.reader import RECOGNISERS
from seetell.models.reader.strips import HEIGHT
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.growth import grow_head
from seetell.models.training.recipe import Recipe, Request, Schedule

ROW = 1024  # px in each row of a batch
JOINERS = [*"&&&/-,.:=#@+'(", " & ", " & ", ", ", ". ", " (", ") ", "! ", " #", '" ', " - "]
SHARES = {"sroie": 0.16, "pictures": 0.07, "prose": 0.15, "junk": 0.01, "foreign": 0.01, "rendered": 0.6}  # of lines


class Preset(NamedTuple):
    rows: int  # in a batch
    documents: int  # generated, to take lines from
    schedule: Schedule


class RecogniserRecipe(Recipe):
    """Data, all of which may be left out: `sroie` (a split's folder), `novels` (a folder of text files), and
    `pictures` (a folder of unlabelled documents, whose lines are learned where the starting reader is sure of them).
    """

    presets: ClassVar = {
        "gpu": Preset(128, 6000, Schedule(18_000, 2e-3, warmup=200, decay=0.7, weight_decay=0.05, save_every=2000)),
        "compact": Preset(8, 2400, Schedule(steps=15_000, rate=3e-3, warmup=200, decay=0.6, weight_decay=0.05)),
        "debug": Preset(1, 30, Schedule(steps=4, rate=3e-3, warmup=1, save_every=2)),
    }
    formats: ClassVar[tuple[str, ...]] = ("sroie", "novels", "pictures")
    foreign_scripts = text_lines.OTHER_SCRIPTS + text_lines.GREEK_AND_CYRILLIC  # learned as UNKNOWN

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.rows, self.documents, self.schedule = self.presets[request.preset]
        self.encode: Callable[[str], list[int]] = encode

    @cached_property
    def real(self) -> dict[str, list[lines.Patch]]:
        """Real lines by their source, with those that are held out apart."""
        patches: dict[str, list[lines.Patch]] = {"sroie": [], "held_out": []}
        for receipt in load_sroie(self.request.data["sroie"]) if "sroie" in self.request.data else []:
            page = Image.open(receipt.image).convert("L")
            for polygon, text in receipt.lines:
                (left, top), _, (right, bottom), _ = polygon
                # Asterisks stand for what the labellers could not read.
                if bottom - top > 8 and 2 < right - left < 26 * (bottom - top) and text.strip("* "):
                    patch = lines.real_patch(page, polygon, text, cased=False)
                    patches["held_out" if receipt.held_out else "sroie"].append(patch)
        return patches | {"pictures": list(self._self_labelled())}

    def _self_labelled(self) -> Iterator[lines.Patch]:
        if "pictures" in self.request.data:
            for page, found in lines.confident_lines(self.request.data["pictures"], self.request.init or "reader"):
                yield from (lines.real_patch(page, polygon, text, cased=True) for polygon, text in found)

    def network(self) -> nn.Module:
        networks = nn.ModuleDict({name: Recogniser(name == "close", len(ALPHABET)) for name in RECOGNISERS})
        if self.request.init:
            start = locate(self.request.init)
            alphabet = read_manifest(start, "reader").alphabet
            for name, file in RECOGNISERS.items():
                weights = onnx_file.weights(start / file)
                grow_head(weights, "head", alphabet, ALPHABET)
                onnx_file.filled(networks[name], weights)
        return networks.to(memory_format=torch.channels_last)

    def _text(self, rng: random.Random) -> str:
        draw = rng.random()
        if draw < 0.33:
            return " ".join(text_lines.figures(rng) for _ in range(rng.choice([1, 1, 2])))
        if draw < 0.38 and self.real["sroie"]:
            text = rng.choice(self.real["sroie"]).text.title()
        else:
            text = rng.choice(text_lines.document_lines(self.documents))
        words = text.split() or ["0"]
        start = rng.randrange(max(1, len(words) - 2))
        text = " ".join(words[start : start + rng.randint(2, 6)])[:36].strip()
        if rng.random() < 0.15:
            text = text.replace(" ", rng.choice(JOINERS), 1)
        if rng.random() < 0.2:
            text = text_lines.scrambled(rng, text, rng.choice([string.ascii_lowercase] * 2 + [ACCENTED + SIGNS]))
        return text.upper() if rng.random() < 0.35 else text

    def _sample(self, rng: random.Random, source: str | None = None, degraded: bool | None = None) -> ctc.Sample:
        source = source or rng.choices(list(SHARES), list(SHARES.values()))[0]
        patch, stretch, degraded_share = None, rng.uniform(0.85, 1.15), 0.88
        if source == "junk":
            patch = lines.junk_patch(rng)
        elif source == "foreign":
            text = f"{text_lines.foreign(rng, self.foreign_scripts)} {rng.choice(['', text_lines.figures(rng)])}"
            patch = lines.foreign_patch(rng, text.strip())
        elif source == "prose" and "novels" in self.request.data:
            text = text_lines.prose(rng, text_lines.novel_words(self.request.data["novels"]), rng.randint(3, 8))[
                :48
            ].strip()
            (patch, stretch), degraded_share = lines.rendered_patch(rng, text, False, marked=rng.random() < 0.45), 0.5
        elif self.real.get(source):
            patch, degraded_share = rng.choice(self.real[source]), 0.85 if source == "pictures" else 0.65
            if degraded is None:
                stretch *= rng.choice([1, 1, 0.8, 1.2])
                if rng.random() < 0.25:
                    patch = patch._replace(image=degrade.printed(rng, patch.image, patch.height))
        if patch is None:
            patch, stretch = lines.rendered_patch(rng, self._text(rng), rng.random() < 0.66, rng.random() < 0.04)
        crop = lines.crop(rng, patch, stretch, rng.random() < degraded_share if degraded is None else degraded)
        return ctc.Sample(crop, self.encode(patch.text), patch.cased)

    def batch(self, rng: random.Random) -> dict[str, Any]:
        return ctc.collate(ctc.fill_rows(rng, self._sample, self.rows, ROW), ROW)

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        strips = ctc.bent(batch["strips"].float()).contiguous(memory_format=torch.channels_last)
        logits = {name: network[name](strips).float() for name in RECOGNISERS}
        parts = {name: ctc.loss(ctc.scored(logits[name], batch), batch) for name in RECOGNISERS}
        quick, close, ahead = logits["quick"], logits["close"], parts["close"] < parts["quick"]
        teacher, pupil = close.where(ahead, quick).detach().log_softmax(2), quick.where(ahead, close).log_softmax(2)
        apart = (teacher.exp() * (teacher - pupil)).sum(2).masked_fill(batch["gaps"], 0)
        parts["taught"] = apart.sum() / batch["lengths"].sum()
        return {"loss": parts["close"] + 0.5 * parts["quick"] + 0.7 * parts["taught"], **parts}

    @cached_property
    def _held_out(self) -> dict[str, dict[str, Any]]:
        sets: dict[str, Callable[[random.Random], ctc.Sample]] = {"rendered": partial(self._sample, source="rendered")}
        if "novels" in self.request.data:
            sets["prose"] = partial(self._sample, source="prose", degraded=False)
        if self.real["held_out"]:
            sets["real"] = partial(self._sample, source="held_out", degraded=False)
            sets["real_degraded"] = partial(self._sample, source="held_out", degraded=True)
        rng, rows = random.Random(0), min(128, 6 * self.rows)
        return {name: ctc.collate(ctc.fill_rows(rng, sample, rows, ROW), ROW) for name, sample in sets.items()}

    def validate(self, network: nn.Module) -> dict[str, float]:
        """The share of lines read exactly. Spaces are left out of real lines, whose labels space them erratically."""
        figures, device = {}, next(network.parameters()).device
        for name, held_out in self._held_out.items():
            batch = {key: value.to(device) for key, value in held_out.items()}
            unscored = " " if name.startswith("real") else ""
            for size in RECOGNISERS:
                pairs = ctc.compared(ctc.scored(network[size](batch["strips"].float()), batch), batch)
                figures[f"{name}_{size}"] = fmean(a.replace(unscored, "") == b.replace(unscored, "") for a, b in pairs)
        return figures

    def export(self, network: nn.Module, folder: Path) -> None:
        Manifest(kind="reader", inputs=("page", "strip"), alphabet=ALPHABET).write(folder)
        rows = ctc.fill_rows(random.Random(0), self._sample, min(32, 4 * self.rows), ROW)
        strips = ctc.collate(rows, ROW)["strips"].float()
        for name, file in RECOGNISERS.items():
            rounded = in_8_bits(network[name], strips)
            onnx_file.write(rounded, {"strip": torch.zeros(1, 1, HEIGHT, 64)}, ["logits"], folder / file)
        if not (folder / language.FILE).exists():
            language.write_language_model(map(encode, self.corpus()), ALPHABET, folder)

    def corpus(self) -> list[str]:
        """A line that recurs counts twice at most, so that one vendor's many receipts do not outweigh the rest."""
        rng, real = random.Random(0), Counter(patch.text for patch in self.real["sroie"] + self.real["pictures"])
        documents = min(self.documents, 2400)  # more would crowd the table
        corpus = [text for text, count in real.items() for _ in range(min(count, 2))]
        corpus += text_lines.document_lines(documents) + [text_lines.figures(rng) for _ in range(3 * documents)]
        if "novels" in self.request.data:
            words = text_lines.novel_words(self.request.data["novels"])
            corpus += [text_lines.prose(rng, words, 8) for _ in range(4 * documents)]
        return corpus
