"""Answers to many prompts on one page: it is encoded once, and each step adds a token to every unfinished answer."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch
from PIL import Image
from torch import Tensor

from seetell.core.errors import UsageError
from seetell.core.geometry import as_polygon
from seetell.models.stnet.canvas import place
from seetell.models.stnet.tasks import Mark, Piece, Prompt, Vocabulary

if TYPE_CHECKING:
    from seetell.models.stnet.network import Network


class DecodedToken(NamedTuple):
    token: int
    probability: float
    state: Tensor  # the hidden state that chose it, which is that of the token before


@torch.inference_mode()
def generate(
    network: "Network", pixels: Tensor, prompts: list[list[int]], limits: list[int]
) -> list[list[DecodedToken]]:
    """Greedy answers, each up to its <end> or its limit of tokens."""
    device, words = network.marks.device, network.config.words
    # It sees before it tells, so no answer starts with bare text. OCR is given its place, and needs no <see>.
    seeing = [network.config.see and prompt[0] in (words + Mark.VQA, words + Mark.READ) for prompt in prompts]
    openings = torch.tensor([Mark.SEE, Mark.OPEN, Mark.END], device=device) + words
    memory = network.look(pixels[None].to(device))
    answers: list[list[DecodedToken]] = [[] for _ in prompts]
    tokens = [token for prompt in prompts for token in prompt]
    places = [(number, at) for number, prompt in enumerate(prompts) for at in range(len(prompt))]
    while tokens:
        hidden = network(torch.tensor([tokens], device=device), torch.tensor([places], device=device), memory)[0]
        last = {number: row for row, (number, _) in enumerate(places)}
        states = hidden[list(last.values())]
        every = network.tell(states).softmax(-1)
        chosen = every.argmax(-1)
        if not answers[0]:
            chosen = openings[every[:, openings].argmax(-1)].where(torch.tensor(seeing, device=device), chosen)
        probabilities = every.gather(1, chosen[:, None])[:, 0]
        tokens, places = [], []
        for number, token, probability, state in zip(
            last, chosen.tolist(), probabilities.tolist(), states, strict=True
        ):
            answers[number].append(DecodedToken(token, probability, state))
            length = len(prompts[number]) + len(answers[number])
            if (
                token != words + Mark.END
                and len(answers[number]) < limits[number]
                and length < network.config.max_tokens
            ):
                tokens.append(token)
                places.append((number, length - 1))
    return answers


@torch.inference_mode()
def answer(
    network: "Network", vocabulary: Vocabulary, image: Image.Image, prompts: Sequence[Prompt], limits: list[int]
) -> list[list[Piece]]:
    """Each prompt's answer, with polygons in the image's pixels. One that was not cut short ends with an END piece."""
    pixels, to_locations = place(image, network.config)
    encoded = [vocabulary.prompt(p._replace(polygon=p.polygon and to_locations.polygon(p.polygon))) for p in prompts]
    if any(len(prompt) >= network.config.max_tokens for prompt in encoded):
        raise UsageError(
            f"A question is too long: this model takes {network.config.max_tokens} tokens with the answer."
        )

    def pieces(told: list[DecodedToken]) -> list[Piece]:
        starts = [at for at, (token, _, _) in enumerate(told) if at == 0 or token >= vocabulary.words]
        found = []
        for start, stop in zip(starts, [*starts[1:], len(told)], strict=True):
            marked = told[start].token >= vocabulary.words
            mark, polygon = Mark(told[start].token - vocabulary.words) if marked else Mark.TEXT, None
            if mark == Mark.SEE and start + 1 < len(told):
                corners = network.see(told[start + 1].state)[0].cpu().reshape(4, 2).numpy()
                polygon = as_polygon(to_locations.inverse()(corners).clip(0, image.size))
            text = vocabulary.decode([token for token, _, _ in told[start + marked : stop]])
            # The mark that follows counts too: it is the choice to stop there.
            found.append(
                Piece(mark, text, polygon, math.prod(probability for _, probability, _ in told[start : stop + 1]))
            )
        return found

    return list(map(pieces, generate(network, pixels, encoded, limits)))
