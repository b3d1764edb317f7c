"""python benchmarks/stnet.py speed | generated

The figures of docs/stnet.md.
"""

import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
import typer
from transformers import DonutSwinConfig, MBartConfig, VisionEncoderDecoderConfig, VisionEncoderDecoderModel

from seetell.core.geometry import bounds, box_iou
from seetell.datasets.augmentation.pictures import capture_sheet
from seetell.datasets.generators.receipts import generate_receipt
from seetell.datasets.tables import generate_table
from seetell.datasets.tvg import template_pairs
from seetell.models.runtime import locate
from seetell.models.stnet import decoding, saved, scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.config import SIZES
from seetell.models.stnet.stnet import ANSWER_TOKENS, STNet
from seetell.models.stnet.tasks import QUESTIONS, Mark

app = typer.Typer(add_completion=False)
QUESTION = 8  # tokens
ANSWERS = [10, 30, 7, 4]  # tokens: company, address, date and total


def paper_donut() -> VisionEncoderDecoderModel:
    size = SIZES["paper"]
    swin = DonutSwinConfig(
        image_size=list(size.frame), embed_dim=size.embed, depths=list(size.depths), num_heads=list(size.swin_heads),
        window_size=size.window[0],
    )  # fmt: skip
    bart = MBartConfig(
        vocab_size=size.words, d_model=size.width, decoder_layers=size.layers, decoder_attention_heads=size.heads,
        decoder_ffn_dim=size.ffn, max_position_embeddings=size.max_tokens, scale_embedding=True,
    )  # fmt: skip
    return VisionEncoderDecoderModel(VisionEncoderDecoderConfig.from_encoder_decoder_configs(swin, bart)).eval()


@app.command()
def speed(repeats: int = 3, threads: int = 1) -> None:
    """SROIE's four questions at the paper's size: STNet, against transformers' Donut `generate` asked four times.

    Both have the same random weights and give answers of the same lengths.
    """
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    donut = paper_donut()
    with tempfile.TemporaryDirectory() as folder:
        donut.save_pretrained(folder)
        network = saved.read_network(Path(folder), saved.read_config(Path(folder))).eval()
    pixels = torch.randint(256, (3, *network.config.frame), dtype=torch.uint8)
    prompts = torch.randint(4, network.config.words, (len(ANSWERS), QUESTION))

    def ours() -> list[int]:
        answers = decoding.generate(network, pixels, prompts.tolist(), ANSWERS)
        network.see(torch.stack([told[1].state for told in answers]))
        return list(map(len, answers))

    def theirs() -> list[int]:
        def ask(prompt: torch.Tensor, length: int) -> int:
            options = {"min_new_tokens": length, "max_new_tokens": length, "decoder_start_token_id": int(prompt[0])}
            return donut.generate(pixels[None] / 127.5 - 1, decoder_input_ids=prompt[None], **options).shape[1]

        return [ask(prompt, length) - QUESTION for prompt, length in zip(prompts, ANSWERS, strict=True)]

    @torch.inference_mode()
    def cpu_seconds(answer: Callable[[], list[int]]) -> float:
        start = time.process_time()
        if (lengths := answer()) != ANSWERS:
            raise RuntimeError(f"The answers had {lengths} tokens, so the times do not compare.")
        return time.process_time() - start

    times = [(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(repeats)]
    stnet, asked_four_times = map(statistics.median, zip(*times, strict=True))
    print(json.dumps({"stnet_cpu_s": stnet, "donut_cpu_s": asked_four_times, "ratio": asked_four_times / stnet}))


def generated_page(rng: random.Random, kind: str) -> Scene:
    if kind == "table":
        table = generate_table(rng, text_size=(18, 28), within=(960, 1280))
        return scenes.tvg_scene(rng, table, template_pairs(rng, table))
    receipt = scenes.in_latin(rng, generate_receipt)
    image, transform = capture_sheet(rng, receipt.sheets[0], kind)
    return scenes.moved(scenes.document_scene(rng, image, receipt.labelled(), 1), image, transform)


@app.command()
def generated(model: str = "stnet", pages: int = 40, seed: int = 0, errors: bool = False) -> None:
    """On unseen pages of each kind: the share of answers that are exact, and of polygons at an IoU of 0.5."""
    stnet, shares = STNet(locate(model)), defaultdict(list)
    for number in range(pages):
        for kind in "clean", "scan", "photo", "table":
            scene = generated_page(random.Random(f"unseen/{seed}/{kind}/{number}"), kind)
            unasked = QUESTIONS["parse"], QUESTIONS["type"]
            samples = [
                sample for sample in scene.samples if sample[0].task == Mark.VQA and sample[0].question not in unasked
            ]
            prompts = [prompt for prompt, _ in samples]
            answers = decoding.answer(
                stnet.network, stnet.vocabulary, scene.image, prompts, [ANSWER_TOKENS] * len(prompts)
            )
            for (prompt, wanted), pieces in zip(samples, answers, strict=True):
                told = [piece for piece in pieces if piece.text]
                exact = " ".join(piece.text for piece in told) == " ".join(piece.text for piece in wanted)
                if errors and not exact:
                    print(kind, prompt.question, [p.text for p in told], [p.text for p in wanted])
                if not wanted or not wanted[0].polygon:
                    shares["receipts, not printed: exact" if not wanted else "table, reasoning: exact"].append(exact)
                    continue
                found, true = ([corner for p in each if p.polygon for corner in p.polygon] for each in (told, wanted))
                for name in kind, *["receipts"] * (kind != "table"), "all":
                    shares[f"{name}: exact"].append(exact)
                    shares[f"{name}: seen"].append(bool(found) and box_iou(bounds(found), bounds(true)) >= 0.5)
    for name, values in sorted(shares.items()):
        print(f"{name} {100 * statistics.fmean(values):.1f}% of {len(values)}")


if __name__ == "__main__":
    app()
