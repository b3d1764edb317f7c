"""Draws questions about a labelled document, answerable and not, from its labels and the topics' wordings."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seetell.core.schema import FIELDS
from seetell.core.text import Span
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.questions.pairs import Captioned, captioned_values
from seetell.datasets.questions.topics import (
    Topic,
    ValuePools,
    choose,
    framed,
    plain_words,
    shape_of,
    topics,
    topics_by_caption,
    wording,
)
from seetell.datasets.written.labelling import ANSWER, CELL, questions

NO_FIELD, ANY_FIELD = "", None
# At most so many questions of each sort are drawn for a document.
COUNTS = {"written": 2, "topics": 5, "captions": 2, "fields": 2, "items": 3, "first_row": 1, "absent": 4}


class Question(NamedTuple):
    text: str
    answers: list[list[Span]]  # each is right; none means that the document does not say
    field: str | None = NO_FIELD  # the schema's field that it asks for; ANY_FIELD where that is not known


class QuestionSource:
    """`documents` supply values for topics, and questions that other documents do not answer."""

    def __init__(self, documents: Sequence[LabelledDocument]) -> None:
        self.pools = ValuePools(documents)
        self.written = [question for document in documents for question, _ in questions(document)]
        self.captioned = [
            (document.facts[f"question.{label.row}"], document.text(label))
            for document in documents
            for label in document.labels
            if label.name == f"caption.{ANSWER}" and f"question.{label.row}" in document.facts
        ]

    def draw(self, rng: random.Random, document: LabelledDocument) -> list[Question]:
        drawer = _Drawer(rng, document, self)
        drawn = []
        for sort, count in COUNTS.items():
            candidates = list(getattr(drawer, sort)())
            drawn += rng.sample(candidates, min(count, len(candidates)))
        return drawn

    def paraphrases(self, rng: random.Random, count: int) -> list[tuple[Question, str]]:
        """Questions, each with a caption that would answer it. No two are of one topic or field."""
        of_topics = {topic.group: topic for topic in rng.sample(list(topics().values()), count * 5 // 9)}
        drawn = [(Question(topic.question(rng), []), topic.caption(rng)) for topic in of_topics.values()]
        for field in rng.sample(list(topics("fields").values()), count * 2 // 9):
            printed = self.pools.labelled.get(f"caption.{field.name}")
            caption = rng.choice(printed) if printed and rng.random() < 0.8 else choose(rng, field.nouns)
            drawn.append((Question(field.question(rng), [], field.name), caption))
        written = rng.sample(self.captioned, min(count * 2 // 9, len(self.captioned)))
        return drawn + [(Question(question, []), caption) for question, caption in written]


def written_questions(document: LabelledDocument) -> list[Question]:
    """The questions that came with the document."""
    answers = defaultdict(list)
    for label in document.labels:
        if label.name == ANSWER:
            answers[f"question.{label.row}"].append(label.spans)
    is_real = document.facts.get("source") != "written"  # Only the written documents never ask for a field.
    asked = ((key, text) for key, text in document.facts.items() if key.startswith("question."))
    return [Question(text, answers[key], ANY_FIELD if is_real else NO_FIELD) for key, text in asked]


class _Drawer:
    """Each method that `COUNTS` names gives the candidates of one sort."""

    def __init__(self, rng: random.Random, document: LabelledDocument, source: QuestionSource) -> None:
        self.rng, self.document, self.source = rng, document, source
        self.pairs = captioned_values(document)
        self.named: dict[str, list[Label]] = defaultdict(list)
        for label in document.labels:
            self.named[label.name].append(label)
        self.lines = {(page.number, i): line.text for page in document.pages for i, line in enumerate(page.lines)}
        self.words = f" {plain_words(' '.join(self.lines.values()))} "
        self.on_topic = self._on_topic()

    def written(self) -> Iterator[Question]:
        # An answer that misreading has lost would make its question look unanswerable.
        return (q for q in written_questions(self.document) if q.answers or q.field is ANY_FIELD)

    def topics(self) -> Iterator[Question]:
        return (Question(topic.question(self.rng), answers) for topic, answers in self.on_topic.items())

    def captions(self) -> Iterator[Question]:
        """In the document's own words."""
        same: dict[str, list[Captioned]] = defaultdict(list)
        for pair in self.pairs:
            if not pair.in_table and len(noun := self._noun(pair.caption)) > 2:
                same[noun].append(pair)
        for noun, pairs in same.items():
            shape = shape_of(self.document.text(pairs[0].value))
            frames = wording()["frames" if self.rng.random() < 0.7 or "number" in noun else shape]
            yield Question(framed(self.rng, frames, noun), [pair.value.spans for pair in pairs], ANY_FIELD)

    def fields(self) -> Iterator[Question]:
        for name in FIELDS if self.document.known != frozenset() else ():
            if name in topics("fields") and self.rng.random() < (1 if self.named[name] else 0.08):
                question = topics("fields")[name].question(self.rng)
                yield Question(question, [label.spans for label in self.named[name]], name)

    def items(self) -> Iterator[Question]:
        """Cells, named by their column and by their row's description or tax rate."""
        descriptions, rates = self.named["item.description"], self.named["tax.rate"]
        for row in self.rng.sample(descriptions, min(3, len(descriptions))):
            if not (words := self._item_words(self.document.text(row))):
                continue
            yield from self._cells("item.", row, words)
            for caption, cell in self.pairs:
                is_asked = cell.name == CELL or (cell.name.startswith("item.") and self.rng.random() < 0.2)
                if is_asked and cell.row == row.row:
                    yield Question(framed(self.rng, wording()["cell"], self._noun(caption), words), [cell.spans])
        for row in self.rng.sample(rates, min(1, len(rates))):
            yield from self._cells("tax.", row, self.document.text(row))

    def first_row(self) -> Iterator[Question]:
        for name, asks in wording()["first"].items():
            if labels := self.named[name]:
                first = min(labels, key=lambda label: label.spans[0])
                yield Question(choose(self.rng, asks), [first.spans])

    def absent(self) -> Iterator[Question]:
        rng, pools = self.rng, self.source.pools
        present = {topic.group for topic in self.on_topic}
        for topic in rng.sample(list(topics().values()), 7):
            group = [other for other in topics().values() if other.group == topic.group]
            captions = (plain_words(caption) for other in group for caption in other.captions)
            if topic.group not in present and not any(len(c) > 2 and f" {c} " in self.words for c in captions):
                yield Question(topic.question(rng), [])
        for name, frames in (
            ("item.description", rng.choice(list(wording()["columns"].values())[:3])),
            ("caption.pair", wording()["frames"]),
        ):
            words = self._item_words(rng.choice(pools.labelled.get(name) or [""]))
            if words and not any(word.rstrip("s") in self.words for word in plain_words(words).split()):
                yield Question(framed(rng, frames, words, words), [], NO_FIELD if "ITEM" in frames else ANY_FIELD)
        if self.source.written and rng.random() < 0.7:  # Now and then another document's question fits this one too.
            question = rng.choice(self.source.written)
            if self.source.written.count(question) < 3 and question not in self.document.facts.values():
                yield Question(question, [])

    def _cells(self, table: str, key: Label, words: str) -> Iterator[Question]:
        """A question for each column. Any row whose key has these words answers it."""
        stem = words.rstrip("s").lower()
        rows = {key.row, *(other.row for other in self.named[key.name] if stem in self.document.text(other).lower())}
        for name, frames in wording()["columns"].items():
            if name.startswith(table) and (cells := [label.spans for label in self.named[name] if label.row in rows]):
                yield Question(framed(self.rng, frames, "", words), cells)

    def _on_topic(self) -> dict[Topic, list[list[Span]]]:
        """The values whose caption is one of a topic's, and those that a topic finds by their looks."""
        found: dict[Topic, list[list[Span]]] = defaultdict(list)
        for caption, value in self.pairs:
            for topic in topics_by_caption().get(plain_words(self.document.text(caption)), ()):
                if topic.block and value.name == "customer_name":
                    found[topic] += [label.spans for label in self.named[topic.block][:1]]
                elif value.name not in FIELDS and "." not in value.name:
                    fits = shape_of(self.document.text(value)) in self.source.pools.shapes[topic.name]
                    found[topic] += [value.spans] * fits
        for topic in (topic for topic in topics().values() if topic.printed and not found[topic]):
            for place, text in self.lines.items():
                found[topic] += [[Span(*place, *match.span())] for match in re.finditer(topic.printed, text)]
        return {topic: answers for topic, answers in found.items() if answers}

    def _noun(self, caption: Label) -> str:
        noun = re.sub(r"(?i) ?(\bno\b\.?|#|\bnr\b\.?)$", " number", self.document.text(caption).strip(" :：.(")).strip()
        return noun if self.rng.random() < 0.15 else noun.lower()

    def _item_words(self, description: str) -> str:
        """A few words of a description, as a person would shorten it."""
        words = re.findall(r"[^\W\d_]{3,}", description.lower())[:6]
        size = self.rng.choice([1, 1, 2, 2, 3])
        start = self.rng.choice([0, self.rng.randint(0, max(0, len(words) - size))])
        chosen = " ".join(words[start : start + size])
        return chosen + "s" * (chosen[-1:] not in "s" and chosen.isascii() and self.rng.random() < 0.25)
