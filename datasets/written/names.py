"""New names for a document's companies, people and places. Legal forms and words such as Hotel stay."""

import html
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from seetell.core.schema import SCHEMA
from seetell.core.text import Span
from seetell.core.values.words import fold
from seetell.datasets.labels import UNSURE, LabelledDocument
from seetell.datasets.written.browser import HTML
from seetell.datasets.written.labelling import is_held_out

RARE = 2  # A word that is in at most so many files is a proper name.
WORD = re.compile(r"[^\W\d_]{3,}")
# Chinese, Japanese and Korean names have no spaces, and start with their proper part or with their legal form.
UNSPACED = re.compile(r"(?:株式会社|有限会社|合同会社|주식회사|\(주\))? ?([\u3040-\u9fff\uac00-\ud7af]{2})")
WEB = re.compile(r"\S*(?:@|www\.|https?:|\w\.(?:com|net|org|io|[a-z]{2})\b)\S*")


class Vocabulary(NamedTuple):
    files: Counter[str]  # how many files have each word, in lower case
    proper: dict[tuple[str, str], list[str]]  # by language and by kind: "name" or "address"


@cache
def _vocabulary() -> Vocabulary:
    sources = {file.name: html.unescape(file.read_text("utf-8")) for file in sorted(HTML.glob("*.html"))}
    files = Counter(word for text in sources.values() for word in set(WORD.findall(re.sub("<.*?>", " ", text).lower())))
    proper: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, source in sources.items():
        language = source.partition('lang="')[2][:2]
        for kind, text in (
            [] if is_held_out(name) else re.findall(r'data-field="\w+_(name|address)">(.*?)</span', source)
        ):
            proper[language, kind] += [word for word in _parts(re.sub("<.*?>", " ", text)) if files[word] <= 3 * RARE]
    return Vocabulary(files, dict(proper))


def _parts(text: str) -> list[str]:
    unspaced = UNSPACED.search(text)
    return [unspaced[1]] if unspaced else WORD.findall(re.sub(r"\(.*?\)", "", text).lower())


def _script(word: str) -> str:
    return "CJK" if UNSPACED.match(word) else unicodedata.name(word[0], "?").split()[0]


@cache
def _pool(language: str, kind: str, script: str) -> list[str]:
    words = [word for word in _vocabulary().proper.get((language, kind), []) if _script(word) == script]
    return words if len(words) > 8 or language == "en" else words + _pool("en", kind, script)


class Names:
    """Finds each proper word of the names and addresses wherever the document repeats it, in web addresses too."""

    def __init__(self, document: LabelledDocument) -> None:
        self._language = document.facts.get("language", "en")
        self._kinds: dict[str, str] = {}  # of each proper word
        self._places: list[tuple[Span, str, str, bool]] = []  # the span, its text, its word, and whether it is a URL's
        files, in_names = _vocabulary().files, set[tuple[int, int]]()
        for label in document.labels:
            kind = SCHEMA[label.name].kind if label.name in SCHEMA else None
            if kind in ("name", "address") and (words := _parts(document.text(label))):
                # A rare word late in a long name is more often its trade or its legal form.
                rare = [word for word in (words[:3] if kind == "name" else words) if files[word] <= RARE]
                if not rare and kind == "name" and not self._kinds.keys() & set(words):
                    rare = [word for word in words[:2] if files[word] < 8 * RARE][:1]
                self._kinds = dict.fromkeys(rare, kind) | self._kinds
            if kind in ("name", "address") or label.name == UNSURE:
                in_names.update(span[:2] for span in label.spans)
        spellings = {spelling: word for word in self._kinds for spelling in (fold(word), word)}
        pattern = re.compile(
            "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)", re.IGNORECASE
        )
        for page in document.pages:
            for index, line in enumerate(page.lines):
                for found in pattern.finditer(line.text):
                    (start, end), word = found.span(), spellings.get(found[0].lower())
                    is_web = any(web.start() <= start < web.end() for web in WEB.finditer(line.text))
                    is_whole = not (line.text[start - 1 : start].isalpha() or line.text[end : end + 1].isalpha())
                    # In running text, an everyday word that the name also has is left alone.
                    is_name = (page.number, index) in in_names or (not found[0].islower() and files[word or ""] <= RARE)
                    if word and (is_web or (is_name and (is_whole or len(word) > 4 or _script(word) == "CJK"))):
                        self._places.append((Span(page.number, index, start, end), found[0], word, is_web))

    def draw(self, rng: random.Random) -> Iterator[tuple[Span, str]]:
        drawn = {word: self._invent(rng, word, kind) for word, kind in self._kinds.items()}
        for span, old, word, is_web in self._places:
            new = re.sub(r"[ &]", "", fold(drawn[word])) if is_web and old.isascii() else drawn[word]
            yield span, new.upper() if old.isupper() else new.lower() if old.islower() else new

    def _invent(self, rng: random.Random, word: str, kind: str) -> str:
        """Mostly the start of one proper word with the end of another, so that the supply is endless."""
        pool = _pool(self._language, kind, _script(word)) or [word]

        def one() -> str:
            first, second = rng.choice(pool), rng.choice(pool)
            return (
                first if rng.random() < 0.3 else first[: (len(first) + 1) // 2] + second[len(second) // 2 :]
            ).title()

        draw = rng.random()
        if kind == "address" or _script(word) == "CJK" or draw < 0.68:
            return one()
        if draw < 0.78:  # It may be the word for a trade, which is rare in a language that has few documents.
            return word.title()
        if draw < 0.86:
            return "".join(rng.choice(pool)[0] for _ in range(rng.randint(2, 4))).upper()
        return one() + rng.choice([" ", " ", " ", " & ", "-", ""]) + one()
