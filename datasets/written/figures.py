"""New amounts whose sums still hold, and new digits for identifiers."""

import random
import re
from collections import Counter
from collections.abc import Iterator

from stdnum import iban

from seetell.core.schema import SCHEMA, of_kind
from seetell.core.text import Span
from seetell.datasets.labels import LabelledDocument

# A whole factor keeps every sum and product exact. A larger one would show the rounding of the tax.
FACTORS = 1, 2, 3, 4
AMOUNTS = of_kind("amount")
IDENTIFIERS = of_kind("reference", "phone", "tax_id", "account", "card_digits", "address")
NUMBER = re.compile(r"\d(?:[\d.,'’]| (?=\d{3}))*\d|\d")
DECIMALS = re.compile(r"(?<![\w.,])\d+(?:[.,'’]\d{2,3})*[.,]\d\d(?![\w%]|[.,]\d|\.$| ?(?:%|Uhr|[kc]?[mgl]\b|h\b))")
LONG = re.compile(r"(?<![\d.,])\d{5,}(?![.,]?\d)")


def _labelled(document: LabelledDocument, names: frozenset[str] | set[str]) -> Iterator[tuple[Span, str]]:
    for label in document.labels:
        for span in label.spans if label.name in names else ():
            yield span, document.pages[span.page - 1].lines[span.line].text[span.start : span.end]


def _matches(texts: Iterator[tuple[Span, str]], pattern: re.Pattern[str]) -> Iterator[tuple[Span, str]]:
    for span, text in texts:
        for found in pattern.finditer(text):
            yield span._replace(start=span.start + found.start(), end=span.start + found.end()), found[0]


def _unlabelled(document: LabelledDocument) -> Iterator[tuple[Span, str]]:
    """Every line, with its fields blanked."""
    lines = {(page.number, index): line.text for page in document.pages for index, line in enumerate(page.lines)}
    for span, text in _labelled(document, set(SCHEMA)):
        lines[span[:2]] = lines[span[:2]][: span.start] + "_" * len(text) + lines[span[:2]][span.end :]
    return ((Span(*place, 0, len(text)), text) for place, text in lines.items())


class Amounts:
    def __init__(self, document: LabelledDocument) -> None:
        labelled = list(_matches(_labelled(document, AMOUNTS), NUMBER))
        marks = Counter(mark for _, text in labelled for mark in re.findall(r"[.,](?=\d\d?$)", text))
        self._mark = max(marks, key=marks.__getitem__, default="")
        separators = [character for _, text in labelled for character in re.findall(r"\D", text)]
        self._separator = next((each for each in separators if each != self._mark), "")
        self._in_lakhs = any(re.search(r"\d,\d\d,\d{3}", text) for _, text in labelled)
        self._amounts = labelled + list(_matches(_unlabelled(document), DECIMALS)) * bool(self._mark)
        # The cents of an amount such as `.50` are all that the pattern finds, and they would not carry over.
        self._scales = not any(re.search(r"(?<![\w.])\.\d*[1-9]", text) for _, text in _labelled(document, AMOUNTS))

    def draw(self, rng: random.Random) -> Iterator[tuple[Span, str]]:
        factor = rng.choice(FACTORS) if self._scales else 1
        return ((span, self._times(text, factor)) for span, text in self._amounts)

    def _times(self, text: str, factor: int) -> str:
        found = re.search(rf"[{self._mark or '_'}]\d+$|[.,]\d\d$", text)
        decimals = len(found[0]) - 1 if found else 0
        whole, fraction = divmod(int(re.sub(r"\D", "", text)) * factor, 10**decimals)
        if factor == 1 or not whole + fraction:
            return text
        grouping = r"(?<=\d)(?=(\d\d)*\d{3}$)" if self._in_lakhs else r"(?<=\d)(?=(\d{3})+$)"
        return re.sub(grouping, self._separator, str(whole)) + (f"{found[0][0]}{fraction:0{decimals}}" if found else "")


class Identifiers:
    """One permutation of the digits serves the whole document, so a number that recurs still does in any spacing."""

    def __init__(self, document: LabelledDocument) -> None:
        self._ibans = list(_labelled(document, {"iban"}))
        digits = re.compile(r"(?<![+\d])(?!(?:19[5-9]|20[0-3])\d\b)\d+")  # A dialling code or a year stays.
        self._numbers = [*_matches(_labelled(document, IDENTIFIERS), digits), *_matches(_unlabelled(document), LONG)]
        numbers = {text for _, text in self._numbers if len(text) > 2}
        self._numbers += [place for place in _matches(_unlabelled(document), digits) if place[1] in numbers]

    def draw(self, rng: random.Random) -> Iterator[tuple[Span, str]]:
        table = str.maketrans("123456789", "".join(rng.sample("123456789", 9)))
        for span, text in self._ibans:
            new = text.translate(table)
            if re.fullmatch(r"[A-Z]{2}\d\d[A-Z\d ]{10,}", new):
                new = new[:2] + iban.calc_check_digits(new) + new[4:]
            yield span, new
        for span, text in self._numbers:
            yield span, text.translate(table)
