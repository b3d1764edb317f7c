"""How the recogniser learns."""

import random
import string
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from seetell.datasets import wear, wording
from seetell.datasets.sroie import load_sroie
from seetell.models.reader import language, lines
from seetell.models.reader.alphabet import ACCENTED, ALPHABET, CLASSES, SIGNS, encode
from seetell.models.reader.network import Recogniser
from seetell.models.reader.strips import GAP, HEIGHT, STRIDE, pack
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.recipe import Recipe, Request, Schedule

FILE = "recogniser.onnx"
ROW = 1024  # px in each row of a batch
PRESETS = {  # rows in a batch, and the schedule
    "compact": (8, Schedule(steps=15_000, rate=3e-3, warmup=200, decay=0.6, weight_decay=0.05)),
    "debug": (1, Schedule(steps=4, rate=3e-3, warmup=1, save_every=2)),
}
UPPER, LOWER = ([CLASSES[char] for char in case] for case in (string.ascii_uppercase, string.ascii_lowercase))
JOINERS = [*"&&&/-,.:=#@+'(", " & ", " & ", ", ", ". ", " (", ") ", "! ", " #", '" ', " - "]
Sample = tuple[np.ndarray, list[int], bool]  # crop, classes, cased


class RecogniserRecipe(Recipe):
    """Data: `sroie` (a split's folder) and `novels` (a folder of text files). Both may be left out."""

    formats = ("sroie", "novels")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.rows, self.schedule = PRESETS[request.preset]

    @cached_property
    def real(self) -> dict[bool, list[lines.Patch]]:
        """Real lines, by whether they are held out."""
        patches: dict[bool, list[lines.Patch]] = {False: [], True: []}
        for receipt in load_sroie(self.request.data["sroie"]) if "sroie" in self.request.data else []:
            page = Image.open(receipt.image).convert("L")
            for polygon, text in receipt.lines:
                (left, top), _, (right, bottom), _ = polygon
                # Asterisks stand for what the labellers could not read.
                if bottom - top > 8 and 2 < right - left < 26 * (bottom - top) and text.strip("* "):
                    patches[receipt.held_out].append(lines.real_patch(page, polygon, text, cased=False))
        return patches

    def network(self) -> nn.Module:
        network = Recogniser()
        if self.request.init:
            onnx_file.read(network, locate(self.request.init) / FILE)
        return network.to(memory_format=torch.channels_last)

    def _text(self, rng: random.Random) -> str:
        draw = rng.random()
        if draw < 0.33:
            return " ".join(wording.figures(rng) for _ in range(rng.choice([1, 1, 2])))
        if draw < 0.45 and "novels" in self.request.data:
            text = wording.prose(rng, wording.novel_words(self.request.data["novels"]), rng.randint(1, 4))
        elif draw < 0.5 and self.real[False]:
            text = rng.choice(self.real[False]).text.title()
        else:
            text = rng.choice(wording.document_lines(300 * self.rows))
        words = text.split() or ["0"]
        start = rng.randrange(max(1, len(words) - 2))
        text = " ".join(words[start : start + rng.randint(2, 4)])[:30].strip()
        if rng.random() < 0.15:
            text = text.replace(" ", rng.choice(JOINERS), 1)
        if rng.random() < 0.2:
            text = wording.scrambled(rng, text, rng.choice([string.ascii_lowercase] * 2 + [ACCENTED + SIGNS]))
        return text.upper() if rng.random() < 0.35 else text

    def _sample(self, rng: random.Random) -> Sample:
        draw, stretch, worn = rng.random(), rng.uniform(0.85, 1.15), rng.random() < 0.88
        patch = None
        if 0.975 < draw <= 0.985:
            patch = lines.junk_patch(rng)
        elif draw > 0.985:
            patch = lines.foreign_patch(rng, f"{wording.foreign(rng)} {rng.choice(['', wording.figures(rng)])}".strip())
        if draw < 0.33 and self.real[False]:
            patch, worn = rng.choice(self.real[False]), rng.random() < 0.6
            stretch *= rng.choice([1, 1, 0.8, 1.2])
            if rng.random() < 0.15:
                patch = patch._replace(image=wear.printed(rng, patch.image, patch.height))
        elif patch is None:
            patch, stretch = lines.rendered_patch(rng, self._text(rng), till=rng.random() < 0.62)
        return lines.crop(rng, patch, stretch, worn), encode(patch.text), patch.cased

    def batch(self, rng: random.Random) -> dict[str, Any]:
        rows: list[list[Sample]] = [[] for _ in range(self.rows)]
        free, misses = [ROW - GAP] * self.rows, 0
        while misses < 4:
            sample = self._sample(rng)
            need = -(-sample[0].shape[1] // STRIDE) * STRIDE + GAP
            row = next((row for row in range(self.rows) if free[row] >= need), None)
            if row is None:
                misses += any(rows)
            else:
                rows[row].append(sample)
                free[row] -= need
        return _collate(rows, ROW)

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> Tensor:
        logs = _line_logs(network, batch)
        losses = functional.ctc_loss(
            logs, batch["classes"], batch["columns"], batch["lengths"], reduction="sum", zero_infinity=True
        )
        return losses / batch["lengths"].sum()

    @cached_property
    def _held_out(self) -> dict[str, dict[str, Any]]:
        rng = random.Random(0)
        real = rng.sample(self.real[True], min(400, len(self.real[True])))
        texts = [self._text(rng) for _ in range(25 * self.rows)]
        sets = {
            "real": [(patch, 1.0, False) for patch in real],
            "real_worn": [(patch, 1.0, True) for patch in real[:200]],
            "rendered": [(*lines.rendered_patch(rng, text, rng.random() < 0.6), True) for text in texts],
        }
        return {
            name: _collate(
                [[(lines.crop(rng, p, stretch, worn), encode(p.text), p.cased) for p, stretch, worn in cases]]
            )
            for name, cases in sets.items()
            if cases
        }

    def validate(self, network: nn.Module) -> dict[str, float]:
        """The share of lines read exactly, spaces aside."""
        figures, device = {}, next(network.parameters()).device
        for name, batch in self._held_out.items():
            best = _line_logs(network, {key: value.to(device) for key, value in batch.items()}).argmax(2).T.cpu()
            wanted = batch["classes"].split(batch["lengths"].tolist())
            read = [path[:columns].unique_consecutive() for path, columns in zip(best, batch["columns"], strict=True)]
            figures[name] = float(np.mean([a[a > 1].equal(b[b > 1]) for a, b in zip(read, wanted, strict=True)]))
        return figures

    def export(self, network: nn.Module, folder: Path) -> None:
        onnx_file.write(network, {"strip": torch.zeros(1, 1, HEIGHT, 64)}, ["logits"], folder / FILE)
        if not (folder / language.FILE).exists():
            language.write_language(self._corpus(), folder)

    def _corpus(self) -> list[str]:
        """A line that recurs counts twice at most, so that one vendor's many receipts do not outweigh the rest."""
        rng, real = random.Random(0), Counter(patch.text for patch in self.real[False])
        corpus = [text for text, count in real.items() for _ in range(min(count, 2))]
        corpus += wording.document_lines(300 * self.rows) + [wording.figures(rng) for _ in range(1000 * self.rows)]
        if "novels" in self.request.data:
            words = wording.novel_words(self.request.data["novels"])
            corpus += [wording.prose(rng, words, 8) for _ in range(1000 * self.rows)]
        return corpus


def _collate(rows: list[list[Sample]], width: int | None = None) -> dict[str, Any]:
    packed = [pack([crop for crop, _, _ in row], width) for row in rows]
    strips, samples = np.concatenate([strip for strip, _ in packed]), [sample for row in rows for sample in row]
    per_row = strips.shape[3] // STRIDE
    return {
        "strips": torch.from_numpy(strips),
        "starts": torch.tensor(
            [row * per_row + place.start for row, (_, places) in enumerate(packed) for place in places]
        ),
        "columns": torch.tensor([place.stop - place.start for _, places in packed for place in places]),
        "classes": torch.tensor([index for _, classes, _ in samples for index in classes]),
        "lengths": torch.tensor([len(classes) for _, classes, _ in samples]),
        "cased": torch.tensor([cased for _, _, cased in samples]),
    }


def _line_logs(network: nn.Module, batch: dict[str, Any]) -> Tensor:
    """Log probabilities [columns, lines, characters]. An uncased line's small letters count as their capitals."""
    logits = network(batch["strips"].contiguous(memory_format=torch.channels_last)).float().reshape(-1, len(ALPHABET))
    starts, device = batch["starts"], logits.device
    owner = (torch.searchsorted(starts, torch.arange(len(logits), device=device), right=True) - 1).clamp(min=0)
    cased, upper, lower = batch["cased"][owner, None], logits[:, UPPER], logits[:, LOWER]
    logits = logits.clone()
    logits[:, UPPER + LOWER] = torch.cat([upper.where(cased, upper.logaddexp(lower)), lower.where(cased, -30.0)], 1)
    columns = (starts + torch.arange(int(batch["columns"].max()), device=device)[:, None]).clamp(max=len(logits) - 1)
    return functional.embedding(columns, logits.log_softmax(1))
