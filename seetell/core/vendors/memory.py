"""Recognising a vendor by its approved documents, and the hints that those give for a new one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from seetell.core.hints import Hint
from seetell.core.schema import SCHEMA
from seetell.core.text import Span
from seetell.core.values.words import fold, letters
from seetell.core.vendors.layout import PIECE, FormLayout
from seetell.core.vendors.lessons import Lesson, Place, is_constant
from seetell.core.vendors.mentions import lines_of
from seetell.core.vendors.names import parse_name, spelling
from seetell.core.vendors.spots import Sighting, Spot, by_place, by_text

VENDORS_TRIED = 6
COMMON = 200  # a word of more vendors than this does not help to find one
IDS = ("vendor_tax_id", "iban")
CONTACTS = ("vendor_address", "vendor_phone")
WORDS = ("vendor_name", "vendor_address")
# The shares of a lesson's words that a page must have: with the name, with only an id or an address, and with neither.
LIKE, VERY_LIKE, SAME_FORM = 0.55, 0.6, 0.8
FORM_WORDS = 40  # a form with fewer has only the words that all have
IN_PLACE = 0.4  # how well the surroundings of a name must agree
NO_HINT, FULL_HINT, CLEAR_LEAD = 0.45, 0.75, 0.15  # in sightings' scores
# Log odds. People check what they correct and what is posted, and may approve the rest unseen.
CORRECTED, POSTED, UNSEEN = 12.0, 5.0, 2.0


class _Candidate(NamedTuple):
    support: float  # how much of the vendor's identity is printed
    likeness: float
    lesson: Lesson


@dataclass(frozen=True)
class Recognition:
    lessons: list[Lesson]  # the vendor's that fit this document, the most telling first
    hints: list[Hint]
    has_name: bool  # whether the approved name's words are on the page


class Memory:
    def __init__(self, lessons: Iterable[Lesson]) -> None:
        self.by_vendor: dict[str, list[Lesson]] = defaultdict(list)
        self._by_word: dict[str, set[str]] = defaultdict(set)
        for lesson in sorted(lessons, key=lambda lesson: lesson.rank, reverse=True):
            self.by_vendor[key := lesson.vendor_key].append(lesson)
            texts = (spot.text for name in lesson.places if is_constant(name) for spot in _spots(lesson, name))
            own = PIECE.findall(fold(" ".join(texts)))
            for word in own if len(own) > 2 else own + lesson.words[:FORM_WORDS]:  # a word or two may be misread
                if len(word) > 1:
                    self._by_word[word].add(key)

    def __bool__(self) -> bool:
        return bool(self.by_vendor)

    def recognise(self, layout: FormLayout) -> Recognition | None:
        """A likeness of layout is not enough, since many vendors print from one template."""
        votes: Counter[str] = Counter()
        for word in layout.index:
            if len(vendors := self._by_word.get(word, ())) <= COMMON:
                votes.update(dict.fromkeys(sorted(vendors), 60 * len(word) // max(1, len(vendors))))
        lessons = [lesson for key, _ in votes.most_common(VENDORS_TRIED) for lesson in self.by_vendor[key]]
        likely = [(lesson, likeness) for lesson in lessons if (likeness := _likeness(layout, lesson)) >= LIKE]
        candidates = [_Candidate(_support(layout, lesson, likeness), likeness, lesson) for lesson, likeness in likely]
        best = max(candidates, key=lambda each: each.support + each.likeness, default=None)
        if not best or not best.support:
            return None
        own = [each for each in candidates if each.lesson.vendor_key == best.lesson.vendor_key]
        fitting = [each.lesson for each in own if each.likeness >= 0.75 * best.likeness]
        places = {name: place for lesson in reversed(fitting) for name, place in lesson.places.items()}
        hints = [hint for name, place in places.items() for hint in _hints(layout, name, place)]
        return Recognition(
            fitting, hints, has_name=any(_name_context(layout, lesson) is not None for lesson in fitting)
        )

    def named(self, name: str) -> list[Lesson]:
        """The lessons of the vendor of just this name."""
        parsed = parse_name(name)
        return self.by_vendor.get(f"{parsed.key} {parsed.form}", [])


def _spots(lesson: Lesson, name: str) -> list[Spot]:
    place = lesson.places.get(name)
    return place.printings[0] if place and not place.struck_out else []


def _likeness(layout: FormLayout, lesson: Lesson) -> float:
    """The share of the form's words that the page has.

    The vendor's name and address do not count, since they are also on the documents that it receives as a customer.
    """
    own = set(PIECE.findall(fold(" ".join(spot.text for name in WORDS for spot in _spots(lesson, name)))))
    words = [word for word in lesson.words if word not in own] or lesson.words
    return sum(word in layout.index for word in words) / max(1, len(words))


def _support(layout: FormLayout, lesson: Lesson, likeness: float) -> float:
    """0 unless the page is this vendor's. A name alone must stand in its old place, or it may be a mere mention."""
    ids, contacts = ([_shows(layout, lesson, n) for n in names if _spots(lesson, n)] for names in (IDS, CONTACTS))
    others = 2 * sum(ids) + sum(contacts)
    if (context := _name_context(layout, lesson)) is not None:
        return 3 + others if others or context >= IN_PLACE or likeness >= SAME_FORM else 0
    # The name is misread, or is only a logo. A sister company on the same form has another tax id, and a branch that
    # shares the tax id has another name and address.
    is_nameless = not _spots(lesson, "vendor_name")
    has_like_name = not is_nameless and _shows(layout, lesson, "vendor_name")
    if ids:
        is_it = ids[0] and (is_nameless or has_like_name or any(contacts))
    elif contacts:
        is_it = all(contacts) or _has_misread_name(layout, lesson)
    else:  # a ticket may print nothing but a logo, and then its form must tell
        is_it = has_like_name or (is_nameless and likeness >= SAME_FORM and len(lesson.words) >= FORM_WORDS)
    return 0.5 + others if is_it and likeness >= VERY_LIKE else 0


def _shows(layout: FormLayout, lesson: Lesson, name: str) -> bool:
    """Whether the page prints the lesson's text for this field: a number exactly, and words nearly so."""
    spots = _spots(lesson, name)
    if name in WORDS:
        return all(by_text(layout, spot) for spot in spots)
    return spelling(letters("".join(spot.text for spot in spots))) in spelling("".join(layout.line_keys.values()))


def _has_misread_name(layout: FormLayout, lesson: Lesson) -> bool:
    """Whether the name stands in its old place with one letter wrong. A branch or a machine has its own address."""

    def is_misread(spot: Spot, found: Sighting) -> bool:
        name, printed = letters(spot.text), layout.letters(found.run)
        is_one_off = len(name) >= 8 and Levenshtein.distance(printed, name, score_cutoff=1) <= 1
        # `Store 1` and `Store 2` are two vendors, and a last letter may tell two apart as well.
        return is_one_off and (name + printed).isalpha() and name[-1] == printed[-1] and found.context >= IN_PLACE

    spots = _spots(lesson, "vendor_name")
    return bool(spots) and all(any(is_misread(spot, found) for found in by_text(layout, spot)) for spot in spots)


def _name_context(layout: FormLayout, lesson: Lesson) -> float | None:
    """How well the surroundings of the vendor's name agree. None if the name is not on the page."""
    found = []
    for spot in _spots(lesson, "vendor_name"):
        spellings = parse_name(spot.text), parse_name(lesson.name)  # as it was read, and as it was approved
        printed = ((each, parse_name(_whole_name(layout, spot, each.run))) for each in by_text(layout, spot))
        same = [each for each, name in printed if any(map(name.is_like, spellings))]
        if not same:
            return None
        found.append(same[0].context)
    return max(found, default=None)


def _whole_name(layout: FormLayout, spot: Spot, run: range) -> str:
    """A name that ended its line must do so again, or `Acme (North) Ltd` would pass for `Acme Ltd`."""
    line = layout.line_of(run[0])
    rest = range(run.stop, line.stop)
    runs_on = not spot.edges[1] and len(layout.letters(rest)) > 1 and not parse_name(layout.texts(run)[1]).form
    return layout.texts(range(run.start, line.stop) if runs_on else run)[1]


def _hints(layout: FormLayout, name: str, place: Place) -> Iterator[Hint]:
    """For the words at the field's place, and against all others."""
    is_posted = name not in SCHEMA or SCHEMA[name].moves_money
    full, hints = CORRECTED if place.corrected else POSTED if is_posted else UNSEEN, dict[tuple[Span, ...], float]()
    for spots in place.printings:
        sighted = [_sight(layout, name, spot, place.struck_out) for spot in spots]
        found = {layout.span(each.run): strength for each, strength in sighted if each and strength}
        if found and (len(found) == len(spots) or not is_constant(name)):  # a part of a name would cut the rest off
            hints[tuple(found)] = full * max(found.values())
    yield from (Hint(name, list(spans), -weight if place.struck_out else weight) for spans, weight in hints.items())
    if hints and name in SCHEMA:
        # Where a value was struck out, the model would otherwise take the next best words for it.
        against = max(hints.values()) / (4 if place.struck_out else 2)
        yield Hint(name, list(_all_but(layout, list(chain(*hints)))), -against)


def _sight(layout: FormLayout, name: str, spot: Spot, struck_out: bool) -> tuple[Sighting | None, float]:
    """The best place, and a strength from 0 to 1. It is less where another place fits almost as well."""
    found = by_text(layout, spot) if is_constant(name) else []
    if not found and (struck_out or name not in WORDS):
        found = by_place(layout, spot)
    if not found:
        return None, 0.0
    best = found[0]
    strength = np.interp(best.score, (NO_HINT, FULL_HINT), (0, 1))
    rival = next((each.score for each in found if layout.letters(each.run) != layout.letters(best.run)), 0.0)
    return best, float(strength * np.interp(best.score - rival, (0, CLEAR_LEAD), (0, 1)))


def _all_but(layout: FormLayout, spans: Sequence[Span]) -> Iterator[Span]:
    """Every other line. The words beside a value are left alone, since it may be longer this time."""
    taken = {span[:2] for span in spans}
    return (Span(page, line, 0, len(text)) for page, line, text in lines_of(layout.pages) if (page, line) not in taken)
