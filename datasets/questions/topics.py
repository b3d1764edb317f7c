"""What questions are about, how they are worded, and what the captions and values that answer them look like."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from seetell.core.values.dates import read_date
from seetell.core.values.words import fold
from seetell.datasets.generators.commerce.patterns import expand, load_patterns
from seetell.datasets.labels import LabelledDocument

Shape = Literal["amount", "date", "code", "name"]
# The references in topics' values. Any other is a label's name, and stands for such a value of some document.
POOLS = {
    "amount": "<item.amount>|<tax>",
    "phone": "<vendor_phone>",
    "company": "<vendor_name>",
    "address": "<customer_address>",
    "code": "<document_number>|<purchase_order>|<customer_number>|[%####]|[%#######]|[??]-[#####]",
    "first": "<word>|Anna|John|Maria|Peter|Sarah|David|Ahmed|Priya|Lukas|Sofia|Marco|Emma|Chen|Olga|Tom|Julie",
    "person": "<first> <word>|<first> <word>|<first> <word>|[?]. <word>|<first> [?].|<word>, <first>|{Mr.|Ms.} <word>",
    "city": "<word>|<word>|<word> <word>|London|Hamburg|Mumbai|Paris|Chicago|Shanghai|Madrid|Rotterdam|Sydney",
    "country": "China|Germany|India|USA|France|Italy|United Kingdom|Turkey|Japan|Spain|Mexico|CN|DE",
    "title": "<word>|<word> <word>|<word> {Redesign|Phase 2|Tower|Spring|Launch|Migration}|<word> 20[1#]",
    "bank": "<word> {||National |Savings }Bank|<word> Bank|Bank of <word>|Banco <word>|<word>bank|[????] Bank Ltd",
    "email": "{info|billing|sales|accounts|<word>|<word>.<word>}@<word>.{com|de|co.uk|fr|in|net}",
    "website": "{www.|www.|www.|https://|}<word>.{com|com|de|co.uk|fr|in|org}",
}


@dataclass(frozen=True)
class Topic:
    """topics.toml explains the keys. A field of the schema is a topic that has only a wording."""

    name: str
    nouns: str
    ask: str = ""
    english: str = ""
    other: str = ""
    values: str = ""
    printed: str = ""
    block: str = ""
    group: str = ""

    def question(self, rng: random.Random) -> str:
        if self.ask and rng.random() < 0.5:
            return choose(rng, self.ask)
        noun = self.caption(rng) if self.english and rng.random() < 0.08 else choose(rng, self.nouns)
        return framed(rng, wording()["frames"], noun)

    def caption(self, rng: random.Random) -> str:
        return choose(rng, self.other if self.other and rng.random() < 0.5 else self.english)

    @property
    def captions(self) -> list[str]:
        return [caption for caption in f"{self.english}|{self.other}".split("|") if caption]


def _table(name: str) -> dict[str, Any]:
    return load_patterns(Path(__file__).with_name(f"{name}.toml"))


def wording() -> dict[str, Any]:
    return _table("wording")


@cache
def topics(table: Literal["topics", "fields"] = "topics") -> dict[str, Topic]:
    return {name: Topic(name, **({"group": name} | entry)) for name, entry in _table(table).items()}


@cache
def topics_by_caption() -> dict[str, list[Topic]]:
    """The keys are in the form of `plain_words`."""
    found = defaultdict(list)
    for topic in topics().values():
        for caption in dict.fromkeys(map(plain_words, topic.captions)):
            found[caption].append(topic)
    return dict(found)


def choose(rng: random.Random, alternatives: str) -> str:
    return rng.choice(alternatives.split("|"))


def framed(rng: random.Random, frames: str, noun: str, item: str = "") -> str:
    return re.sub(r"\b(X|ITEM|RATE)\b", lambda slot: noun if slot[0] == "X" else item, choose(rng, frames))


def plain_words(text: str) -> str:
    """A caption without its case, accents, punctuation and closing `No.`"""
    return re.sub(r"(?<=\w) (?:no|nr|n|number|nummer)$", "", " ".join(re.findall(r"\w+", fold(text))))


def shape_of(value: str) -> Shape:
    if not re.search(r"\d", value):
        return "name"
    if re.fullmatch(r"\D{0,5}[\d.,' ]*[.,]\d\d\D{0,5}", value) and not re.search(r"\.\d\d?\.", value):
        return "amount"
    return "date" if re.search(r"\d[-./ ]\w+[-./, ]+\d|[a-z] \d+, \d", value) and read_date(value) else "code"


class ValuePools:
    """Invents values for topics, partly from the labelled values of some documents."""

    def __init__(self, documents: Sequence[LabelledDocument]) -> None:
        self.labelled: dict[str, list[str]] = defaultdict(list)
        for document in documents:
            for label in document.labels:
                self.labelled[label.name].append(document.text(label))
        rng = random.Random(0)
        self.shapes = {t.name: {shape_of(self.draw(rng, t)) for _ in range(20)} for t in topics().values()}

    def draw(self, rng: random.Random, topic: Topic) -> str:
        def resolve(name: str) -> str:
            if name in POOLS:
                return expand(rng, POOLS[name], resolve)
            return rng.choice(self.labelled.get(name) or ["1"])

        value = expand(rng, topic.values, resolve)
        return value.lower() if topic.values in ("<email>", "<website>") else value
