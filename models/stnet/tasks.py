"""Prompts and answers for the paper's three tasks, and their tokens.

    OCR            <ocr> eight locations <answer> text <end>
    Document Read  <read> <answer> <see> line <see> line ... <end>
    VQA            <vqa> question <answer> <see> text <end>

A parse is a VQA answer in Donut's nested form: <open> key, then values with <sep> between them, then <close>.
"""

from collections.abc import Callable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from seetell.core.geometry import Polygon
from seetell.core.schema import FIELDS
from seetell.models.stnet.config import BYTES, LOCATIONS, Config

TOKENIZER = "tokenizer.json"
QUESTIONS = {name: f"What is the {name.replace('_', ' ')}?" for name in FIELDS} | {
    "type": "What kind of document is this?",
    "parse": "parse the receipt",
}
# CORD's keys, which every parse uses, and seetell's names for them.
ITEM_KEYS = {
    "nm": "description", "num": "code", "cnt": "quantity", "unitprice": "unit_price", "discountprice": "discount",
    "price": "amount",
}  # fmt: skip
SUM_KEYS = {
    "subtotal_price": "subtotal", "discount_price": "discount", "service_price": "service_charge", "tax_price": "tax",
    "total_price": "total", "cashprice": "amount_paid", "creditcardprice": "amount_paid", "changeprice": "change",
}  # fmt: skip

Clues = tuple[Polygon | None, Polygon | None]
Mark = IntEnum("Mark", "OCR READ VQA ANSWER END SEE TEXT OPEN CLOSE SEP", start=0)


class Piece(NamedTuple):
    """A mark and the text that follows it. Only SEE has a polygon, and in training only where that is known."""

    mark: Mark
    text: str = ""
    polygon: Polygon | None = None
    confidence: float = 1.0


class Prompt(NamedTuple):
    task: Mark
    question: str = ""
    polygon: Polygon | None = None  # for OCR
    # In training: where the question's own words are printed, beside the answer and above it.
    clues: Clues = (None, None)


def load_tokenizer(folder: Path | None) -> Any:
    """The folder's SentencePiece tokenizer, as Donut has one, or None."""
    if not folder or not (folder / TOKENIZER).exists():
        return None
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class Vocabulary:
    """Text tokens are the pieces of the folder's tokenizer, if it has one, and then the 256 UTF-8 bytes.

    Bytes spell whatever the tokenizer lacks or would change, such as the 1 of "A1" for Donut's, so no text loses a
    character. No text gives a mark's token, so a question or a page cannot pose as part of the prompt.
    """

    def __init__(self, config: Config, folder: Path | None = None) -> None:
        self.words, self.see, self.tokenizer = config.words, config.see, load_tokenizer(folder)
        self._first_byte = self.tokenizer.get_vocab_size() if self.tokenizer else 0

    def encode(self, text: str) -> list[int]:
        text = text.encode(errors="replace").decode()
        if not self.tokenizer or not text:
            return self._spelled(text)
        encoded = self.tokenizer.encode(text, add_special_tokens=False)
        text, tokens, done = f" {text}", [], 0  # SentencePiece puts a space before the first word too
        for token, (_, end) in zip(encoded.ids, encoded.offsets, strict=True):
            if text.startswith(piece := self._piece(token), done):
                tokens.append(token)
                done += len(piece)
            else:
                tokens += self._spelled(text[done : end + 1])
                done = max(done, end + 1)
        return tokens + self._spelled(text[done:])

    def decode(self, tokens: list[int]) -> str:
        data = b""
        for token in tokens:
            if token < self._first_byte:
                data += self._piece(token).encode()
            elif ord(" ") <= token - self._first_byte < BYTES:
                data += bytes([token - self._first_byte])
        return " ".join(data.decode(errors="replace").split())

    def _piece(self, token: int) -> str:
        return self.tokenizer.id_to_token(token).replace("▁", " ")

    def _spelled(self, text: str) -> list[int]:
        return [self._first_byte + byte for byte in text.encode()]

    def token(self, mark: Mark) -> int:
        return self.words + mark

    def prompt(self, prompt: Prompt) -> list[int]:
        """Its polygon is in locations."""
        corners = np.ravel(prompt.polygon or ()).round().clip(0, LOCATIONS - 1).astype(int)
        places = (corners + self.words + len(Mark)).tolist()
        return [self.token(prompt.task), *places, *self.encode(prompt.question), self.token(Mark.ANSWER)]

    def opening(self, piece: Piece, first: bool) -> list[int]:
        """A piece's mark. Plain text needs none at the start of an answer, and without `see` all text is plain."""
        mark = Mark.TEXT if piece.mark == Mark.SEE and not self.see else piece.mark
        return [] if first and mark == Mark.TEXT else [self.token(mark)]


def flatten(tree: dict[str, Any], locate: Callable[[str, str], Polygon | None], path: str = "") -> Iterator[Piece]:
    """A parse as an answer. `locate` takes a value's dotted key and its text."""
    for key, values in tree.items():
        yield Piece(Mark.OPEN, key)
        for number, value in enumerate(values if isinstance(values, list) else [values]):
            if number:
                yield Piece(Mark.SEP)
            if isinstance(value, dict):
                yield from flatten(value, locate, f"{path}{key}.")
            else:
                yield Piece(Mark.SEE, str(value), locate(path + key, str(value)))
        yield Piece(Mark.CLOSE)


def nest(pieces: list[Piece]) -> dict[str, list[Any]]:
    """An answer as a parse: each key has a list of pieces or of further parses. Stray marks are passed over."""
    root: dict[str, list[Any]] = {}
    within: list[list[Any]] = [[root]]  # the values of each open key; None stands for a <sep>
    for piece in pieces:
        values = within[-1]
        if piece.mark == Mark.OPEN:
            if not values or not isinstance(values[-1], dict):
                values.append({})
            within.append(values[-1].setdefault(piece.text, []))
        elif len(within) > 1 and piece.mark == Mark.CLOSE:
            within.pop()
        elif len(within) > 1:
            values.append(None if piece.mark == Mark.SEP or not piece.text else piece)
    return _pruned(root)


def _pruned(tree: dict[str, list[Any]]) -> dict[str, list[Any]]:
    kept = {key: [_pruned(v) if isinstance(v, dict) else v for v in values] for key, values in tree.items()}
    return {key: list(filter(None, values)) for key, values in kept.items() if any(values)}
