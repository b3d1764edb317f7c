"""The captioned values of a labelled document, and new ones put in their places."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from seetell.core.geometry import Box, bounds
from seetell.core.text import Span
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.questions.topics import Topic, ValuePools, shape_of, topics
from seetell.datasets.written.labelling import ANSWER, CELL, PAIR
from seetell.datasets.written.rewrite import measure_room, rewrite


class Captioned(NamedTuple):
    caption: Label
    value: Label

    @property
    def in_table(self) -> bool:
        return "." in self.value.name or self.value.name == CELL


def captioned_values(document: LabelledDocument) -> list[Captioned]:
    """Each value with the nearest caption of its name that stands before it or above it."""

    def box(span: Span) -> Box:
        return bounds(document.pages[span.page - 1].lines[span.line].part(span.start, span.end)[0])

    captions = defaultdict(list)
    for label in document.labels:
        if label.name.startswith("caption."):
            captions[label.name.removeprefix("caption."), label.spans[-1].page].append((label, box(label.spans[-1])))
    found = []
    for label in document.labels:
        if not (candidates := captions.get((label.name, label.spans[0].page))):
            continue
        left, top, right, bottom = box(label.spans[0])
        height, near = max(bottom - top, 1), []
        reach = 100 if Captioned(label, label).in_table else 2.5  # line heights
        for caption, (its_left, its_top, its_right, its_bottom) in candidates:
            rise = (top + bottom - its_top - its_bottom) / 2 / height
            if abs(rise) < 0.6 and its_left < left:
                near.append(((left - its_right) / height / 1000, caption))
            elif 0.6 <= rise < reach and its_left - height < right and left < its_right + height:
                near.append((rise, caption))
        if near:
            found.append(Captioned(min(near, key=lambda each: each[0])[1], label))
    return found


def with_topics(rng: random.Random, document: LabelledDocument, pools: ValuePools, count: int) -> LabelledDocument:
    """The document with up to `count` of its captions and values replaced by those of random topics."""
    pairs = [pair for pair in captioned_values(document) if not pair.in_table]
    uses = Counter(id(pair.caption) for pair in pairs)
    places = Counter(span for label in document.labels for span in label.spans)
    slots = [
        (caption, value)
        for caption, value in pairs
        if uses[id(caption)] == len(caption.spans) == len(value.spans) == places[value.spans[0]] == 1
        and value.name != ANSWER
    ]
    texts: dict[Span, str] = {}
    replaced: set[int] = set()
    for caption, value in rng.sample(slots, min(count, len(slots))):
        old, is_amount = document.text(caption), shape_of(document.text(value)) == "amount"
        topic = _topic_for(rng, pools, is_amount, is_block=value.name == "customer_name")
        new = topic.caption(rng)
        texts[caption.spans[0]] = (new.upper() if old.isupper() else new) + ":" * old.endswith(":")
        replaced |= {id(caption), id(value)}
        if value.name != "customer_name" and not (is_amount and topic.values == "<amount>"):
            texts[value.spans[0]] = pools.draw(rng, topic)
        elif value.name == "customer_name":  # The block stays as it is, under a heading such as "Ship to".
            replaced -= {id(caption), id(value)}
    labels = [
        replace(label, name=f"caption.{PAIR}" if "." in label.name else PAIR) if id(label) in replaced else label
        for label in document.labels
    ]
    return rewrite(replace(document, labels=labels), texts, [measure_room(page) for page in document.pages])


def _topic_for(rng: random.Random, pools: ValuePools, is_amount: bool, is_block: bool) -> Topic:
    if is_block:
        return rng.choice([topic for topic in topics().values() if topic.block])
    return rng.choice([topic for topic in topics().values() if ("amount" in pools.shapes[topic.name]) == is_amount])
