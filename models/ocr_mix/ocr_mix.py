"""OCR-Mix as a marks model, and its folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pydantic
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor

from seetell.core.documents import Page
from seetell.core.errors import UsageError
from seetell.core.marks import Mark
from seetell.core.marks.flow import Flow
from seetell.core.marks.passages import passages
from seetell.core.marks.quotes import QuoteFinder
from seetell.core.text import Line, PageText, Word
from seetell.models.manifest import Manifest, digest, read_manifest
from seetell.models.ocr_mix.config import Config
from seetell.models.ocr_mix.inputs import END, PAD, Inputs, collate
from seetell.models.ocr_mix.network import OcrMix
from seetell.models.ocr_mix.windows import LIKENESS, Answer, merged

CONFIG, WEIGHTS = "ocr-mix.json", "ocr-mix.safetensors"
TOKENIZER, TEXT_TOKENIZER = "tokenizer.json", "text-tokenizer.json"
BATCH = 8  # windows
DOUBTFUL = 0.8  # a reader's confidence in a word


def save(network: OcrMix, inputs: Inputs, folder: Path) -> None:
    Manifest(kind="ocr-mix", inputs=("patches", "tokens", "places")).write(folder)
    (folder / CONFIG).write_text(network.config.model_dump_json(indent=1) + "\n")
    inputs.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    if inputs.text_tokenizer is not inputs.tokenizer:
        inputs.text_tokenizer.save(str(folder / TEXT_TOKENIZER), pretty=False)
    draft = folder / f"{WEIGHTS}.part"
    save_file({name: weight.detach().cpu().contiguous() for name, weight in network.named_parameters()}, draft)
    draft.replace(folder / WEIGHTS)


def load_inputs(folder: Path) -> Inputs:
    read_manifest(folder, "ocr-mix")
    try:
        config = Config.model_validate_json((folder / CONFIG).read_bytes())
    except pydantic.ValidationError as error:
        raise UsageError(f"{folder / CONFIG} is damaged, or was written by a later seetell.") from error
    tokenizer, own = Tokenizer.from_file(str(folder / TOKENIZER)), folder / TEXT_TOKENIZER
    return Inputs(config, tokenizer, Tokenizer.from_file(str(own)) if config.text_config else tokenizer)


@torch.no_grad()
def load_weights(network: OcrMix, folder: Path) -> None:
    stored = load_file(folder / WEIGHTS)
    for name, weight in network.named_parameters():
        weight.copy_(stored[name])


@torch.no_grad()
def answers(network: OcrMix, inputs: Inputs, batch: dict[str, Any]) -> list[Answer]:
    """Each window's marked text, which is empty if it has none."""
    device, config = next(network.parameters()).device, inputs.config
    batch = {name: value.to(device) if torch.is_tensor(value) else value for name, value in batch.items()}
    texts = [inputs.ids(text) for text in batch["text"]]
    fused = network.fuse(batch)
    runs, allowed = None, None
    if fused.marked is not None:
        runs = [
            _best_run(row[: count - 1]) for row, count in zip(fused.marked.tolist(), fused.mask.sum(1), strict=True)
        ]
    if config.verbatim and config.text_encoder != "none":
        allowed = _covering(texts, runs) if runs and inputs.text_tokenizer is inputs.tokenizer else _within(texts)
    written = network.pix2struct.generate(
        **fused.for_decoder(), max_new_tokens=min(config.tokens, max(map(len, texts)) + 8),
        prefix_allowed_tokens_fn=allowed,
        decoder_start_token_id=PAD, pad_token_id=PAD, eos_token_id=END, use_cache=True,
        output_logits=True, return_dict_in_generate=True,
    )  # fmt: skip
    tokens = written.sequences[:, 1:]
    logs = torch.stack(written.logits, 1).log_softmax(2).gather(2, tokens[..., None])[..., 0] * (tokens != PAD)
    decoded = [text.strip() for text in inputs.tokenizer.decode_batch(tokens.tolist())]
    probabilities = evidence = logs.sum(1).exp().tolist()
    if runs:  # the decoder tends to answer even where no token is taken for marked
        evidence = [run.evidence for run in runs]
        decoded = [text if weight else "" for text, weight in zip(decoded, evidence, strict=True)]
    return list(map(Answer, decoded, probabilities, evidence))


class Run(NamedTuple):
    evidence: float  # the sum of its tokens' logits
    start: int
    stop: int


def _best_run(logits: list[float]) -> Run:
    """The stretch of tokens that is likeliest to be the marked one. It is empty if none is taken for marked."""
    best, total, start = Run(0.0, 0, 0), 0.0, 0
    for stop, logit in enumerate(logits, 1):
        total += logit
        if total <= 0:
            total, start = 0.0, stop
        best = max(best, Run(total, start, stop), key=lambda run: run.evidence)
    return best


def _covering(texts: list[list[int]], runs: list[Run]) -> Callable[[int, Tensor], list[int]]:
    """The tokens that make an answer cover its run. A small decoder would end wherever it loses its place."""

    def allowed(page: int, so_far: Tensor) -> list[int]:
        run, at = runs[page], runs[page].start + len(so_far) - 1
        following = texts[page][at : at + 1] if run.evidence else []
        return following if following and at < run.stop else [END, *following]

    return allowed


def _within(texts: list[list[int]]) -> Callable[[int, Tensor], list[int]]:
    """The tokens that keep an answer a passage of its page's text."""

    def allowed(page: int, so_far: Tensor) -> list[int]:
        text, answer = texts[page], so_far[1:].tolist()
        size = len(answer)
        return [END, *(text[at + size] for at in range(len(text) - size) if text[at : at + size] == answer)]

    return allowed


def _without_star(words: Sequence[Word]) -> list[Word]:
    """A reader gives a star as a sign, or as a few doubtful characters, before a paragraph's first word."""
    first, *rest = words
    opens = not rest or rest[0].text.lstrip("\"'“‘")[:1].isupper()
    is_stray = first.text == "*" or (len(first.text) <= 3 and first.confidence < DOUBTFUL and bool(rest))
    return rest if opens and is_stray else [first, *rest]


class OcrMixFinder:
    """It gives at most one passage for a page, as HAUR-5 has, and does not tell its kind."""

    def __init__(self, folder: Path) -> None:
        self._inputs = load_inputs(folder)
        self._network = OcrMix(self._inputs.config)
        load_weights(self._network, folder)
        self._network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self.name = f"ocr-mix {digest(folder)}"

    def find(self, page: Page, text: PageText) -> list[Mark]:
        if page.annotations or not text.lines:
            return passages(text.lines, [], page.annotations)
        lines = [Line.of(words, line.page) for line in text.lines if (words := _without_star(line.words))]
        image, flow = page.image("RGB"), Flow(lines)
        parts, answered = self._inputs.windows(flow), []
        for start in range(0, len(parts), BATCH):
            some = parts[start : start + BATCH]
            batch = collate([self._inputs.example(image, part.lines, scale=image.width / page.width) for part in some])
            answered += answers(self._network, self._inputs, batch)
        if len(parts) != 1:
            return list(filter(None, [merged(lines, flow, parts, answered)]))
        # With one window the decoder's own text stands, which may mend the reader's slips.
        ((answer, probability, _),) = answered
        printed = QuoteFinder(lines).find(answer, LIKENESS)
        regions = printed.regions if printed else []
        return [Mark(kind=None, text=answer, confidence=round(probability, 3), regions=regions)] if answer else []
