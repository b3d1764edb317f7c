"""Text as it is compared, and the tables that it is compared with."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

MARKS = re.compile("[\u0300-\u036f]")
STROKED = str.maketrans("łøđı", "lodi")


def fold(text: str) -> str:
    """In lower case and without accents, which tills and readers both drop."""
    if text.isascii():
        return text.lower()
    return MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(STROKED)


def tidy(text: str) -> str:
    return " ".join(text.split())


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "data" / f"{name}.toml").read_text("utf-8"))
