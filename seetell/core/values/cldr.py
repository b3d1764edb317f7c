"""Writes `data/cldr.json`: the facts that seetell takes from the Unicode CLDR, through Babel.

Loading thirty of Babel's locales would slow every start, and a new release of it would change a model's features. Run
`python -m seetell.core.values.cldr` after adding a language.
"""

import json
import re
from collections import defaultdict
from datetime import date
from typing import Any

from babel import Locale, localedata
from babel.core import get_global
from babel.languages import get_official_languages
from babel.numbers import get_currency_precision, get_territory_currencies

from seetell.core.values.locales import habits_of
from seetell.core.values.words import DATA, fold, languages, sign_key

SINCE = date(1998, 1, 1)  # Currencies that were withdrawn after this day still turn up in archives.
WORLDWIDE = ("EUR", "USD", "GBP", "CHF")  # These are named in every language, and the others in their country's.


def collect() -> dict[str, Any]:
    locales = {name: Locale.parse(name) for name in languages()}
    territories = [code for code in get_global("territory_currencies") if get_territory_currencies(code)]
    tender = {code: get_territory_currencies(code, SINCE, date.max) for code in territories}
    codes = sorted({currency for currencies in tender.values() for currency in currencies})
    names: dict[str, set[str]] = defaultdict(set)
    for language, locale in locales.items():
        own = [code for country in languages()[language]["countries"].split() for code in tender[country]]
        for code in codes if language == "en" else (*WORLDWIDE, *own):
            for name in locale.currencies.get(code, ""), *locale._data["currency_names_plural"].get(code, {}).values():
                names[" ".join(re.findall(r"[^\W\d_]+", fold(name)))].add(code)
    return {
        "decimals": {code: get_currency_precision(code) for code in codes},
        "signs": _signs(),
        # A name of one short word, such as "real" or "won", is too often something else.
        "names": {
            name: min(found)
            for name, found in names.items()
            if len(found) == 1 and (" " in name or not name.isascii()) and len(name) > 1
        },
        "months": {language: _months(locale) for language, locale in locales.items()},
        "countries": {code: _country(code, tender[code], locales) for code in territories if code != "EU"},
    }


def _signs() -> dict[str, str]:
    """Each currency's signs in the countries that use it, and in English."""
    signs: dict[str, set[str]] = defaultdict(set)
    for name in localedata.locale_identifiers():
        locale = Locale.parse(name)
        for code in get_territory_currencies(locale.territory) if locale.territory else ():
            for sign in locale.currency_symbols.get(code, code), Locale("en").currency_symbols.get(code, code):
                if sign != code and sign_key(sign):
                    signs[sign_key(sign)].add(code)
    return {sign: " ".join(sorted(codes)) for sign, codes in signs.items()}


def _months(locale: Locale) -> dict[str, int]:
    """Names and abbreviations, with the genitives that dates use. Months that are only numbered need none."""
    return {
        fold(name).strip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in locale.months[context][width].items()
        if re.fullmatch(r"[^\W\d_]{3,}\.?", name) and locale.language != "zh"
    }


def _country(code: str, tender: list[str], locales: dict[str, Locale]) -> dict[str, str]:
    spoken = get_official_languages(code, de_facto=True)
    names = {fold(locales[language].territories.get(code, "")) for language in ("en", *spoken) if language in locales}
    facts = {
        "currency": get_territory_currencies(code)[0],
        "currencies": " ".join(tender),
        "called": "|".join(sorted(names - {""})),
    }
    if known := [name for language in spoken if localedata.exists(name := f"{language}_{code}")]:
        habits = habits_of(known[0])
        facts |= {"order": habits.order} if habits.order in ("DMY", "MDY", "YMD") else {}
        facts |= {"mark": habits.mark} if habits.mark in ".," else {}
    return facts


if __name__ == "__main__":
    (DATA / "cldr.json").write_text(json.dumps(collect(), ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")
