"""The pattern language of the generators' data files.

`a|b` is a choice, `{a|b|}` a choice inside other text, and `<name>` whatever the caller's `resolve` gives.
In `[%##-??]`, `#` is any digit, `%` a digit above zero, `?` a capital and `^` either.
"""

import random
import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import ascii_uppercase, digits
from typing import Any

MASKS = {"#": digits, "%": digits[1:], "?": ascii_uppercase, "^": digits * 2 + ascii_uppercase}
ONSETS = "b c d f g h j k l m n p r s t v w z br ch cr dr fl gr kr pl sh sp st th tr".split()  # noqa: SIM905
VOWELS = "a a a e e e i i o o u y ai ea ee ia oo ou".split()  # noqa: SIM905
CODAS = ["", "", "", "", *"n r s l t x m ng ck ll nd rt".split()]  # noqa: SIM905

Choice = list[list[Any]]  # alternatives, each a run of plain texts, masks, references and inner choices


@cache
def load_patterns(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def _parse(pattern: str) -> Choice:
    stack: list[Choice] = [[[]]]
    for token in re.findall(r"\[[^\]]*\]|<[\w.]+>|[{|}]|[^{|}\[<]+|.", pattern):
        if token == "{":
            stack.append([[]])
        elif token == "}":
            inner = stack.pop()
            stack[-1][-1].append(inner)
        elif token == "|":
            stack[-1].append([])
        else:
            stack[-1][-1].append(token)
    (choice,) = stack
    return choice


def alternatives(pattern: str) -> list[str]:
    """The pattern's outermost choices, each a pattern itself."""
    found, depth = [""], 0
    for char in pattern:
        depth += (char == "{") - (char == "}")
        if char == "|" and not depth:
            found.append("")
        else:
            found[-1] += char
    return found


def expand(rng: random.Random, pattern: str, resolve: Callable[[str], str] | None = None) -> str:
    """One of the texts that the pattern stands for. `<word>` is an invented word."""

    def spell(part: Choice | str) -> str:
        if not isinstance(part, str):
            run = part[int(rng.random() * len(part))]
            return spell(run[0]) if len(run) == 1 else "".join(map(spell, run))
        if part[0] not in "[<":
            return part
        if part[0] == "[" and len(part) > 1:
            return "".join([(marks := MASKS.get(char, char))[int(rng.random() * len(marks))] for char in part[1:-1]])
        if part == "<word>":
            return invent_word(rng)
        return resolve(part[1:-1]) if resolve and len(part) > 1 else part

    return spell(_parse(pattern))


def invent_word(rng: random.Random) -> str:
    """A word that can be said but is in no list, so that a model has to go by its place."""
    syllables = rng.choice([1, 2, 2, 2, 3])
    return ("".join(rng.choice(ONSETS) + rng.choice(VOWELS) for _ in range(syllables)) + rng.choice(CODAS)).title()
