"""SROIE's four questions at the paper's size: STNet, against transformers' Donut `generate` asked four times.

Both have the same random weights and give answers of the same lengths.
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import DonutSwinConfig, MBartConfig, VisionEncoderDecoderConfig, VisionEncoderDecoderModel

from seetell.command import run
from seetell.models.stnet import decoding, saved
from seetell.models.stnet.config import SIZES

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


def benchmark(repeats: int = 3, threads: int = 1) -> None:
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


if __name__ == "__main__":
    run(benchmark)
