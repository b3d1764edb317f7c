"""A trained STNet behind the Extractor."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from seetell.core.documents import Page
from seetell.core.errors import UsageError
from seetell.core.geometry import Transform, cut, rounded
from seetell.core.result import Findings, Region, Value
from seetell.core.schema import DOCUMENT_TYPES, FIELDS, DocumentType
from seetell.core.text import Word
from seetell.core.values.words import tidy
from seetell.models import catalogue
from seetell.models.manifest import digest
from seetell.models.stnet import decoding, saved
from seetell.models.stnet.snapping import Snapped, snap
from seetell.models.stnet.tasks import ITEM_KEYS, QUESTIONS, SUM_KEYS, Mark, Piece, Prompt, Vocabulary, nest

log = logging.getLogger(__name__)
ANSWER_TOKENS = 400  # tokens at most in the answer to a question


class STNet:
    def __init__(self, folder: Path) -> None:
        self.config = saved.read_config(folder)
        self.network = saved.read_network(folder, self.config).to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self.vocabulary, self.mode = Vocabulary(self.config, folder), self.config.mode
        self.name = f"stnet {digest(folder)}"

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Document Read. It sees whole lines, so a word's polygon is its share of the line's characters."""
        if not self.config.see:
            raise UsageError("This STNet was trained with see=no, so it cannot say where a line is.")
        lines = []
        for _, text, polygon, confidence in self._answers(image, [Prompt(Mark.READ)])[0]:
            if text and polygon:
                shares = [
                    (word[0], word.start() / len(text), word.end() / len(text)) for word in re.finditer(r"\S+", text)
                ]
                lines.append([Word(word, confidence, cut(polygon, start, end)) for word, start, end in shares])
        return lines

    def parse(self, image: Image.Image) -> dict[str, Any]:
        """The answer to "parse the receipt" in the form of CORD's labels, which Donut's metrics take."""
        return _plain(nest(self._answers(image, [Prompt(Mark.VQA, QUESTIONS["parse"])])[0]))

    @cached_property
    def _field_asked(self) -> Callable[[str], str | None]:
        return catalogue.load("answerer", "answerer").field_asked

    def tell(self, pages: Iterable[Page], questions: Sequence[str], whole: bool) -> tuple[Findings, dict[str, Value]]:
        """Each page is asked everything at once. Of several pages' answers, the likeliest stands."""
        taught = [name for name in self.config.taught if name in QUESTIONS]
        # A question on a field is put in the words that were learned.
        meant = {question: self._field_asked(question) or "" for question in questions}
        worded = {question: QUESTIONS[name] if name in taught else question for question, name in meant.items()}
        asked = list(dict.fromkeys([*worded.values(), *(QUESTIONS[name] for name in taught if whole)]))
        best: dict[str, Value] = {}
        items: list[dict[str, Value]] = []
        for page in pages:
            image = page.image(self.mode)
            found = []
            for question, pieces in zip(asked, self._answers(image, [Prompt(Mark.VQA, q) for q in asked]), strict=True):
                if question == QUESTIONS["parse"]:
                    tree = nest(pieces)
                    items += filter(None, (_row(row, ITEM_KEYS, page, image) for row in tree.get("menu", [])))
                    sums = [
                        _row(row, SUM_KEYS, page, image) for key in ("sub_total", "total") for row in tree.get(key, [])
                    ]
                    found += [(QUESTIONS[name], value) for row in sums for name, value in row.items()]
                elif value := _value(pieces, page, image):
                    found.append((question, value))
            for question, value in found:
                if question not in best or value.confidence > best[question].confidence:
                    best[question] = value
        fields = {name: best[QUESTIONS[name]] for name in FIELDS if QUESTIONS[name] in best}
        said = best[QUESTIONS["type"]].text if QUESTIONS["type"] in best else None
        otherwise: DocumentType = "other" if "type" in taught else "receipt"  # SROIE and CORD hold nothing else
        kind = next((kind for kind in DOCUMENT_TYPES if kind == said), otherwise)
        answers = {
            question: best[words].model_copy(update={"value": tidy(best[words].text)})
            for question, words in worded.items()
            if words in best
        }
        return Findings(type=kind, fields=fields, items=items), answers

    def _answers(self, image: Image.Image, prompts: list[Prompt]) -> list[list[Piece]]:
        long = [prompt.task == Mark.READ or prompt.question == QUESTIONS["parse"] for prompt in prompts]
        limits = [self.config.max_tokens if is_long else ANSWER_TOKENS for is_long in long]
        answers = decoding.answer(self.network, self.vocabulary, image, prompts, limits)
        if any(is_long and pieces[-1].mark != Mark.END for is_long, pieces in zip(long, answers, strict=True)):
            log.warning("STNet stopped at its limit of %d tokens, before the page's end.", self.config.max_tokens)
        return answers


def _value(pieces: list[Piece], page: Page, image: Image.Image) -> Value | None:
    """The page's own words replace the told ones where it has lines, from a reader or from a PDF's text layer."""
    to_page = Transform.scale(page.width / image.width, page.height / image.height)
    parts = []
    for mark, text, polygon, confidence in pieces:
        if text and mark in (Mark.SEE, Mark.TEXT):
            polygons = [to_page.polygon(polygon)] if polygon else []
            snapped = snap(text, polygons[0], page.lines) if polygons and page.lines else None
            part = snapped or Snapped(text, polygons, 1.0)
            parts.append(part._replace(confidence=part.confidence * confidence))
    if not parts:
        return None
    return Value(
        text=" ".join(part.text for part in parts),
        confidence=math.prod(part.confidence for part in parts),
        regions=[Region(page=page.number, polygon=rounded(polygon)) for part in parts for polygon in part.polygons],
    )


def _row(tree: Any, names: dict[str, str], page: Page, image: Image.Image) -> dict[str, Value]:
    """A parse's values under seetell's names."""
    cells = tree.items() if isinstance(tree, dict) else ()
    values = {
        names[key]: _value([p for p in found if isinstance(p, Piece)], page, image)
        for key, found in cells
        if key in names
    }
    return {name: value for name, value in values.items() if value}


def _plain(tree: dict[str, list[Any]]) -> dict[str, Any]:
    lists = {key: [_plain(v) if isinstance(v, dict) else v.text for v in values] for key, values in tree.items()}
    return {key: values[0] if len(values) == 1 else values for key, values in lists.items()}
