"""What kind of word this is, in any of the languages. The tests are quick enough to ask of every word on a page."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from seetell.core.values.signs import signs_in
from seetell.core.values.words import UNSPACED, cldr, fold, languages


@lru_cache(50_000)
def is_legal_form(word: str) -> bool:
    """`GmbH`, `s.r.o.` or `ООО`, or a name with its form attached, as in `株式会社山田`."""
    spaced, attached = _legal_forms()
    if UNSPACED.search(folded := fold(word)):
        return any(form in folded for form in attached)
    # In lower case and without dots, two letters are an ordinary word, such as "as" or "me".
    return _bare(word) in spaced and not re.fullmatch(r"\w\w[.,]?", word if word.islower() else "")


@lru_cache(50_000)
def is_month(word: str) -> bool:
    """A month's name or abbreviation, alone or inside a date such as `19-Mar-24` or `3月`."""
    folded = fold(word)
    named = any(run in month_names() for run in re.findall(r"[^\W\d_]{3,}", folded))
    return named or folded == "thang" or bool(re.search(r"\d[月월]", folded))


@lru_cache(50_000)
def is_currency(word: str) -> bool:
    """A currency's sign or code, alone or against an amount. One that is also an ordinary word does not count."""
    return any(sign.kind != "doubtful" for sign in signs_in(word))


@cache
def month_names() -> dict[str, dict[str, int]]:
    """For each folded name, its month by language: `listopada` is November in Polish and October in Croatian."""
    names: dict[str, dict[str, int]] = defaultdict(dict)
    for language, own in languages().items():
        for name, month in (cldr()["months"][language] | own.get("months", {})).items():
            names[name][language] = month
    return dict(names)


def _bare(word: str) -> str:
    return re.sub(r"[^\w/]", "", fold(word))


@cache
def _legal_forms() -> tuple[frozenset[str], list[str]]:
    forms = [form for language in languages().values() for form in language["legal_forms"].split()]
    return frozenset(map(_bare, forms)), [fold(form) for form in forms if UNSPACED.search(form)]
