"""Text as it is compared, and the tables that it is compared with."""

import json
import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[1] / "data"
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"  # kana, Han and Hangul, in which no space need end a word
LETTER = rf"[^\W\d_{CJK}]"  # a letter of any other script
UNSPACED = re.compile(f"[{CJK}]")
MARKS = re.compile("[\u0300-\u036f]")
STROKED = str.maketrans("łøđı", "lodi")


def fold(text: str) -> str:
    """In lower case and without accents, which tills and readers both drop."""
    if text.isascii():
        return text.lower()
    bare = MARKS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(STROKED)


@lru_cache(50_000)
def letters(text: str) -> str:
    """A text's letters and digits, folded."""
    return "".join(filter(str.isalnum, fold(text)))


@lru_cache(50_000)
def sign_key(sign: str) -> str:
    """A currency sign as the tables list it: in capitals, and without dots, spaces or direction marks."""
    return re.sub(r"[.\s\u200b-\u200f]", "", sign.replace("￥", "¥").replace("＄", "$")).upper()


def tidy(text: str) -> str:
    return " ".join(text.split())


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


@cache
def cldr() -> dict[str, Any]:
    return json.loads((DATA / "cldr.json").read_bytes())


@cache
def languages() -> dict[str, dict[str, Any]]:
    """What each language's file says before its first table, English first. The tables are for the generators."""
    paths = sorted((DATA / "languages").glob("*.toml"), key=lambda path: (path.stem != "en", path.stem))
    return {path.stem: tomllib.loads(path.read_text("utf-8").partition("\n[")[0]) for path in paths}
