"""The user's `--locale`: what to assume when a document gives no clue."""

import re
from functools import lru_cache
from typing import NamedTuple

from seetell.core.errors import UsageError


class Habits(NamedTuple):
    name: str
    order: str
    mark: str
    currencies: tuple[str, ...]
    script: str  # its ISO 15924 code, such as Cyrl


def check_locale(locale: str | None) -> str | None:
    """The locale's standard name, from `en_US`, `en-us` or `de`. Raises `UsageError` for one that does not exist."""
    return None if locale is None else habits_of(locale).name


@lru_cache(maxsize=64)
def habits_of(name: str) -> Habits:
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global
    from babel.numbers import get_decimal_symbol, get_territory_currencies

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        message = f"Unknown locale {name!r}. Give a language, or a language and a country, as in de, en_US or en-GB."
        raise UsageError(message) from None
    _, script, country = get_global("likely_subtags").get(locale.language, "_Latn_").split("_")
    script, country = locale.script or script, locale.territory or country
    order = "".join(dict.fromkeys(re.findall("[dMy]", locale.date_formats["short"].pattern))).upper()
    return Habits(str(locale), order, get_decimal_symbol(locale), tuple(get_territory_currencies(country)), script)
