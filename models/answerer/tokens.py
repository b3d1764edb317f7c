"""The units that an answer is made of, and what each looks like."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

CJK = "\u3040-\u30ff\u4e00-\u9fff"
# A word is cut where a caption may run into its value.
CUTS = re.compile(
    r"(?<=[^\d]:)(?!//)|(?<=[：#№°º=])(?=\w)|(?<=[^\W\d]{2}\.)(?=\d)|(?<=[a-z])(?=#)|(?<=[，、。；（])|(?=（)"
    rf"|(?<=[{CJK}]{{2}})(?=[\dA-Z])"
)
PARTS = re.compile(r"([(\[\"“«*:：（]*)(.*?)([)\]\"”»*,;:：，、。；）!?]*|[)\]\"”»]*\.[,:)]*)", re.DOTALL)
SEPARATORS = set("|·•/–—-_=*.,;")
PATTERNS = (
    r"\d", r"\d\d", r"\d{3}", r"\d{4}", r"\d{5,7}", r"\d{8,}", r"0\d+", r"(19|20)\d\d",  # whole numbers
    r"\D*\d[\d.,']*[.,]\d\d\D*", r"\D*\d+[.,]\d{3,4}\D*", r"\d+[.,]\d", r".*\d[.,]00\D*",  # decimals
    r"\d{1,4}([-./])\w{1,3}\1\d{2,4}", r"\d\d?:\d\d.*",  # a date and a time
    r".*%.*", r".*[$€£¥₹₽₩₺].*", r"-.*\d.*|.*\d-", r"\+.*",  # signs
    r".+@.+\..+", r"(?i)(www\.|https?:).*|[\w-]+\.(com|net|org|[a-z]{2})",  # mail and web addresses
    r".*\w-\w.*", r".*\w/\w.*", r".*[Xx*•]{4}.*", r"\d[\d.,]*[^\W\d]{1,3}", r"[^\W\d]{1,4}-?\d+",  # codes and units
    r"[^\W\d]\.?", r"[#№]", rf".*[{CJK}].*", r".*[^\W\d].*\d.*|.*\d.*[^\W\d].*", r".*\w\.\w.*",
)  # fmt: skip
SHAPES = tuple(map(re.compile, PATTERNS))
SHAPE_SIZE = len(SHAPES) + 7
PUNCTUATION = 6  # bits that say which marks stand at a token
COLON, COMMA, STOP, OPENS, CLOSES, SEPARATED = (1 << bit for bit in range(PUNCTUATION))
MARKS = {":": COLON, "：": COLON, ",": COMMA, ";": COMMA, "，": COMMA, ".": STOP, "。": STOP, ")": CLOSES, "(": OPENS}


class Piece(NamedTuple):
    """A word or a part of one, without the punctuation around it. It is empty for a word that is only punctuation."""

    start: int
    end: int
    marks: int


@lru_cache(50_000)
def pieces_of(word: str) -> tuple[Piece, ...]:
    pieces, offset = [], 0
    for part in filter(None, CUTS.split(word)):
        opening, core, closing = PARTS.fullmatch(part).groups() if len(part) < 200 else ("", part, "")  # type: ignore[union-attr]
        marks = sum({MARKS.get(mark, 0) for mark in opening.replace(":", "") + closing})
        if set(core) <= SEPARATORS:
            core, marks = "", COLON if ":" in part or "：" in part else SEPARATED
        pieces.append(Piece(offset + len(opening), offset + len(opening) + len(core), marks))
        offset += len(part)
    return tuple(pieces)


def words_of(text: str) -> list[str]:
    """The tokens of a question or a caption."""
    words = re.sub(r"['’]s\b", "", text).split()
    return [word[piece.start : piece.end] for word in words for piece in pieces_of(word) if piece.end > piece.start]


@lru_cache(50_000)
def shape_of(text: str) -> np.ndarray:
    """[SHAPE_SIZE]"""
    text = text[:40]
    letters, digits = sum(map(str.isalpha, text)) / len(text), sum(map(str.isdigit, text)) / len(text)
    plain = letters, digits, min(len(text), 16) / 8, text.isupper(), text.islower(), text.istitle(), digits > 0
    return np.array([*(bool(shape.fullmatch(text)) for shape in SHAPES), *plain], np.float32)
