"""From a labelled document and its questions to the network's targets, and the loss between the two."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seetell.core.schema import FIELDS, SCHEMA
from seetell.core.text import Span
from seetell.datasets.labels import UNSURE, LabelledDocument
from seetell.datasets.questions.drawing import Question
from seetell.datasets.questions.pairs import captioned_values
from seetell.models.answerer.inputs import Words, network_inputs
from seetell.models.answerer.layout import SHORT, CaptionLayout, layouts_of
from seetell.models.answerer.network import INPUTS, PAIRINGS, AnswerNetwork

IGNORED = -100
FIELD_CLASSES = ("", *FIELDS)
TAGS = {name: index for index, name in enumerate(SCHEMA, 1)}  # Learning each token's field teaches the layout.


class _Finder:
    def __init__(self, layout: CaptionLayout) -> None:
        self._layout = layout
        self._in_line: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, token in enumerate(layout.tokens):
            self._in_line[token.span[:2]].append(index)

    def tokens(self, spans: Sequence[Span]) -> list[int]:
        places = self._layout.tokens
        return [
            index
            for span in spans
            for index in self._in_line.get(span[:2], ())
            if span.start < places[index].span.end and places[index].span.start < span.end
        ]

    def extent(self, spans: Sequence[Span]) -> tuple[int, int] | None:
        """The first token, and the place of the last one among those that follow it."""
        if not (tokens := self.tokens(spans)):
            return None
        follow = self._layout.follow[tokens[0]].tolist()
        return tokens[0], max(place for place, token in enumerate(follow) if token in tokens)


def example(rng: random.Random, document: LabelledDocument, questions: list[Question]) -> dict[str, Tensor] | None:
    """One page. Question 0 is the empty one, whose answers are the values of all pairs."""
    layouts = list(layouts_of([rng.choice([document.pages[0], rng.choice(document.pages)])]))
    if not layouts or not questions:
        return None
    layout = rng.choice(layouts)
    finder, count = _Finder(layout), len(layout.tokens)
    is_start, extents = np.zeros((1 + len(questions), count + 1), bool), []
    for number, question in enumerate(questions, 1):
        found = list(filter(None, map(finder.extent, question.answers)))
        is_start[number, [start for start, _ in found] or count] = True
        extents += [(number, *extent) for extent in found[:2]]

    pairings, captions, tags = np.full((3, count), IGNORED if document.known == frozenset() else 0)
    for label in document.labels:
        tokens = finder.tokens(label.spans)
        if label.name.startswith("caption."):
            captions[tokens] = 1
        elif label.name in TAGS or label.name == UNSURE:
            tags[tokens] = TAGS.get(label.name, IGNORED)
    for pair in captioned_values(document):
        if not pair.in_table and (extent := finder.extent(pair.value.spans)):
            caption, sets = set(finder.tokens(pair.caption.spans)), layout.short_sets[layout.short_contexts[extent[0]]]
            holding = [1 + context for context in range(PAIRINGS - 1) if caption.intersection(sets[context].tolist())]
            pairings[extent[0]] = holding[0] if holding else IGNORED
            extents.append((0, *extent))
    arrays = network_inputs(layout, ["", *(question.text for question in questions)]) | {
        "is_start": is_start[1:],
        "extents": np.array(extents, np.int64).reshape(-1, 3),
        "asked_fields": np.array([IGNORED, *map(_field_class, questions)]),
        "pairings": pairings,
        "captions": captions,
        "tags": tags,
    }
    return {name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}


def _field_class(question: Question) -> int:
    return IGNORED if question.field is None else FIELD_CLASSES.index(question.field)


def paraphrase_example(pairs: list[tuple[Question, str]]) -> dict[str, Tensor]:
    words = Words()
    arrays = {
        "questions": words.phrases([question.text for question, _ in pairs]),
        "captions": words.phrases([caption for _, caption in pairs])[:, :SHORT],
        "fields": np.array([_field_class(question) for question, _ in pairs]),
    } | words.arrays()
    return {f"paraphrase_{name}": torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}


def losses(network: AnswerNetwork, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    outputs = network.score(*(batch[name] for name in INPUTS[1:]))
    logits = torch.cat([outputs.starts, outputs.absent[:, None]], 1)[1:]
    question, start, last = batch["extents"].T
    lengths = network.lengths_of(outputs.tokens, batch["follow"][start], outputs.questions[question])
    in_caption = torch.stack([torch.zeros_like(outputs.captions), outputs.captions], 1)

    def summed(logits: Tensor, name: str) -> Tensor:
        return functional.cross_entropy(logits, batch[name], ignore_index=IGNORED, reduction="sum")

    # The sums are divided by typical counts, so that each question weighs the same on any page.
    parts = {
        "starts": (logits.logsumexp(1) - logits.masked_fill(~batch["is_start"], -1e4).logsumexp(1)).sum() / 16,
        "lengths": -lengths.gather(1, last[:, None]).sum() / 40,
        "fields": summed(outputs.fields, "asked_fields") / 30,
        "pairs": (summed(outputs.pairings, "pairings") + 0.5 * summed(in_caption, "captions")) / 100,
        "tags": summed(network.tag_head(outputs.tokens), "tags") / 400,
        "paraphrases": 0.3 * _paraphrase_loss(network, batch),
    }
    return {"loss": torch.stack(list(parts.values())).sum(), **parts}


def _paraphrase_loss(network: AnswerNetwork, batch: dict[str, Tensor]) -> Tensor:
    """Each question must pick its own caption from among all of them, and name its field."""
    words, importance = network.phrases.words(batch["paraphrase_vectors"], batch["paraphrase_grams"])
    captions, _ = network.phrases.captions(words, importance, batch["paraphrase_captions"])
    asked, sought, _ = network.phrases.questions(words, importance, batch["paraphrase_questions"])
    logits = 10 * network.phrases.meanings(captions, sought).mean(2).T
    fields = functional.cross_entropy(network.field_head(torch.cat([asked, sought], 1)), batch["paraphrase_fields"])
    return functional.cross_entropy(logits, torch.arange(len(logits), device=logits.device)) + 2 * fields
