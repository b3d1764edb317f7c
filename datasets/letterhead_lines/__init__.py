"""Short lines of the kinds that stand around a vendor's name. The files are model-written."""

import random
from collections.abc import Iterator
from pathlib import Path

from seetell.core.values.words import languages
from seetell.datasets.generators.commerce.goods import TRADES
from seetell.datasets.generators.commerce.markets import choose_market
from seetell.datasets.generators.commerce.parties import local_text, make_company, make_person
from seetell.datasets.generators.commerce.patterns import expand
from seetell.datasets.generators.commerce.wording import language_file, phrases

GENERATED = 2500  # lines of each kind that is generated
FORM_TABLES = "title", "caption", "column", "sum", "goods"  # of a language's file


def written(kind: str) -> list[str]:
    """`brand` has real, well-known businesses. `company`, `slogan`, `department` and `notice` are invented."""
    return Path(__file__).with_name(f"{kind}.txt").read_text("utf-8").splitlines()


def labelled_lines() -> Iterator[tuple[str, str]]:
    """Each line with its kind."""
    rng = random.Random("letterhead lines")
    for kind in "company", "slogan", "department", "notice":
        yield from ((line, kind) for line in written(kind))
    yield from ((line, "company") for line in written("brand")[::3])
    for _ in range(GENERATED):
        market = choose_market(rng, "invoices", None)
        company = make_company(rng, market, rng.choice(sorted(TRADES)))
        yield rng.choice([company.name, company.legal_name]), "company"
        yield rng.choice([*company.address, local_text(rng, market, "<city>")]), "place"
        yield make_person(rng, market).name, "person"
    for language in languages():
        keys = [f"{table}.{name}" for table in FORM_TABLES for name in language_file(language).get(table, ())]
        plain = [phrase for key in keys for phrase in phrases(language, key) if "<" not in phrase]
        yield from ((expand(rng, phrase), "form") for phrase in rng.sample(plain, min(len(plain), GENERATED // 5)))
