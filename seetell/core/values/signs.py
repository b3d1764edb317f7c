"""The signs, codes and names of currencies, wherever a text has them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from seetell.core.values.words import LETTER, UNSPACED, cldr, fold, sign_key, table

# How much a sign proves by itself. A "plain" one is always a currency (€, USD, руб), a "short" one may be an
# abbreviation (RM, kr), a "rare" code may be one too (GHS), and a "doubtful" one is usually something else (TOP, Fr).
Kind = Literal["plain", "short", "rare", "doubtful"]
SYMBOL = "[$£¥€฿₠-⃀￥＄֏؋৳៛]"
CANDIDATE = re.compile(
    rf"(?<!{LETTER})(?:[A-Z]{{1,3}}{SYMBOL}(?:S\b)?|[SB]/|{LETTER}\.{LETTER}(?!{LETTER})|{LETTER}{{1,8}}(?!{LETTER}))"
    rf"|\$ ?U\.?S\b|{SYMBOL}"
    r"|(?:^|(?<=[\d(（:：])|(?<=\d ))[元円圆원](?![^\W\d整也])"
)
WORD = re.compile(r"[^\W\d_]+")


class Sign(NamedTuple):
    text: str
    start: int
    codes: tuple[str, ...]  # the currencies that it can mean, the commonest first
    kind: Kind


def currency_codes(text: str) -> tuple[str, ...]:
    """The currencies that a printed sign, code or name can mean."""
    return next((sign.codes for sign in (*names_in(text), *signs_in(text))), ())


def decimals_of(code: str | None) -> int:
    return cldr()["decimals"].get(code, 2)


@lru_cache(20_000)
def signs_in(text: str) -> tuple[Sign, ...]:
    return tuple(_signs(text))


def _signs(text: str) -> Iterator[Sign]:
    for found in CANDIDATE.finditer(text):
        sign, start, after = found[0], found.start(), text[found.end() :]
        if sign_key(sign) not in _known() and (symbol := re.search(SYMBOL, sign)):  # a tax flag against the symbol
            sign, start = symbol[0], start + symbol.start()
        if not (known := _known().get(sign_key(sign))):
            continue
        is_prefix = len(sign) <= 2 and sign.isalpha() and re.match(r"\d{7}|\d\d \w{4} ", after)  # FR of a VAT number
        is_name = sign.upper() == "EURO" and after[:2].strip().isalpha()
        is_misread = "$" in sign and text[: found.end() - 1][-1:].isalpha() and after[:1].isalpha()
        if not (is_prefix or is_name or is_misread):
            codes, kind = known
            if codes == (sign.upper(),) and not sign.isupper():  # `Cad.` is a Turkish street.
                kind = "short" if kind == "plain" else "doubtful"
            yield Sign(sign, start, codes, kind)


def names_in(text: str) -> Iterator[Sign]:
    """Currencies that are named in words, such as `Canadian dollars` or `人民币`."""
    names, unspaced = _names()
    if UNSPACED.search(text):
        yield from (Sign(name, text.index(name), (code,), "plain") for name, code in unspaced if name in text)
    words = list(WORD.finditer(text))
    folded = [fold(word[0]) for word in words]
    for first, word in enumerate(words):
        for count in (3, 2, 1) if folded[first] in names else ():
            run = words[first : first + count]
            if code := names[folded[first]].get(" ".join(folded[first : first + count])):
                yield Sign(text[word.start() : run[-1].end()], word.start(), (code,), "plain")
                break


@cache
def _known() -> dict[str, tuple[tuple[str, ...], Kind]]:
    data = table("currencies")
    common, doubtful = data["common"].split(), data["doubtful"].split()
    known: dict[str, tuple[tuple[str, ...], Kind]] = {}
    for sign in {*cldr()["signs"], *data["signs"]}:
        codes = tuple(dict.fromkeys(f"{data['signs'].get(sign, '')} {cldr()['signs'].get(sign, '')}".split()))
        is_unusual = sign in doubtful or (sign.isalpha() and sign not in data["signs"])
        known[sign] = codes, "doubtful" if is_unusual else "short" if re.fullmatch("[A-Z]{2}", sign) else "plain"
    for code in cldr()["decimals"]:
        known[code] = (code,), "plain" if code in common else "doubtful" if code in doubtful else "rare"
    return known


@cache
def _names() -> tuple[dict[str, dict[str, str]], list[tuple[str, str]]]:
    """Codes by a name's first word and the whole name, and the names that are written without spaces."""
    names: dict[str, str] = cldr()["names"] | table("currencies")["names"]
    by_first: dict[str, dict[str, str]] = {}
    for name, code in names.items():
        by_first.setdefault(name.split()[0], {})[name] = code
    return by_first, [(name, code) for name, code in names.items() if UNSPACED.search(name)]
