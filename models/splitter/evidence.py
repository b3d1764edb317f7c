"""What speaks for and against a new document, at the start of a page or at a cut through one.

Each measure lies roughly between 0 and 1. Those that speak against are negated, so that no fitted weight is negative:
the training batches can then make a measure count for less, but never for the opposite of what it means.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from seetell.models.splitter.copies import overlap
from seetell.models.splitter.cuts import Cut
from seetell.models.splitter.pieces import Cues, Piece, vocabulary

Measures = dict[str, float]
BAND_LINES = 150  # the most lines of a head or a footer that are compared
A4 = 842 / 595  # Sizes are compared as if each page were fitted to this shape, which scanners and mergers often do.


@dataclass(frozen=True)
class Turn:
    """A new page, after the first and the last page so far of the document that it may continue."""

    first: Piece
    last: Piece
    page: Piece
    following: Piece | None = None

    @property
    def page_number(self) -> tuple[int, int]:
        """Where the page's own number is not printed or not read, a later one on the following page gives it."""
        number, count = self.following.page_number if self.following else (0, 0)
        return (number - 1, count) if number > 2 and not self.page.page_number[0] else self.page.page_number


def turn_by_text(turn: Turn) -> Measures:
    last, page = turn.last, turn.page
    (number, count), (last_number, last_count) = turn.page_number, last.page_number
    numbers = turn.first.numbers | last.numbers
    short = np.array([len(entry.line.words) <= 7 for entry in page.legible])
    known_words = len(page.words & (turn.first.words | last.words)) / max(len(page.words), 1)
    # A page that goes on either has no head of its own or repeats the one before. A new document has a new one.
    running_head = _repeated(last, page, lambda depths: depths < 0.7)
    new_head = (page.depths < 0.4) & ~running_head
    new_cues = Cues._make(page.cues[new_head & short].any(0))
    return _signed(
        {
            "page_is_first": number == 1,
            "last_was_final": 0 < last_number == last_count,
            "numbering_stops": last_number > 0 and not number,
            "last_has_total": last.has.total or turn.first.has.total,
            "has_date": page.has.date,
            "has_amount": page.has.amount,
            "has_total": page.has.total,
            "has_everything": page.has.date and page.has.amount and page.has.total,
            "has_time": page.has.time,
            "title_at_top": _title_at_top(page),
            "large_head": _large_head(page),
            "new_title_at_top": new_cues.title,
            "new_date_at_top": new_cues.date,
            "new_large_line": _ratio(page.heights[new_head].max(initial=page.line_height), page.line_height, 2),
            "new_head_before_amounts": _share(new_head, page.depths < 0.4)
            * min(1, 3 * _first_amount(page))
            * page.has.amount,
            "lines": min(1, math.log(len(page.legible)) / math.log(40)),
            "legible": len(page.legible) / len(page.entries),
            "other_text_size": _ratio(_text_size(page), _text_size(last), 1.5),
            "other_width": _ratio(_width(page) / _page_size(page), _width(last) / _page_size(last), 1.5),
            "other_words": max(0, 1 - 4 * known_words) * (page.has.amount and page.has.date),
            "same_form": _same_form(turn.first, page),
            "other_medium": _is_scan(page) != _is_scan(last),
        },
        {
            "page_is_later": number > 1,
            "page_is_later_of_count": 1 < number <= count,
            "numbering_goes_on": number == last_number + 1 > 1,
            "last_was_not_final": 0 < last_number < last_count and number != 1,
            "continued": any(vocabulary().continued.search(piece.folded) for piece in (last, page)),
            "shared_references": min(1, sum(len(each) > 5 for each in page.numbers & numbers) / 3),
            "known_references": _known_share(page.numbers, numbers),
            "same_footer": _share(_repeated(last, page, lambda depths: depths > 0.9), page.depths > 0.9),
            "same_header": _share(running_head, page.depths < 0.15),
            "prose": 1 - short.mean(),
            "nothing_to_pay": not page.has.amount and not _title_at_top(page),
        },
    )


def turn_by_findings(turn: Turn) -> Measures:
    page, first, last = turn.page, turn.first, turn.last
    found = {name: _confidence(page, name) for name in ("vendor_name", "document_number", "date", "total")}
    earlier = {name: max(_confidence(first, name), _confidence(last, name)) for name in found}
    new = {name: found[name] * (not first.repeats(page, name) and not last.repeats(page, name)) for name in found}
    lost = {name: _confidence(first, name) * (not page.repeats(first, name)) for name in found}
    other = {name: math.sqrt(new[name] * lost[name]) for name in found}
    repeated = {name: max(found[name] - new[name], _confidence(first, name) - lost[name]) for name in found}
    return turn_by_text(turn) | _signed(
        {
            **{f"new_{name}": new[name] for name in found},
            **{f"other_{name}": other[name] for name in found},
            "total_before": earlier["total"],
            "second_total": math.sqrt(new["total"] * earlier["total"]),
            "second_total_and_date": math.sqrt(new["total"] * earlier["total"] * new["date"]),
            "second_number_and_total": math.sqrt(other["document_number"] * found["total"] * earlier["total"]),
            "same_form_other_values": _same_form(first, page) * max(other.values()),
            "has_address": _confidence(page, "vendor_address"),
            "has_customer": _confidence(page, "customer_name"),
            "is_receipt": page.findings.type == "receipt" and new["total"] > 0,
            "receipt_before": last.findings.type == "receipt" and new["total"] > 0,
        },
        {
            **{f"same_{name}": repeated[name] for name in found},
            "is_other": page.findings.type == "other",
        },
    )


def cut_by_text(cut: Cut) -> Measures:
    first, second = pieces = cut.first, cut.second
    turned = abs(np.angle(np.exp(1j * (first.tilt - second.tilt))))
    return _signed(
        {
            "gap": min(1, math.log1p(cut.gap) / math.log(12)),
            "widest_gap": min(1, cut.gap / max(cut.widest, 1) / 2),
            "other_tilt": min(1, math.degrees(turned) / 3),
            "other_text_size": _ratio(first.line_height, second.line_height, 1.4),
            "lines": min(1, math.log(min(len(piece.legible) for piece in pieces)) / math.log(40)),
            "words": min(1, min(len(piece.words) for piece in pieces) / 25),
            "width": min(1, min(_width(piece) / piece.line_height for piece in pieces) / 16),
            "both_have_dates": first.has.date and second.has.date,
            "both_have_times": first.has.time and second.has.time,
            "both_have_totals": first.has.total and second.has.total,
            "both_have_titles": first.has.title and second.has.title,
            "title_at_top": _title_at_top(second),
            "large_head": _large_head(second),
            "large_start": _large_head(second, depth=0.06),
            "same_words": overlap(first.words, second.words),
            "same_start": fuzz.ratio(first.squashed[:30], second.squashed[:30]) > 75,
            "amounts_start_late": min(1, 4 * _first_amount(second)),
        },
        {
            "rows_in_line": _rows_in_line(first, second) if cut.direction == "beside" else 0,
            "same_span": _shared_span(first, second) if cut.direction == "beside" else 0,
            "known_references": _known_share(second.numbers, first.numbers),
        },
    )


def cut_by_findings(cut: Cut) -> Measures:
    first, second = pieces = cut.first, cut.second
    names = "vendor_name", "document_number", "date", "total"
    both = {name: min(_confidence(piece, name) for piece in pieces) for name in (*names, "vendor_address")}
    same = {name: second.repeats(first, name) or first.repeats(second, name) for name in names}
    return cut_by_text(cut) | _signed(
        {
            **{f"two_{name}": both[name] for name in both},
            **{f"other_{name}": math.sqrt(both[name]) * (not same[name]) for name in names},
            "vendor_at_top": 1 - min(1, 4 * _depth_of(second, "vendor_name")),
            "both_have_items": all(piece.findings.items for piece in pieces),
            "both_are_receipts": all(piece.findings.type == "receipt" for piece in pieces),
        },
        {
            "same_document_number": same["document_number"],
            "same_total": same["total"],
            "one_vendor_two_forms": same["vendor_name"] and overlap(first.words, second.words) < 0.4,
            "one_is_other": any(piece.findings.type == "other" for piece in pieces),
        },
    )


def _signed(supporting: dict[str, float], opposing: dict[str, float]) -> Measures:
    return {name: float(value) for name, value in supporting.items()} | {n: -float(v) for n, v in opposing.items()}


def _confidence(piece: Piece, name: str) -> float:
    value = piece.findings.fields.get(name)
    return value.confidence if value else 0.0


def _ratio(first: float, second: float, full: float) -> float:
    """0 for equal sizes, and 1 where one is `full` times the other."""
    return min(1, abs(math.log(first / second)) / math.log(full))


def _page_size(piece: Piece) -> float:
    short, long = sorted((piece.page.width, piece.page.height))
    return max(short, long / A4)


def _text_size(piece: Piece) -> float:
    return piece.line_height / _page_size(piece)


def _width(piece: Piece) -> float:
    return max(float(np.ptp(piece.level.real)), 0.1)


def _is_scan(piece: Piece) -> bool:
    return sum(entry.line.confidence < 1 for entry in piece.entries) > len(piece.entries) / 2


def _same_form(first: Piece, page: Piece) -> float:
    """Whether the page has nearly all the first page's words, as the next document on the same form has."""
    return min(1, max(0, overlap(first.words, page.words) - 0.6) / 0.25)


def _title_at_top(piece: Piece) -> bool:
    rows = zip(piece.legible, piece.depths, strict=True)
    return any(entry.cues.title and depth < 0.35 and len(entry.line.words) < 6 for entry, depth in rows)


def _large_head(piece: Piece, depth: float = 0.25) -> float:
    return _ratio(max(piece.heights[piece.depths < depth].max(), piece.line_height), piece.line_height, 2)


def _first_amount(piece: Piece) -> float:
    """A document starts with its sender and title, and the lower part of one with amounts."""
    return min((depth for e, depth in zip(piece.legible, piece.depths, strict=True) if e.cues.amount), default=1.0)


def _depth_of(piece: Piece, name: str) -> float:
    """How far down the text a field stands, or 1 if it was not found."""
    if not ((value := piece.findings.fields.get(name)) and value.regions):
        return 1.0
    return piece.depths[np.abs(piece.polygons[:, 0] - value.regions[0].polygon[0]).sum(1).argmin()]


def _known_share(numbers: frozenset[str], known: frozenset[str]) -> float:
    long = {number for number in numbers if len(number) > 4}
    return len(long & known) / max(len(long), 1)


def _repeated(earlier: Piece, page: Piece, band: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """For each of the page's legible lines, whether it is in a band of depths in which the earlier page has it too."""
    repeated, places = np.zeros(len(page.legible), bool), np.flatnonzero(band(page.depths))[:BAND_LINES]
    known = [earlier.legible[place].folded for place in np.flatnonzero(band(earlier.depths))[:BAND_LINES]]
    if known and len(places):
        lines = [page.legible[place].folded for place in places]
        repeated[places] = process.cdist(lines, known, scorer=fuzz.ratio).max(1) > 80
    return repeated


def _share(chosen: np.ndarray, among: np.ndarray) -> float:
    return float((chosen & among).sum() / max(among.sum(), 1))


def _shared_span(first: Piece, second: Piece) -> float:
    """The columns of one document start and end at about the same heights."""
    tops, bottoms = (
        [extreme((piece.level * np.exp(1j * (piece.tilt - first.tilt))).imag) for piece in (first, second)]
        for extreme in (np.min, np.max)
    )
    return max(0, 1 - (np.ptp(tops) + np.ptp(bottoms)) / (8 * first.line_height))


def _rows_in_line(first: Piece, second: Piece) -> float:
    """The columns of one document share their baselines, which two documents do only by chance."""
    left, right = (
        np.sort((piece.level[:, 2:].mean(1) * np.exp(1j * (piece.tilt - first.tilt))).imag) for piece in (first, second)
    )
    above = left[(np.searchsorted(left, right) - 1).clip(0)]
    below = left[np.searchsorted(left, right).clip(None, len(left) - 1)]
    return float(np.mean(np.minimum(abs(right - above), abs(right - below)) < 0.12 * first.line_height))
