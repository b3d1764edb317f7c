"""From a page and its OCR text to the network's tensors."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import Pix2StructImageProcessor

from seetell.core.geometry import bounds, rectangle
from seetell.core.marks import Mark
from seetell.core.marks.flow import Flow
from seetell.core.marks.scores import typed
from seetell.core.text import UNKNOWN, Line
from seetell.models.ocr_mix.config import Config
from seetell.models.ocr_mix.windows import Window, windows

PAD, END = 0, 1  # as in Pix2Struct's vocabulary
MARGIN = (2.5, 0.8)  # line heights kept around the text, across and down; the paper too crops blank paper away


def learn_tokenizer(texts: Iterable[str], size: int) -> Tokenizer:
    """Byte pairs, for a model that starts from no checkpoint."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=True), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=["<pad>", "</s>"], initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )  # fmt: skip
    tokenizer.train_from_iterator(map(typed, texts), trainer)
    return tokenizer


@dataclass
class Inputs:
    config: Config
    tokenizer: Tokenizer  # the decoder's
    text_tokenizer: Tokenizer  # the text encoder's: the same, but for a pretrained BERT or T5

    def __post_init__(self) -> None:
        size = dict(zip(("height", "width"), self.config.patch, strict=True))
        self._processor = Pix2StructImageProcessor(patch_size=size, max_patches=self.config.patches)
        for tokenizer in self.tokenizer, self.text_tokenizer:
            tokenizer.encode_special_tokens = True  # a page that prints "</s>" has not ended

    def ids(self, text: str) -> list[int]:
        return self.tokenizer.encode(typed(text), add_special_tokens=False).ids

    def windows(self, flow: Flow) -> list[Window]:
        def count_tokens(text: str) -> int:
            return len(self.text_tokenizer.encode(typed(text), add_special_tokens=False).ids)

        return windows(flow, count_tokens, self.config.tokens - 1)

    def example(
        self, image: Image.Image, lines: Sequence[Line], marks: Sequence[Mark] = (), scale: float = 1.0
    ) -> dict[str, Any]:
        """`scale` is the image's pixels in one of the lines' units."""
        words = [w for row in Flow(lines).rows for line in row.lines for w in line.words if w.text.strip(UNKNOWN)]
        text = typed(" ".join(word.text for word in words))
        corners = np.array([word.polygon for word in words] or [rectangle(0, 0, 1, 1)]) * scale
        height = max(1.0, float(np.median([math.dist(a, d) for a, _, _, d in corners.tolist()])))
        low = np.maximum(corners.min((0, 1)) - np.multiply(MARGIN, height), 0).astype(int)
        high = np.maximum(
            np.minimum(corners.max((0, 1)) + np.multiply(MARGIN, height), image.size).astype(int), low + 1
        )
        part = image.crop((*low.tolist(), *high.tolist()))
        patches = self._processor(part, return_tensors="pt")["flattened_patches"][0]
        per_pixel = patches[:, [1, 0]].amax(0).numpy() / (high - low)  # patches

        encoded = self.text_tokenizer.encode(text, add_special_tokens=False)
        count = min(len(encoded.ids), self.config.tokens - 1)
        middles = np.array([(start + end) / 2 for start, end in encoded.offsets[:count]] + [len(text)])
        sizes = np.array([len(word.text) for word in words] or [1])
        starts = np.cumsum(sizes + 1) - sizes - 1
        owner = np.searchsorted(starts, middles + 0.5, "right") - 1
        share = ((middles - starts[owner]) / sizes[owner]).clip(0.05, 0.95)[:, None]
        points = corners[owner][:, [0, 3]].mean(1) * (1 - share) + corners[owner][:, [1, 2]].mean(1) * share
        boxes = (
            np.array([bounds(region.polygon) for mark in marks for region in mark.regions]).reshape(-1, 1, 4) * scale
        )
        marked = ((boxes[..., :2] <= points) & (points <= boxes[..., 2:])).all(2).any(0)
        marked[-1] = False
        places = np.concatenate([(points - low) * per_pixel, np.tile(height * per_pixel, (len(points), 1))], 1)
        answer = self.ids(" ".join(mark.text for mark in marks))[: self.config.tokens - 1]
        return {
            "patches": patches,
            "tokens": torch.tensor([*encoded.ids[:count], END]),
            "read": torch.ones(count + 1, dtype=torch.bool),
            "places": torch.from_numpy(places).float(),  # [tokens, 4]: x, y and a line's height each way, in patches
            "marked": torch.from_numpy(marked).float(),
            "answer": torch.tensor([*answer, END]),
            "text": text,
        }


def collate(examples: Sequence[dict[str, Any]]) -> dict[str, Any]:
    padding = {"answer": -100, "places": 1}
    return {
        name: pad_sequence(values, True, padding.get(name, 0)) if isinstance(values[0], Tensor) else values
        for name in examples[0]
        for values in [[example[name] for example in examples]]
    }
